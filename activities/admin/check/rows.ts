// What real rows show: how many there are, whether their keys repeat, how they map, and their bill types.
import { BILL_TYPE } from '../../../strategies/load/selection.js';
import type { FormQuery, Mirror } from '../../../strategies/model.js';
import { isOneOf } from '../../../strategies/schema/conditions.js';
import { grouped, plural, showValue } from '../../contract/words.js';
import type { Database } from '../../mysql/database.js';
import { Fault } from '../../runtime/fault.js';
import { notice, ok, orFault, problem, type Findings } from '../../runtime/findings.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { keysIn } from '../../sources/galaxy/filter.js';
import { rowKeyField } from '../../targets/mysql/layout.js';
import { mapSample, type Sample } from '../../targets/mysql/preview.js';

const MOST_BILL_TYPES = 30;
/** Manufacturing forms have FBillType. */
const ANY_BILL_TYPE = /^FBillType(ID)?\.FNumber$/i;

export async function* checkRowCount(mirror: Mirror, sample: Sample, counted?: number): Findings {
  if (sample.rows === 0) {
    return yield notice(
      'Kingdee gives no rows. A missing permission looks just like this: if there should be some, check the filter, and that the user has a licence and may view them in each organisation.',
    );
  }
  const total = sample.complete ? sample.rows : (counted ?? (await sample.source.split({}, 1)).rows);
  const amount = sample.complete ? '' : total === undefined ? 'more than ' : 'about ';
  yield ok(`Kingdee has ${amount}${plural(total ?? sample.rows, 'row')}.`);
  yield* [...new Set(sample.pages.flatMap(({ notes = [] }) => notes))].map(ok);

  // The source has refused any repeat within a page.
  const field = rowKeyField(mirror);
  const keys = sample.pages.flatMap(({ fields, bills }) =>
    bills.flatMap(({ lines }) => lines.map((line) => line[fields.indexOf(field)])),
  );
  if (new Set(keys).size < keys.length) {
    yield problem(`${field} is not unique: lines of different bills share a value. Use the entry's id as lineKey.`);
  }
}

export async function* checkMapping(hub: Database, mirror: Mirror, sample: Sample): Findings {
  const { letters, notes } = await mapSample(hub, mirror, sample);
  const sampled = plural(sample.rows, 'sampled row');
  if (letters.length === 0) yield ok(`${sampled} mapped, with no rejects.`);
  yield* notes.map(notice);

  const groups = new Map<string, typeof letters>();
  for (const letter of letters) {
    const cause = `${letter.kind} ${letter.column} ${letter.reason}`;
    groups
      .set(cause, groups.get(cause) ?? [])
      .get(cause)!
      .push(letter);
  }
  const mostlyRejected = letters.filter(({ kind }) => kind === 'rejected').length > sample.rows / 2;
  for (const group of groups.values()) {
    const { kind, column, reason, value, billNumber, rowKey } = group[0]!;
    const fate = kind === 'rejected' ? 'would be dead letters' : 'would have NULL there';
    const example = `such as "${showValue(value)}" in ${billNumber ?? `the row ${rowKey}`}`;
    const level = kind === 'rejected' && mostlyRejected ? problem : notice;
    yield level(`Column ${column}: ${reason}. ${grouped(group.length)} of ${sampled} ${fate}, ${example}.`);
  }
}

export async function* checkBillTypes(client: GalaxyClient, query: FormQuery): Findings {
  const field = [...keysIn(query.conditions), ...query.fields].find((key) => ANY_BILL_TYPE.test(key)) ?? BILL_TYPE;
  const kept = await billTypesOf(client, query.form, field, query.conditions);
  if (kept.length > 0) yield ok(`Bill types: ${kept.join(', ')}.`);
  const others = query.conditions.filter((condition) => !condition.startsWith(`${field} in `));
  if (others.length === query.conditions.length) return;
  const leftOut = (await billTypesOf(client, query.form, field, others)).filter((type) => !kept.includes(type));
  if (leftOut.length > 0) yield notice(`Bills of these types are left out: ${leftOut.join(', ')}.`);
}

/** Kingdee has no DISTINCT, so each call asks for a bill of a type not yet seen. A form without types gives none. */
async function billTypesOf(client: GalaxyClient, form: string, field: string, conditions: string[]): Promise<string[]> {
  const types = new Map<string, string>();
  const fields = [field, field.replace(/FNumber$/i, 'FName')];
  while (types.size < MOST_BILL_TYPES) {
    const unseen = types.size > 0 ? isOneOf(`${field} not`, [...types.keys()]) : `${field} is not null`;
    const answer = await orFault(client.query({ form, fields, conditions: [...conditions, unseen], limit: 1 }));
    // The type's name is optional.
    if (answer instanceof Fault && fields.length > 1 && fields.pop()) continue;
    const [code, name] = answer instanceof Fault ? [] : (answer.rows[0] ?? []);
    if (typeof code !== 'string' || types.has(code)) break;
    types.set(code, name ? `${code} (${name})` : code);
  }
  return [...types.values()].sort();
}
