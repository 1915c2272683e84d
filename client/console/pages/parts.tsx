// What several pages are built from.
import type { ComponentChildren, VNode } from 'preact';
import type { Explanation, Text } from '../../../activities/contract/catalogue/text.js';
import { withoutControls } from '../../../activities/contract/words.js';
import { withoutSecrets } from '../../../activities/runtime/secrets.js';
import type { Tone } from '../health.js';
import { paths, useVisit } from '../visit.js';
import { actions, frame, status } from '../words.js';

export interface Parent {
  children?: ComponentChildren;
}

export const Badge = ({ tone, label }: { tone: Tone; label: Text }): VNode => (
  <span class={`badge ${tone}`}>{useVisit().t(label)}</span>
);

export function Card({
  id,
  title,
  aside,
  children,
}: Parent & { id?: string; title?: Text; aside?: ComponentChildren }): VNode {
  const { t } = useVisit();
  return (
    <section class="card" id={id}>
      {title && (
        <div class="heading">
          <h2>{t(title)}</h2>
          {aside}
        </div>
      )}
      {children}
    </section>
  );
}

/** A page's title. One that belongs to a strategy leads back to it. */
export function Heading({
  title,
  strategy,
  children,
}: Parent & { title: ComponentChildren; strategy?: string }): VNode {
  return (
    <div class="heading">
      <div>
        {strategy && (
          <a class="back" href={paths.strategy(strategy)}>
            ← {strategy}
          </a>
        )}
        <h1>{title}</h1>
      </div>
      {children}
    </div>
  );
}

export function Notice({ tone, title, children }: Parent & { tone: Tone; title: Text }): VNode {
  return (
    <div class={`notice ${tone}`}>
      <strong>{useVisit().t(title)}</strong>
      {children}
    </div>
  );
}

/** English, and folded away. */
export function Detail({ lines }: { lines: (string | null | undefined)[] }): VNode | null {
  const { t, config } = useVisit();
  const given = lines.flatMap((line) => line || []);
  return given.length === 0 ? null : (
    <details>
      <summary>{t(frame.forEngineers)}</summary>
      {given.map((line) => (
        <p lang="en">
          <code>{withoutControls(withoutSecrets(line, config.secrets))}</code>
        </p>
      ))}
    </details>
  );
}

export function Explained({ tone, said, link }: { tone: Tone; said: Explanation; link?: string }): VNode {
  const { t } = useVisit();
  return (
    <Notice tone={tone} title={said.what}>
      <p>{t(said.means)}</p>
      <p>
        <b>{t(status.whatToDo)}</b>
        {t(said.remedy)}{' '}
        {link && (
          <a class="whole" href={link}>
            {t(status.look)}
          </a>
        )}
      </p>
      <Detail lines={[said.detail, said.command]} />
    </Notice>
  );
}

/** Up to this length, as a bill's number or a time, a value is not broken across lines. */
const SHORT = /^[ -~]{1,24}$/;

/** Kingdee's text, or a person's. It cannot turn the text around it. */
export function Value({ of }: { of: string | null | undefined }): VNode {
  const { t } = useVisit();
  if (!of?.trim()) return <span class="muted">{t(frame.blank)}</span>;
  return (
    <span class={SHORT.test(of) ? 'value short' : 'value'}>
      {withoutControls(of.replace(/\r\n?/g, '\n').replaceAll('\t', ' '))}
    </span>
  );
}

/** MySQL pads a decimal with zeros to its scale. The digits are never made a number. */
export const decimal = (digits: string): string =>
  digits.replace(
    /^(-?\d+)(?:(\.\d*[1-9])0*|\.0*)?$/,
    (_, whole: string, fraction: string = '') => whole.replace(/\B(?=(\d{3})+$)/g, ',') + fraction,
  );

export const Time = ({ at }: { at: number | string }): VNode => (
  <time dateTime={new Date(at).toISOString()}>{useVisit().time(at)}</time>
);

export function Ago({ at }: { at?: string }): VNode {
  const { t, time } = useVisit();
  if (!at) return <span class="muted">{t(frame.never)}</span>;
  return (
    <time dateTime={at} title={time(at)}>
      {t(frame.ago(Date.now() - Date.parse(at)))}
    </time>
  );
}

