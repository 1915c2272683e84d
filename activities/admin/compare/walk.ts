// Reads both tables once, side by side. The server sorts them, so the old one needs no index and nothing is kept here.
import type { Column } from '../../../strategies/model.js';
import { factsOf } from '../../../strategies/query-facts.js';
import type { Database, Snapshot } from '../../databases/mysql/database.js';
import { rowsIn } from '../../databases/mysql/row-bytes.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { Fault } from '../../runtime/fault.js';
import type { ColumnShape } from '../../targets/mysql/table-shape.js';
import { exact, judgeOf, readerOf, type CellVerdict } from './cells.js';
import type { ColumnResult, Row, Suspect } from './model.js';
import type { Plan } from './plan.js';

export interface Visitor {
  /** Every row of the mirror, and whether the old table has it. */
  sawMirror(row: Row, isMatched: boolean): void;
  /** A row on whose cells both agree. */
  agreed(row: Row, meetsFilter?: boolean): void;
  suspect(suspect: Suspect): void;
  /** Between pieces of the old table. */
  rest(rows: number): Promise<void>;
}

export interface Walked {
  old: number;
  mirror: number;
  /** For each pair of columns. */
  cells: Pick<ColumnResult, 'differing' | 'habits'>[];
}

/** One table waits while the server sorts the other. */
const SECONDS_TO_WAIT = 3600;
/** The whole numbers up to these are exact. */
const EXACT_UP_TO = { float: 2 ** 24, double: 2 ** 53 };

/** The same text in both tables, however each stores the value. Numbers sort as numbers. */
function keyPart({ type }: Column, name: string): string {
  if (type === 'id' || type === 'integer') {
    const number = `CAST(${name} AS DECIMAL(30, 0))`;
    return `LPAD(${type === 'id' ? `NULLIF(${number}, 0)` : number} + 10000000000000000000, 21, '0')`;
  }
  if (type === 'decimal') return `CAST(${name} AS DECIMAL(38, 10))`;
  if (type.startsWith('date')) return `CAST(${name} AS DATETIME)`;
  return `NULLIF(TRIM(CONVERT(${name} USING utf8mb4)), '')`;
}

/** The row's key comes last. It is NULL for a row that has none. */
function sortedQuery(plan: Plan, table: string, cells: string[], keys: string[], order?: string): string {
  const { columns, mirror } = plan;
  const { billKey, lineKey, billNumber } = mirror.source;
  const parts = plan.key.map(({ at }, index) => {
    const [column, isAlone] = [columns[at]!, keys.length === 1];
    const part = keyPart(column, quoteName(keys[index]!));
    const isNeeded = [billKey, lineKey, billNumber].includes(column.from) && factsOf(mirror.source).key.length === 0;
    return isAlone || isNeeded ? part : `COALESCE(${part}, '')`;
  });
  const key = `CAST(CONCAT(${parts.join(", '\t', ")}) AS BINARY)`;
  return `SELECT ${cells.join()}, HEX(${key}) FROM ${table} ORDER BY ${order ?? key}`;
}

/** MySQL prints a FLOAT with too few digits, and a BIT as bytes. */
const oldCell = ({ name, type }: ColumnShape): string =>
  quoteName(name) + (type.startsWith('float') ? ' + 0e0' : type.startsWith('bit') ? ' + 0' : '');

async function requireExactKey(tx: Snapshot, { key, columns, mirror, old }: Plan): Promise<void> {
  for (const pair of key) {
    const limit = EXACT_UP_TO[/^\w+/.exec(pair.old.type)![0] as 'float'];
    const name = quoteName(columns[pair.at]!.name);
    const tooLarge = `SELECT 1 FROM ${quoteName(mirror.table)} WHERE ${name} > ${limit} LIMIT 1`;
    if (!limit || (await tx.arrays(tooLarge)).length === 0) continue;
    const problem = `${old.name} has ${pair.old.name} as ${pair.old.type}, which cannot hold ids this large.`;
    throw new Fault('BadRequest', `${problem} Name other columns that tell its rows apart, with --key.`);
  }
}

/** `oldFilter` is a condition on the mirror's columns. */
export function walk(hub: Database, plan: Plan, oldFilter: string | undefined, visitor: Visitor): Promise<Walked> {
  const { columns, pairs, key, mirror, old } = plan;
  const keyNames = key.map(({ at }) => columns[at]!.name);
  const isInOrder = plan.isOwnKey && !columns[key[0]!.at]!.type.endsWith('text');
  const primaryKey = isInOrder ? columns.find(({ from }) => from === columns[key[0]!.at]!.from)!.name : undefined;
  const mirrorCells = [...columns.map(({ name }) => quoteName(name)), oldFilter ? `(${oldFilter}) IS TRUE` : 'NULL'];
  const queries = {
    mirror: sortedQuery(plan, quoteName(mirror.table), mirrorCells, keyNames, primaryKey && quoteName(primaryKey)),
    old: sortedQuery(
      plan,
      old.inSql,
      pairs.map((pair) => oldCell(pair.old)),
      key.map((pair) => pair.old.name),
    ),
  };
  return old.db.snapshot((ofOld) =>
    hub.snapshot(async (ofMirror) => {
      await requireExactKey(ofMirror, plan);
      for (const tx of [ofOld, ofMirror]) await tx.run(`SET SESSION net_write_timeout = ${SECONDS_TO_WAIT}`);
      const olds = piecesOf(ofOld.stream(queries.old), pairs.length + 1);
      const mirrors = piecesOf(ofMirror.stream(queries.mirror), columns.length + 2);
      return merge(plan, olds, mirrors, visitor).finally(() => mirrors.return(undefined));
    }),
  );
}

