// Holds what the receiver has taken against the mirror's table.
import { storedCell } from '../../sandbox/compare.js';
import { billsOf, type Row, type Rows } from './history.js';
import { MIRROR, PUSH, PUSHED } from './site.js';

const ON_THE_HEADER = ['FBillNo', 'FDocumentStatus', 'FNOTE'];

export function startReceiverJudge(world, object: (problem: string) => void) {
  const { config, receiver, clocks } = world;
  const bodies = new Map();
  /** A restored hub cannot know that it sent these, until it sends them again. */
  const forgotten = new Set<string>();
  /** By bill, since it was last taken. A failure is the bill's own once the receiver has taken another after it. */
  const failures = new Map<string, { at: number; isOwn: boolean }>();
  let pushedAt = 0;
  /** The journal does not have these, so the receiver may keep the value from before. */
  const editsByHand: { id: string; column: string; before: string; after: string }[] = [];
  const typeOf = (column: string) => config.strategies[MIRROR].columns.find(({ name }) => name === column).type;

  function valuesOf(row: Row, column: string) {
    const values = [row[column]];
    for (const edit of editsByHand.toReversed()) {
      if (edit.id === row.id && edit.column === column && values.includes(edit.after)) values.push(edit.before);
    }
    return values;
  }

  const isSame = (rows: Row[], lines) =>
    rows.length === lines.length &&
    rows.every((row) =>
      lines.some((line) => PUSHED.every((name) => valuesOf(row, name).includes(storedCell(line[name], typeOf(name))))),
    );

  return {
    noteEditByHand: (edit) => void editsByHand.push(edit),
    notePush: () => void (pushedAt = clocks.now),
    seeMessage(id: string, body: string, isTaken: boolean) {
      if (!bodies.has(id)) bodies.set(id, body);
      if (bodies.get(id) !== body) object(`Two different messages had the id ${id}.`);
      const bill = JSON.parse(body).data.id;
      forgotten.delete(bill);
      if (!isTaken) return void failures.set(bill, { isOwn: false, ...failures.get(bill), at: clocks.now });
      failures.delete(bill);
      for (const failure of failures.values()) failure.isOwn = true;
    },
    /** Returns what to call, with the table's rows, when the hub has been put back to how it is now. */
    backUp(isPushLoaded: boolean) {
      const sent = new Set(receiver.bills().flatMap(({ id }) => (forgotten.has(id) ? [] : id)));
      return (stored: Rows) => {
        const known = new Set([...sent, ...(isPushLoaded ? billsOf([...stored.values()]) : [])]);
        for (const { id } of receiver.bills()) if (!known.has(id)) forgotten.add(id);
      };
    },

    /** After a push's job, during which the table stood still. A bill with masked values waits until they are read. */
    async judge(stored: Rows, wasMasked: boolean) {
      const taken = new Map(
        receiver.bills().map(({ id, header, lines }) => [id, lines.map((line) => ({ ...header, ...line }))]),
      );
      const spell = (rows) => rows.map((row) => JSON.stringify(PUSHED.map((name) => row[name]))).join() || 'removed';
      for (const bill of new Set([...billsOf([...stored.values()]), ...taken.keys()])) {
        const [rows, lines] = [[...stored.values()].filter(({ FID }) => FID === bill), taken.get(bill) ?? []];
        if (isSame(rows, lines) || (rows.length === 0 && forgotten.has(bill))) continue;
        const wrong = `The receiver holds bill ${bill} as ${spell(lines)}, not ${spell(rows)}`;
        // A line that the guard holds keeps its old header, and such a bill cannot be put in one message.
        const mustWait = wasMasked || ON_THE_HEADER.some((name) => new Set(rows.map((row) => row[name])).size > 1);
        // Each sync tries it again.
        const isSetAside = failures.get(bill)?.isOwn && failures.get(bill).at >= pushedAt;
        if (!mustWait && !isSetAside) object(wrong);
        else if ((await world.problemsOf(PUSH)).length === 0) object(`${wrong}, and the push's status is healthy.`);
      }
    },
  };
}
