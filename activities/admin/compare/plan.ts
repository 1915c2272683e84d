// Which columns of the two tables are compared, and by which of them their rows are matched.
import type { Column, Mirror } from '../../../strategies/model.js';
import { sameName, suggest } from '../../../strategies/problems.js';
import { factsOf } from '../../../strategies/query-facts.js';
import { lostFields, type TargetState } from '../../hub/target-state.js';
import { Fault } from '../../runtime/fault.js';
import { columnsHolding, filledColumns, layoutOf, rowKeyField } from '../../targets/mysql/layout.js';
import type { ColumnShape, TableShape } from '../../targets/mysql/table-shape.js';
import type { Value } from '../../targets/mysql/values.js';
import type { OldTable } from './old-table.js';

export interface Choices {
  /** Each `OLD=COLUMN`. */
  map?: string[];
  ignore?: string[];
  key?: string[];
}

export interface Pair {
  old: ColumnShape;
  /** The position of the mirror's column. */
  at: number;
}

export interface Plan {
  mirror: Mirror;
  old: OldTable;
  /** Those of the mirror that hold what Kingdee has now. */
  columns: Column[];
  pairs: Pair[];
  key: Pair[];
  /** It is the mirror's own key, whose rows then need no sorting. */
  isOwnKey: boolean;
  status?: { at: number; audited: Value };
  /** The position of the column that holds a field as it is, preferring one that the old table has. */
  holding(field?: string): number | undefined;
  isPaired(at?: number): boolean;
}

const refuse = (problem: string): never => {
  throw new Fault('BadRequest', problem);
};

export function planComparison(
  mirror: Mirror,
  shape: TableShape,
  state: TargetState,
  old: OldTable,
  { map = [], ignore = [], key }: Choices,
): Plan {
  const unread = [...Object.keys(state.absent ?? {}), ...lostFields(state)];
  const columns = [...filledColumns(mirror, shape), ...mirror.computed].filter(
    ({ name, from }) => !unread.includes(from) && state.filledAt?.[name] !== null,
  );
  const oldColumns = [...old.shape.columns.values()];
  const [names, oldNames] = [columns, oldColumns].map((some) => some.map(({ name }) => name)) as [string[], string[]];
  const oldNamed = (typed: string): ColumnShape =>
    old.shape.columns.get(typed.trim().toLowerCase()) ??
    refuse(`${old.name} has no column ${typed}. ${suggest(typed, oldNames)}`);

  function columnNamed(name: string): Column | undefined {
    const plain = columns.filter(({ codeMap, lookup }) => !codeMap && !lookup);
    const labelled = plain.filter(({ label }) => label === name);
    return (
      columns.find((column) => sameName(column.name, name)) ??
      plain.find(({ from }) => sameName(from.replaceAll('.', '_'), name.replaceAll('.', '_'))) ??
      (new Set(labelled.map(({ from }) => from)).size === 1 ? labelled[0] : undefined)
    );
  }
  const mapped = new Map(
    map.map((typed) => {
      const [left = '', right, more] = typed.split(/[=＝]/).map((part) => part.trim());
      if (!right || more !== undefined) return refuse('--map takes OLD=COLUMN, as in --map qty=FRealQty.');
      const column = columnNamed(right) ?? refuse(`${mirror.name} has no column ${right}. ${suggest(right, names)}`);
      return [oldNamed(left), column];
    }),
  );
  const ignored = ignore.map(oldNamed);
  const pairs = oldColumns.flatMap((column): Pair[] => {
    // A table's own running number is not Kingdee's id, whatever its name.
    const found = mapped.get(column) ?? (column.autoIncrement ? undefined : columnNamed(column.name));
    return found && !ignored.includes(column) ? [{ old: column, at: columns.indexOf(found) }] : [];
  });

  function pairHolding(field?: string): Pair | undefined {
    const holders = pairs.filter(({ at }) => columnsHolding([columns[at]!], field).length > 0);
    // Many tables have an `id` of their own.
    return holders.find((pair) => mapped.has(pair.old) || !sameName(pair.old.name, 'id')) ?? holders[0];
  }
  function chosenKey(typed: string): Pair {
    const column = oldNamed(typed);
    return (
      pairs.find((pair) => pair.old === column) ??
      refuse(`${column.name} matches no column of ${mirror.name}. Add --map ${column.name}=COLUMN.`)
    );
  }
  function usualKey(): Pair[] {
    const own = pairHolding(rowKeyField(mirror));
    const parts = factsOf(mirror.source).key.map(pairHolding);
    if (own) return [own];
    if (parts.length > 0 && parts.every((part) => part !== undefined)) return parts;
    const wanted = parts.length > 0 ? factsOf(mirror.source).key.join(', ') : rowKeyField(mirror);
    return refuse(
      `No column of ${old.name} is named after ${wanted}, which tells the rows apart. Say which holds it, as in --map OLD=${wanted.split(',')[0]}. If none does, name the columns that tell its rows apart with --key. It has: ${oldNames.join(', ')}.`,
    );
  }
  const keyPairs = key?.length ? key.map(chosenKey) : usualKey();
  const layout = layoutOf(mirror, shape);
  const statusAt = layout.status ? names.indexOf(layout.columns[layout.status.column]!.name) : -1;
  return {
    ...{ mirror, old, columns, pairs, key: keyPairs },
    isOwnKey: keyPairs.length === 1 && columns[keyPairs[0]!.at]!.from === rowKeyField(mirror),
    status: statusAt < 0 ? undefined : { at: statusAt, audited: layout.status!.audited },
    holding(field) {
      const spelled = field && columns.find(({ from }) => sameName(from, field))?.from;
      const [column] = spelled ? columnsHolding(columns, spelled) : [];
      return column && (pairHolding(spelled)?.at ?? columns.indexOf(column));
    },
    isPaired: (at) => pairs.some((pair) => pair.at === at),
  };
}
