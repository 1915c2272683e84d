// Names that nobody has to quote in PostgreSQL.
import { hash } from 'node:crypto';

/** PostgreSQL silently cuts a longer name. */
const MOST_BYTES = 63;

/** What its grammar keeps for itself, and the columns that every table has. */
const RESERVED = new Set(
  `all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation column
  concurrently constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze from
  full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit localtime
  localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references returning
  right select session_user similar some symmetric system_user table tablesample then to trailing true union unique user
  using variadic verbose when where window with cmax cmin ctid tableoid xmax xmin`.split(/\s+/),
);

/** `FBillNo` becomes `fbillno`, which a query finds under either spelling. Like the server, it folds only ASCII. */
export function nameOf(name: string): string {
  const plain = name
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .replace(/[^\w$\P{ASCII}]/gu, '_')
    .replace(/^[\d$]/, '_$&');
  if (RESERVED.has(plain)) return `${plain}_`;
  if (Buffer.byteLength(plain) <= MOST_BYTES) return plain;
  const ending = `_${hash('sha256', plain).slice(0, 8)}`;
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(MOST_BYTES - ending.length));
  return plain.slice(0, read) + ending;
}
