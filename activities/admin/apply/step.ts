import PQueue from 'p-queue';
import { grouped } from '../../contract/words.js';
import type { ApplyStep } from '../../targets/planning.js';

export type { ApplyStep };

/** It names the cause and the fix. */
export interface Problem {
  strategy: string;
  message: string;
}

/** Few enough for Temporal Cloud's limit on schedule calls, and for the hub's connections. */
const AT_ONCE = 8;

/** After a failure no more are begun, and those under way are waited for. */
export async function sideBySide<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const queue = new PQueue({ concurrency: AT_ONCE });
  try {
    return await Promise.all(items.map((item) => queue.add(() => work(item))));
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}

export async function makeAll(steps: ApplyStep[], made: (step: ApplyStep) => void): Promise<void> {
  const waves: ApplyStep[][] = [];
  for (const [index, step] of steps.entries()) {
    if (step.wave && step.wave === steps[index - 1]?.wave) waves.at(-1)!.push(step);
    else waves.push([step]);
  }
  for (const wave of waves) await sideBySide(wave, (step) => step.make().then(() => made(step)));
}

/** The verb, the kind of thing, its name, a schedule's times, and what follows from the step. */
const DESCRIPTION =
  /^(Add|Update|Retire|Create|Alter|Drop|Delete) (?:the (table|view|schedule) )?([^\s:.,]+)(?:: .*)?([.,] .*)?$/;
const MOST_REPEATS = 6;

interface Repeats {
  isRepeat: (step: ApplyStep) => boolean;
  /** A line for each kind of repeat among these. */
  sumUp: (steps: ApplyStep[], withNames?: boolean) => string[];
}

/** Finds what many steps say of one thing each, so that it can be said once. */
export function repeatsIn(steps: ApplyStep[]): Repeats {
  const partsOf = ({ description = '' }: ApplyStep) => DESCRIPTION.exec(description) ?? [];
  const formOf = (step: ApplyStep): string => [1, 2, 4].map((part) => partsOf(step)[part]).join();
  const alike = new Map<string, ApplyStep[]>();
  for (const step of steps.filter((one) => partsOf(one).length > 0))
    alike.set(formOf(step), [...(alike.get(formOf(step)) ?? []), step]);
  const repeats = [...alike.values()].filter(({ length }) => length > MOST_REPEATS);

  return {
    isRepeat: (step) => repeats.some((some) => some.includes(step)),
    sumUp: (made, withNames = true) =>
      repeats.flatMap((all) => {
        const some = all.filter((step) => made.includes(step));
        const [, verb, thing, , rest = ''] = partsOf(all[0]!);
        const things = `${grouped(some.length)} ${thing ? `${thing}s` : 'strategies'}`;
        // A schedule's id says nothing that its strategy's name has not.
        const names = !withNames || thing === 'schedule' ? '' : `: ${some.map((step) => partsOf(step)[3]).join(', ')}`;
        return some.length > 0 ? `${verb} ${things}${names}${rest}` : [];
      }),
  };
}
