/** What happens in the company, in its own terms. Organisations, warehouses and materials are indexes of base data. */
import type { Id } from '../values.js';

export type Side = 'sales' | 'purchases';

export interface Book {
  id: number;
  /** The accounting organisation. */
  org: number;
  currency: number;
}

export interface Party {
  kind: 'customer' | 'supplier';
  /** Each organisation's copy of the record. The first is the original. */
  ids: number[];
  currency: number;
  /** Another organisation of the company. */
  internal: boolean;
}

/** Goods that are alike, and lie in one place. */
export interface Holding {
  warehouse: number;
  material: number;
  /** An organisation, or a supplier. */
  owner: number | Party;
  status: number;
  /** Ids, or 0 for none. */
  lot: number;
  properties: number;
  quantity: bigint;
}

/** What a book holds of each material. */
export type StockValues = Map<number, { quantity: bigint; value: bigint }>;

/** Which lines of a kit show its money. */
export type KitMoney = 'parent' | 'parts' | 'both';

export interface Line {
  /** Given when it is first written. */
  id?: Id;
  bill: Bill;
  source?: Line;
  followers: Line[];
  material: number;
  /** In the base unit. Negative on a red-letter invoice. */
  quantity: bigint;
  /** How many of the base unit are in the line's own unit, which `price` is for. */
  pack: bigint;
  price: bigint;
  gift?: boolean;
  /** On a kit's own line. */
  kit?: KitMoney;
  /** On the line of one of its parts. */
  parent?: Line;
  /** Where the goods leave from, and where they arrive. */
  from?: Holding;
  to?: Holding;
  /** On a transfer-out, whose `to` is in transit: where they are going. */
  destination?: Holding;
  /** Left `from` and never arrived. */
  lost?: bigint;
  /** What costing has found the goods to be worth, as they leave and as they arrive. */
  costs?: { from?: bigint; to?: bigint };
  /** On an order. */
  due?: number;
  stopped?: { how: 'closed' | 'terminated' | 'frozen'; at: number };
}

export interface Common {
  form: string;
  id: Id;
  /** Blank on a draft. */
  number: string;
  org: number;
  day: number;
  status: 'Z' | 'A' | 'B' | 'C' | 'D';
  created: Signature;
  modified: Signature;
  audited?: Signature;
  voidedAt?: number;
  deleted?: boolean;
  note?: string;
  source?: Bill;
  followers: Bill[];
  lines: Line[];
  /** The audit of its source made it, and un-auditing that takes it away. */
  automatic?: boolean;
  /** Made by inter-organisation settlement, for goods that another bill has moved. */
  generated?: boolean;
  /** Goods go back the way they came. */
  reversed?: boolean;
  /** Plans what follows from it. It may run many times, so each step checks that it is still needed. */
  onAudit?: () => void;
}

export interface Signature {
  at: number;
  user: number;
}

export interface Terms {
  side: Side;
  party: Party;
  currency: number;
  /** To the currency of the organisation's book. */
  rate: bigint;
  person: number;
  department: number;
}

/** An amount that is settled by itself. What raises the party's balance is positive, on either side. */
export interface Debt {
  bill: PartyBill;
  due: number;
  amount: bigint;
  baseAmount: bigint;
  /** Each amount has the sign of this debt. */
  matches: { other: Debt; amount: bigint }[];
}

export interface PartyBill extends Common {
  kind: 'order' | 'notice' | 'shipment' | 'return' | 'invoice' | 'other' | 'cash' | 'refund';
  terms: Terms;
  debts: Debt[];
  /** An order or a notice is closed by hand, or when nothing of it remains. */
  closed?: { at: number; byHand: boolean };
  changedAt?: number;
  /** On a purchase return: the supplier sends the goods again; they were refused before they entered the stock. */
  replaced?: boolean;
  fromInspection?: boolean;
  invoiceType?: 'business' | 'estimate' | 'financial';
  /** What the bank takes of a receipt, or adds to a payment. */
  fee?: bigint;
  /** It stands for a balance from before the books began. */
  opening?: boolean;
}

export interface StockBill extends Common {
  kind: 'opening' | 'other' | 'count' | 'production' | 'transfer' | 'plan';
  /** On a transfer, whose `org` is the sender. */
  toOrg?: number;
  transitAtReceiver?: boolean;
}

/** A red-letter posting has negative amounts. */
export interface Posting {
  account: string;
  side: 'debit' | 'credit';
  currency: number;
  amount: bigint;
  baseAmount: bigint;
  /** The id of a set of dimensions, or 0. */
  dimensions: number;
}

export interface Voucher extends Common {
  kind: 'voucher';
  /** It may be an adjustment period. */
  period: string;
  /** Its number in its book and period. */
  serial: number;
  explanation: string;
  postings: Posting[];
  posted?: Signature;
}

export type Bill = PartyBill | StockBill | Voucher;

export const hasParty = (bill: Bill): bill is PartyBill => 'terms' in bill;
export const isVoucher = (bill: Bill): bill is Voucher => bill.kind === 'voucher';
/** It counts, or may yet. */
export const isAlive = (bill: Bill): boolean => !bill.deleted && bill.voidedAt === undefined;
export const counts = (bill: Bill): boolean => bill.status === 'C' && isAlive(bill);
