// Tries a source whose rows have a compound key: a form, or a report.
import type { ListQuery, ReportQuery } from '../../../strategies/model.js';
import { notice, ok, type Findings } from '../../runtime/findings.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { asFormQuery } from '../../sources/keyed/list.js';
import { reportSource } from '../../sources/keyed/report.js';
import { checkForm, type SourceVerdict } from './form.js';

export async function* checkKeyed(client: GalaxyClient, query: ListQuery | ReportQuery): Findings<SourceVerdict> {
  if (query.type === 'list') return yield* checkForm(client, asFormQuery(query));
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
