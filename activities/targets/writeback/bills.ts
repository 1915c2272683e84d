// What a write-back asks Kingdee. Every answer but the last three has passed the audit gate.
import type { WritebackStep } from '../../../strategies/model.js';
import type { WallTime, Window } from '../../contract/ranges.js';
import { Fault } from '../../runtime/fault.js';
import type { AuditedSource, Page } from '../../sources/source.js';

export interface AuditedBill {
  id: string;
  audited: true;
  billNumber: string | null;
  /** The key of its row, and the value to write there, as Kingdee spells them. Null where blank. */
  sId: string | null;
  value: string | null;
  /** The latest of its change dates. */
  changedAt: WallTime | null;
  /** Only `withOrganisations` gives it. */
  organisation?: string;
}

/** One that Kingdee no longer gives was un-audited, voided, deleted, or edited out of the filter. */
export type BillStatus = AuditedBill | { id: string; audited: false };

export interface Kingdee {
  inWindow(window: Window): AsyncIterable<AuditedBill[]>;
  /** One bill for each id, in the order given. */
  byId(ids: string[]): Promise<BillStatus[]>;
  /** Bills of any age whose field holds one of the values. */
  where(field: string, values: string[]): Promise<AuditedBill[]>;
  /** Also those that are not audited, each as it would be if it were. */
  ofAnyStatus(window: Window): AsyncIterable<AuditedBill[]>;
  /** Whether it gives no bill of any status, as after a lost permission. */
  givesNothing(): Promise<boolean>;
  /** Asked before a stamp is made, since Kingdee cannot say whose a bill was once it has vanished. */
  withOrganisations<Bill extends BillStatus>(bills: Bill[]): Promise<Bill[]>;
}

/** The hub keeps them as numbers. */
const BILL_ID = /^(0|-?[1-9]\d{0,19})$/;

export function billsOf(step: WritebackStep, { fields, bills }: Page): BillStatus[] {
  return bills.map(({ key: id, lines: [cells] }): BillStatus => {
    if (!BILL_ID.test(id)) {
      const problem = `The billKey ${step.source.billKey} of ${step.name} is not a whole number.`;
      throw new Fault('BadData', `${problem} Use the bills' own id.`);
    }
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

export function askKingdee(source: AuditedSource, step: WritebackStep): Kingdee {
  async function* pagesOf(pages: AsyncIterable<Page>): AsyncGenerator<AuditedBill[]> {
    for await (const page of pages) yield billsOf(step, page).filter((bill) => bill.audited);
  }

  async function all(pages: AsyncIterable<Page>): Promise<AuditedBill[]> {
    const bills: AuditedBill[][] = [];
    for await (const page of pagesOf(pages)) bills.push(page);
    return bills.flat();
  }

  return {
    inWindow: (window) => pagesOf(source.read(window, {}).pages),
    async byId(keys) {
      const bills = keys.length > 0 ? await all(source.read({ keys }, {}).pages) : [];
      const found = new Map(bills.map((bill) => [bill.id, bill]));
      return keys.map((id) => found.get(id) ?? { id, audited: false });
    },
    where: async (field, numbers) =>
      numbers.length > 0 ? all(source.numberedBy(field).read({ numbers }, {}).pages) : [],
    ofAnyStatus: (window) => pagesOf(source.ofAnyStatus.read(window, {}).pages),
    givesNothing: () => source.isEmpty(),
    async withOrganisations(bills) {
      const ids = bills.flatMap(({ id, audited }) => (audited ? id : []));
      const found = step.orgField && ids.length > 0 && (await source.valuesOf?.(step.orgField, ids));
      return found ? bills.map((bill) => ({ ...bill, organisation: found.get(bill.id) })) : bills;
    },
  };
}
