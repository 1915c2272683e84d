// How old a target's copy of each bill may be, by the promises in docs/reference/guarantees.md.
import { isDeepStrictEqual } from 'node:util';
import { billsByRow, billsOf, differences, type Row, type Rows } from './history.js';
import { findOutdated, type Held } from './renames.js';

/**
 * What must find a change. Each also finds those before it:
 * - `date`: any sync;
 * - `count`: a sync that is not light, during which Kingdee stood still;
 * - `turn`: one of the next few such syncs, as for a status that is counted in turn with others;
 * - `reconcile`: a reconcile, or a backfill during which Kingdee stood still.
 */
const FINDERS = ['date', 'count', 'turn', 'reconcile'] as const;
type FoundBy = (typeof FINDERS)[number];
const weaker = (a: FoundBy, b: FoundBy) => FINDERS[Math.max(FINDERS.indexOf(a), FINDERS.indexOf(b))];

const FEW_SYNCS = 6;
/** The statuses that every sync counts. */
const ALWAYS_COUNTED = ['C', 'B'];

export function trackDues(history, writesBack: boolean) {
  const changes: { index: number; at: number; bill: string; kind: string; foundBy: FoundBy }[] = [];
  const editsByHand: { index: number; id: string; column: string; value: string }[] = [];
  /** What a restore takes back. */
  let due = {
    isLoaded: false,
    /** By bill: the first moment whose rows the target may still hold. */
    from: new Map<string, number>(),
    /** The first moment at which something was hidden that the target may still lack. */
    hiddenFrom: 0,
    /** The first moment whose masked values may still be dead letters. */
    maskedFrom: 0,
    /** When each sync began during which Kingdee stood still. */
    quietSyncs: [] as number[],
    materials: new Map() as Held,
    /** The rows that hold a rename which the table has met. The next sync must follow it. */
    renamed: [] as { id: string; bill: string; index: number }[],
  };

  function note(bill: string, kind: string, foundBy: FoundBy) {
    const { index, at } = history.all.at(-1);
    changes.push({ index, at, bill, kind, foundBy });
  }

  /** What is due once a job that began at this time has found such changes. */
  function dueAfter(startedAt: number, finds: FoundBy, stored: Rows) {
    const during = history.since(startedAt);
    const from = new Map(due.from);
    const isCounted = (bill: string) =>
      [...stored.values()].some((row) => row.FID === bill && ALWAYS_COUNTED.includes(row.FDocumentStatus));
    for (const { index, at, bill, kind, foundBy } of changes) {
      if (at >= startedAt || during.some(({ hidden }) => hidden.has(bill))) continue;
      // If the table never had the audit, the un-audit moves neither of those counts.
      const needs = kind === 'unaudit' && !writesBack && !isCounted(bill) ? weaker(foundBy, 'turn') : foundBy;
      const hasHadTurn = finds === 'count' && due.quietSyncs.filter((time) => time > at).length >= FEW_SYNCS;
      const found = hasHadTurn ? 'turn' : finds;
      if (weaker(needs, found) === found) from.set(bill, Math.max(index, from.get(bill) ?? 0));
    }
    const isAllBack = finds !== 'date' && during.every(({ hidden }) => hidden.size === 0);
    return { ...due, from, hiddenFrom: isAllBack ? Math.max(during[0].index, due.hiddenFrom) : due.hiddenFrom };
  }

  function overdue(stored: Rows, { from, hiddenFrom } = due) {
    const statesOf = (bill: string) =>
      history.all
        .slice(from.get(bill) ?? 0)
        .flatMap(({ index, rows, shown, hidden }) =>
          index >= hiddenFrom && hidden.has(bill) ? [shown, rows] : [rows],
        );
    const isByHand = (row: Row, name: string) =>
      editsByHand.some(
        ({ index, id, column, value }) =>
          id === row.id && column === name && value === row[name] && index > (from.get(row.FID) ?? 0),
      );
    return differences(stored, billsByRow(history.all), statesOf, isByHand);
  }

  return {
    isLoaded: () => due.isLoaded,
    wasMaskedSinceReconcile: () => history.all.slice(due.maskedFrom).some(({ masked }) => masked),
    /** Where these rows are older than they may be, or were never Kingdee's. */
    overdue: (stored: Rows) => overdue(stored),
    /** The same, as if a sync that began at this time had read its changes. */
    overdueAfterCatchUp: (stored: Rows, startedAt: number) => overdue(stored, dueAfter(startedAt, 'date', stored)),

    /** These three follow the moment that they made. */
    noteChange(bill: string, kind: string) {
      const isWithdrawn = writesBack && !history.all.at(-1).rows.has(bill);
      // Such a change takes with it the date by which an earlier one would be found.
      for (const earlier of changes.filter((change) => change.bill === bill && change.foundBy === 'date')) {
        if (isWithdrawn || kind === 'delete' || (kind === 'unaudit' && earlier.kind === 'audit'))
          changes.splice(changes.indexOf(earlier), 1);
      }
      note(bill, kind, isWithdrawn || kind === 'delete' || kind === 'unaudit' ? 'count' : 'date');
    },
    noteRename() {
      const [before, after] = history.all.slice(-2).map(({ rows }) => rows);
      const renamed = [...after.values()].filter((row) => !isDeepStrictEqual(row, before.get(row.id)));
      for (const bill of billsOf(renamed)) note(bill, 'rename', 'reconcile');
    },
    noteEditByHand(row: Row, column: string) {
      note(row.FID, 'by hand', 'reconcile');
      editsByHand.push({ index: history.all.at(-1).index, id: row.id, column, value: row[column] });
    },
    /** A permission that was lost at this time is back. The watermark may have passed the changes that it hid. */
    noteShown(lostAt: number) {
      const lost = history.since(lostAt);
      for (const change of changes) {
        const { index, bill, kind, foundBy } = change;
        const hiding = lost.find(({ hidden }) => hidden.has(bill));
        if (!hiding || kind === 'delete' || index <= (due.from.get(bill) ?? 0)) continue;
        change.foundBy = weaker(foundBy, hiding.masked && !writesBack ? 'reconcile' : 'count');
      }
    },

    /** A job that began at this time has ended well, and left these rows. */
    settle({ kind, light = false }, startedAt: number, stored: Rows) {
      const during = history.since(startedAt);
      const isQuiet = during.length === 1 && !light;
      if (kind === 'backfill' && during.every(({ hidden }) => hidden.size === 0)) due.isLoaded = true;
      if (kind === 'verify' || !due.isLoaded) return;
      if (kind === 'sync' && isQuiet) due.quietSyncs.push(startedAt);
      const finds = kind === 'reconcile' ? kind : !isQuiet ? 'date' : kind === 'sync' ? 'count' : 'reconcile';
      due = dueAfter(startedAt, finds, stored);
      for (const { id, bill, index } of kind === 'sync' ? due.renamed : []) {
        if (history.all.slice(index).every(({ rows, hidden }) => rows.has(id) && !hidden.has(bill)))
          due.from.set(bill, Math.max(index, due.from.get(bill) ?? 0));
      }
      due.renamed.push(...findOutdated(due.materials, stored, history.all));
      if (finds === 'reconcile') due.maskedFrom = Math.max(during[0].index, due.maskedFrom);
    },
    /** Returns what to call when the hub has been put back to how it is now. */
    backUp() {
      const copy = structuredClone(due);
      return () => void (due = structuredClone(copy));
    },
  };
}
