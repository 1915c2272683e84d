/** Where the goods are, and how bills move them. */
import { share } from './amounts.js';
import { isPriced, moneyOf } from './lines.js';
import { hasParty, type Bill, type Book, type Holding, type Line } from './model.js';
import { bookOf, isStocked, orgOf, standardCost, STATUS } from './structure.js';

export interface Move {
  line: Line;
  end: 'from' | 'to';
  holding: Holding;
  /** Negative where goods leave. */
  quantity: bigint;
}

function movesGoods(bill: Bill): boolean {
  if (bill.generated) return false;
  return hasParty(bill) ? ['shipment', 'return'].includes(bill.kind) && !bill.fromInspection : bill.kind !== 'plan';
}

function movesOfLine(line: Line): Move[] {
  const { from, to, quantity, lost = 0n, material } = line;
  const moves: Move[] = [];
  if (!isStocked(material)) return moves;
  if (from) moves.push({ line, end: 'from', holding: from, quantity: -quantity - lost });
  if (to) moves.push({ line, end: 'to', holding: to, quantity });
  return moves;
}

/** What the bill moves while it is audited. */
export const movesOf = (bill: Bill): Move[] => (movesGoods(bill) ? bill.lines.flatMap(movesOfLine) : []);

/** A return is a negative on its original side. */
export const isReceipt = ({ line, end }: Move): boolean => (end === 'to') !== !!line.bill.reversed;

/** A supplier's goods are in no book. */
export const bookHolding = ({ owner }: Holding): Book | undefined =>
  typeof owner === 'number' ? bookOf(owner) : undefined;

export const crossesBooks = ({ from, to }: Line): boolean => !!from && !!to && bookHolding(from) !== bookHolding(to);

/** The signed worth of goods that enter a book at a price of their own, or go back to their supplier. */
export function ownCost(move: Move): bigint | undefined {
  const { line, end, holding, quantity } = move;
  const { bill } = line;
  const book = bookHolding(holding);
  const isBought = hasParty(bill) && bill.terms.side === 'purchases';
  if (!book) return 0n;
  if (isBought && isPriced(line)) return quantity < 0n ? -moneyOf(line).baseNet : moneyOf(line).baseNet;
  const enters = end === 'to' && (line.from ? crossesBooks(line) : !bill.reversed);
  return isBought || enters ? share(standardCost(line.material, book.currency), quantity, 100n) : undefined;
}

/** Signed. Other goods move at the month's average, and are worth nothing until costing has run. */
export const costOf = (move: Move): bigint => ownCost(move) ?? move.line.costs?.[move.end] ?? 0n;

/** What the goods of a line cost where they leave, or else where they arrive. */
export function lineCost(line: Line): bigint {
  const [move] = movesGoods(line.bill) ? movesOfLine(line) : [];
  return !move ? 0n : move.end === 'from' ? -costOf(move) : costOf(move);
}

export class Stock {
  /** Those whose rows of inventory are behind, with the time of their last movement. */
  readonly unwritten = new Map<Holding, number>();
  private readonly byMaterial = new Map<number, Holding[]>();

  /** The one holding with these properties. */
  holding(like: Omit<Holding, 'quantity'>): Holding {
    const { warehouse, material, owner, status, lot, properties } = like;
    const all = this.byMaterial.get(material) ?? [];
    const found = all.find(
      (other) =>
        other.warehouse === warehouse &&
        other.owner === owner &&
        other.status === status &&
        other.lot === lot &&
        other.properties === properties,
    );
    const holding = found ?? { warehouse, material, owner, status, lot, properties, quantity: 0n };
    if (!found) this.byMaterial.set(material, [...all, holding]);
    return holding;
  }

  /** The largest holding of a material that the organisation is free to use. */
  largest(org: number, material: number): Holding | undefined {
    let largest: Holding | undefined;
    for (const holding of this.byMaterial.get(material) ?? []) {
      const isFree = holding.owner === org && orgOf(holding) === org && holding.status === STATUS.available;
      if (isFree && holding.quantity > (largest?.quantity ?? 0n)) largest = holding;
    }
    return largest;
  }

  /** Whether no holding would fall below zero. With a `sign` of -1, the bill's moves are undone. */
  allows(bill: Bill, sign: bigint): boolean {
    const after = new Map<Holding, bigint>();
    for (const { holding, quantity } of movesOf(bill)) {
      after.set(holding, (after.get(holding) ?? holding.quantity) + sign * quantity);
    }
    return [...after.values()].every((quantity) => quantity >= 0n);
  }

  move(bill: Bill, sign: bigint, now: number): void {
    for (const { holding, quantity } of movesOf(bill)) {
      holding.quantity += sign * quantity;
      this.unwritten.set(holding, now);
    }
  }
}
