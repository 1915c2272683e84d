import type { FormQuery } from '../../../strategies/model.js';
import { ignoring } from '../faults.js';
import type { Page, Source, SourceContext } from '../source.js';
import type { GalaxyClient } from './client.js';
import { refusedAmong } from './diagnose.js';
import { blamesQuery } from './errors.js';
import { inLists } from './filter.js';
import { hasAnyLine, hasValues } from './has-values.js';
import { markMasks } from './masks.js';
import { createMeasure } from './measure.js';
import { createReader, keysOf, type Reader } from './reader.js';
import { select } from './select.js';

/** `textFields` are those in which asterisks could pass for a value, and so are told from a mask. */
export function galaxySource(
  client: GalaxyClient,
  query: FormQuery,
  pageSize: number,
  context: SourceContext,
  textFields: string[] = [],
  reader: Reader = createReader(client, query, context),
): Source {
  const { signal } = context;
  const keys = keysOf(query);

  return {
    resumable: true,

    read(selection, range, wanted) {
      let startedAt: number | undefined;
      const timed: Reader = {
        ...reader,
        async ask(build) {
          const answer = await reader.ask(build);
          startedAt ??= answer.startedAt;
          return answer;
        },
      };
      function fields({ fields: present }: FormQuery): string[] {
        const isAbsent = (field: string) => query.fields.includes(field) && !present.includes(field);
        return wanted ? [...new Set([...keys, ...wanted])].filter((field) => !isAbsent(field)) : present;
      }
      async function* pages(): AsyncGenerator<Page> {
        for await (const page of select(timed, selection, { fields, range, pageSize })) {
          await markMasks(client, query, page, textFields, signal);
          yield page;
        }
      }
      return { pages: pages(), startedAt: () => startedAt };
    },

    ...createMeasure(reader, pageSize),
    where: (condition) => galaxySource(client, query, pageSize, context, textFields, reader.where(condition)),
    isEmpty: async () => !(await hasAnyLine(reader)),
    has: (asked) => hasValues(reader, asked),
    async valuesOf(field, bills) {
      const { form, billKey, numericKeys } = query;
      const found = new Map<string, string>();
      // Not a scan, which refuses a field that lies on the lines. A server may cap its answer, so the rest is asked for again.
      for (let left = bills, before = Infinity; left.length > 0 && left.length < before;) {
        const conditions = inLists(billKey, left, numericKeys.bill).slice(0, 1);
        const call = { form, fields: [billKey, field], conditions, limit: pageSize };
        const answer = await client.query(call, signal).catch(ignoring(blamesQuery));
        for (const [bill, value] of answer?.rows ?? []) found.set(String(bill), String(value ?? ''));
        [before, left] = [left.length, left.filter((bill) => !found.has(bill))];
      }
      return found;
    },
    stillAbsent: (fields) => refusedAmong(client, query.form, fields, signal),
  };
}
