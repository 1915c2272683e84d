// One bad key fails a whole query and Kingdee names only the first, so the rest are found by the form's metadata
// and by halving the list.
import type { FormQuery } from '../../../strategies/model.js';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { ignoring, LoginFailure, LoginRefused } from '../faults.js';
import type { GalaxyClient } from './client.js';
import { blamesQuery } from './errors.js';
import { fieldBehind } from './metadata.js';

/** Fewer fields are searched by halving alone, which costs no more than asking for the metadata. */
const MANY_FIELDS = 10;

export interface Diagnosis {
  /** Field keys that Kingdee refuses, in the query's order. */
  badFields: string[];
  /** What else it refuses: the form, the filter, or good fields together, as those of two entries may be. */
  refused?: { part: 'form' | 'filter' | 'combination'; fault: Fault };
}

/** Finds everything that Kingdee refuses in a query, with probes of one row. A good query costs one probe. */
export async function diagnose(
  client: GalaxyClient,
  { form, fields, conditions }: Pick<FormQuery, 'form' | 'fields' | 'conditions'>,
  signal?: AbortSignal,
): Promise<Diagnosis> {
  const probe = (keys: string[], filter: string[] = []) =>
    refusalOf(client.query({ form, fields: keys, conditions: filter, limit: 1 }, signal));

  /** A database that fails on a key which needs no join is down. */
  async function probePlainest(): Promise<Fault | undefined> {
    const fault = await probe([fields.find((field) => !field.includes('.')) ?? fields[0]!]);
    if (fault?.transient) throw fault;
    return fault;
  }

  async function badAmong(keys: string[]): Promise<string[]> {
    const fault = keys.length > 0 && (await probe(keys));
    if (!fault) return [];
    if (keys.length > 1) {
      const half = Math.ceil(keys.length / 2);
      return [...(await badAmong(keys.slice(0, half))), ...(await badAmong(keys.slice(half)))];
    }
    if (!fault.transient) return keys;
    // A database error is the field's only if it comes before and after a query that works.
    await probePlainest();
    return (await probe(keys)) ? keys : [];
  }

  /** A field that the metadata does not list, and that is refused by itself, takes all keys through it along. */
  async function unlisted(): Promise<string[]> {
    const metadata = await client.metadata(form, signal).catch(ignoring(isRefusal));
    const ownOf = (key: string): string => key.split('.')[0]!;
    const lacking: string[] = [];
    for (const own of new Set(fields.filter((key) => metadata && !fieldBehind(metadata, key)).map(ownOf))) {
      if ((await probe([own]))?.transient === false) lacking.push(own);
    }
    return fields.filter((key) => lacking.includes(ownOf(key)));
  }

  const first = await probe(fields, conditions);
  if (!first) return { badFields: [] };

  const formFault = (await probePlainest()) && (await refusalOf(client.metadata(form, signal)));
  if (formFault?.transient) throw formFault;
  if (formFault) return { badFields: [], refused: { part: 'form', fault: formFault } };

  const bad = fields.length >= MANY_FIELDS && !first.transient ? await unlisted() : [];
  bad.push(...(await badAmong(fields.filter((field) => !bad.includes(field)))));
  const badFields = fields.filter((field) => bad.includes(field));
  const good = fields.filter((field) => !badFields.includes(field));
  const remaining = good.length > 0 ? await probe(good, conditions) : undefined;
  if (!remaining) return { badFields };
  const together = await probe(good);
  return { badFields, refused: { part: together ? 'combination' : 'filter', fault: together ?? remaining } };
}

/** Those of the fields that Kingdee refuses or fails on, by one probe each. */
export async function refusedAmong(
  client: GalaxyClient,
  form: string,
  fields: string[],
  signal?: AbortSignal,
): Promise<string[]> {
  const refused = [];
  for (const field of fields) {
    if (await refusalOf(client.query({ form, fields: [field], limit: 1 }, signal))) refused.push(field);
  }
  return refused;
}

/** Kingdee will not answer this query, or not for this user. A refused login is another matter. */
export const isRefusal = (error: unknown): error is Fault =>
  blamesQuery(error) ||
  (error instanceof Fault &&
    error.kind === 'Credentials' &&
    !(error instanceof LoginFailure || error instanceof LoginRefused));

async function refusalOf(call: Promise<unknown>): Promise<Fault | undefined> {
  const answer = await orFault(call, blamesQuery);
  return answer instanceof Fault ? answer : undefined;
}

/** One fault that names all that a diagnosis found. */
export function diagnosisFault(client: GalaxyClient, form: string, { badFields, refused }: Diagnosis): Fault {
  const advice = {
    form: `Kingdee does not know the form ${form}. Correct the strategy's form.`,
    filter: `Kingdee refuses the filter on ${form}. Correct the strategy's filter.`,
    combination: `Kingdee refuses these fields of ${form} together. Read each entry with a strategy of its own.`,
  };
  const problems = [];
  if (badFields.length > 0) {
    const where = `${form} on connection "${client.connection.name}"`;
    problems.push(`${where} has no field ${badFields.join(', ')}. \`kdflow fields ${form}\` lists the real keys.`);
  }
  if (refused) problems.push(advice[refused.part], refused.fault.message);
  return new Fault('BadQuery', problems.join(' '), { reason: refused ? undefined : ofJobs.noFields(form, badFields) });
}
