// Tries a copy on some of its real rows. `check` also writes them, and takes the transaction back.
import type { Copy } from '../../../strategies/model.js';
import { plural, showValue } from '../../contract/words.js';
import { literal } from '../../databases/mysql/statements.js';
import { Fault } from '../../runtime/fault.js';
import { notice, ok, orFault, problem, type Findings } from '../../runtime/findings.js';
import type { Systems } from '../../systems.js';
import { PREVIEW_LIMITS, type Preview, type PreviewOptions, type TargetCheck } from '../kind.js';
import type { ActualTable, CopyDatabase, Row, Table } from './database.js';
import { billsInWindow, readOriginal } from './original.js';
import { layoutOn, mapPage, spelledAt } from './rows.js';
import { copySource } from './source.js';

const BILLS_TRIED = 200;

class TakenBack extends Error {}

/** Undefined until both tables are there, with all their columns. */
async function readSample(systems: Systems, copy: Copy, most: number, billNumber?: string) {
  const { config, hub } = systems;
  const db = await systems.copyDatabase(copy.to);
  const actual = await db.readTable(db.nameOf(copy.table));
  async function read(table: ActualTable) {
    const original = await readOriginal(hub, config, copy);
    const layout = layoutOn(db, original, table);
    const numbered = billNumber === undefined ? '' : `AND ${original.number?.sql ?? 'NULL'} = ${literal(billNumber)}`;
    const keys = (await hub.arrays(`${billsInWindow(original, {})} ${numbered} LIMIT ${most}`)).map(String);
    for await (const page of copySource(systems, copy).read({ keys }, {}).pages)
      return layout && { layout, bills: mapPage(layout, copy, page) };
  }
  // Before `apply`, the hub may lack a table or a column, and a view may refuse.
  const sample = actual && (await orFault(read(actual), ({ transient }) => !transient));
  return sample instanceof Fault ? undefined : sample;
}

export async function previewCopy(systems: Systems, copy: Copy, options: PreviewOptions): Promise<Preview> {
  const { limit = PREVIEW_LIMITS.rows, billNumber } = options;
  const sample = await readSample(systems, copy, limit, billNumber);
  if (!sample)
    throw new Fault('BadRequest', `Its rows can be shown once it is applied, and ${copy.original} can be read.`);
  const { layout, bills } = sample;
  const columns = layout.table.columns.map(({ name }) => name);
  const whole = bills.flatMap((bill) => (bill.obstacles ? [] : bill.rows)).slice(0, billNumber ? undefined : limit);
  const rows = whole.map((row) => row.map((_, at) => spelledAt(layout, row, at)));
  const deadLetters = bills.flatMap(({ number, obstacles = [] }) =>
    Array.from(obstacles, ([row, { kind, column, value, reason }]) => ({
      ...{ kind, billNumber: row[layout.number] ?? number ?? null, rowKey: row[layout.key]! },
      ...{ column, value, reason: reason.en },
    })),
  );
  const named = rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  const lines = deadLetters.map(({ kind, billNumber, rowKey, column, value, reason }) => {
    return [kind, billNumber ?? '', rowKey, column ?? '', showValue(value), reason];
  });
  return {
    json: { table: layout.table.name, rows: named, deadLetters, notes: [] },
    written: { name: layout.table.name, columns, rows },
    list: { head: ['Dead letter', 'Bill', 'Key', 'Column', 'Value', 'Reason'], lines },
    notes: [`These rows are from ${copy.original} in the hub. Nothing was written.`],
  };
}

/** Gives why the database refused them, if it did. */
async function tryWriting(db: CopyDatabase, table: Table, rows: Row[]): Promise<string | undefined> {
  const at = table.columns.indexOf(table.key);
  try {
    await db.transaction(async (tx) => {
      const there = new Set(
        (
          await tx.read(
            table,
            table.key,
            rows.map((row) => row[at]!),
          )
        ).map((row) => row[at]),
      );
      const [old, added] = [true, false].map((is) => rows.filter((row) => there.has(row[at]) === is));
      if (old!.length > 0) await tx.update(table, old!);
      if (added!.length > 0) await tx.insert(table, added!);
      throw new TakenBack();
    });
  } catch (error) {
    const refusal = db.whyRefused(error);
    if (!refusal && !(error instanceof TakenBack)) throw error;
    return refusal?.reason.en;
  }
}

export async function* checkCopy(systems: Systems, copy: Copy, { open }: TargetCheck): Findings {
  const closed = [copy.to, systems.config.hub.name].find((name) => !open.has(name));
  if (closed) return yield notice(`Skipped, since the connection ${closed} failed.`);
  const db = await systems.copyDatabase(copy.to);
  yield ok(`It copies ${copy.original} to the table ${db.nameOf(copy.table)} in ${copy.to}.`);
  const { layout, bills = [] } = (await readSample(systems, copy, BILLS_TRIED)) ?? {};
  if (!layout || bills.length === 0)
    return yield ok(`Real rows are tried once it is applied, and ${copy.original} has some.`);

  const { name } = layout.table;
  const unfit = bills.flatMap(({ obstacles }) => [...(obstacles?.values() ?? [])]);
  const rows = bills.flatMap((bill) => (bill.obstacles ? [] : bill.rows));
  for (const why of new Set(unfit.map(({ column, reason }) => `${column ? `${column}: ` : ''}${reason.en}`)))
    yield (rows.length > 0 ? notice : problem)(`Some rows would be dead letters. ${why}.`);
  if (rows.length === 0) return;
  const refusal = await tryWriting(db, layout.table, rows);
  yield refusal
    ? problem(`${name} refuses a real row: ${refusal}.`)
    : ok(`${name} took ${plural(rows.length, 'real row')}, in a transaction that was taken back.`);
}
