// Decides what should happen to each row, and changes nothing. Writing, verifying and previewing all start here.
import type { Writeback } from '../../../strategies/model.js';
import { because } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
import { excerpt } from '../../contract/words.js';
import type { Session } from '../../databases/mysql/database.js';
import type { AuditedBill, BillStatus } from './bills.js';
import { Rows } from '../../databases/sqlserver/rows.js';
import { keyToSend, sameValue, spellingsOf, whyBadKey, whyUnfit } from '../../databases/sqlserver/values.js';
import { readStamps, type Stamp } from './ledger.js';
import type { ConnectedStep } from './connected-step.js';

/**
 * For the row that a bill names: `equal`, `write`, or the kind of its dead letter. For a row that it has left:
 * `withdrawn` or `clear` while kdflow's value still stands there, and `forget` once it does not.
 */
export type Action = 'equal' | 'write' | 'rejected' | 'conflict' | 'no-row-yet' | 'withdrawn' | 'clear' | 'forget';

export interface Decision extends Omit<Stamp, 'value'> {
  action: Action;
  /** What the row holds, and what it should. */
  old: string | null;
  value: string | null;
  /** For a dead letter. A reason never quotes a value; its detail does. */
  reason?: Text;
  detail?: string | null;
  /** What kdflow last wrote into the row, for whichever bill. */
  stamp?: Stamp;
  /** As on an intent. */
  theirs?: boolean;
  /** Another audited bill names the same row. */
  hasRival?: boolean;
  /** It was sent, and the table's own rules refused it. */
  isRefused?: boolean;
}

/** The most bills to judge at once: one list for Kingdee, and one transaction even if each moves between two rows. */
const BILLS_AT_ONCE = 500;
const LONGEST_KEY = 255;

export function* inChunks<T>(bills: T[]): Generator<T[]> {
  for (let at = 0; at < bills.length; at += BILLS_AT_ONCE) yield bills.slice(at, at + BILLS_AT_ONCE);
}

export const isToBeCleared = ({ onWithdrawn }: Writeback, { action, stamp }: Decision): boolean =>
  action === 'withdrawn' && onWithdrawn === 'clear' && !stamp?.unsure;

const isMask = (cell: string | null): boolean => /^\*+$/.test(cell ?? '');

function whyNoKey({ step, table }: ConnectedStep, { sId }: AuditedBill): Text | undefined {
  if (sId === null) return because('blankKey', step.sId);
  if (isMask(sId)) return because('maskedField', step.sId);
  const why = sId.length > LONGEST_KEY ? because('keyTooLong', LONGEST_KEY) : whyBadKey(table, sId);
  return why && because('badKey', step.sId, why);
}

/** The key that a bill gives, if a row could have it. Different keys may name one row. */
export function keyOf(connected: ConnectedStep, bill: BillStatus): string | undefined {
  return bill.audited && !whyNoKey(connected, bill) ? keyToSend(connected.table, bill.sId!) : undefined;
}

export function whyNoValue({ step, table }: ConnectedStep, { value }: AuditedBill): Text | undefined {
  if (value === null) return because('blankNumber', step.number);
  if (isMask(value)) return because('maskedField', step.number);
  const why = whyUnfit(table.value, value);
  return why && because('unfitValue', why);
}

/** The same for all bills that name one row. The bill's key must have been read. */
export function rowOf(connected: ConnectedStep, rows: Rows, bill: BillStatus): string | undefined {
  const key = keyOf(connected, bill);
  return key && rows.storedKey(key);
}

interface Survey {
  rows: Rows;
  /** Those of the bills, and those on the rows that they name. */
  stamps: Stamp[];
  stampOf: (storedKey: string) => Stamp | undefined;
}

/** Without `hub`, kdflow has written nothing yet. */
async function survey(connected: ConnectedStep, hub: Session | undefined, bills: BillStatus[]): Promise<Survey> {
  const stampsBy = async (column: 'bill' | 'row_key', values: string[]) =>
    hub ? readStamps(hub, connected.ledgerScope, column, [...new Set(values)]) : [];
  const rows = new Rows(connected.server, connected.table);
  const keys = bills.flatMap((bill) => keyOf(connected, bill) ?? []);
  const ofBills = await stampsBy(
    'bill',
    bills.map(({ id }) => id),
  );
  await rows.read([...keys, ...ofBills.map(({ key }) => key)]);
  const ofRows = await stampsBy(
    'row_key',
    keys.flatMap((key) => spellingsOfRow(connected, rows, key)),
  );
  await rows.read(ofRows.map(({ key }) => key));

  const stamps = [...new Map([...ofRows, ...ofBills].map((stamp) => [stamp.key, stamp])).values()];
  // Of two stamps on one row, the one whose value stands comes last, and counts.
  const targetState = stamps.filter(({ key, value }) => rows.of(key).some((row) => sameValue(row.value, value)));
  const byRow = new Map([...stamps, ...targetState].map((stamp) => [rows.storedKey(stamp.key), stamp]));
  return { rows, stamps, stampOf: (storedKey) => byRow.get(storedKey) };
}

/** What to look for in the hub and in Kingdee. The server then says which of the finds name the row. */
function spellingsOfRow({ table }: ConnectedStep, rows: Rows, key: string): string[] {
  return [key, rows.storedKey(key)].flatMap((spelling) => spellingsOf(table, spelling));
}

