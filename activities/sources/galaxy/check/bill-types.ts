// Names the bill types that a strategy's filter keeps, and those that it leaves out.
import { BILL_TYPE } from '../../../../strategies/load/selection.js';
import type { FormQuery } from '../../../../strategies/model.js';
import { isOneOf } from '../../../../strategies/schema/conditions.js';
import { Fault } from '../../../runtime/fault.js';
import { notice, ok, orFault, type Findings } from '../../../runtime/findings.js';
import type { GalaxyClient } from '../client.js';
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
