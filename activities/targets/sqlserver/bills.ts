// What a write-back asks Kingdee. Every answer but the last two has passed the audit gate.
import { AUDIT_GATE } from '../../../strategies/load/writeback.js';
import type { FormQuery, WritebackStep } from '../../../strategies/model.js';
import type { WallTime, Window } from '../../contract/ranges.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { blamesQuery } from '../../sources/galaxy/errors.js';
import { inLists } from '../../sources/galaxy/filter.js';
import { galaxySource } from '../../sources/galaxy/source.js';
import type { Page, Source } from '../../sources/source.js';

export interface AuditedBill {
  id: string;
  audited: true;
  billNumber: string | null;
  /** The key of its row, and the value to write there, as Kingdee spells them. Null where blank. */
  sId: string | null;
  value: string | null;
  /** The latest of its change dates. */
  changedAt: WallTime | null;
}

/** One that Kingdee no longer gives was un-audited, voided, deleted, or edited out of the filter. */
export type BillStatus = AuditedBill | { id: string; audited: false };

export interface Kingdee {
  inWindow(window: Window): AsyncIterable<AuditedBill[]>;
  /** One bill for each id, in the order given. */
  byId(ids: string[]): Promise<BillStatus[]>;
  /** Bills of any age whose field holds one of the values. */
  where(field: string, values: string[]): Promise<AuditedBill[]>;
  /** Whether it gives no bill of any status, as after a lost permission. */
  givesNothing(): Promise<boolean>;
  /** By bill. Empty if the form has no `orgField`, which the write-back does not otherwise need. */
  organisationsOf(ids: string[]): Promise<Map<string, string>>;
}

export function billsOf(step: WritebackStep, { fields, bills }: Page): BillStatus[] {
  return bills.map(({ key: id, lines: [cells] }): BillStatus => {
    if (!cells) return { id, audited: false };
    const text = (field: string): string | null => {
      const cell = String(cells[fields.indexOf(field)] ?? '');
      return cell.trim() === '' ? null : cell;
    };
    const sId = text(step.sId);
    const dates = step.source.changeDates.flatMap((field) => text(field)?.replace('T', ' ').slice(0, 23) ?? []);
    return {
      id,
      audited: true,
      billNumber: text(step.source.billNumber!),
      // Kingdee gives an empty number or reference as 0.
      sId: sId === null || /^0(\.0+)?$/.test(sId) ? null : sId,
      value: text(step.number),
      changedAt: dates.sort().at(-1) ?? null,
    };
  });
}

export function askKingdee(client: GalaxyClient, step: WritebackStep, signal?: AbortSignal): Kingdee {
  const context = { signal, absentFields: [], rememberAbsent: () => Promise.resolve() };
  const source = (changes?: Partial<FormQuery>): Source =>
    galaxySource(client, { ...step.source, ...changes }, client.connection.pageSize, context);

  async function* pagesOf(pages: AsyncIterable<Page>): AsyncGenerator<AuditedBill[]> {
    for await (const page of pages) yield billsOf(step, page).filter((bill) => bill.audited);
  }

  async function all(pages: AsyncIterable<Page>): Promise<AuditedBill[]> {
    const bills: AuditedBill[][] = [];
    for await (const page of pagesOf(pages)) bills.push(page);
    return bills.flat();
  }

  return {
    inWindow: (window) => pagesOf(source().read(window, {}).pages),
    async byId(keys) {
      const found = new Map((await all(source().read({ keys }, {}).pages)).map((bill) => [bill.id, bill]));
      return keys.map((id) => found.get(id) ?? { id, audited: false });
    },
    where: (field, numbers) => all(source({ billNumber: field }).read({ numbers }, {}).pages),
    givesNothing: () => source({ conditions: step.source.conditions.filter((c) => !AUDIT_GATE.includes(c)) }).isEmpty(),
    async organisationsOf(ids) {
      const { form, billKey } = step.source;
      const found = new Map<string, string>();
      // Not a scan, which refuses a field that lies on the lines. A server may cap its answer, so the rest is asked for again.
      for (let left = ids, before = Infinity; left.length > 0 && left.length < before;) {
        const conditions = inLists(billKey, left, true).slice(0, 1);
        const call = { form, fields: [billKey, step.orgField!], conditions, limit: client.connection.pageSize };
        const { rows } = await client.query(call, signal).catch((error: unknown) => {
          if (!blamesQuery(error)) throw error;
          return { rows: [] };
        });
        for (const [id, organisation] of rows) found.set(String(id), String(organisation ?? ''));
        [before, left] = [left.length, left.filter((id) => !found.has(id))];
      }
      return found;
    },
  };
}
