// A list that may be longer than memory holds. Its file has no name, so nothing is left of it however the process ends.
import { randomBytes } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Fault } from '../../runtime/fault.js';

export interface Spool<T> {
  add(item: T): void;
  /** To be called often while items are added. */
  flush(): Promise<void>;
  pages(): AsyncGenerator<T[]>;
  close(): Promise<void>;
}

const PAGE = 4000;

function cannotWrite(error: NodeJS.ErrnoException): never {
  throw new Fault(
    'BadRequest',
    `Cannot keep the differences in ${tmpdir()} (${error.code}). Set TMPDIR to another folder.`,
  );
}

export async function openSpool<T>(): Promise<Spool<T>> {
  const path = join(tmpdir(), `kdflow-${randomBytes(8).toString('hex')}`);
  const file = await open(path, 'wx+', 0o600).catch(cannotWrite);
  await rm(path);
  const lengths: number[] = [];
  const waiting: T[] = [];
  return {
    add: (item) => void waiting.push(item),
    async flush() {
      while (waiting.length >= PAGE) {
        const bytes = Buffer.from(JSON.stringify(waiting.splice(0, PAGE)));
        await file.writeFile(bytes).catch(cannotWrite);
        lengths.push(bytes.length);
      }
    },
    async *pages() {
      let position = 0;
      for (const length of lengths) {
        const { buffer } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
        position += length;
        yield JSON.parse(buffer.toString()) as T[];
      }
      yield waiting;
    },
    close: () => file.close(),
  };
}