async function* piecesOf(stream: AsyncIterable<Buffer>, width: number): AsyncGenerator<Row[], undefined> {
  let last = '';
  for await (const bytes of stream) {
    const rows = rowsIn(bytes, width);
    for (const row of rows) {
      const key = row[width - 1] ?? last;
      if (key < last) throw new Fault('BadRequest', 'The key is too long for MySQL to sort by. Give a shorter --key.');
      last = key;
    }
    yield rows;
  }
}

async function merge(
  plan: Plan,
  olds: AsyncIterable<Row[]>,
  mirrors: AsyncIterator<Row[], undefined>,
  visitor: Visitor,
): Promise<Walked> {
  const { columns, pairs } = plan;
  const judges = pairs.map(({ at, old }) => judgeOf(columns[at]!.type, old));
  const readers = pairs.map(({ at, old }) => readerOf(columns[at]!.type, old));
  const walked: Walked = { old: 0, mirror: 0, cells: pairs.map(() => ({ differing: 0, habits: {} })) };
  const [FILTER, MIRROR_KEY, OLD_KEY] = [columns.length, columns.length + 1, pairs.length];
  const meetsFilter = (row: Row): boolean | undefined => (row[FILTER] === null ? undefined : row[FILTER] === '1');
  const spelled = (row: Row): Row => columns.map(({ type }, at) => exact(row[at]!, type));
  const judge = (mirror: Row, old: Row): CellVerdict[] =>
    pairs.map(({ at }, index) => judges[index]!(mirror[at]!, old[index]!));
  const differs = (verdict: CellVerdict): boolean => verdict === 'stale' || verdict === 'cut';

  /** The old row in the mirror's order and spelling. */
  function laidOut(old: Row, mirror?: Row, verdicts = mirror && judge(mirror, old)): Row {
    const row = mirror ? spelled(mirror) : columns.map(() => null);
    for (const [index, { at }] of pairs.entries())
      if (!verdicts || differs(verdicts[index]!)) row[at] = readers[index]!(old[index]!);
    return row;
  }

  /** Of the old rows with one key, the one that is most like the mirror's. The others are repeats. */
  let best: { old: Row; mirror?: Row; verdicts?: CellVerdict[] } | undefined;
  function settle(): void {
    if (!best) return;
    const { old, mirror, verdicts = [] } = best;
    if (!mirror) return visitor.suspect({ old: laidOut(old) });
    let isEqual = true;
    for (let index = 0; index < verdicts.length; index++) {
      const [verdict, counts] = [verdicts[index]!, walked.cells[index]!];
      if (verdict === 'same') continue;
      if (verdict !== 'stale' && verdict !== 'cut') counts.habits[verdict] = (counts.habits[verdict] ?? 0) + 1;
      else [isEqual, counts.differing] = [false, counts.differing + 1];
    }
    if (isEqual) return visitor.agreed(mirror, meetsFilter(mirror));
    const [stale, cut] = ['stale', 'cut'].map((kind) => pairs.flatMap(({ at }, i) => (verdicts[i] === kind ? at : [])));
    const rows = { old: laidOut(old, mirror, verdicts), mirror: spelled(mirror) };
    visitor.suspect({ ...rows, stale, cut, meetsFilter: meetsFilter(mirror) });
  }
  function repeat(old: Row): void {
    const { mirror, verdicts: ofBest = [] } = best!;
    const verdicts = mirror && judge(mirror, old);
    const isBetter = verdicts && verdicts.filter(differs).length < ofBest.filter(differs).length;
    visitor.suspect({ old: laidOut(isBetter ? best!.old : old, mirror), is: 'repeated' });
    if (isBetter) best = { old, mirror, verdicts };
  }

  let [piece, next, lastKey]: [Row[] | undefined, number, Row[number]] = [[], 0, null];
  /** Passes the mirror's rows before this key, and gives the one with it. Null if it needs the next piece. */
  function advance(key?: string): Row | undefined | null {
    while (piece) {
      const row = piece[next];
      if (!row) return null;
      const own = row[MIRROR_KEY]!;
      if (own !== null && own === lastKey) throw notAKey(plan);
      if (own !== null && key !== undefined && own > key) break;
      [next, lastKey, walked.mirror] = [next + 1, own, walked.mirror + 1];
      visitor.sawMirror(row, own === key);
      if (own === key) return row;
      visitor.suspect({ mirror: spelled(row), meetsFilter: meetsFilter(row) });
    }
    return undefined;
  }
  async function refill(): Promise<void> {
    await visitor.rest(walked.old);
    [piece, next] = [(await mirrors.next()).value, 0];
  }

  for await (const rows of olds) {
    for (const old of rows) {
      walked.old++;
      const key = old[OLD_KEY]!;
      if (key === null) visitor.suspect({ old: laidOut(old), is: 'noKey' });
      else if (key === best?.old[OLD_KEY]) repeat(old);
      else {
        settle();
        let mirror = advance(key);
        for (; mirror === null; mirror = advance(key)) await refill();
        best = { old, mirror, verdicts: mirror && judge(mirror, old) };
      }
    }
    await visitor.rest(walked.old);
  }
  settle();
  while (advance() === null) await refill();
  return walked;
}

const notAKey = ({ key, mirror }: Plan): Fault =>
  new Fault(
    'BadRequest',
    `Several rows of ${mirror.name} have the same ${key.map(({ old }) => old.name).join(' and ')}, so they cannot be matched by that. Add a column to --key.`,
  );
