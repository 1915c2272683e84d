// The file that `--out` names. One that was there is replaced only by a whole one.
import { randomBytes } from 'node:crypto';
import { createWriteStream, openSync, rmSync } from 'node:fs';
import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, extname, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { Fault } from '../activities/runtime/fault.js';

const STOPS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const draftOf = (file: string): string => join(dirname(file), `.kdflow-${randomBytes(4).toString('hex')}.tmp`);

export const endingOf = (file: string): string => extname(file).slice(1).toLowerCase();

function cannotWrite(file: string, error: unknown, more = ''): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  const hints: Record<string, string> = {
    ENOENT: 'its folder does not exist',
    EBUSY: 'it may be open in Excel',
    EPERM: 'it may be open in Excel',
    EACCES: 'permission denied',
    ENOSPC: 'the disk is full',
  };
  return syscall ? new Fault('BadRequest', `Cannot write ${file}: ${hints[code!] ?? code}.${more}`) : error;
}

/** Before a job that may take an hour. */
export async function requireWritable(
  cwd: string,
  typed: string,
  endings: readonly string[] = ['xlsx'],
): Promise<string> {
  const file = resolve(cwd, typed);
  if (!endings.includes(endingOf(file)) || (await stat(file).catch(() => undefined))?.isFile() === false) {
    throw new Fault('BadRequest', `--out must name a file that ends in .${endings.join(' or .')}.`);
  }
  const draft = draftOf(file);
  await writeFile(draft, '').catch((error: unknown) => Promise.reject(cannotWrite(file, error) as Error));
  await rm(draft);
  return file;
}

/** `ifNot` is added to the reason why it cannot be written. */
export async function writeWhole<T>(file: string, write: (out: Writable) => Promise<T>, ifNot?: string): Promise<T> {
  const draft = draftOf(file);
  function stop(signal: NodeJS.Signals): void {
    rmSync(draft, { force: true });
    process.kill(process.pid, signal);
  }
  for (const signal of STOPS) process.once(signal, stop);
  let out: Writable | undefined;
  try {
    // It is opened at once, so that it cannot come into being after it was to be removed.
    out = createWriteStream(draft, { fd: openSync(draft, 'wx') });
    const result = await write(out);
    await rename(draft, file);
    return result;
  } catch (error) {
    out?.destroy();
    await rm(draft, { force: true });
    throw cannotWrite(file, error, ifNot);
  } finally {
    for (const signal of STOPS) process.off(signal, stop);
  }
}
