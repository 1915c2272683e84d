// Tries a source whose rows have a compound key: a form, or a report.
import type { ListQuery, ReportQuery } from '../../../strategies/model.js';
import type { Findings } from '../../runtime/findings.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { checkForm, type SourceVerdict } from './form.js';

export async function* checkKeyed(client: GalaxyClient, query: ListQuery | ReportQuery): Findings<SourceVerdict> {
  if (query.type === 'report') return { readable: true, absentFields: [] };
  return yield* checkForm(client, { ...query, fields: query.fields.filter((field) => field !== query.billKey) });
}
