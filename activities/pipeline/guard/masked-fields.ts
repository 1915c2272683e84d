// A lost permission can look like asterisks, a blank or 0 in one field of every row. Its column then keeps its values.
import { isHeavy } from '../../contract/owner.js';
import type { PassContext } from '../context.js';

/** The newest bills nearly always show that a field still has values. If not, many more are read, of every age. */
const SAMPLES = [
  { bills: 20, of: 'newest' },
  { bills: 500, of: 'any' },
] as const;
/** Fewer rows may well have been emptied one by one. */
const FEWEST_ROWS = 10;

/** Of the table's rows that hold a value of the field, how many Kingdee gives with none. Undefined if it gives any value. */
async function countBlanked({ source, withTarget }: PassContext, field: string): Promise<number | undefined> {
  let blanked = 0;
  for (const { bills, of } of SAMPLES) {
    const keys = await withTarget(({ columns }) => columns!.billsWithValues(field, bills, of));
    if (keys.length === 0) return undefined;
    blanked = 0;
    for await (const page of source.read({ keys }, {}).pages) {
      const inPage = await withTarget(async (target) => target.columns!.countBlanked(await target.map(page), field));
      if (inPage === undefined) return undefined;
      blanked += inPage;
    }
    if (keys.length < bills) break;
  }
  return blanked;
}

/** For fields that a batch is about to empty. */
export async function noteMasks(context: PassContext, fields: string[]): Promise<void> {
  for (const field of fields) {
    if (((await countBlanked(context, field)) ?? 0) < FEWEST_ROWS) continue;
    await context.changeTargetState((targetState) => (targetState.masked = { [field]: {}, ...targetState.masked }));
  }
}

/** A mask ends when Kingdee gives a value again, or when a person lets a job that reads every bill write what it gives. */
export async function reviewMasks(context: PassContext): Promise<void> {
  const { request } = context.pass;
  for (const [field, { allowed }] of Object.entries(context.applied.targetState.masked ?? {})) {
    if (allowed) continue;
    if (request.allowDeletes && isHeavy(request) && !request.dryRun)
      await context.changeTargetState(({ masked = {} }) => (masked[field] = { allowed: true }));
    else if ((await countBlanked(context, field)) === undefined)
      await context.changeTargetState(({ masked = {} }) => delete masked[field]);
  }
}
