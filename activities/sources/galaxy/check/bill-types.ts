// Names the bill types that a strategy's filter keeps, and those that it leaves out.
import { BILL_TYPE } from '../../../../strategies/load/selection.js';
import type { FormQuery } from '../../../../strategies/model.js';
import { Fault } from '../../../runtime/fault.js';
import { notice, ok, orFault, type Findings } from '../../../runtime/findings.js';
import type { GalaxyClient } from '../client.js';
import { firstOfEach } from '../distinct.js';
import { keysIn } from '../filter.js';

const MOST_BILL_TYPES = 30;
/** Manufacturing forms have FBillType. */
const ANY_BILL_TYPE = /^FBillType(ID)?\.FNumber$/i;

export async function* checkBillTypes(client: GalaxyClient, query: FormQuery): Findings {
  const field = [...keysIn(query.conditions), ...query.fields].find((key) => ANY_BILL_TYPE.test(key)) ?? BILL_TYPE;
  const kept = await billTypesOf(client, query.form, field, query.conditions);
  if (kept.length > 0) yield ok(`Bill types: ${kept.join(', ')}.`);
  const others = query.conditions.filter((condition) => !condition.startsWith(`${field} in `));
  if (others.length === query.conditions.length) return;
  const leftOut = (await billTypesOf(client, query.form, field, others)).filter((type) => !kept.includes(type));
  if (leftOut.length > 0) yield notice(`Bills of these types are left out: ${leftOut.join(', ')}.`);
}

/** A form without types gives none. */
async function billTypesOf(client: GalaxyClient, form: string, field: string, conditions: string[]): Promise<string[]> {
  const ask = (...fields: string[]) =>
    orFault(firstOfEach(client, { form, fields, conditions, limit: MOST_BILL_TYPES }));
  const named = await ask(field, field.replace(/FNumber$/i, 'FName'));
  // The type's name is optional.
  const types = named instanceof Fault ? await ask(field) : named;
  return types instanceof Fault ? [] : [...types].map(([code, [name]]) => (name ? `${code} (${name})` : code)).sort();
}
