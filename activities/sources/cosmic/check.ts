// Tries a Cosmic query API, which refuses no field: a misspelt one is just missing from its rows.
import { entriesOf, type ApiQuery } from '../../../strategies/api-query.js';
import { editsBetween, nearestOf, sameName } from '../../../strategies/problems.js';
import { grouped, plural } from '../../contract/words.js';
import { notice, ok, problem, type Findings } from '../../runtime/findings.js';
import type { CosmicClient } from './client.js';
import { timeInputs } from './inputs.js';
import { inspectApi, tryTimeInput, type Inspection } from './inspect.js';
import { canStretch, isLarge } from './stretches.js';
import type { SourceVerdict } from '../adapter.js';

const TYPING_ERRORS = 2;
const NO_FILTER = '[null]';

export async function* checkApi(client: CosmicClient, query: ApiQuery): Findings<SourceVerdict> {
  const { path, billKey, lineKey, changeDates, maxRows } = query;
  const inspection = await inspectApi(client, query);
  const { rows, keys, lines, missingFields, totalCount, filter } = inspection;
  yield ok(`${path} answers${filter && filter !== NO_FILTER ? `, with the filter ${filter}` : ''}.`);

  const entry = entriesOf(query).join('.');
  const lacksEntry = rows.length > 0 && lines === 0 && !keys.some((key) => sameName(key, entriesOf(query)[0]!));
  if (lacksEntry) yield problem(`No row of the first page has the entry ${entry}. The rows have: ${keys.join(', ')}.`);
  else if (lineKey && totalCount !== undefined)
    yield ok(`It has ${plural(totalCount, 'bill')}, with their lines in ${entry}.`);

  const roleOf = (field: string): string | false =>
    field === billKey ? 'the billKey' : field === lineKey ? 'the lineKey' : field === changeDates[0] && 'a change date';
  const unread = keys.filter((key) => !query.fields.some((field) => sameName(field, key)));
  for (const field of missingFields) {
    const nearest = nearestOf(field, unread);
    const isTypo = nearest && editsBetween(field, nearest) <= TYPING_ERRORS;
    const said = `No row of the first page has ${field}`;
    if (isTypo) yield problem(`${said}. The nearest is ${nearest}.`);
    else if (roleOf(field)) yield problem(`${said}, ${roleOf(field)}. The rows have: ${keys.join(', ')}.`);
    else yield notice(`${said}, so its column may stay empty. The rows have: ${keys.join(', ')}.`);
  }
  const bills = totalCount ?? 0;
  const tooMany = bills > maxRows && !(isLarge(query, bills) && (await canStretch(client, query)));
  const fix = 'Narrow it with data, or raise maxRows.';
  if (tooMany) yield problem(`It has ${grouped(bills)} rows, and maxRows is ${grouped(maxRows)}. ${fix}`);
  const readable = !tooMany && !lacksEntry && !missingFields.some(roleOf);
  if (readable && rows.length > 0) yield* checkSyncs(client, query, inspection);
  return { readable, absentFields: [], rows: totalCount && Math.round((totalCount * lines) / (rows.length || 1)) };
}

async function* checkSyncs(client: CosmicClient, query: ApiQuery, { rows, totalCount }: Inspection): Findings {
  for (const date of query.changeDates) {
    const inputs = timeInputs(query, date).join(' and ');
    const fix = `Give the API's own names under inputs: { ${date}: [START, END] }.`;
    const outcome = await tryTimeInput(client, query, date, rows);
    if (outcome === 'works') yield ok(`It selects by ${date}, through ${inputs}.`);
    else if (outcome === 'ignored') {
      yield notice(
        `It ${inputs ? `ignores ${inputs}` : `has no input for ${date}`}, so each sync reads its whole list. ${fix}`,
      );
    } else {
      yield problem(
        `Asked for a bill's own ${date} through ${inputs}, it leaves that bill out, so a sync would miss changes. ` +
          `Check that these inputs are bound to ${date}, and that timeZone, now ${client.connection.timeZone}, is the server's.`,
      );
    }
  }
  if (query.changeDates.length > 0 && totalCount === undefined)
    yield notice(
      'It gives no totalCount, so a deleted bill is found within the hour if it is recent, or else by the full reconcile.',
    );
}
