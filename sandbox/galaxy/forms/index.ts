/** The simulated forms. A reference also answers to `.FNumber` and `.FName`, and a material to `.FSpecification`. */
import type { Form } from '../fields.js';
import { ACCOUNTING } from './accounting.js';
import { CASH } from './cash.js';
import { CATALOGUE } from './catalogue.js';
import { DEBTS } from './debts.js';
import { LEDGER } from './ledger.js';
import { MASTER_DATA } from './master-data.js';
import { MATERIALS } from './materials.js';
import { PRODUCTION } from './production.js';
import { PURCHASING } from './purchasing.js';
import { SALES } from './sales.js';
import { STOCK } from './stock.js';
import { TRANSFERS } from './transfers.js';

/** Those that hold a company's data. Each comes after the form that its bills are drawn from. */
export const BUSINESS_FORMS: Form[] = [
  ...TRANSFERS,
  MATERIALS,
  ...SALES,
  ...PURCHASING,
  ...STOCK,
  ...DEBTS,
  ...CASH,
  ...LEDGER,
  ...PRODUCTION,
  ...MASTER_DATA,
  ...ACCOUNTING,
];

export const FORMS: Form[] = [...BUSINESS_FORMS, ...CATALOGUE];

/** The id of one of these, or of a form that was made from metadata, in any letter case. */
export type FormId = string;
