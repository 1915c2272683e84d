// A report gives every cell as people see it. What cannot be read is left as it is, and becomes a dead letter.
import type { ReportQuery } from '../../../strategies/model.js';
import type { Cell } from '../source.js';
import { isBlank } from './row-key.js';

const DIGITS = /^(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?$/;
const NEGATIVE = /^\((.*)\)$|^[-−](.*)$|^(.*)-$/;
const DATE = /^(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:[T\s]+(\d{1,2})(:\d\d)(:\d\d(?:\.\d+)?)?)?$/;
const FLAGS = new Map(Object.entries({ 是: 'true', 否: 'false', yes: 'true', no: 'false' }));

/** A blank price means that there is none, and the total of prices is no sum. */
export const isRatio = (field: string): boolean => /price|rate|ratio|percent/i.test(field);

export const readFlag = (text: string): string | undefined => FLAGS.get(text.trim().toLowerCase());

/** Undefined unless the text is a number beyond doubt: `1.234,50` and `1,23` are not. */
export function readAmount(text: string): string | undefined {
  const signed = text
    // Only full-width forms, since a footnote's mark or a power would become a digit too.
    .replace(/[！-～￥￡]/g, (wide) => wide.normalize('NFKC'))
    .trim()
    .replace(/^([-−(]?)[¥$€£]\s?/, '$1');
  const negated = NEGATIVE.exec(signed)?.slice(1).join('');
  const digits = negated ?? signed;
  return DIGITS.test(digits) ? `${negated ? '-' : ''}${digits.replaceAll(',', '')}` : undefined;
}

function readDate(text: string): string | undefined {
  const [, year, month = '', day = '', hour = '0', minutes = ':00', seconds = ':00'] = DATE.exec(text.trim()) ?? [];
  return (
    year && `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')} ${hour.padStart(2, '0')}${minutes}${seconds}`
  );
}

export function readCell({ shownAs }: ReportQuery, field: string, cell: Cell): Cell {
  if (typeof cell !== 'string') return cell;
  switch (shownAs[field]) {
    case 'number':
      return isBlank(cell) && !isRatio(field) ? '0' : (readAmount(cell) ?? cell);
    case 'date':
      return readDate(cell) ?? cell;
    case 'flag':
      return readFlag(cell) ?? cell;
    default:
      return cell;
  }
}
