/** How the company is organised, and what it trades in. */
import { MATERIALS_ON_BILLS, recordOf, recordsOf } from '../base-data.js';
import { cycle } from '../random.js';
import { parseExact, RATE_ONE, share } from './amounts.js';
import type { Book, Holding } from './model.js';

export const ORG = { headOffice: 0, hongKong: 1, factory: 2, shop: 3 } as const;
export const YUAN = 1;

export const BOOKS: Book[] = recordsOf('book').map(({ id, org, currency }) => ({
  id: Number(id),
  org: recordsOf('org').findIndex((record) => record.id === org),
  currency: Number(currency),
}));

/** The head office's book covers every organisation that has none. */
export const bookOf = (org: number): Book => BOOKS.find((book) => book.org === org) ?? cycle(BOOKS, 0);

const ORG_OF_WAREHOUSE = [ORG.factory, ORG.headOffice, ORG.factory, ORG.shop, ORG.headOffice, ORG.hongKong];
export const orgOf = ({ warehouse }: Pick<Holding, 'warehouse'>): number => cycle(ORG_OF_WAREHOUSE, warehouse);
export const mainWarehouse = (org: number): number => ORG_OF_WAREHOUSE.findIndex((its) => its === org);
export const lastWarehouse = (org: number): number => ORG_OF_WAREHOUSE.findLastIndex((its) => its === org);

/** Indexes of stock statuses. */
export const STATUS = { available: 0, inTransit: 1, frozen: 3, defective: 7 } as const;

/** Materials that never lie in stock. The kit alone is allowed to. */
export const [SERVICE, CONSUMABLE, KIT] = [19, 39, 58];
export const GOODS: number[] = Array.from({ length: MATERIALS_ON_BILLS - 2 }, (_, index) => index).filter(
  (index) => index !== SERVICE && index !== CONSUMABLE,
);
export const isStocked = (material: number): boolean => ![SERVICE, CONSUMABLE, KIT].includes(material);

export const IN_A_CARTON = 12n;
export const hasLots = (material: number): boolean => material % 3 === 0;
export const hasColours = (material: number): boolean => material % 4 === 1;
/** It is counted in kilograms or metres. */
export const hasFractions = (material: number): boolean => material % 2 === 1 && isStocked(material);
export const taxPercent = (material: number): bigint => (material % 11 === 4 ? 9n : 13n);

export const inYuan = (currency: number): bigint => parseExact(recordOf('currency', currency)?.rate as string, 4);

/** For one of the base unit, before tax. */
export const listPrice = (material: number, currency: number): bigint =>
  share(BigInt(1250 + 317 * material), RATE_ONE, inYuan(currency));
export const standardCost = (material: number, currency: number): bigint =>
  share(listPrice(material, currency), 62n, 100n);
