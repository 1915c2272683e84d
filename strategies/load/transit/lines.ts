// The counted lines of a transfer form under fixed names, whatever the tables and columns that hold them.
import type { Mirror } from '../../model.js';
import { sameName } from '../../problems.js';
import { plainColumn } from '../columns.js';
import { countedView, withWaivers } from '../views.js';

/** Kingdee's keys for each name. The first that a line has a value for is taken. */
type Fields = Record<string, string[]>;

export interface TransferForm {
  id: string;
  /** Without one of these, a table gives no view. */
  needs: Fields;
  shows: Fields;
}

const NEEDED = {
  bill_no: ['FBillNo'],
  day: ['FDate'],
  direction: ['FTransferDirect'],
  material: ['FMaterialID.FNumber'],
  unit: ['FUnitID.FNumber'],
  qty: ['FQty'],
};
const SHOWN = { material_name: ['FMaterialID.FName'], base_unit: ['FBaseUnitID.FNumber'], base_qty: ['FBaseQty'] };

const route = (from: string, to: string): Fields => ({
  from_org: [`${from}.FNumber`],
  from_org_name: [`${from}.FName`],
  to_org: [`${to}.FNumber`],
  to_org_name: [`${to}.FName`],
});
const ON_THE_WAY = {
  owner: ['FVESTONWAY'],
  from_warehouse: ['FSrcStockID.FName', 'FSrcStockID.FNumber'],
  to_warehouse: ['FDestStockID.FName', 'FDestStockID.FNumber'],
};

export const TRANSFER_OUT: TransferForm = {
  id: 'STK_TRANSFEROUT',
  needs: NEEDED,
  shows: {
    ...{ ...SHOWN, ...ON_THE_WAY, ...route('FStockOrgID', 'FStockInOrgID') },
    source_no: ['FSrcBillNo'],
    receivers_material: ['FDestMaterialID.FNumber'],
  },
};

export const TRANSFER_IN: TransferForm = {
  id: 'STK_TRANSFERIN',
  needs: {
    ...NEEDED,
    // The sender's code, which need not be the receiver's.
    material: ['FSrcMaterialId.FNumber', 'FMaterialID.FNumber'],
    source_no: ['FSrcBillNo'],
    lost_qty: ['FPathLossQty'],
  },
  shows: { ...SHOWN, ...ON_THE_WAY, ...route('FStockOutOrgID', 'FStockOrgID') },
};

export const REQUISITION: TransferForm = {
  id: 'STK_TRANSFERAPPLY',
  needs: NEEDED,
  shows: {
    ...{ ...SHOWN, ...route('FStockOrgId', 'FStockOrgInId') },
    bill_closed: ['FCloseStatus'],
    line_closed: ['FBusinessClose'],
    line_ended: ['FBusinessEnd'],
  },
};

export const quoted = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

/** Means the same in every sql_mode, and compares with a reader's text in any collation. */
export const text = (value: string): string =>
  `_utf8mb4 ${/^[\w-]*$/.test(value) ? `'${value}'` : `X'${Buffer.from(value).toString('hex')}'`} COLLATE utf8mb4_bin`;

function columnOf({ columns, source }: Mirror, field: string | undefined): string | undefined {
  const spelled = source.fields.find((each) => sameName(each, field ?? ''));
  const column = spelled === undefined ? undefined : plainColumn(columns, spelled);
  return column && quoted(column.name);
}

const COUNTS = { FDocumentStatus: "= 'C'", FCancelStatus: "<> 'B'", FIsGenForIOS: '= 0' };

/** The mirror's view of what counts, or else its lines that are audited, not voided and not made by settlement. */
function countedRows(mirror: Mirror): { from: string; conditions: string[] } | undefined {
  const view = Object.keys(mirror.views).find((name) => sameName(name, countedView(mirror)));
  if (view) return { from: quoted(view), conditions: [] };
  if (!columnOf(mirror, 'FDocumentStatus')) return undefined;
  const conditions = Object.entries(COUNTS).flatMap(([field, test]) => {
    const column = columnOf(mirror, field);
    return column ? withWaivers(mirror, `r.${column} ${test}`) : [];
  });
  return { from: quoted(mirror.table), conditions };
}

/** Those of a mirror's fields without which the views would be wrong. */
export function neededOf(form: TransferForm, { source, waived }: Mirror): string[] {
  const keys = [...Object.keys(COUNTS), ...Object.values(form.needs).flat()];
  return source.fields.filter((field) => keys.some((key) => sameName(key, field)) && !waived?.includes(field));
}

export const stores = (mirror: Mirror, fields: string[]): boolean => fields.some((field) => columnOf(mirror, field));

