// A strategy's first rows, through the source and the mapper that its jobs use. Nothing is staged or written.
import type { Lookup, Mirror } from '../../../strategies/model.js';
import { zoneOf } from '../../contract/times.js';
import { plural, showValue } from '../../contract/words.js';
import { inEnglish, type Letter } from '../../hub/dead-letters.js';
import { pendingMigrations } from '../../hub/migrations.js';
import { readObjects } from '../../hub/objects.js';
import type { Database, Sql } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { adapterOf, fieldKindsOf } from '../../sources/index.js';
import type { Page, Source, SourceContext } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import { PREVIEW_LIMITS, type Preview, type PreviewOptions } from '../kind.js';
import { layoutOf, type LaidColumn } from './layout.js';
import { mapPage, type MappedRow } from './map-page.js';
import { readTableShape, type TableShape } from './table-shape.js';

export interface SampleOptions {
  /** At most this many; by default, two pages. */
  rows?: number;
  billNumber?: string;
  absentFields?: string[];
  /** They have been read already, and stand for the source. */
  pages?: Page[];
}

export interface Sample {
  source: Source;
  pages: Page[];
  rows: number;
  /** Whether the source has no more. */
  complete: boolean;
  absentFields: string[];
}

export async function readSample(systems: Systems, mirror: Mirror, options: SampleOptions): Promise<Sample> {
  const { billNumber } = options;
  let { absentFields = [] } = options;
  const context: SourceContext = {
    absentFields,
    rememberAbsent: (fields) => Promise.resolve(void (absentFields = fields)),
  };
  const adapter = adapterOf(systems, mirror, 0);
  const wanted = options.rows ?? 2 * adapter.pageSize;
  // A bill may be on any page.
  const source = adapter.open(context, fieldKindsOf(mirror, 0), billNumber ? undefined : wanted);

  const pages: Page[] = [];
  let rows = 0;
  const read = options.pages ?? source.read(billNumber ? { numbers: [billNumber] } : {}, {}).pages;
  for await (const { bills, ...page } of read) {
    const kept: Page = { ...page, bills: [] };
    pages.push(kept);
    for (const bill of bills) {
      const lines = bill.lines.slice(0, wanted - rows);
      kept.bills.push({ ...bill, lines });
      rows += lines.length;
      if (lines.length < bill.lines.length) return { source, pages, rows, complete: false, absentFields };
    }
  }
  return { source, pages, rows, complete: true, absentFields };
}

export interface MappedSample {
  columns: string[];
  rows: MappedRow[];
  letters: Omit<Letter, 'digest'>[];
  /** Why some columns are NULL here, and will not be in the table. */
  notes: string[];
}

export async function mapSample(hub: Database, mirror: Mirror, { pages }: Sample): Promise<MappedSample> {
  const layout = layoutOf(mirror, await foreignShape(hub, mirror));
  const notes: string[] = [];
  const columns: LaidColumn[] = [];
  for (const column of layout.columns) {
    const { name, lookup } = column;
    if (!lookup || (await isLoaded(hub, lookup))) columns.push(column);
    else {
      columns.push({ ...column, from: '', lookup: undefined });
      notes.push(
        `The lookup for ${name} was not tried, since ${lookup.table} is not loaded yet. A backfill of ${mirror.name} waits for that of ${lookup.strategy}.`,
      );
    }
  }
  const bills = await hub.session(async (db) => {
    const mapped = [];
    for (const page of pages) mapped.push(await mapPage(db, { ...layout, columns }, page));
    return mapped.flat();
  });
  return {
    columns: columns.map(({ name }) => name),
    rows: bills.flatMap(({ rows, flaws }) => rows.filter((_, index) => flaws?.[index]?.obstacle.kind !== 'rejected')),
    letters: bills.flatMap(({ key: bill, flaws = {} }) =>
      Object.values(flaws).map(({ obstacle, rowKey, billNumber }) => ({ ...obstacle, bill, rowKey, billNumber })),
    ),
    notes,
  };
}

export async function previewMirror(systems: Systems, mirror: Mirror, options: PreviewOptions): Promise<Preview> {
  const { billNumber, limit = billNumber ? PREVIEW_LIMITS.most : PREVIEW_LIMITS.rows } = options;
  const sample = await readSample(systems, mirror, { rows: limit, billNumber });
  const { columns, rows, letters, notes } = await mapSample(systems.hub, mirror, sample);
  if (sample.rows === 0) {
    const which = billNumber ? ` for ${billNumber}. Check the number,` : '. Check';
    notes.push(`Kingdee gives no rows${which} the strategy's filter and the Kingdee user's permissions.`);
  }
  const absent = sample.absentFields.join(', ');
  if (absent) notes.push(`The tenant lacks these optional fields, so their columns stay empty: ${absent}.`);
  const named = rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
  const lines = letters.map(({ kind, billNumber, rowKey, column, value, reason }) => {
    return [kind, billNumber ?? '', rowKey, column ?? '', showValue(value), reason.en];
  });
  const hasTimes = rows.length > 0 && mirror.columns.some(({ type }) => type === 'datetime');
  const zone = hasTimes ? [`Times are in ${zoneOf(systems.config, [mirror])}.`] : [];
  return {
    json: { table: mirror.table, rows: named, deadLetters: letters.map(inEnglish), notes },
    written: { name: mirror.table, columns, rows },
    list: { head: ['Dead letter', 'Bill', 'Key', 'Column', 'Value', 'Reason'], lines },
    notes: [...notes, ...zone, `${plural(sample.rows, 'row')} read. Nothing was written.`],
  };
}

/** Rows must fit someone else's table as it stands, while `apply` widens one of kdflow's to match the config. */
async function foreignShape(db: Sql, { table }: Mirror): Promise<TableShape | undefined> {
  const objects = (await pendingMigrations(db)).done > 0 ? await readObjects(db) : [];
  return objects.some(({ name, created }) => name === table && created) ? undefined : readTableShape(db, table);
}

async function isLoaded(db: Sql, { table, match, value }: Lookup): Promise<boolean> {
  const shape = await readTableShape(db, table);
  if (![match, value].every((name) => shape?.columns.has(name.toLowerCase()))) return false;
  return (await db.arrays(`SELECT 1 FROM ${quoteName(table)} LIMIT 1`)).length > 0;
}
