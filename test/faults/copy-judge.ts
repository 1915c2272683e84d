// Holds the copy in PostgreSQL against each state that the mirror's table has had, and in the end against Kingdee.
import { groupBy } from '../../activities/runtime/collections.js';
import { readPostgres, storedCell } from '../../sandbox/compare.js';
import { billsByRow, byId, differences, type Rows } from './history.js';
import { COPY, MIRROR, TABLE } from './site.js';

const GONE = '[]';

/** Each bill's rows as one text. */
const statesIn = (rows: Rows) =>
  new Map(
    Array.from(
      groupBy(rows.values(), ({ FID }) => FID),
      ([bill, lines]) => [bill, JSON.stringify(lines.sort((a, b) => Number(a.id) - Number(b.id)))],
    ),
  );

function contrast(held = GONE, wanted = GONE) {
  const [rows, others] = [held, wanted].map((state) => byId(JSON.parse(state)));
  const bills = new Map([...others.values()].map(({ id, FID }) => [id, FID]));
  return differences(rows, bills, () => [others])[0]?.words;
}

export function startCopyJudge(world, { readTable, history, object }) {
  const { config, bi } = world;
  const { columns } = config.strategies[MIRROR];
  /** By bill: the states that it has had in the mirror, in order, and how far along them the copy has come. */
  const past = new Map<string, { states: string[]; reached: number }>();
  /** The journal does not have an edit by hand, so the copy may keep the state from before it. */
  const beforeEdit = new Map<string, string>();
  /** What someone else has left of a bill in the copy. */
  const meddled = new Set<string>();
  let mirror = new Map<string, string>();

  async function read() {
    const cellsOf = (row) => Object.fromEntries(columns.map(({ name, type }) => [name, storedCell(row[name], type)]));
    return byId((await readPostgres(bi, TABLE, columns)).map(cellsOf));
  }

  async function noteMirror() {
    mirror = statesIn(await readTable());
    for (const bill of mirror.keys()) if (!past.has(bill)) past.set(bill, { states: [GONE], reached: 0 });
    for (const [bill, { states }] of past)
      if (states.at(-1) !== (mirror.get(bill) ?? GONE)) states.push(mirror.get(bill) ?? GONE);
  }

  /** As any reader would see it between two activities. */
  async function look() {
    await noteMirror();
    const copy = statesIn(await read());
    for (const [bill, known] of past) {
      const state = copy.get(bill) ?? GONE;
      const at = known.states.indexOf(state, known.reached);
      if (at >= 0) known.reached = at;
      else if (meddled.has(state)) continue;
      else if (known.states.includes(state)) object(`In the copy, older work has undone newer on bill ${bill}.`);
      else object(`The copy holds bill ${bill} as the mirror never did: ${contrast(state, mirror.get(bill))}.`);
    }
    return copy;
  }

  async function findWrong(allowEdits: boolean) {
    const copy = await look();
    return [...past.keys()].flatMap((bill) => {
      const allowed = [mirror.get(bill)];
      for (const [after, before] of allowEdits ? [...beforeEdit].reverse() : [])
        if (allowed.includes(after)) allowed.push(before);
      return allowed.includes(copy.get(bill)) ? [] : contrast(copy.get(bill), mirror.get(bill));
    });
  }

  return {
    look,
    state: async () => [...statesIn(await read()).values()].sort().join(),

    async aroundEditByHand(bill: string, edit) {
      await noteMirror();
      const before = mirror.get(bill);
      await edit();
      await noteMirror();
      beforeEdit.set(mirror.get(bill), before);
    },
    async aroundMeddling(meddle) {
      await look();
      await meddle();
      for (const state of statesIn(await read()).values()) meddled.add(state);
      for (const known of past.values()) known.reached = 0;
    },

    /** After a job during which the mirror stood still, and nobody meddled. A bill with masked values waits. */
    async judge(kind: string, { verdict }, wasMasked: boolean) {
      const [wrong] = await findWrong(kind === 'sync' || kind === 'backfill');
      if (kind === 'verify') {
        if (wrong && verdict.outcome === 'equal') object(`The copy's verify said "${verdict.summary}", but ${wrong}.`);
        if (!wrong && !wasMasked && verdict.outcome !== 'equal')
          object(`The copy is equal, but its verify said "${verdict.summary}".`);
      } else if (wrong && !wasMasked) object(`After the ${kind} of the copy, ${wrong}.`);
      else if (wrong && (await world.problemsOf(COPY)).length === 0)
        object(`The copy's status is healthy, though ${wrong}.`);
    },

    async judgeEnd() {
      const left = differences(await read(), billsByRow(history.all), () => [history.all.at(-1).rows]);
      for (const { words } of left) object(`In the end, in the copy, ${words}.`);
    },
  };
}
