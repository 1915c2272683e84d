// A Galaxy form with a compound key, and a Galaxy report.
import type { ListQuery, ReportQuery } from '../../../strategies/model.js';
import { notice, ok, type Findings } from '../../runtime/findings.js';
import { asSettings, type Adapter, type Prices, type Pricing, type SourceVerdict } from '../adapter.js';
import { readTypes } from '../galaxy/adapter.js';
import { checkForm } from '../galaxy/check/form.js';
import type { GalaxyClient } from '../galaxy/client.js';
import { galaxySource } from '../galaxy/source.js';
import { paged, readWhole } from '../prices.js';
import { asFormQuery, listSource } from './list.js';
import { EMPTY_BEFORE_THE_FIRST, reportSource } from './report.js';

/** More than any report has periods. */
const ALL_PERIODS = 10_000;

/** It is checked and counted as the form that it is. */
export function listAdapter(client: GalaxyClient, query: ListQuery): Adapter {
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
  return {
    about: { source: query.report, filter: asSettings(query.model), dataCentre: acctId },
    chosenBy: 'model',
    pageSize,
    objectToLoss:
      query.periods && ((periods) => `the report no longer gives any row for ${periods}, as with a wrong model`),
    whyUnread:
      'The report no longer fills one of its amounts, so the table keeps the old values. ' +
      "Check the strategy's model, or drop the column that it no longer fills.",
    open: (context, { text }) => reportSource(client, query, context, text),
    check: () => checkReport(client, query),
    price: (pricing) => priceReport(pricing, query, pageSize),
  };
}

async function* checkReport(client: GalaxyClient, query: ReportQuery): Findings<SourceVerdict> {
  let absentFields: string[] = [];
  const rememberAbsent = (fields: string[]): Promise<void> => Promise.resolve(void (absentFields = fields));
  const isEmpty = await reportSource(client, query, { absentFields, rememberAbsent }, []).isEmpty();
  yield isEmpty
    ? notice(`The report ${query.report} gives no rows. A blank or wrong value in its model looks just like this.`)
    : ok(`The report ${query.report} answers, and takes its columns.`);
  if (absentFields.length > 0) {
    yield notice(`The report lacks these optional columns, so they stay empty: ${absentFields.join(', ')}.`);
  }
  return { readable: true, absentFields };
}

/** A report cannot be counted, so it is read as one sync would read it. */
async function priceReport({ source, ago }: Pricing, { periods }: ReportQuery, pageSize: number): Promise<Prices> {
  let rows = 0;
  for await (const { bills } of source.read(periods ? { from: ago(0) } : {}, {}).pages)
    rows += bills.reduce((sum, { lines }) => sum + lines.length, 0);
  if (!periods) return readWhole(paged(pageSize, rows, 1));

  const calls = periods.recent * paged(pageSize, rows / periods.recent, 1).calls;
  return {
    sync: { rows, calls: calls + 1 },
    async reconcile() {
      // Each range has as many periods as a sync reads.
      const { length } = (await source.split({}, ALL_PERIODS)).ranges;
      const search = periods.since ? 0 : length * periods.recent + EMPTY_BEFORE_THE_FIRST;
      return { rows: length * rows, calls: length * calls + search + 1 };
    },
  };
}
