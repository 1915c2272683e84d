// map: validates and converts a staged batch. Bad rows are marked, never retried.
import { setImmediate } from 'node:timers/promises';
import type { PassContext } from './context.js';
import { unfold } from './folding.js';
import type { Staging } from './staging.js';

export async function mapBatch({ withTarget }: PassContext, staging: Staging, batch: string): Promise<void> {
  const parts = staging.get(batch);
  await withTarget(async (target) => {
    for (const [index, pages] of parts.entries()) {
      if ('mapped' in pages) continue;
      const mapped = await target.map({ fields: pages[0]!.fields, bills: pages.flatMap(unfold) });
      parts[index] = { bills: pages.flatMap(({ bills }) => bills), mapped };
      // So that a reply which has come meanwhile is read, and its session goes on.
      await setImmediate();
    }
  });
}
