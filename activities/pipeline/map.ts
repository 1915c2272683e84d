// map: validates and converts a staged batch. Bad rows are marked, never retried.
import { setImmediate } from 'node:timers/promises';
import type { PassContext } from './context.js';
import type { Staging } from './staging.js';

export async function mapBatch({ withTarget }: PassContext, staging: Staging, batch: string): Promise<void> {
  const parts = staging.get(batch);
  await withTarget(async (target) => {
    for (const [index, page] of parts.entries()) {
      if ('mapped' in page) continue;
      const bills = page.bills.map(({ key, lines }) => ({ key, lines: lines.length }));
      parts[index] = { bills, mapped: await target.map(page) };
      // So that a reply which has come meanwhile is read, and its session goes on.
      await setImmediate();
    }
  });
}
