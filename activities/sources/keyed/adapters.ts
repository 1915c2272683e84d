// A Galaxy form with a compound key, and a Galaxy report.
import type { ListQuery, ReportQuery } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { ENTITY_FIELDS } from '../../../strategies/queries.js';
import { listed } from '../../contract/words.js';
import { notice, ok, problem, type Findings } from '../../runtime/findings.js';
import {
  asSettings,
  type Adapter,
  type FieldKinds,
  type Prices,
  type Pricing,
  type SourceVerdict,
} from '../adapter.js';
import { readTypes } from '../galaxy/adapter.js';
import { checkForm } from '../galaxy/check/form.js';
import type { GalaxyClient } from '../galaxy/client.js';
import { galaxySource } from '../galaxy/source.js';
import { withTenantKeys } from '../galaxy/tenant-keys.js';
import { paged, readWhole } from '../prices.js';
import type { Page, Source } from '../source.js';
import { toWallTime } from '../wall-time.js';
import { asFormQuery, listSource } from './list.js';
import { callsForLists, createLists } from './report-lists.js';
import { EMPTY_BEFORE_THE_FIRST, reportSource } from './report.js';

/** More than any report has periods. */
const ALL_PERIODS = 10_000;

/** It is checked and counted as the form that it is. */
export function listAdapter(given: GalaxyClient, query: ListQuery): Adapter {
  const client = withTenantKeys(given, query.tenantKeys);
  const { acctId, pageSize } = client.connection;
  return {
    about: { source: query.form, filter: query.conditions, dataCentre: acctId },
    chosenBy: 'filter',
    pageSize,
    open: (context, { text }) => listSource(client, query, context, text),
    check: () => checkForm(client, asFormQuery(query)),
    readTypes: () => readTypes(client, query.form),
    async price({ context }) {
      const { rows = 0 } = await galaxySource(client, asFormQuery(query), pageSize, context).split({}, 1);
      return readWhole(paged(pageSize, rows, 1));
    },
  };
}

export function reportAdapter(client: GalaxyClient, query: ReportQuery): Adapter {
  const { acctId, pageSize } = client.connection;
  const orgs = query.each?.codes;
  return {
    about: { source: query.report, filter: asSettings({ ...query.model, ...(orgs && { orgs }) }), dataCentre: acctId },
    chosenBy: 'model',
    pageSize,
    objectToLoss:
      query.periods && ((periods) => `the report no longer gives any row for ${periods}, as with a wrong model`),
    whyUnread:
      'The report no longer fills one of its amounts or codes, so the table keeps the old values. ' +
      "Check the strategy's model and the Kingdee user's rights, or drop the column that it no longer fills.",
    open: (context, { text }) => reportSource(client, query, context, text),
    check: (_, kinds) => checkReport(client, query, kinds),
    price: (pricing) => priceReport(client, pricing, query),
  };
}

/** The pages that one sync would read. A report cannot be counted or sampled. */
async function readRecent({ connection }: GalaxyClient, { periods }: ReportQuery, source: Source): Promise<Page[]> {
  const pages: Page[] = [];
  const recent = periods ? { from: toWallTime(Date.now(), connection.timeZone) } : {};
  for await (const page of source.read(recent, {}).pages) pages.push(page);
  return pages;
}

const linesOf = ({ bills }: Page) => bills.flatMap(({ lines }) => lines);
const rowsIn = (pages: Page[]): number => pages.reduce((sum, page) => sum + linesOf(page).length, 0);

async function* checkReport(client: GalaxyClient, query: ReportQuery, kinds?: FieldKinds): Findings<SourceVerdict> {
  let absentFields: string[] = [];
  const rememberAbsent = (fields: string[]): Promise<void> => Promise.resolve(void (absentFields = fields));
  const source = reportSource(client, query, { absentFields, rememberAbsent }, kinds?.text ?? []);
  const isEmpty = await source.isEmpty();
  yield isEmpty
    ? notice(`The report ${query.report} gives no rows. A blank or wrong value in its model looks just like this.`)
    : ok(`The report ${query.report} answers, and takes its columns.`);
  const pages = (kinds ?? query.each) && (await readRecent(client, query, source));
  if (query.each) yield* checkEntities(client, query, pages!);
  if (absentFields.length > 0) {
    yield notice(`The report lacks these optional columns, so they stay empty: ${absentFields.join(', ')}.`);
  }
  return {
    readable: true,
    absentFields,
    ...(pages && { rows: rowsIn(pages), read: { pages, isAll: !query.periods } }),
  };
}

/** Says which books or organisations give rows of late, since a wrong model or a lacking right gives none. */
async function* checkEntities(client: GalaxyClient, query: ReportQuery, pages: Page[]): Findings {
  const { of, codes = [] } = query.each!;
  const all = (await createLists(client, query).entities()).map(({ code }) => code);
  const giving = new Set<unknown>(
    pages.flatMap((page) => linesOf(page).map((line) => line[page.fields.indexOf(ENTITY_FIELDS[of].code)])),
  );
  const unknown = codes.filter((code) => !all.some((other) => sameName(other, code)));
  const [some, none] = [all.filter((code) => giving.has(code)), all.filter((code) => !giving.has(code))];
  if (unknown.length > 0) yield problem(`orgs names ${listed(unknown)}, but the Kingdee user sees no such ${of}.`);
  if (some.length === 0) return;
  const others = none.length > 0 ? ` It has no recent rows for ${listed(none)}.` : '';
  yield ok(`It is read for each ${of}, and has rows for ${listed(some)}.${others}`);
}

async function priceReport(
  client: GalaxyClient,
  { source, rows: found }: Pricing,
  query: ReportQuery,
): Promise<Prices> {
  const { periods, each } = query;
  const entities = each ? (await createLists(client, query).entities()).length : 1;
  const rows = found || rowsIn(await readRecent(client, query, source));
  const readings = entities * (periods?.recent ?? 1);
  const calls = readings * paged(client.connection.pageSize, rows / (readings || 1), 1).calls + callsForLists(query);
  if (!periods) return readWhole({ rows, calls });

  return {
    sync: { rows, calls: calls + 1 + callsForLists({ each }) },
    async reconcile() {
      // Each range has as many periods as a sync reads.
      const { length } = (await source.split({}, ALL_PERIODS)).ranges;
      const search = periods.since ? 0 : length * periods.recent + entities * EMPTY_BEFORE_THE_FIRST;
      return { rows: length * rows, calls: length * calls + search + 1 };
    },
  };
}
