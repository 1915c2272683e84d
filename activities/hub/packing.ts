// The stored form of a batch's part. Header fields repeat on every line, so the fastest compression shrinks it many times.
import { promisify } from 'node:util';
import zlib from 'node:zlib';

const compress = promisify(zlib.brotliCompress);
const decompress = promisify(zlib.brotliDecompress);
const chunkSize = 1024 * 1024;
/** JavaScript's own, so Chinese text is copied instead of converted. */
const ENCODING = 'utf16le';

export function pack(part: unknown): Promise<Buffer> {
  const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 };
  return compress(Buffer.from(JSON.stringify(part), ENCODING), { chunkSize, params });
}

export async function unpack<Part>(packed: Buffer): Promise<Part> {
  return JSON.parse((await decompress(packed, { chunkSize })).toString(ENCODING)) as Part;
}
