import { notUnderstood, SqlError } from './errors.js';

/** An integer parameter is a bigint. */
export type Parameters = Map<string, string | bigint | null>;

const PARAMETER_LIMIT = 2100;
const SP_EXECUTESQL = 10;
const INTEGER = 0x26;
const NVARCHAR = 0xe7;
const ROW = 0xd1;
const TRANSACTION_REQUESTS: Record<number, 'begin' | 'commit' | 'rollback'> = {
  5: 'begin',
  7: 'commit',
  8: 'rollback',
};

/** Takes so many bytes from the front of a message. */
type Take = (size: number) => Buffer;

function afterHeaders(payload: Buffer): Buffer {
  return payload.subarray(payload.readUInt32LE(0));
}

export function wantsEncryption(prelogin: Buffer): boolean {
  for (let at = 0; prelogin.readUInt8(at) !== 0xff; at += 5) {
    if (prelogin[at] === 1) return prelogin[prelogin.readUInt16BE(at + 1)] === 1;
  }
  return false;
}

export function parseLogin(payload: Buffer): { user: string; password: string; database: string } {
  const field = (at: number) =>
    payload.subarray(payload.readUInt16LE(at)).subarray(0, 2 * payload.readUInt16LE(at + 2));
  const unscrambled = field(44).map((byte) => ((byte ^ 0xa5) << 4) | ((byte ^ 0xa5) >> 4));
  return {
    user: field(40).toString('utf16le'),
    password: Buffer.from(unscrambled).toString('utf16le'),
    database: field(68).toString('utf16le'),
  };
}

export function parseBatch(payload: Buffer): string {
  return afterHeaders(payload).toString('utf16le');
}

export function parseTransactionRequest(payload: Buffer): 'begin' | 'commit' | 'rollback' {
  const kind = TRANSACTION_REQUESTS[afterHeaders(payload).readUInt16LE(0)];
  if (!kind) throw notUnderstood('this transaction request');
  return kind;
}

function readInteger(take: Take): bigint | null {
  const size = take(2).readUInt8(1);
  if (size === 0) return null;
  return size === 8 ? take(8).readBigInt64LE() : BigInt(take(size).readIntLE(0, size));
}

function readText(take: Take, declaredSize = take(7).readUInt16LE()): string | null {
  if (declaredSize !== 0xffff) {
    const size = take(2).readUInt16LE();
    // A value longer than its parameter was declared is cut without a word.
    return size === 0xffff ? null : take(size).subarray(0, declaredSize).toString('utf16le');
  }
  if (take(8).readBigInt64LE() === -1n) return null;
  const chunks: Buffer[] = [];
  for (let size; (size = take(4).readUInt32LE()) > 0;) chunks.push(take(size));
  return Buffer.concat(chunks).toString('utf16le');
}

function readerOf(message: Buffer): { take: Take; hasMore: () => boolean } {
  let at = 0;
  return { take: (size) => message.subarray(at, (at += size)), hasMore: () => at < message.length };
}

export interface BulkRows {
  columns: { nullable: boolean; isMax: boolean }[];
  rows: (string | null)[][];
}

/** Reads what follows an INSERT BULK: a COLMETADATA token, a ROW token for each row, and a DONE. */
export function parseBulkRows(payload: Buffer): BulkRows {
  const { take } = readerOf(payload);
  const sizes: number[] = [];
  const columns = Array.from({ length: take(3).readUInt16LE(1) }, () => {
    const head = take(7);
    if (head.readUInt8(6) !== NVARCHAR) throw notUnderstood('a bulk load of any type but nvarchar');
    sizes.push(take(7).readUInt16LE());
    take(2 * take(1).readUInt8());
    return { nullable: (head.readUInt16LE(4) & 1) === 1, isMax: sizes.at(-1) === 0xffff };
  });
  const rows: BulkRows['rows'] = [];
  while (take(1).readUInt8() === ROW) rows.push(sizes.map((size) => readText(take, size)));
  return { columns, rows };
}

/** Reads a call of sp_executesql, which is how the driver sends every query. */
export function parseQuery(payload: Buffer): { sql: string; parameters: Parameters } {
  const { take, hasMore } = readerOf(afterHeaders(payload));
  if (take(6).readUInt16LE(2) !== SP_EXECUTESQL) throw notUnderstood('any procedure but sp_executesql');

  const parameters: Parameters = new Map();
  while (hasMore()) {
    const name = take(2 * take(1).readUInt8()).toString('utf16le');
    const type = take(2).readUInt8(1);
    if (type !== INTEGER && type !== NVARCHAR) throw notUnderstood(`the type of the parameter ${name}`);
    parameters.set(name, type === INTEGER ? readInteger(take) : readText(take));
  }
  // The statement and the list of declarations count too.
  if (parameters.size > PARAMETER_LIMIT) {
    throw new SqlError(8003, `The request has more than ${PARAMETER_LIMIT} parameters.`);
  }
  return { sql: String(parameters.get('@statement')), parameters };
}