/** Those that hold the form's lines. A form may be split over several, but one without a filter holds them all. */
export function mirrorsOf(form: TransferForm, mirrors: Mirror[]): Mirror[] {
  const fit = mirrors.filter((mirror) => {
    const { source } = mirror;
    if (source.type !== 'galaxy' || !sameName(source.form, form.id) || !countedRows(mirror)) return false;
    // The key of a sub-entry would repeat each line's quantity.
    const isByLine = /^F(STKTRS(OUT|IN)ENTRY|Entity)_FEntryID$/i.test(source.lineKey ?? '');
    return isByLine && Object.values(form.needs).every((fields) => stores(mirror, fields));
  });
  const whole = fit.find((mirror) => conditionsOf(mirror).length === 0);
  return whole ? [whole] : fit;
}

const conditionsOf = ({ source }: Mirror): string[] => (source.type === 'galaxy' ? source.conditions : []);

/** A derived table. MySQL merges that of one mirror into the query, so `id` and `bill` are found by index. */
export function linesOf(form: TransferForm, mirrors: Mirror[]): string {
  // Where two columns hold the line's id, the first is the primary key, but another tool's table numbers that itself.
  const idOf = ({ columns, source }: Mirror): string => quoted(plainColumn(columns.toReversed(), source.lineKey)!.name);
  const selects = mirrors.map((mirror, index) => {
    const { from, conditions } = countedRows(mirror)!;
    const values = Object.entries({ ...form.needs, ...form.shows }).map(([name, fields]) => {
      const columns = fields.flatMap((field) => columnOf(mirror, field) ?? []).map((column) => `r.${column}`);
      return `${valueOf(name, columns)} AS ${name}`;
    });
    const once = mirrors
      .slice(0, index)
      .map(
        (other) =>
          `NOT EXISTS (SELECT 1 FROM ${countedRows(other)!.from} e WHERE e.${idOf(other)} = r.${idOf(mirror)})`,
      );
    const where = [...conditions, ...once].join(' AND ');
    const keys = `r.${columnOf(mirror, mirror.source.lineKey)} AS id, r.${columnOf(mirror, mirror.source.billKey)} AS bill`;
    return `SELECT ${keys}, ${values.join(', ')} FROM ${from} r${where && ` WHERE ${where}`}`;
  });
  return `(${selects.join(' UNION ALL ')})`;
}

/** A table that was there before kdflow may have any character set, and any type that holds the values. */
function valueOf(name: string, columns: string[]): string {
  const first = (values: string[]): string => (values.length > 1 ? `COALESCE(${values.join(', ')})` : values[0]!);
  const given = columns.length > 0 ? columns : ['NULL'];
  if (name === 'day') return `DATE(${first(given)})`;
  if (name.endsWith('qty')) return `CAST(${first(given)} AS DECIMAL(38,10))`;
  return `${first(given.map((column) => `CONVERT(${column} USING utf8mb4)`))} COLLATE utf8mb4_bin`;
}

/** A line that has no status may count or not. */
function hasStatuses(mirror: Mirror): string[] {
  const optional = mirror.source.type === 'galaxy' ? mirror.source.optionalFields : [];
  return optional
    .filter((field) => Object.keys(COUNTS).some((key) => sameName(key, field)) && !mirror.waived?.includes(field))
    .flatMap((field) => columnOf(mirror, field) ?? [])
    .map((column) => `NOT EXISTS (SELECT 1 FROM ${quoted(mirror.table)} b WHERE b.${column} IS NULL)`);
}

/**
 * Whether these mirrors are sure to hold the bills of an organisation from a day on. Never NULL. Only what `orgs` and
 * `since` select can be told from another bill: any other condition may have left out any of them.
 */
export function covers(mirrors: Mirror[], org: string, day: string): string {
  const each = mirrors.map((mirror) => {
    const tests = conditionsOf(mirror).map((condition) => {
      const [, since] = /^FDate >= '([\d :-]+)'$/i.exec(condition) ?? [];
      if (since) return `${day} >= '${since}'`;
      const [, list] = /^FStockOrgID\.FNumber in \(((?:'(?:[^']|'')*'(?:, ?)?)+)\)$/i.exec(condition) ?? [];
      const codes = list?.match(/'(?:[^']|'')*'/g)?.map((code) => text(code.slice(1, -1).replaceAll("''", "'")));
      return codes ? `${org} IN (${codes.join(', ')})` : 'FALSE';
    });
    return [...tests, ...hasStatuses(mirror)].join(' AND ') || 'TRUE';
  });
  return `COALESCE(${each.join(' OR ')}, FALSE)`;
}
