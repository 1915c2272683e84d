// One business view: its filters, its totals and chart, and a page of its rows. Also its downloads.
import type { Request, RequestHandler } from 'express';
import type { ComponentChildren, VNode } from 'preact';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { describeLacks } from '../../../activities/contract/catalogue/views.js';
import { exportQuery } from '../../../activities/views/query/export.js';
import { QueryFault } from '../../../activities/views/query/fault.js';
import { describeTable, runQuery } from '../../../activities/views/query/index.js';
import { FORMATS, type Query, type Table } from '../../../activities/views/query/model.js';
import { field } from '../fields.js';
import type { Page } from '../pages/layout.js';
import { Card, Field, Hidden, Notice } from '../pages/parts.js';
import { Refused } from '../refused.js';
import { visitOf } from '../respond.js';
import { PAGE_SIZE, paths, useVisit, type Visit } from '../visit.js';
import { frame } from '../words/frame.js';
import { figuresSoon, type Figures } from './figures.js';
import { filtersOf, queryOf, type Filter } from './filters.js';
import { Rows } from './rows.js';
import { Summary } from './summary.js';
import { filterWords, reports as words } from './words.js';

const ORGANISATIONS = 'organisations';

/** Mirrors have no page here: their columns were not chosen for people to read. */
async function viewNamed({ backend, config }: Visit, name: unknown): Promise<Table> {
  if (!config.businessViews.some((view) => view.name === name)) throw new Refused('notFound');
  return describeTable(backend.hub(), config, name as string);
}

export async function reportPage(visit: Visit, request: Request): Promise<Page> {
  const { t, time, here, backend, config, skip } = visit;
  const table = await viewNamed(visit, request.params.name);
  const filters = filtersOf(table, request.query);
  const pageOf = (body: ComponentChildren, aside?: VNode): Page => ({
    ...{ title: table.label, section: 'reports' },
    content: (
      <>
        <div class="heading">
          <div>
            <a class="back" href="/reports">
              ← {t(words.title)}
            </a>
            <h1>{t(table.label)}</h1>
          </div>
          {aside}
        </div>
        {table.meaning && <p class="muted">{t(table.meaning)}</p>}
        {body}
      </>
    ),
  });
  if (!table.answers) return pageOf(<Said title={words.noFigures} texts={[describeLacks(table.lacks)]} />);
  const form = <Filters table={table} filters={filters} address={request.query} />;

  try {
    const query = await queryOf(visit, table, filters, request.query);
    const answer = await runQuery(backend.hub(), config, query, { limit: PAGE_SIZE, offset: skip });
    const figures = await figuresSoon(visit, query, answer);
    const { syncedAt, warnings, readAt } = answer.freshness;
    const ofRows = new Set(answer.rows.flatMap(({ warning }) => (table.kind === 'view' && warning) || []));
    // The month that the page chose is written out, in case a newer one comes before the click.
    const chosen = here({ page: undefined, month: query.month }).replace(/^[^?]*/, '');
    const downloads = (
      <div class="row">
        {syncedAt && <span class="aside">{t(words.synced(time(syncedAt)))}</span>}
        <a class="button primary" href={paths.report(table.name, `/xlsx${chosen}`)}>
          {t(words.excel)}
        </a>
        <a class="button" href={paths.report(table.name, `/csv${chosen}`)}>
          {t(words.csv)}
        </a>
      </div>
    );
    const body = (
      <>
        <Said title={words.doubtful} texts={[...warnings, ...ofRows]} />
        {form}
        {figures && 'whole' in figures && <Organisations of={figures.organisations} />}
        {answer.rows.length > 0 && <Summary figures={figures} />}
        <Rows answer={answer} order={query.order} />
      </>
    );
    return { ...pageOf(body, downloads), live: !figures, readAt: Date.parse(readAt) };
  } catch (error) {
    if (!(error instanceof QueryFault)) throw error;
    const status = error.kind === 'BadRequest' ? 400 : 503;
    return { ...pageOf([form, <Notice tone="bad" title={error.reason} />]), status };
  }
}

/** Every row that the page's filters let through, in its order, with all of the view's columns. */
export const download: RequestHandler = async (request, response) => {
  const visit = visitOf(response);
  const { backend, config, language, t } = visit;
  const format = FORMATS.find((one) => one === request.params.format);
  if (!format) throw new Refused('notFound');
  const table = await viewNamed(visit, request.params.name);
  const query = await queryOf(visit, table, filtersOf(table, request.query), request.query);
  const left = new AbortController();
  response.once('close', () => left.abort());
  const onStart = (): void => void response.attachment(`${nameOfFile(t(table.label), query)}.${format}`);
  await exportQuery(backend.hub(), config, query, response, { format, language, signal: left.signal, onStart });
};

const nameOfFile = (label: string, { month, from, to }: Query): string =>
  [label, month, from, to]
    .flatMap((part) => part ?? [])
    .join(' ')
    .replace(/[\\/:*?"<>|]/g, '-');

function Said({ title, texts }: { title: Text; texts: (Text | string)[] }): VNode | null {
  const { t } = useVisit();
  return texts.length === 0 ? null : (
    <Notice tone="warn" title={title}>
      {texts.map((text) => (
        <p>{t(text)}</p>
      ))}
    </Notice>
  );
}

const Organisations = ({ of }: { of: Figures['organisations'] }): VNode => (
  <datalist id={ORGANISATIONS}>
    {of.map(([code, name]) => (
      <option value={code}>{name}</option>
    ))}
  </datalist>
);

function Filters({ table, filters, address }: { table: Table; filters: Filter[]; address: unknown }): VNode | null {
  const { t } = useVisit();
  const path = paths.report(table.name);
  function control({ name, label, input, columns: [column], value }: Filter): VNode {
    if (input !== 'choice') {
      const list = table.roles.organisation.includes(column!.name) ? ORGANISATIONS : undefined;
      const hint = input === 'text' ? t(filterWords.hint) : undefined;
      return <Field label={label} type={input} name={name} value={value} list={list} placeholder={hint} />;
    }
    // A code that the address has stays chosen, even if it is not a known one.
    const codes = { ...(value && { [value]: value }), ...column!.codes };
    return (
      <Field label={label}>
        <select name={name}>
          <option value="">{t(frame.all)}</option>
          {Object.entries(codes).map(([code, means]) => (
            <option value={code} selected={code === value}>
              {t(means)}
            </option>
          ))}
        </select>
      </Field>
    );
  }
  return filters.length === 0 ? null : (
    <Card>
      <form action={path} class="filters" aria-label={t(filterWords.title)}>
        <Hidden fields={{ sort: field(address, 'sort'), order: field(address, 'order') }} />
        {filters.map(control)}
        <div class="row">
          <button class="primary">{t(filterWords.title)}</button>
          <a href={path}>{t(filterWords.clear)}</a>
        </div>
      </form>
    </Card>
  );
}
