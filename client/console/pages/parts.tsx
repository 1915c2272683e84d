// What several pages are built from.
import type { ComponentChildren, JSX, VNode } from 'preact';
import type { Explanation, Text } from '../../../activities/contract/catalogue/text.js';
import { withoutControls } from '../../../activities/contract/words.js';
import { isLineNumber } from '../../../activities/display/rows.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { withoutSecrets } from '../../../activities/runtime/secrets.js';
import type { Tone } from '../health.js';
import { PAGE_SIZE, paths, useVisit, type Visit } from '../visit.js';
import { actions } from '../words/actions.js';
import { frame } from '../words/frame.js';
import { status } from '../words/health.js';

export { PAGE_SIZE };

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
  const { t, config } = useVisit();
  return (
    <div class="heading">
      <div>
        {strategy && (
          <a class="back" href={paths.strategy(strategy)}>
            ← {t(nameOfStrategy(config, strategy))}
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

export function StrategyLink({ name }: { name: string }): VNode {
  const { t, config } = useVisit();
  return <a href={paths.strategy(name)}>{t(nameOfStrategy(config, name))}</a>;
}

interface BillLinkProps {
  strategy: string;
  id: string;
  number: string | null;
  /** The name of one of its rows. */
  line?: string | null;
}

/** With no number, a row of balances goes by its name, and a draft by its id. */
export const BillLink = ({ strategy, id, number, line }: BillLinkProps): VNode => (
  <a href={paths.bill(strategy, number ?? id)}>
    <Value of={number ?? (line && !isLineNumber(line) ? line : `#${id}`)} />
  </a>
);

/** Small, and under what it is about. */
const noted = (main: ComponentChildren, note: ComponentChildren): ComponentChildren =>
  note ? [main, <small>{note}</small>] : main;

/** Words, or what shows them. */
type Name = Text | VNode;
const named = ({ t }: Visit, name: Name): ComponentChildren => ('en' in name ? t(name) : name);

type Fact = [name: Name, value: ComponentChildren, note?: ComponentChildren];

/** `facts` stand side by side, and so do `cells`, but smaller. A `list` has one a line. */
export function Facts({
  of,
  as = 'facts',
}: {
  of: (Fact | false | undefined)[];
  as?: 'facts' | 'cells' | 'list';
}): VNode {
  const visit = useVisit();
  const entry = ([name, value, note]: Fact): VNode => (
    <div>
      <dt>{named(visit, name)}</dt>
      <dd>{noted(value, note)}</dd>
    </div>
  );
  return <dl class={as}>{of.map((fact) => fact && entry(fact))}</dl>;
}

export interface Column<Row> {
  head: Name;
  cell: (row: Row) => ComponentChildren;
  note?: (row: Row) => ComponentChildren;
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
  /** In place of a table with no rows. */
  empty?: Text;
  /** The rows begin with this page's first. Any that it has no room for mean that there is a next page. */
  paged?: boolean;
  /** Otherwise it shows this many, and says how many there are. */
  most?: number;
  total?: number;
  /** The name of a table that is too wide to fold, and scrolls sideways instead. */
  scrolls?: Text;
}

export function Table<Row>(props: TableProps<Row>): VNode {
  const { rows, more, idOf, empty, paged, most = paged ? PAGE_SIZE : Infinity, total = rows.length, scrolls } = props;
  const visit = useVisit();
  const { t, page } = visit;
  const columns = props.columns.flatMap((column) => column || []);
  const shown = rows.slice(0, most);
  const align = ({ number }: Column<Row>): string | undefined => (number ? 'number' : undefined);

  function cellOf(row: Row, column: Column<Row>): VNode {
    const cell = noted(column.cell(row), column.note?.(row));
    if (scrolls) return <td class={align(column)}>{cell}</td>;
    if (column === columns[0]) return <th scope="row">{cell}</th>;
    return (
      <td class={align(column)} data-label={named(visit, column.head)}>
        {(cell || cell === 0) && <div>{cell}</div>}
      </td>
    );
  }
  function lines(row: Row): VNode {
    const under = more?.(row);
    return (
      <>
        <tr id={idOf?.(row)}>{columns.map((column) => cellOf(row, column))}</tr>
        {under && (
          <tr class="more" id={idOf && `${idOf(row)}.more`}>
            <td colSpan={columns.length}>{under}</td>
          </tr>
        )}
      </>
    );
  }

  let table = (
    <table class={scrolls ? undefined : 'lines'}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th scope="col" class={align(column)}>
              {named(visit, column.head)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{shown.map(lines)}</tbody>
    </table>
  );
  if (scrolls) table = <div class="scrolls" role="group" aria-label={t(scrolls)} tabIndex={0} children={table} />;
  return (
    <>
      {empty && rows.length === 0 ? <p class="muted">{t(empty)}</p> : table}
      {paged && <Pager page={page} hasMore={total > shown.length} />}
      {!paged && total > shown.length && <p class="muted">{t(frame.firstOf(shown.length, total))}</p>}
    </>
  );
}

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

/** With children, they are in place of its input. */
export const Field = ({ label, children, ...input }: { label: Text } & JSX.IntrinsicElements['input']): VNode => (
  <label class="field">
    {useVisit().t(label)}
    {children ?? <input {...input} />}
  </label>
);

/** Chooses a row of a table for its form's action. */
export const Tick = ({ name, value, label }: { name: string; value: string | number; label: string }): VNode | null =>
  useVisit().person!.mayAct ? <input type="checkbox" name={name} value={value} aria-label={label} /> : null;

interface ActionProps {
  kind: keyof typeof actions;
  /** Absent for all of them. */
  strategy?: string;
  fields?: Record<string, string | undefined>;
}

/** It comes back to this page. */
export function ActionForm({ kind, strategy, fields, as, children }: ActionProps & Parent & { as?: string }): VNode {
  return (
    <form method="post" action={`/actions/${kind}`} class={as}>
      <Hidden fields={{ strategy, back: useVisit().here(), ...fields }} />
      {children}
    </form>
  );
}

/** A button for those who may act. */
export function Act({ label, primary, ...action }: ActionProps & { label?: Text; primary?: boolean }): VNode | null {
  const { t, person } = useVisit();
  return !person?.mayAct ? null : (
    <ActionForm {...action}>
      <button class={primary ? 'primary' : undefined}>{t(label ?? actions[action.kind])}</button>
    </ActionForm>
  );
}
