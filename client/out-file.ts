// The file that `--out` names. One that was there is replaced only by a whole one.
import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { Fault } from '../activities/runtime/fault.js';

const draftOf = (file: string): string => join(dirname(file), `.kdflow-${randomBytes(4).toString('hex')}.tmp`);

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
export async function requireWritable(cwd: string, typed: string): Promise<string> {
  const file = resolve(cwd, typed);
  if (!/\.xlsx$/i.test(file) || (await stat(file).catch(() => undefined))?.isFile() === false) {
    throw new Fault('BadRequest', '--out must name a file that ends in .xlsx.');
  }
  const draft = draftOf(file);
  await writeFile(draft, '').catch((error: unknown) => Promise.reject(cannotWrite(file, error) as Error));
  await rm(draft);
  return file;
}

/** `ifNot` is added to the reason why it cannot be written. */
export async function writeWhole(file: string, write: (out: Writable) => Promise<void>, ifNot?: string): Promise<void> {
  const draft = draftOf(file);
  try {
    await write(createWriteStream(draft));
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw cannotWrite(file, error, ifNot);
  }
}
