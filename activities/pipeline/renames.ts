// Kingdee shows a new code or name on old bills at once, and moves none of their dates. So a sync reads them again.
import { remarks } from '../contract/catalogue/remarks.js';
import type { Checked } from '../contract/passes.js';
import { DAY, plural } from '../contract/words.js';
import { addSuspects } from '../hub/bill-lists.js';
import type { RenameCursors, TargetState } from '../hub/target-state.js';
import { readRenames } from '../journal/follow/renames.js';
import type { Cell } from '../sources/source.js';
import type { Holders } from '../targets/target.js';
import type { PassContext } from './context.js';
import { waitsForHeavyHours } from './drift/counting.js';

/** Fewer are simply read. */
const BILLS_WORTH_A_SAMPLE = 20;

/** The cursors move with the watermark, so a sync that fails leaves its renames to the next. */
export async function suspectRenamed(context: PassContext): Promise<Checked> {
  const { config, strategy, pass, hub, scope, applied, withTarget, fenced } = context;
  // Under a new filter, the reload reads every bill, and only it may remove those that have left.
  if (strategy.kind !== 'mirror' || applied.targetState.newSelection) return {};
  const { renameCursors = cursorsAt(0) } = applied.targetState;
  const { renames, upTo } = await readRenames(hub, config, strategy, renameCursors);
  if (JSON.stringify(upTo) === JSON.stringify(renameCursors)) return {};

  const inDoubt = renames.length > 0 ? await withTarget((target) => target.names!.holdersOf(renames)) : [];
  const { due, waiting } = await chooseDue(context, await withoutUnchanged(context, inDoubt));
  await fenced((tx) => addSuspects(tx, scope, due));
  await context.changeTargetState((targetState) => (targetState.followed = { job: pass.job, upTo, waiting }));
  const read = due.length > 0 ? [`Read again after a rename: ${plural(due.length, 'bill')}.`] : [];
  return { notes: [...read, ...(waiting ? [remarks.renamesWait(waiting).en] : [])] };
}

const cursorsAt = (time: number): RenameCursors => ({ renames: {}, journals: {}, start: time * 1000 });

/** A record may be renamed during the first load. `startedAt` is by a worker's clock, which may differ from the hub's. */
export function moveRenameCursors(targetState: TargetState, job: string, startedAt: number): void {
  const { followed } = targetState;
  if (followed?.job !== job) {
    targetState.followed = undefined;
    targetState.renameCursors ??= cursorsAt(startedAt - DAY);
  } else if (!followed.waiting) Object.assign(targetState, { renameCursors: followed.upTo, followed: undefined });
}

/**
 * Asks Kingdee about one bill of each version that many hold. It may be a copy that kept its name, or another kind of
 * record, or the rename may have come from a stale page.
 */
async function withoutUnchanged({ source }: PassContext, inDoubt: Holders[]): Promise<Holders[]> {
  const sampled = inDoubt.filter(({ bills, cells }) => cells && bills.size > BILLS_WORTH_A_SAMPLE && source.resumable);
  if (sampled.length === 0) return inDoubt;
  const sampleOf = ({ bills: [first] }: Holders): string => first!;
  const asked = [...new Set(sampled.flatMap(({ cells }) => Object.keys(cells!)))];
  const unchanged = new Set<Holders>();
  for await (const { fields, bills } of source.read({ keys: sampled.map(sampleOf) }, {}, asked).pages) {
    const linesOf = new Map(bills.map(({ key, lines }) => [key, lines]));
    for (const holders of sampled) {
      const isSame = (line: Cell[]): boolean =>
        Object.entries(holders.cells!).every(([field, value]) => textOf(line[fields.indexOf(field)]) === value);
      if (linesOf.get(sampleOf(holders))?.some(isSame)) unchanged.add(holders);
    }
  }
  return inDoubt.filter((holders) => !unchanged.has(holders));
}

const textOf = (cell: Cell = null): string | null => (String(cell ?? '').trim() === '' ? null : String(cell));

/** The rarest records first, so that a renamed organisation holds up no material. */
async function chooseDue(context: PassContext, outdated: Holders[]): Promise<{ due: string[]; waiting: number }> {
  const all = [...new Set(outdated.flatMap(({ bills }) => [...bills]))];
  if (all.length === 0 || !waitsForHeavyHours(context, Infinity)) return { due: all, waiting: 0 };
  const lines = await context.withTarget((target) => target.lines!.countOf(all));
  const due = new Set<string>();
  let rows = 0;
  for (const { bills } of outdated.toSorted((a, b) => a.bills.size - b.bills.size)) {
    for (const bill of bills) rows += due.has(bill) ? 0 : (lines.get(bill) ?? 0);
    if (waitsForHeavyHours(context, rows)) break;
    for (const bill of bills) due.add(bill);
  }
  return { due: [...due], waiting: all.length - due.size };
}