/** A draft has no number, so it goes by its id. */
export const BillLink = ({ strategy, id, number }: { strategy: string; id: string; number: string | null }): VNode => (
  <a href={paths.bill(strategy, number ?? id)}>
    <Value of={number ?? `#${id}`} />
  </a>
);

/** Side by side, or as a `list` of one a line. */
export function Facts({ of, list }: { of: ([Text, ComponentChildren] | false | undefined)[]; list?: boolean }): VNode {
  const { t } = useVisit();
  return (
    <dl class={list ? 'list' : 'facts'}>
      {of.map(
        (fact) =>
          fact && (
            <div>
              <dt>{t(fact[0])}</dt>
              <dd>{fact[1]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export interface Column<Row> {
  head: Text;
  cell: (row: Row) => ComponentChildren;
  number?: boolean;
}

interface TableProps<Row> {
  rows: Row[];
  /** The first names its row. */
  columns: (Column<Row> | false)[];
  /** Goes under the row, at the table's whole width. */
  more?: (row: Row) => ComponentChildren;
  /** Lets a live page follow a row that moves. */
  idOf?: (row: Row) => string;
}

export function Table<Row>({ rows, columns: all, more, idOf }: TableProps<Row>): VNode {
  const { t } = useVisit();
  const columns = all.flatMap((column) => column || []);
  const align = ({ number }: Column<Row>): string | undefined => (number ? 'number' : undefined);
  function lines(row: Row): VNode {
    const under = more?.(row);
    return (
      <>
        <tr id={idOf?.(row)}>
          {columns.map((column, index) => {
            const cell = column.cell(row);
            if (index === 0) return <th scope="row">{cell}</th>;
            return (
              <td class={align(column)} data-label={t(column.head)}>
                {(cell || cell === 0) && <div>{cell}</div>}
              </td>
            );
          })}
        </tr>
        {under && (
          <tr class="more" id={idOf && `${idOf(row)}.more`}>
            <td colSpan={columns.length}>{under}</td>
          </tr>
        )}
      </>
    );
  }
  return (
    <table class="lines">
      <thead>
        <tr>
          {columns.map((column) => (
            <th scope="col" class={align(column)}>
              {t(column.head)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{rows.map(lines)}</tbody>
    </table>
  );
}

/** A table that is too wide to fold, and scrolls sideways instead. */
export function Grid({
  label,
  head,
  rows,
}: {
  label: string;
  head: ComponentChildren[];
  rows: ComponentChildren[][];
}): VNode {
  return (
    <div class="scrolls" role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {head.map((cell) => (
              <th scope="col">{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells) => (
            <tr>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const PAGE_SIZE = 50;

export function Pager({ page, hasMore }: { page: number; hasMore: boolean }): VNode | null {
  const { t, here } = useVisit();
  return page === 1 && !hasMore ? null : (
    <div class="row">
      {page > 1 && (
        <a class="button" rel="prev" href={here({ page: page - 1 })}>
          {t(frame.previous)}
        </a>
      )}
      {hasMore && (
        <a class="button" rel="next" href={here({ page: page + 1 })}>
          {t(frame.next)}
        </a>
      )}
    </div>
  );
}

export const Hidden = ({ fields }: { fields: Record<string, string | null | undefined> }): VNode => (
  <>{Object.entries(fields).map(([name, value]) => value && <input type="hidden" name={name} value={value} />)}</>
);

interface ActProps {
  kind: keyof typeof actions;
  /** Absent for all of them. */
  strategy?: string;
  fields?: Record<string, string>;
  label?: Text;
  primary?: boolean;
}

/** A button for those who may act. It comes back to this page. */
export function Act({ kind, strategy, fields, label = actions[kind], primary }: ActProps): VNode | null {
  const { t, person, here } = useVisit();
  return !person?.mayAct ? null : (
    <form method="post" action={`/actions/${kind}`}>
      <Hidden fields={{ strategy, back: here(), ...fields }} />
      <button class={primary ? 'primary' : undefined}>{t(label)}</button>
    </form>
  );
}
