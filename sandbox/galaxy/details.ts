/** What hangs under a line, and what joins one bill to another: sub-rows, links and write-backs. */
import { materialIndex, recordsOf } from './base-data.js';
import { exceeds, times } from './decimals.js';
import type { Field, SubEntry } from './fields.js';
import { lineCells, newScene, sampled } from './scene.js';
import type { Bill, Line, Table } from './table.js';
import type { Tenant } from './tenant.js';
import type { Cell } from './values.js';

export interface Placed {
  table: Table;
  bill: Bill;
  line: Line;
}

export function addSubRow(tenant: Tenant, { table, bill, line }: Placed, subEntry: SubEntry): Line {
  const entry = table.subEntries.indexOf(subEntry);
  const scene = { ...newScene(tenant.details, Number(table.get(bill, 'FDate'))), serial: table.subRowsMade++ };
  const seq = table.subRowsOf(line, entry).length + 1;
  const row = { id: 800_000 + table.subRowsMade, entry, seq, shared: sampled(table.fields.sub, scene) };
  (line.subRows ??= []).push(row);
  return row;
}

/** Adds a link, and names the source bill on the line. */
export function addLink(tenant: Tenant, target: Placed, source: Placed): Line {
  const { table, line } = target;
  const subEntry = table.form.entries[line.entry]?.subEntries?.find(({ link }) => link);
  if (!subEntry?.link) throw new Error(`The lines of ${table.form.id} have no links`);
  const { form } = source.table;
  const row = addSubRow(tenant, target, subEntry);
  const cells = {
    FSBillId: source.bill.id,
    FSId: source.line.id,
    FSTableName: form.entries[source.line.entry]?.table ?? '',
    FRuleId: `${form.id}-${table.form.id}`,
  };
  for (const [key, cell] of Object.entries(cells)) table.setOn(row, `${subEntry.key}_${key}`, cell);
  const { numberKey, typeKey } = subEntry.link;
  if (numberKey) table.setOn(line, numberKey, source.table.get(source.bill, form.numberKey));
  if (typeKey) table.setOn(line, typeKey, form.id);
  return row;
}

export const isLive = (table: Table, bill: Bill): boolean =>
  table.get(bill, 'FDocumentStatus') === 'C' && table.get(bill, 'FCancelStatus') !== 'B';

/** Later bills take this share of each line. No date moves. */
export function writeBack(table: Table, bill: Bill, share: string): void {
  const { progress, id } = table.form;
  if (!progress) throw new Error(`Nothing is written back to ${id}`);
  for (const line of table.linesOf(bill, 0)) {
    const all = table.get(bill, progress.of, line);
    table.setOn(line, progress.done, share === '1' ? all : times(all, share, 2));
  }
  closeIfDone(table, bill);
}

export function isDone(table: Table, bill: Bill): boolean {
  const { done = '', of = '' } = table.form.progress ?? {};
  return table.linesOf(bill, 0).every((line) => !exceeds(table.get(bill, of, line), table.get(bill, done, line)));
}

function closeIfDone(table: Table, bill: Bill): void {
  if (table.slot('FCloseStatus')) table.set(bill, 'FCloseStatus', isDone(table, bill) ? 'B' : 'A');
}

/** Every fifth material is kept by serial number. */
export const hasSerials = (material: number): boolean => material % 5 === 2;

/** Makes up the sub-rows of a bill that has none but its links. */
export function addSubRows(tenant: Tenant, table: Table, bill: Bill): void {
  for (const line of bill.lines) {
    const { subEntries = [], measure = 'FQty' } = table.form.entries[line.entry] ?? {};
    const linked = line.subRows !== undefined;
    for (const subEntry of subEntries) {
      if (
        !subEntry.rows ||
        (subEntry.serials && (linked || !hasSerials(materialIndex(table.get(bill, 'FMaterialId', line)))))
      )
        continue;
      const count = tenant.details.between(...subEntry.rows);
      if (subEntry.serials) table.setOn(line, measure, `${count}.0`);
      for (let made = 0; made < count; made++) addSubRow(tenant, { table, bill, line }, subEntry);
    }
  }
}

/** Gives bills that were just seeded their past: their sources, their sub-rows, and what later bills did to them. */
export function addHistory(tenant: Tenant, table: Table, bills: Bill[]): void {
  const { details: random } = tenant;
  const { source, progress, entries } = table.form;
  if (source) drawFromSources(tenant, table, bills);
  if (entries.some(({ subEntries = [] }) => subEntries.some(({ rows }) => rows))) {
    for (const bill of bills) addSubRows(tenant, table, bill);
  }
  if (!progress) return;
  for (const bill of bills) {
    writeBack(table, bill, isLive(table, bill) ? random.pick(['0', '0.5', '1', '1']) : '0');
    if (table.get(bill, 'FCloseStatus') === 'B') table.set(bill, 'FCloseDate', table.get(bill, 'FApproveDate'));
  }
}

const RECENT = 20;
const isParty = ({ base }: Field): boolean => base === 'customer' || base === 'supplier';

/** Most audited bills repeat the party, the materials and the quantities of a recent bill of the source form. */
function drawFromSources(tenant: Tenant, table: Table, bills: Bill[]): void {
  const { details: random } = tenant;
  const { form: sourceId = '', writeBack: doneKey = '', share = '1' } = table.form.source ?? {};
  const from = tenant.table(sourceId);
  const keyOf = (of: Table, test: (field: Field) => boolean): string => of.form.header.find(test)?.key ?? '';
  const waiting = from.bills.filter((bill) => isLive(from, bill)).reverse();
  const created = (of: Table, bill: Bill): number => Number(of.get(bill, 'FCreateDate'));
  let recent: Bill[] = [];

  for (const bill of bills) {
    while (waiting.length > 0 && created(from, waiting.at(-1) as Bill) < created(table, bill)) {
      recent = [waiting.pop() as Bill, ...recent.slice(0, RECENT)];
    }
    const lines = table.linesOf(bill, 0);
    const source = recent.find((candidate) => from.linesOf(candidate, 0).length >= lines.length);
    if (!source || !isLive(table, bill) || random.chance(0.2)) continue;
    recent = recent.filter((other) => other !== source);

    const orgId = from.get(
      source,
      keyOf(from, ({ base }) => base === 'org'),
    );
    const org = Math.max(
      0,
      recordsOf('org').findIndex(({ id }) => id === orgId),
    );
    const scene = { ...newScene(random, created(table, bill), true), from: org, to: org };
    bill.shared = sampled(table.fields.shared, scene);
    table.set(bill, keyOf(table, isParty), from.get(source, keyOf(from, isParty)));
    for (const [index, line] of lines.entries()) {
      const drawn = from.linesOf(source, 0)[index] as Line;
      const read = (key: string): Cell => from.get(source, key, drawn);
      if (!exceeds(read(doneKey), 0)) {
        from.setOn(drawn, doneKey, times(read(from.form.entries[0]?.measure ?? 'FQty'), share, 4));
      }
      const goods = { material: materialIndex(read('FMaterialId')), quantity: read(doneKey) as string };
      line.shared = lineCells(table, scene, goods);
      addLink(tenant, { table, bill, line }, { table: from, bill: source, line: drawn });
    }
    closeIfDone(from, source);
  }
}