function judgeBill(connected: ConnectedStep, { rows, stampOf }: Survey, bill: AuditedBill): Decision {
  const { id, billNumber, changedAt, sId, value } = bill;
  const key = keyOf(connected, bill);
  const about = { bill: id, billNumber, changedAt, value };
  if (key === undefined) {
    const spelled = excerpt((sId ?? '').trim().toWellFormed(), LONGEST_KEY)!;
    return { ...about, key: spelled, old: null, action: 'rejected', reason: whyNoKey(connected, bill), detail: sId };
  }

  const [row, second] = rows.of(key);
  const stamp = stampOf(rows.storedKey(key));
  // A row keeps the key that its stamp has, however a bill or the table spells it now.
  const rowKey = stamp?.key ?? rows.storedKey(key);
  const old = row?.value ?? null;
  const organisation = excerpt(bill.organisation ?? stamp?.organisation ?? null, LONGEST_KEY);
  const found = (action: Action, reason?: Text, detail = value): Decision => {
    return { ...about, key: rowKey, old, stamp, organisation, action, reason, detail };
  };
  const unfit = whyNoValue(connected, bill);
  if (unfit) return found('rejected', unfit);
  if (second) return found('rejected', because('severalRows'));
  if (!row) return found('no-row-yet', because('noRowYet'));
  if (sameValue(old, value)) return found('equal');
  const mayReplace =
    sameValue(old, null) || (stamp && !stamp.unsure && sameValue(old, stamp.value)) || connected.strategy.overwrite;
  return mayReplace ? found('write') : found('conflict', because('othersValue'), old);
}

/** Kingdee is asked, since a rival may be in a later batch, or older than the window. */
async function rejectContested(
  connected: ConnectedStep,
  { rows }: Survey,
  bills: BillStatus[],
  decisions: Decision[],
): Promise<void> {
  const open = decisions.filter(({ action }) => action === 'write' || action === 'conflict');
  const known = new Map(bills.map((bill) => [bill.id, bill]));
  const { step, kingdee } = connected;
  const spellings = open.flatMap(({ bill }) => {
    const own = known.get(bill) as AuditedBill;
    return [own.sId!, ...spellingsOfRow(connected, rows, keyOf(connected, own)!)];
  });
  const others = [
    ...(step.sId === step.source.billKey ? [] : await kingdee.where(step.sId, spellings)),
    // A bill that was written earlier may spell the key in a way of its own.
    ...(await kingdee.byId(open.flatMap(({ stamp }) => (stamp && !known.has(stamp.bill) ? stamp.bill : [])))),
  ];
  for (const bill of others) known.set(bill.id, bill);
  await rows.read(others.flatMap((bill) => keyOf(connected, bill) ?? []));

  const claims = new Map<string, AuditedBill[]>();
  for (const bill of known.values()) {
    const row = rowOf(connected, rows, bill);
    if (row === undefined || !bill.audited) continue;
    if (!claims.get(row)?.push(bill)) claims.set(row, [bill]);
  }
  for (const decision of open) {
    const rival = claims.get(rows.storedKey(decision.key))?.find(({ id }) => id !== decision.bill);
    if (rival)
      Object.assign(decision, {
        action: 'rejected',
        reason: because('claimedTwice'),
        detail: rival.billNumber,
        hasRival: true,
      });
  }
}

/** The rows that these bills once named, and no longer do. */
function judgeLeftRows(
  connected: ConnectedStep,
  { rows, stamps }: Survey,
  bills: BillStatus[],
  own: Decision[],
): Decision[] {
  const byId = new Map(bills.map((bill) => [bill.id, bill]));
  const placed = own.filter(({ action }) => action === 'write' || action === 'equal');
  const placedBills = new Set(placed.map(({ bill }) => bill));
  const takenOver = new Set(placed.map(({ key }) => rows.storedKey(key)));

  return stamps.flatMap((stamp): Decision[] => {
    const bill = byId.get(stamp.bill);
    const row = rows.storedKey(stamp.key);
    // Behind a mask, the bill may well name the row still.
    if (!bill || (bill.audited && isMask(bill.sId)) || rowOf(connected, rows, bill) === row || takenOver.has(row))
      return [];
    const old = rows.of(stamp.key).find(({ value }) => sameValue(value, stamp.value))?.value ?? null;
    // A number that moves leaves its old row at once. One with nowhere to go is a removal, and meets the guard.
    const action = old === null ? 'forget' : placedBills.has(bill.id) && !stamp.unsure ? 'clear' : 'withdrawn';
    const what = because(bill.audited ? 'rowLeft' : 'withdrawn');
    const reason = stamp.unsure ? because('mayBeTheirs', what) : what;
    return [{ ...stamp, stamp, action, old, value: null, reason, detail: old }];
  });
}

/** Without `rivals`, Kingdee is not asked anything: enough to tell whether a bill is in order. */
export async function judge(
  connected: ConnectedStep,
  hub: Session | undefined,
  bills: BillStatus[],
  rivals = true,
): Promise<Decision[]> {
  const surveyed = await survey(connected, hub, bills);
  const own = bills.flatMap((bill) => (bill.audited ? judgeBill(connected, surveyed, bill) : []));
  if (rivals) await rejectContested(connected, surveyed, bills, own);
  return [...own, ...judgeLeftRows(connected, surveyed, bills, own)];
}
