// Notices renames in what one transaction writes, and tells the data centre's tables of each once.
import type { Mirror } from '../../../strategies/model.js';
import {
  appendRenames,
  dropHeldRecords,
  readHeldRecords,
  renamesAfter,
  saveHeldRecords,
  type HeldRecord,
  type Rename,
} from '../../hub/record-names.js';
import { groupBy } from '../../runtime/collections.js';
import { digestOf } from '../../targets/digest.js';
import type { Layout } from '../../targets/mysql/layout.js';
import type { Value } from '../../targets/mysql/values.js';
import type { TargetContext } from '../../targets/target.js';
import { isTitle, namesIn, referencesOf, renameBetween, type Reference } from './references.js';
import { untold } from './untold.js';

/** A rename as one row shows it. */
export interface RenameInRow {
  /** Absent where only a looked-up name has changed. */
  rename?: Rename;
  /** Whether the row is that record, and not a reference to it. Only then does a date tell when it was renamed. */
  isOwn?: boolean;
  /** Every column that says which record it is, or what it is called. */
  columns: number[];
}

export interface RenameWatcher {
  renamesIn(stored: Value[], row: Value[]): RenameInRow[];
  /** A row has changed so. */
  noteRenamed(renames: RenameInRow[]): void;
  /** The table holds these rows. `isLatest`: Kingdee has just given them, so other versions of their records are outdated. */
  noteRows(rows: Iterable<Value[]>, isLatest: boolean): void;
  hasWork(): boolean;
  /** The caller holds the journal. */
  finish(): Promise<void>;
}

const LONGEST_ID = 255;

export function watchRenames(mirror: Mirror, layout: Layout, context: TargetContext): RenameWatcher {
  const { tx, strategy, journal, absentFields, maskedFields = [] } = context;
  const { neighbours = [], syncedAt = 0 } = journal ?? {};
  const withheld = [...absentFields, ...maskedFields];
  const references = referencesOf(mirror, layout.columns, ({ from }) => !withheld.includes(from));
  const lookedUpNames = layout.columns.flatMap(({ lookup }, at) =>
    /name$|number$/i.test(lookup?.value ?? '') ? at : [],
  );
  const isNew = (column: number): boolean => journal?.newColumns.includes(layout.columns[column]!.name) ?? false;
  const renames = new Map<string, Rename>();
  const records = new Map<string, HeldRecord & { isLatest: boolean }>();

  function renameOf(reference: Reference, stored: Value[], row: Value[], isUndated: boolean): RenameInRow[] {
    const { field, id: idColumn = -1, attributes, derived } = reference;
    if (attributes.every(([, column]) => stored[column] === row[column])) return [];
    const filled = { ...reference, attributes: attributes.filter(([, at]) => stored[at] !== null || !isNew(at)) };
    const [old, now, id] = [namesIn(filled, stored), namesIn(filled, row), stored[idColumn] ?? null];
    // An edit that picks another record changes the code, and moves a date.
    const isSameRecord =
      id === null ? isUndated || (Boolean(old.number) && old.number === now.number) : id === row[idColumn];
    const rename = isSameRecord && renameBetween(id, old, now);
    const columns = [...(id === null ? [] : [idColumn]), ...[...attributes, ...derived].map(([, column]) => column)];
    return rename ? [{ rename, columns, isOwn: !field }] : [];
  }

  /** The versions that the latest ones replace. Another field's may be of another kind of record that has the same id. */
  async function findOutdated(): Promise<HeldRecord[]> {
    const latest = [...records.values()].filter(({ isLatest }) => isLatest);
    const read = async (strategies: string[], some: HeldRecord[]): Promise<Map<string, HeldRecord[]>> =>
      groupBy(await readHeldRecords(tx, strategies, idsOf(some)), ({ id }) => id);
    const own = await read([strategy], latest);
    const firstMet = new Set(latest.filter(({ id, digest }) => !own.get(id)?.some((held) => held.digest === digest)));
    const all = await read(neighbours, [...firstMet]);

    const outdated: HeldRecord[] = [];
    for (const record of latest) {
      for (const held of (firstMet.has(record) ? all : own).get(record.id) ?? []) {
        const rename = renameBetween(record.id, held.names, record.names);
        const isSameField = held.strategy === strategy && held.field === record.field;
        if (!rename || !(isSameField || keepsTitle(rename))) continue;
        renames.set(JSON.stringify(rename), rename);
        if (isSameField) outdated.push(held);
      }
    }
    return outdated;
  }

  return {
    renamesIn(stored, row) {
      const isUndated = layout.changeDates.length > 0 && layout.changeDates.every((at) => stored[at] === row[at]);
      const found = references.flatMap((reference) => renameOf(reference, stored, row, isUndated));
      const lookedUp = lookedUpNames.filter(
        (at) =>
          isUndated &&
          stored[at] &&
          row[at] &&
          stored[at] !== row[at] &&
          !found.some(({ columns }) => columns.includes(at)),
      );
      return [...found, ...lookedUp.map((column) => ({ columns: [column] }))];
    },

    noteRenamed(found) {
      for (const { rename } of found) if (rename) renames.set(JSON.stringify(rename), rename);
    },

    noteRows(rows, isLatest) {
      const kept = references.filter(({ field, id, attributes }) => field && id !== undefined && attributes.length > 0);
      // A load has a few records in very many rows.
      const lastRows = kept.map(() => new Map<Value, Value[]>());
      for (const row of kept.length > 0 ? rows : []) {
        for (let index = 0; index < kept.length; index++) {
          const reference = kept[index]!;
          const id = row[reference.id!]!;
          if (id === null || hasSameNames(reference, row, lastRows[index]!.get(id)) || id.length > LONGEST_ID) continue;
          lastRows[index]!.set(id, row);
          const [{ field }, names] = [reference, namesIn(reference, row)];
          const digest = digestOf(field, names);
          records.set(`${digest}${id}`, { strategy, id, field, names, digest, isLatest });
        }
      }
    },

    hasWork: () => records.size + renames.size > 0,

    async finish() {
      await dropHeldRecords(tx, strategy, await findOutdated());
      await saveHeldRecords(tx, [...records.values()]);
      if (renames.size === 0) return;
      const sinceLastSync = neighbours.map((other): [string, number] => [other, syncedAt * 1000]);
      await appendRenames(tx, strategy, untold(await renamesAfter(tx, sinceLastSync), [...renames.values()]));
    },
  };
}

function hasSameNames({ attributes }: Reference, row: Value[], other?: Value[]): boolean {
  if (!other) return false;
  for (const [, column] of attributes) if (row[column] !== other[column]) return false;
  return true;
}

const idsOf = (records: HeldRecord[]): string[] => records.map(({ id }) => id);

const keepsTitle = ({ old, new: now }: Rename): boolean =>
  Object.keys(old).some((name) => isTitle(name) && old[name] !== null && old[name] === now[name]);
