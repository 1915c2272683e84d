import type { FormQuery } from '../../../strategies/model.js';
import type { SourceContext } from '../source.js';
import type { Answer, BillQuery, GalaxyClient } from './client.js';
import { diagnose, diagnosisFault } from './diagnose.js';
import { blamesQuery } from './errors.js';

export interface Call extends Omit<BillQuery, 'form'> {
  /** Leaves out the strategy's conditions, which otherwise come first. */
  unfiltered?: boolean;
}

export interface Reader {
  /** The strategy's query, without the optional fields that this tenant is known to lack. */
  query(): FormQuery;
  /** Makes a call that is built from that query, and again if more of its fields turn out to be absent. */
  ask(build: (query: FormQuery) => Call): Promise<Answer & { query: FormQuery }>;
  /** Those of these dates, or else of its change dates, that are known to lie on the header. */
  headerDates(dates?: string[]): Promise<string[]>;
}

/** Leaves out the optional fields that the tenant turns out to lack, and explains any other refusal. */
export function createReader(client: GalaxyClient, whole: FormQuery, context: SourceContext): Reader {
  const { signal } = context;
  const absent = new Set(context.absentFields);
  const dispensable = (field: string) => whole.optionalFields.includes(field) && !keysOf(whole).includes(field);
  const present = (field: string) => !(absent.has(field) && dispensable(field));
  const current = (): FormQuery => ({
    ...whole,
    fields: whole.fields.filter(present),
    changeDates: whole.changeDates.filter(present),
  });

  return {
    query: current,
    headerDates: (dates = current().changeDates) => client.headerFields(whole.form, dates, signal),
    async ask(build) {
      for (;;) {
        const query = current();
        const { unfiltered, ...call } = build(query);
        try {
          const conditions = [...(unfiltered ? [] : query.conditions), ...(call.conditions ?? [])];
          return { query, ...(await client.query({ ...call, form: query.form, conditions }, signal)) };
        } catch (error) {
          // Only an optional field makes a database error worth a search: the job retries any other.
          if (!blamesQuery(error) || (error.transient && !call.fields.some(dispensable))) throw error;
          const diagnosis = await diagnose(client, query, signal);
          const { badFields, refused } = diagnosis;
          if (refused?.fault.transient) throw refused.fault;
          if (refused || !badFields.every(dispensable)) {
            throw error.transient ? error : diagnosisFault(client, query.form, diagnosis);
          }
          if (badFields.length === 0) throw error;
          for (const field of badFields) absent.add(field);
          await context.rememberAbsent([...absent]);
        }
      }
    },
  };
}

export function keysOf({ billKey, lineKey }: FormQuery): string[] {
  return lineKey && lineKey !== billKey ? [billKey, lineKey] : [billKey];
}
