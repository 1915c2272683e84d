// Holds one bill in Kingdee against the target, and says why they differ.
import type { Mirror, Writeback } from '../../../strategies/model.js';
import type { Text } from '../../contract/catalogue/text.js';
import { lettersOfBills, rowId, type OpenLetter } from '../../hub/dead-letters.js';
import type { Cells } from '../store.js';
import type { AppliedStrategy } from '../../hub/strategies.js';
import type { Session } from '../../databases/mysql/database.js';
import { adapterOf, isIncremental, queryOf, sourceOf, unfilteredSourceOf } from '../../sources/index.js';
import type { Page, Selection, Source } from '../../sources/source.js';
import { toWallTime } from '../../sources/wall-time.js';
import { kingdeeOf, stepsOf, type Systems } from '../../systems.js';
import { findPeople, type People } from './people.js';
import type { Mismatch, Target } from '../../targets/target.js';

const WHY = {
  letter: 'a dead letter',
  'will-be-letter': 'it will be a dead letter',
  'not-given': 'deleted in Kingdee, or hidden from its user, and not removed yet',
  'outside-filter': 'outside the filter now, and not removed yet',
  'not-loaded': 'not loaded yet',
  'not-synced': 'not synced yet',
  undated: 'changed on either side with no new date; a replay of the bill repairs it',
};

export interface Explanation {
  cause: keyof typeof WHY;
  /** Of a dead letter. */
  obstacle?: { column: string | null; reason: string; text: Text };
  why: string;
}

export interface Now extends People {
  number?: string;
  /** `not given` is deleted, or hidden from the Kingdee user. */
  inKingdee?: 'within the filter' | 'outside the filter' | 'not given';
  /** Its lines, by field. */
  kingdee?: Cells[];
  differences: (Explanation & {
    rowKey: string;
    difference?: string;
    columns: string[];
    kingdee: string | null;
    target: string | null;
  })[];
}

interface Asking {
  systems: Systems;
  strategy: Mirror | Writeback;
  applied: AppliedStrategy;
  tx: Session;
  step: number;
  target: Target;
}

function sourcesOf({ systems, strategy, step, applied }: Asking): Record<'filtered' | 'whole', Source> {
  const context = {
    absentFields: Object.keys(applied.targetState.absent ?? {}),
    rememberAbsent: () => Promise.resolve(),
  };
  return {
    filtered: sourceOf(systems, strategy, step, context),
    whole: unfilteredSourceOf(systems, strategy, step, context),
  };
}

async function readAll(source: Source, selection: Selection): Promise<Page> {
  const all: Page = { fields: [], bills: [] };
  for await (const { fields, bills } of source.read(selection, {}).pages)
    Object.assign(all, { fields, bills: [...all.bills, ...bills] });
  return all;
}

export async function findInKingdee(asking: Asking, numbers: string[]): Promise<string[]> {
  if (!queryOf(asking.strategy, asking.step).billNumber) return [];
  return (await readAll(sourcesOf(asking).whole, { numbers })).bills.map(({ key }) => key);
}

export async function compareNow(asking: Asking, id: string): Promise<Now> {
  const { strategy, step, applied, tx, target } = asking;
  const query = queryOf(strategy, step);
  if (adapterOf(asking.systems, strategy, step).hasNumericKeys && !/^\d{1,19}$/.test(id)) return { differences: [] };
  const { filtered, whole } = sourcesOf(asking);
  const within = await readAll(filtered, { keys: [id] });
  const {
    fields,
    bills: [bill],
  } = within.bills.length > 0 ? within : await readAll(whole, { keys: [id] });
  const inKingdee = within.bills.length > 0 ? 'within the filter' : bill ? 'outside the filter' : 'not given';
  const kingdee = (bill?.lines ?? []).map((line): Cells =>
    Object.fromEntries(fields.map((field, at) => [field, line[at]?.toString() ?? null])),
  );

  const page = within.bills.length > 0 ? within : { fields: [], bills: [{ key: id, lines: [] }] };
  const { mismatches } = await target.compare(await target.map(page));
  const letters = await lettersOfBills(
    tx,
    { strategy: applied.id, step: stepsOf(strategy)[step]!, job: '', round: 0 },
    [id],
  );
  const differences = mismatches
    .filter(({ difference, obstacle }) => difference ?? obstacle)
    .map((mismatch) => {
      const { columns, kingdee, target } = mismatch.details();
      const why = explain(asking, mismatch, inKingdee, letters.get(rowId(mismatch)));
      return { rowKey: mismatch.rowKey, difference: mismatch.difference, columns, kingdee, target, ...why };
    });
  const ask = async (field: string): Promise<string | undefined> => (await whole.valuesOf?.(field, [id]))?.get(id);
  const people = kingdee[0] && (await findPeople(kingdee[0], query.type === 'galaxy' ? ask : undefined));
  return { number: kingdee[0]?.[query.billNumber!] ?? undefined, inKingdee, kingdee, differences, ...people };
}

function explain(
  { systems, strategy, applied }: Asking,
  mismatch: Mismatch,
  inKingdee: Now['inKingdee'],
  letter?: OpenLetter,
): Explanation {
  const obstacle = letter ?? mismatch.obstacle;
  if (obstacle) {
    const [cause, { column, reason }] = [letter ? 'letter' : 'will-be-letter', obstacle] as const;
    const why = `${WHY[cause]}: ${column ? `${column}: ` : ''}${reason.en}`;
    return { cause, obstacle: { column, reason: reason.en, text: reason }, why };
  }
  const because = (cause: keyof typeof WHY): Explanation => ({ cause, why: WHY[cause] });
  if (inKingdee === 'not given') return because('not-given');
  if (inKingdee === 'outside the filter') return because('outside-filter');
  const { watermark } = applied.targetState;
  if (!watermark) return because('not-loaded');
  const changedAt = mismatch.changedAt?.() ?? '';
  const isNew = changedAt >= toWallTime(watermark.at, kingdeeOf(systems.config, strategy).timeZone);
  return because(isNew || !isIncremental(queryOf(strategy, 0)) ? 'not-synced' : 'undated');
}
