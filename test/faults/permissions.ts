// The permissions that can be lost. Each is taken away, and says what that hides and how to `show` it again:
// - `lines` with one value in a column, and the bills that have no other line; `everyLine`; or `everything`;
// - a column that is `absent` or `masked`.
import { FORM, LINE_KEY } from './site.js';

export const ORGANISATION = { field: 'FStockOrgID.FNumber', column: 'FStockOrgID_FNumber' };
const WAREHOUSE = { field: 'FSrcStockID.FNumber', column: 'FSrcStockID_FNumber' };

/** Of a line taken at random, so that a common value is the likelier. */
function hideValue({ galaxy, random }, { field, column }) {
  const value = random.pick(galaxy.rows(FORM, [LINE_KEY, field]))[field];
  galaxy.form(FORM).hideBills({ field, value });
  return { lines: { column, value }, show: () => galaxy.form(FORM).hideBills(undefined) };
}

export const PERMISSIONS = {
  'an organisation': (world) => hideValue(world, ORGANISATION),
  'a warehouse': (world) => hideValue(world, WAREHOUSE),
  'every line'({ galaxy }) {
    galaxy.form(FORM).hideLines(true);
    return { everyLine: true, show: () => galaxy.form(FORM).hideLines(false) };
  },
  everything: ({ galaxy }) => ({ everything: true, show: galaxy.plant({ kind: 'empty' }).clear }),
  'a field'({ galaxy }) {
    galaxy.form(FORM).hideFields(['FBaseQty']);
    return { absent: 'FBaseQty', show: () => galaxy.form(FORM).hideFields([]) };
  },
  "a field's values"({ galaxy }) {
    galaxy.form(FORM).maskFields(['FQty']);
    return { masked: 'FQty', show: () => galaxy.form(FORM).maskFields([]) };
  },
};
