import type { SqlError } from './errors.js';

export interface ResultSet {
  columns: Record<string, 'int' | 'bit' | 'text'>;
  rows: (string | number | boolean | null)[][];
}

/** The flags of a DONE token. */
export const STATUS = { final: 0, more: 0x01, error: 0x02, count: 0x10, attention: 0x20 } as const;
export const ENCRYPTION = { on: 1, notSupported: 2, required: 3 } as const;

const CHINESE_PRC_CI_AS = Buffer.from([0x04, 0x08, 0xd0, 0x00, 0x00]);
const TYPE_INFO = {
  int: Buffer.from([0x26, 4]),
  bit: Buffer.from([0x68, 1]),
  text: Buffer.from([0xe7, 0xff, 0xff, ...CHINESE_PRC_CI_AS]),
};

const bytes = (...values: number[]) => Buffer.from(values);
const join = (...parts: Buffer[]) => Buffer.concat(parts);
const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const shortText = (text: string) => join(bytes(text.length), utf16(text));

function integer(size: 2 | 4 | 8, value: number): Buffer {
  const buffer = Buffer.alloc(8);
  buffer.writeBigInt64LE(BigInt(value));
  return buffer.subarray(0, size);
}

function sizedToken(type: number, ...parts: Buffer[]): Buffer {
  const body = join(...parts);
  return join(bytes(type), integer(2, body.length), body);
}

function environmentChange(type: number, now: Buffer, before: Buffer): Buffer {
  return sizedToken(0xe3, bytes(type, now.length), now, bytes(before.length), before);
}

const doneToken = (type: number, status: number, count: number) =>
  join(bytes(type), integer(2, status), integer(2, 0), integer(8, count));

/** Two options, each a big-endian offset and length: the version (SQL Server 2012) and the encryption. */
export function preloginReply(encryption: number): Buffer {
  return bytes(0, 0, 11, 0, 6, 1, 0, 17, 0, 1, 0xff, 11, 0, 0, 0, 0, 0, encryption);
}

/** Without the collation, the driver refuses every varchar parameter. */
export function loginAccepted(): Buffer {
  const tds74 = bytes(0x74, 0, 0, 4);
  const acknowledgement = sizedToken(0xad, bytes(1), tds74, shortText('kdflow stand-in'), bytes(11, 0, 0, 0));
  return join(environmentChange(7, CHINESE_PRC_CI_AS, bytes()), acknowledgement);
}

export function transactionChange(kind: 'begin' | 'commit' | 'rollback'): Buffer {
  const descriptor = integer(8, 1);
  if (kind === 'begin') return environmentChange(8, descriptor, bytes());
  return environmentChange(kind === 'commit' ? 9 : 10, bytes(), descriptor);
}

export function errorToken({ number, severity, message, procedure }: SqlError): Buffer {
  const text = message.slice(0, 2000);
  const place = join(shortText('stand-in'), shortText(procedure), integer(4, 1));
  return sizedToken(0xaa, integer(4, number), bytes(1, severity), integer(2, text.length), utf16(text), place);
}

/** Ends the reply to anything but a procedure call. */
export function done(status: number = STATUS.final): Buffer {
  return doneToken(0xfd, status, 0);
}

/** Ends one statement of a procedure call. Under NOCOUNT it has no count. */
export function statementDone(count: number | undefined): Buffer {
  return doneToken(0xff, STATUS.more | (count === undefined ? 0 : STATUS.count), count ?? 0);
}

export function procedureDone(status: number = STATUS.final): Buffer {
  return join(bytes(0x79), integer(4, 0), doneToken(0xfe, status, 0));
}

function cell(type: keyof typeof TYPE_INFO, value: ResultSet['rows'][number][number]): Buffer {
  if (value === null) return type === 'text' ? integer(8, -1) : bytes(0);
  if (type === 'bit') return bytes(1, Number(value));
  if (type === 'int') return join(bytes(4), integer(4, Number(value)));
  const text = utf16(String(value));
  const chunks = text.length > 0 ? [integer(4, text.length), text] : [];
  return join(integer(8, text.length), ...chunks, integer(4, 0));
}

export function resultTokens({ columns, rows }: ResultSet): Buffer {
  const entries = Object.entries(columns);
  const nullable = integer(2, 1);
  const metadata = entries.map(([name, type]) => join(integer(4, 0), nullable, TYPE_INFO[type], shortText(name)));
  const data = rows.map((row) => join(bytes(0xd1), ...entries.map(([, type], n) => cell(type, row[n] ?? null))));
  return Buffer.concat([bytes(0x81), integer(2, entries.length), ...metadata, ...data]);
}
