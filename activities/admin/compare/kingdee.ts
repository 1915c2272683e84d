// What the mirror cannot say by itself: why it lacks a row of the old table, and which of its bills are out of date.
import { factsOf } from '../../../strategies/query-facts.js';
import type { Sql } from '../../databases/mysql/database.js';
import { literal } from '../../databases/mysql/statements.js';
import type { AppliedStrategy } from '../../hub/strategies.js';
import { problemsOf } from '../../hub/unsettled.js';
import type { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { inLists, keysIn } from '../../sources/galaxy/filter.js';
import { sourceOf, unfilteredSourceOf } from '../../sources/index.js';
import type { Selection, Source } from '../../sources/source.js';
import { lookBackFrom } from '../../sources/wall-time.js';
import { kingdeeOf, type Systems } from '../../systems.js';
import { toValue, Unfit, type Value } from '../../targets/mysql/values.js';
import { exact } from './cells.js';
import type { Row } from './model.js';
import type { Plan } from './plan.js';

/** `hidden`: Kingdee gives its user no bill at all of that organisation. */
export type Answer = 'gone' | 'hidden' | { now: Row; isWithinFilter: boolean };

export interface Kingdee {
  /** The positions of the columns that an answer has. */
  asked: number[];
  /** Those of them that the strategy's filter tests. */
  filtered: number[];
  /** An old row that Kingdee could not be asked about has no answer. */
  about(rows: Row[]): Promise<Map<Row, Answer>>;
  /** Whether the row's bill has changed since the last sync, or has a known problem. Undefined if Kingdee did not say. */
  isBehind(row: Row): boolean | undefined;
  /** Once it has failed, it is not asked again. */
  fault?: Fault;
}

export async function openKingdee(
  systems: Systems,
  { id, targetState }: AppliedStrategy,
  plan: Plan,
  more: number[],
): Promise<Kingdee> {
  const { mirror, columns } = plan;
  const { billKey, lineKey, billNumber, changeDates } = mirror.source;
  const context = { absentFields: Object.keys(targetState.absent ?? {}), rememberAbsent: () => Promise.resolve() };
  const [within, whole] = [sourceOf, unfilteredSourceOf].map((open) => open(systems, mirror, 0, context)) as [
    Source,
    Source,
  ];
  const { conditions, only = [] } = factsOf(mirror.source);
  const positions = (fields: (string | undefined)[]): number[] => fields.flatMap((field) => plan.holding(field) ?? []);
  const isPlain = (at: number): boolean => Boolean(columns[at]!.from) && !columns[at]!.codeMap && !columns[at]!.lookup;
  const [billAt, dates] = [plan.holding(billKey)!, positions(changeDates)];
  const filtered = positions([...keysIn(conditions), ...only.map(({ field }) => field)]);
  const keys = plan.key.map(({ at }) => at);
  const asked = [...new Set([...keys, ...filtered, ...positions([billKey, billNumber]), ...more])].filter(isPlain);
  const keyOf = (row: Row): string => JSON.stringify(keys.map((at) => row[at]));
  const changedAt = (row: Row): string => dates.reduce((last, at) => ((row[at] ?? '') > last ? row[at]! : last), '');

  async function* read(source: Source, selection: Selection, wanted: number[]): AsyncGenerator<Row> {
    const fields = [...new Set(wanted.map((at) => columns[at]!.from))];
    for await (const page of source.read(selection, {}, fields).pages) {
      const places = wanted.map((at) => page.fields.indexOf(columns[at]!.from));
      for (const line of page.bills.flatMap(({ lines }) => lines)) {
        const row: Row = [];
        for (const [index, at] of wanted.entries()) {
          const value = toValue(line[places[index]!] ?? null, columns[at]!.type);
          row[at] = value instanceof Unfit ? null : exact(value, columns[at]!.type);
        }
        yield row;
      }
    }
  }

  const byField = [billKey, whole.where && lineKey, billNumber].find((field) => plan.isPaired(plan.holding(field)));
  const byAt = plan.holding(byField) ?? -1;
  async function find(source: Source, rows: Row[]): Promise<Map<string, Row>> {
    const values = [...new Set(rows.map((row) => row[byAt]!))];
    const readings =
      byField === lineKey
        ? inLists(lineKey!, values, columns[byAt]!.type !== 'text').map((list) => read(source.where!(list), {}, asked))
        : [read(source, byField === billKey ? { keys: values } : { numbers: values }, asked)];
    const found = new Map<string, Row>();
    for (const reading of values.length > 0 ? readings : [])
      for await (const row of reading) found.set(keyOf(row), row);
    return found;
  }

  const orgAt = plan.holding(mirror.orgField ?? columns.find(({ from }) => /OrgId\.FNumber$/i.test(from))?.from);
  const visible = new Map<Value, boolean>([[null, true]]);
  async function isVisible(row: Row): Promise<boolean> {
    const code = row[orgAt ?? -1] ?? null;
    if (!visible.has(code)) visible.set(code, (await whole.has?.([[columns[orgAt!]!.from, code!]]))?.[0] ?? true);
    return visible.get(code)!;
  }

  const isFiltered = conditions.length + only.length > 0;
  async function answer(rows: Row[], answers: Map<Row, Answer>): Promise<void> {
    // Each sync reads all of such a source.
    if (!byField && !isFiltered && changeDates.length === 0) for (const row of rows) answers.set(row, 'gone');
    const askable = byField && keys.every(isPlain) ? rows.filter((row) => row[byAt] !== null) : [];
    const all = await find(whole, askable);
    const there = askable.filter((row) => all.has(keyOf(row)));
    const kept = isFiltered ? await find(within, there) : all;
    for (const row of askable) {
      const now = all.get(keyOf(row));
      if (now) answers.set(row, { now, isWithinFilter: kept.has(keyOf(row)) });
      else answers.set(row, (await isVisible(row)) ? 'gone' : 'hidden');
    }
  }

  const changed = new Map<Value, string>();
  async function findChanged(): Promise<void> {
    if (dates.length === 0) return;
    const from = lookBackFrom(targetState.watermark!.at, mirror.lookBack, kingdeeOf(systems.config, mirror).timeZone);
    for await (const row of read(whole, { from }, [billAt, ...dates])) {
      if (changedAt(row) > (changed.get(row[billAt]!) ?? '')) changed.set(row[billAt]!, changedAt(row));
    }
  }

  const unsettled = await billsWithProblems(systems.hub, id);
  const fault = (await orFault(findChanged())) ?? undefined;
  const kingdee: Kingdee = {
    ...{ asked, filtered, fault },
    async about(rows) {
      const answers = new Map<Row, Answer>();
      if (rows.length > 0) kingdee.fault ??= (await orFault(answer(rows, answers))) ?? undefined;
      return answers;
    },
    isBehind: (row) =>
      unsettled.has(row[billAt]!) || (fault ? undefined : (changed.get(row[billAt]!) ?? '') > changedAt(row)),
  };
  return kingdee;
}

async function billsWithProblems(hub: Sql, strategy: string): Promise<Set<Value>> {
  const rows = await hub.arrays(
    `SELECT bill FROM (${problemsOf(strategy)}) kdflow_problems
    UNION SELECT bill FROM kdflow_dead_letter WHERE strategy = ${literal(strategy)} AND closed_at IS NULL`,
  );
  return new Set(rows.map(([bill]) => String(bill)));
}
