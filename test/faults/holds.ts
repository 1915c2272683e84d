// When the removal guard may stop a job, by the rules in docs/ops/problems.md. Any other deletion must go through.
import { billsOf, CHANGE_DATES, type Moment, type Row, type Rows } from './history.js';
import { ORGANISATION } from './permissions.js';

/** Apart from those of one item. */
const REFERENCE = /(?<!MaterialID|UnitID|LOT)_F(Number|Name)$/;
const MOST_AUDITED_BILLS = 50;
const MOST_VANISHED_FROM_A_WRITEBACK = 2;

const isAudited = (row: Row) => row.FDocumentStatus === 'C';
/** `header` is the one that Kingdee gives for the bill of this lost row. */
const losesLineWithNoDate = (row: Row, header?: Row) =>
  header !== undefined && isAudited(header) && CHANGE_DATES.every((date) => header[date] === row[date]);

/** The fault run's tables are too small for the limits of 100 and 1,000 rows to come first. */
function isTooMany(lost: Row[], had: number) {
  if (lost.length > 3 && lost.length > had / 2) return true;
  return lost.length > had / 10 && (lost.length > 100 || billsOf(lost).size >= 10);
}

/** `waiting` are the rows of `stored` that Kingdee did not give at some moment. `removed` went in the same job. */
function looksLikeLostPermission({ stored, waiting, removed, during }, writesBack: boolean) {
  const isGone = ({ FID }: Row) =>
    during.some(({ headers, shown }) => !(writesBack ? headers : billsOf([...shown.values()])).has(FID));

  function hasLostReference(row: Row, column: string) {
    const sharing = (rows: Rows) => [...rows.values()].filter((other) => other[column] === row[column]);
    if (row[column] === null) return false;
    if (writesBack) return isGone(row) && during.some(({ headers }) => sharing(headers).length === 0);
    return billsOf(sharing(stored)).size > 1 && during.some(({ shown }) => sharing(shown).length === 0);
  }
  const referencesOf = (row: Row) =>
    Object.keys(row).filter((column) => (isAudited(row) ? REFERENCE : /OrgID_FNumber$/).test(column));
  const leftWithNoDate = (row: Row) =>
    during.some(({ headers, shown }) => !shown.has(row.id) && losesLineWithNoDate(row, headers.get(row.FID)));

  if (isTooMany([...waiting, ...removed], stored.size + removed.length)) return true;
  const auditedGone = billsOf(waiting.filter((row) => isAudited(row) && isGone(row))).size;
  if (auditedGone > (writesBack ? MOST_VANISHED_FROM_A_WRITEBACK : MOST_AUDITED_BILLS)) return true;
  if (writesBack) return waiting.some((row) => hasLostReference(row, ORGANISATION.column));
  return waiting.some(
    (row) => leftWithNoDate(row) || referencesOf(row).some((column) => hasLostReference(row, column)),
  );
}

export function trackHolds(history, writesBack: boolean) {
  /** The rows that the guard has rightly held, and when it last did. */
  const held = new Map<string, number>();
  const versionsOf = (id: string): Row[] => history.all.flatMap(({ rows }) => rows.get(id) ?? []);

  /** `before` is the target as it was at some time before the job. */
  function lossOf(stored: Rows, before: { at: number; rows: Rows }, during: Moment[]) {
    const isLost = ({ id }: Row) => {
      const first = history.all.findIndex(({ rows }) => rows.has(id));
      return during.some(({ index, shown }) => index >= first && !shown.has(id));
    };
    const met = new Map([before, ...history.since(before.at)].flatMap(({ rows }) => [...rows]));
    // SQL Server holds only the number.
    const described = (row: Row) => (writesBack ? versionsOf(row.id).at(-1) : row);
    return {
      ...{ stored, during },
      waiting: [...stored.values()].filter(isLost).map(described),
      removed: [...met.values()].filter((row) => !stored.has(row.id) && isLost(row)),
    };
  }

  return {
    /** When it was last held, if it is. */
    heldAt: (id: string) => held.get(id),

    /**
     * Whether a hidden row showed none of the signs that the guard goes by, at any of these moments. `had` are the
     * target's rows.
     */
    passesForDeleted(row: Row, had: Rows, moments: Moment[]) {
      return moments.some(({ rows, shown, headers, lines }) => {
        if (!lines || shown.has(row.id)) return false;
        const isOrganisation = lines.column === ORGANISATION.column;
        const hidden = [...had.values()].filter(({ id }) => rows.has(id) && !shown.has(id));
        if (writesBack) return !isOrganisation && billsOf(hidden).size <= MOST_VANISHED_FROM_A_WRITEBACK;
        if (billsOf(hidden).size > 1 && (isOrganisation || hidden.some(isAudited))) return false;
        return !losesLineWithNoDate(row, headers.get(row.FID));
      });
    },

    /** Whether a job may fail with this kind of fault. If it is for a removal, those rows are held from now on. */
    mayStop(kind: string, { request, stored, before, during, endedAt }) {
      const givesNoRows = during.some(({ shown }) => shown.size === 0);
      const isMasked = during.some(({ masked }) => masked);
      if (kind === 'NoRows') return givesNoRows;
      if (kind === 'FieldLost') return isMasked || during.some(({ absent }) => absent);
      if (kind === 'MostlyRejected') return isMasked && request.kind === 'backfill';
      if (kind !== 'RemovalRefused' || request.allowDeletes) return false;

      const loss = lossOf(stored, before, during);
      const isStillHeld = loss.waiting.some(({ id }) => held.has(id));
      const isDoubtful = loss.waiting.length > 0 && looksLikeLostPermission(loss, writesBack);
      if (!givesNoRows && !isStillHeld && !isDoubtful) return false;
      for (const { id } of loss.waiting) held.set(id, endedAt);
      return true;
    },

    /** A bill with a held line is held whole when it vanishes, so that no half of it is left. */
    holdVanishedBills({ stored, during }) {
      const rows: Row[] = [...stored.values()];
      for (const { id, FID } of rows.filter((row) => held.has(row.id))) {
        if (during.every(({ shown }) => billsOf([...shown.values()]).has(FID))) continue;
        for (const row of rows) if (row.FID === FID && !held.has(row.id)) held.set(row.id, held.get(id));
      }
    },
    /** After a job that ended well. A hold ends when its row has gone, or a reconcile has met it in Kingdee again. */
    release({ request, stored, during }) {
      for (const id of held.keys()) {
        const isBack = request.kind === 'reconcile' && during.every(({ shown }) => shown.has(id));
        if (request.allowDeletes || isBack || !stored.has(id)) held.delete(id);
      }
    },
    /** Returns what to call when the hub has been put back to how it is now. */
    backUp() {
      const copy = new Map(held);
      return () => copy.forEach((at, id) => held.set(id, at));
    },
  };
}
