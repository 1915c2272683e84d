import PQueue from 'p-queue';
import { grouped } from '../../contract/words.js';
import type { ApplyStep } from '../../targets/planning.js';

export type { ApplyStep };

/** It names the cause and the fix. */
export interface Problem {
  strategy: string;
  message: string;
}

/** Stands in the place of a strategy, in a business view's problem. No strategy can have this name. */
export const VIEWS = 'business views';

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

const MOST_REPEATS = 6;

interface Repeats {
  isRepeat: (step: ApplyStep) => boolean;
  /** A line for each kind of repeat among these. */
  sumUp: (steps: ApplyStep[], withNames?: boolean) => string[];
}

/** Finds what many steps say of one thing each, so that it can be said once. */
export function repeatsIn(steps: ApplyStep[]): Repeats {
  const alike = new Map<string, ApplyStep[]>();
  for (const step of steps.filter(({ parts }) => parts)) {
    const { verb, thing, rest } = step.parts!;
    const form = [verb, thing, thing !== 'schedule' && rest].join();
    alike.set(form, [...(alike.get(form) ?? []), step]);
  }
  const repeats = [...alike.values()].filter(({ length }) => length > MOST_REPEATS);

  return {
    isRepeat: (step) => repeats.some((some) => some.includes(step)),
    sumUp: (made, withNames = true) =>
      repeats.flatMap((all) => {
        const names = all.filter((step) => made.includes(step)).map(({ parts }) => parts!.name);
        const { verb, thing, rest } = all[0]!.parts!;
        const said = `${verb} ${grouped(names.length)} ${thing === 'strategy' ? 'strategies' : `${thing}s`}`;
        if (names.length === 0) return [];
        // A schedule's id and its times say nothing that its strategy's config has not.
        return thing === 'schedule' ? said : `${said}${withNames ? `: ${names.join(', ')}` : ''}${rest}`;
      }),
  };
}
