// Where a batch waits between fetch, map and write: in the memory of the worker that fetched it. Its rows pass through
// neither Temporal nor the hub. If that worker is lost, the cursor has not moved, and the batch is fetched again.
import { randomUUID } from 'node:crypto';
import type { PassInput } from '../contract/passes.js';
import type { SeenBill } from '../hub/bill-lists.js';
import { overtaken } from '../hub/epoch.js';
import type { FoldedPage } from './folding.js';

export interface MappedPart {
  /** What Kingdee gave, whatever became of it. */
  bills: SeenBill[];
  mapped: unknown;
}

/** Pages with the same fields, which are mapped and written as one. Each part takes its mapped form in place. */
export type Part = FoldedPage[] | MappedPart;

export interface Staging {
  /** The task queue that only this worker polls. */
  queue?: string;
  /** Each attempt stages under a new id, so a late one cannot disturb the one that counted. */
  put(pass: PassInput, parts: Part[]): string;
  has(batch: string): boolean;
  get(batch: string): Part[];
  drop(batch: string): void;
}

/** A batch that nobody asks for within `keepFor` belongs to a slice that has ended. */
export function openStaging(keepFor: number, queue?: string): Staging {
  const batches = new Map<string, Pick<PassInput, 'strategy' | 'epoch'> & { parts: Part[]; expiry: NodeJS.Timeout }>();

  function drop(batch: string): void {
    clearTimeout(batches.get(batch)?.expiry);
    batches.delete(batch);
  }

  return {
    queue,
    drop,
    has: (batch) => batches.has(batch),
    put({ strategy, epoch }, parts) {
      for (const [other, staged] of batches) if (staged.strategy === strategy && staged.epoch < epoch) drop(other);
      const batch = randomUUID();
      batches.set(batch, { strategy, epoch, parts, expiry: setTimeout(drop, keepFor, batch).unref() });
      return batch;
    },
    get(batch) {
      const staged = batches.get(batch);
      if (!staged) throw overtaken();
      staged.expiry.refresh();
      return staged.parts;
    },
  };
}
