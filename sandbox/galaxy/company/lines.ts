/** What a line is worth, and what later bills have made of it. */
import { atRate, share, total } from './amounts.js';
import { counts, hasParty, isAlive, type Bill, type Debt, type Line } from './model.js';
import { taxPercent } from './structure.js';

export type NewLine = Pick<Line, 'material' | 'quantity'> & Partial<Line>;

export function addLine(bill: Bill, values: NewLine): Line {
  const line = { pack: 1n, price: 0n, ...values, bill, followers: [] };
  bill.lines.push(line);
  line.source?.followers.push(line);
  return line;
}

/** The same goods at the same price, on a later bill. A kit's own line comes before those of its parts. */
export function follow(bill: Bill, source: Line, values: Partial<Line> = {}): Line {
  const { material, quantity, pack, price, gift, kit } = source;
  const parent = source.parent && bill.lines.findLast((line) => line.source === source.parent);
  return addLine(bill, { material, quantity, pack, price, gift, kit, parent, source, ...values });
}

export const partsOf = (kit: Line): Line[] => (kit.kit ? kit.bill.lines.filter(({ parent }) => parent === kit) : []);

/** Whether this is the line that was sold or bought: a kit is priced either whole or by its parts. */
export const isPriced = ({ kit, parent }: Line): boolean => (kit ? kit === 'parent' : parent?.kit !== 'parent');

export interface Money {
  net: bigint;
  withTax: bigint;
  baseNet: bigint;
  baseWithTax: bigint;
}

export function moneyOf({ bill, material, quantity, pack, price }: Line): Money {
  const net = share(price, quantity, 100n * pack);
  const withTax = share(net, 100n + taxPercent(material), 100n);
  const rate = hasParty(bill) ? bill.terms.rate : 0n;
  return { net, withTax, baseNet: atRate(net, rate), baseWithTax: atRate(withTax, rate) };
}

export function moneyOfAll(lines: Line[]): Money {
  const all = lines.map(moneyOf);
  const sum = (key: keyof Money): bigint => total(all, (money) => money[key]);
  return { net: sum('net'), withTax: sum('withTax'), baseNet: sum('baseNet'), baseWithTax: sum('baseWithTax') };
}

/** The lines that come from this one, at any distance, on the bills that `keep` picks. */
export function descendants(line: Line, keep: (bill: Bill) => boolean): Line[] {
  return line.followers.flatMap((next) => [...(keep(next.bill) ? [next] : []), ...descendants(next, keep)]);
}

export const quantityOf = (lines: Line[]): bigint => total(lines, ({ quantity, lost = 0n }) => quantity + lost);

/** What audited bills of this kind have taken of the line. */
export const taken = (line: Line, kind: Bill['kind']): bigint =>
  quantityOf(descendants(line, (bill) => bill.kind === kind && counts(bill)));

/** What no later bill of these kinds holds yet, audited or not. Goods that the supplier replaces are due again. */
export function untaken(line: Line, ...kinds: Bill['kind'][]): bigint {
  const held = line.followers.filter(({ bill }) => kinds.includes(bill.kind) && isAlive(bill));
  return line.quantity - quantityOf(held) + (line.bill.kind === 'order' ? replaced(line) : 0n);
}

const replaced = (line: Line): bigint =>
  quantityOf(descendants(line, (bill) => hasParty(bill) && !!bill.replaced && counts(bill)));

/** What of an order's line, or a notice's, has not been shipped. */
export function unshipped(line: Line): bigint {
  const rest = line.quantity - taken(line, 'shipment') + replaced(line);
  return rest > 0n ? rest : 0n;
}

export const isFinished = (line: Line): boolean =>
  unshipped(line) === 0n || (!!line.stopped && line.stopped.how !== 'frozen');

export const settledOf = ({ matches }: Debt): bigint => total(matches, ({ amount }) => amount);
export const unsettledOf = (debt: Debt): bigint => debt.amount - settledOf(debt);
