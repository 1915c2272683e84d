// Follows a mirror's journal as docs/analysts/journal.md tells other programs to: a snapshot, then the feed.
import { plain } from './journal.js';

/** `sql` must give dates and big numbers as text, and nothing may write while it is used. */
export function followJournal(sql, strategy: string, table: string) {
  const readTable = async () => new Map((await sql(`SELECT * FROM ${table}`)).map((row) => [row.id, plain(row)]));
  let copy;
  let cursor;

  async function takeSnapshot() {
    const [end] = await sql('SELECT position FROM kdflow_journal_end WHERE strategy = ?', [strategy]);
    [copy, cursor] = [await readTable(), end?.position ?? '0'];
  }

  return {
    takeSnapshot,
    /** As after the hub is restored from a backup. */
    startAgain: () => void (copy = undefined),
    /** Replays what is new, and says where that does not give the table. The first call takes the snapshot. */
    async check(editedByHand = new Set()) {
      if (!copy) await takeSnapshot();
      const problems = [];
      const differing = (cells, row) => Object.keys(cells).filter((column) => cells[column] !== row?.[column]);
      const feed = 'SELECT * FROM kdflow_feed WHERE strategy = ? AND position > ? ORDER BY position';
      for (const { position, action, row_key: key, ...sides } of await sql(feed, [strategy, BigInt(cursor)])) {
        const [old, cells] = [sides.old_values, sides.new_values].map((side) =>
          typeof side === 'string' ? JSON.parse(side) : side,
        );
        const follows = action === 'added' ? !copy.has(key) : differing(old ?? {}, copy.get(key)).length === 0;
        if (!follows && !editedByHand.has(key)) {
          problems.push(`The journal has row ${key} ${action}, which does not follow from the entries before.`);
        }
        if (action === 'removed') copy.delete(key);
        else copy.set(key, { ...copy.get(key), ...cells });
        cursor = position;
      }
      const rows = await readTable();
      for (const key of new Set([...rows.keys(), ...copy.keys()])) {
        const columns = rows.has(key) ? differing(rows.get(key), copy.get(key)) : ['a row that the table lacks'];
        if (columns.length > 0 && !editedByHand.has(key)) {
          problems.push(`Replaying the journal does not give row ${key} of ${table}: ${columns.slice(0, 5)}`);
        }
      }
      return problems;
    },
  };
}
