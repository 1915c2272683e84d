// What a write-back asks Kingdee. Every answer but the last has passed the audit gate.
import { AUDIT_GATE } from '../../../strategies/load/writeback.js';
import type { FormQuery, WritebackStep } from '../../../strategies/model.js';
import type { WallTime, Window } from '../../contract/ranges.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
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
  };
}
