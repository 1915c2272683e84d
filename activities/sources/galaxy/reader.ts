import type { FormQuery } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import { Fault } from '../../runtime/fault.js';
import type { SourceContext } from '../source.js';
import type { Answer, BillQuery, GalaxyClient } from './client.js';
import { diagnose, diagnosisFault } from './diagnose.js';
import { blamesQuery } from './errors.js';
import { keysIn } from './filter.js';

export interface Call extends Omit<BillQuery, 'form'> {
  /** Leaves out the strategy's conditions, which otherwise come first. */
  unfiltered?: boolean;
}

export interface Reader {
  /** The strategy's query, without the optional fields that this tenant is known to lack. */
  query(): FormQuery;
  /** Makes a call that is built from that query, and again if more of its fields turn out to be absent. */
  ask(build: (query: FormQuery) => Call): Promise<Omit<Answer, 'startedAt'> & { query: FormQuery; startedAt?: number }>;
  /** Those of these dates, or else of its change dates, that are known to lie on the header. */
  headerDates(dates?: string[]): Promise<string[]>;
  /** With one more condition, which matches nothing if it names a field that the tenant lacks. */
  where(condition: string): Reader;
}

/** Leaves out the optional fields that the tenant turns out to lack, and explains any other refusal. */
export function createReader(client: GalaxyClient, whole: FormQuery, context: SourceContext): Reader {
  const { signal } = context;
  const absent = new Set(context.absentFields);
  const dispensable = (field: string) => whole.optionalFields.includes(field) && !keysOf(whole).includes(field);
  const present = (field: string) => !(absent.has(field) && dispensable(field));
  const namedIn = (conditions: string[], fields: Iterable<string>): string[] =>
    [...fields].filter((field) => dispensable(field) && keysIn(conditions).some((key) => sameName(key, field)));

  function narrowedBy(more: string[]): Reader {
    const current = (): FormQuery => ({
      ...whole,
      fields: whole.fields.filter(present),
      changeDates: whole.changeDates.filter(present),
      conditions: [...whole.conditions, ...more],
    });

    /** Notes the optional fields that made a call fail, or throws what else did. */
    async function learnFrom(error: Fault, query: FormQuery, conditions: string[]): Promise<void> {
      const diagnosis = await diagnose(client, query, signal);
      const { badFields } = diagnosis;
      const refused = namedIn(more, badFields).length > 0 ? undefined : diagnosis.refused;
      if (refused?.fault.transient) throw refused.fault;
      // A change date that turns out to be absent leaves the window, and is no reason to fail.
      const selecting = namedIn(
        conditions.filter((condition) => !more.includes(condition)),
        [...absent, ...badFields],
      );
      const needed = selecting.filter((field) => !whole.changeDates.includes(field));
      if (needed.length > 0 && !error.transient) throw cannotSelect(client, query.form, needed);
      if (refused || !badFields.every(dispensable)) {
        throw error.transient ? error : diagnosisFault(client, query.form, diagnosis);
      }
      if (badFields.length === 0) throw error;
      for (const field of badFields) absent.add(field);
      await context.rememberAbsent([...absent]);
    }

    return {
      query: current,
      headerDates: (dates = current().changeDates) => client.headerFields(whole.form, dates, signal),
      where: (condition) => narrowedBy([...more, condition]),
      async ask(build) {
        for (;;) {
          const query = current();
          const { unfiltered, ...call } = build(query);
          if (namedIn(more, absent).length > 0) return { query, rows: [], limit: call.limit };
          const conditions = [...(unfiltered ? [] : query.conditions), ...(call.conditions ?? [])];
          try {
            return { query, ...(await client.query({ ...call, form: query.form, conditions }, signal)) };
          } catch (error) {
            // Only an optional field makes a database error worth a search: the job retries any other.
            if (!blamesQuery(error) || (error.transient && !call.fields.some(dispensable))) throw error;
            await learnFrom(error, query, conditions);
          }
        }
      },
    };
  }
  return narrowedBy([]);
}

function cannotSelect({ connection }: GalaxyClient, form: string, fields: string[]): Fault {
  const problem = `${form} on connection "${connection.name}" has no field ${fields.join(', ')} to select bills by.`;
  const fix = 'Correct the setting that names it: orgField, billTypeField, sinceField, businessDate or filter.';
  return new Fault('BadQuery', `${problem} ${fix} \`kdflow fields ${form}\` lists the real keys.`, {
    reason: ofJobs.noFields(form, fields),
  });
}

export function keysOf({ billKey, lineKey }: FormQuery): string[] {
  return lineKey && lineKey !== billKey ? [billKey, lineKey] : [billKey];
}
