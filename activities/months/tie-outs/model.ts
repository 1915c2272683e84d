// A tie-out holds a month's bills against one of Kingdee's own reports. It finds what no comparison of cells can: bills
// that the Kingdee user cannot see, and forms that no strategy mirrors.
import type { Text } from '../../contract/catalogue/text.js';
import { currencyDecimals } from '../../display/values.js';
import type { Signature } from '../store/model.js';

export interface Gap {
  /** It changes with the gap's size, so that a signature holds only for what was signed. */
  id: string;
  /** Of the account, the material or the party. */
  code: string;
  name: string;
  /** The book, the unit or the currency. */
  per: string;
  measure: Text;
  /** Exact decimals. The gap is the report's figure less the bills'. */
  bills: string;
  report: string;
  gap: string;
  /** The books, warehouses or organisations in which the two sides differ. */
  places: string[];
  signed?: Signature;
}

export interface TieOut {
  /** Stands for exactly the gaps that are not signed yet. */
  id: string;
  kind: 'ledger' | 'stock' | 'receivables' | 'payables';
  title: Text;
  /** Only where the config reads several data centres. */
  connection?: string;
  /** `signed` has gaps, and each has been signed. `lacks` could not be made. */
  outcome: 'ties' | 'gaps' | 'signed' | 'lacks';
  /** How many accounts, materials or parties moved in the month. */
  compared: number;
  /** Those that are not signed come first. */
  gaps: Gap[];
  /** What it lacks or leaves out, and what the data says of its gaps. */
  findings: Text[];
  /** What else can honestly cause such gaps. */
  usualReasons?: Text;
  /** When the strategy that is furthest behind last read this month from Kingdee, in epoch milliseconds. */
  readAt?: number;
}

/** The fewest to show. Stock is compared in quantities, and the others in money. */
export const decimalsOf = ({ kind }: TieOut, { per }: Gap): number => (kind === 'stock' ? 0 : currencyDecimals([per]));
