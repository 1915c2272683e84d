// The permissions that can be lost. Each is taken away, and says what that hides and how to `show` it again:
// - `lines` with one value in a column, and the bills that have no other line; `everyLine`; or `everything`;
// - a column that is `absent` or `masked`.
import { FORM } from './site.js';

export const ORGANISATION = { field: 'FStockOrgID.FNumber', column: 'FStockOrgID_FNumber' };

function hideCommonest(galaxy, { field, column }) {
  const all = galaxy.rows(FORM, ['FID', field]).map((row) => row[field]);
  const times = (value) => all.filter((other) => other === value).length;
  const [value] = all.toSorted((a, b) => times(b) - times(a));
  galaxy.form(FORM).hideBills({ field, value });
  return { lines: { column, value }, show: () => galaxy.form(FORM).hideBills(undefined) };
}

export const PERMISSIONS = {
  'an organisation': ({ galaxy }) => hideCommonest(galaxy, ORGANISATION),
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
