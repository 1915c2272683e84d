// Reads a small list of base data whole, outside any strategy.
import type { FormQuery } from '../../../strategies/model.js';
import { DAY } from '../../contract/words.js';
import type { GalaxyClient } from './client.js';
import { createReader } from './reader.js';
import { select } from './select.js';

/** By field. One that the tenant lacks is undefined. */
export type Row = Partial<Record<string, string>>;

export interface RecordList {
  form: string;
  key: string;
  numericKey: boolean;
  fields: string[];
  optionalFields: string[];
  conditions?: string[];
}

/** Finding the fields that a tenant lacks takes many calls, so each client knows them for a day. */
const lacking = new WeakMap<GalaxyClient, Map<string, { fields: string[]; until: number }>>();

export async function readRecords(client: GalaxyClient, list: RecordList, signal?: AbortSignal): Promise<Row[]> {
  const { form, key, numericKey, fields, optionalFields, conditions = [] } = list;
  const query: FormQuery = {
    ...{ type: 'galaxy', form, billKey: key, changeDates: [], numericKeys: { bill: numericKey, line: false } },
    ...{ fields: [key, ...fields, ...optionalFields], optionalFields, conditions },
  };
  const byForm = lacking.get(client) ?? lacking.set(client, new Map()).get(client)!;
  const known = byForm.get(form);
  const reader = createReader(client, query, {
    signal,
    absentFields: known && known.until > performance.now() ? known.fields : [],
    rememberAbsent: (fields) => Promise.resolve(void byForm.set(form, { fields, until: performance.now() + DAY })),
  });
  const { pageSize } = client.connection;
  const rows: Row[] = [];
  for await (const page of select(reader, {}, { fields: ({ fields }) => fields, range: {}, pageSize })) {
    for (const { lines } of page.bills) {
      rows.push(Object.fromEntries(page.fields.map((field, at) => [field, String(lines[0]![at] ?? '').trim()])));
    }
  }
  return rows;
}
