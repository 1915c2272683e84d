/** Choosing goods for a new bill, and a place for them. */
import { idAt } from '../../fields.js';
import { hasSerials } from '../../details.js';
import type { Holding } from '../model.js';
import type { State } from '../state.js';
import { hasColours, hasFractions, hasLots, IN_A_CARTON, mainWarehouse, STATUS } from '../structure.js';

export const someMaterials = ({ random, goods }: State, most: number): number[] => [
  ...new Set(Array.from({ length: random.between(1, most) }, () => random.pick(goods))),
];

export function someQuantity({ random }: State, material: number, most: number): bigint {
  const units = random.between(2, hasSerials(material) ? 6 : most);
  const fraction = hasFractions(material) && !hasSerials(material) ? random.pick([0, 0, 25, 50]) : 0;
  return BigInt(100 * units + fraction);
}

/** Now and then in cartons. */
export function somePacking(state: State, material: number, most: number): { quantity: bigint; pack: bigint } {
  if (hasSerials(material) || !state.every(5, 'cartons'))
    return { quantity: someQuantity(state, material, most), pack: 1n };
  return {
    quantity: 100n * IN_A_CARTON * BigInt(state.random.between(2, 2 + Math.floor(most / 20))),
    pack: IN_A_CARTON,
  };
}

/** About this many hundredths of a quantity, in whole units of the line. It is all of it if it cannot be divided. */
export function partOf({ pack }: { pack: bigint }, quantity: bigint, percent: bigint): bigint {
  const unit = 100n * pack;
  const part = ((quantity * percent) / 100n / unit) * unit;
  return percent === 100n || quantity <= unit ? quantity : part || unit;
}

/** For goods that are new to the company. */
export function newHolding(state: State, org: number, material: number, more: Partial<Holding> = {}): Holding {
  const variant = material + state.random.between(0, 1);
  const lot = hasLots(material) ? Number(idAt('lot', variant)) : 0;
  const properties = hasColours(material) ? Number(idAt('properties', variant)) : 0;
  const place = { warehouse: mainWarehouse(org), owner: org, status: STATUS.available };
  return state.stock.holding({ ...place, material, lot, properties, ...more });
}
