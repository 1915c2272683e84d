// Compares every table that kdflow writes for the company with the simulators' own data.
import mysql from 'mysql2/promise';
import pg from 'pg';
import { compareRows, compareTable, readPostgres, type ComparedColumn, type Comparison } from '../compare.js';
import type { FormId } from '../galaxy/index.js';
import type { Receiver } from '../receiver.js';
import {
  NUMBER_COLUMN,
  PUSHED_FIELDS,
  QUIET_DAYS,
  STATUS_WORDS,
  STORE_KEY_FIELD,
  STORE_TABLES,
  type Company,
} from './company.js';

/** What the audit needs to know of a strategy in the loaded config. */
export interface AuditedMirror {
  table: string;
  columns: (ComparedColumn & { codeMap?: unknown; lookup?: unknown })[];
  source: { form?: string; billKey: string; lineKey?: string; fields: string[] };
}

const DAY = 86_400_000;

export async function audit(company: Company, url: string, mirrors: AuditedMirror[]): Promise<Map<string, Comparison>> {
  const db = await mysql.createConnection({
    uri: url,
    dateStrings: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
  });
  const found = new Map<string, Comparison>();
  try {
    for (const mirror of mirrors) {
      found.set(mirror.table, await compareTable(db, layoutOf(mirror), expectedRows(company, mirror)));
    }
  } finally {
    await db.end();
  }
  for (const [form, table] of Object.entries(STORE_TABLES)) found.set(table, auditStore(company, form, table));
  return found;
}

/** A mirror's copy in PostgreSQL, which is held against the simulator and not against the mirror. */
export async function auditCopy(company: Company, url: string, mirror: AuditedMirror): Promise<Comparison> {
  const client = new pg.Client(url);
  await client.connect();
  const found = await readPostgres(client, mirror.table, mirror.columns).finally(() => client.end());
  return compareRows(
    { ...layoutOf(mirror), table: `PostgreSQL's ${mirror.table}` },
    found,
    expectedRows(company, mirror),
  );
}

function layoutOf({ table, source, columns }: AuditedMirror): Parameters<typeof compareRows>[0] {
  const key = columns.find(({ from }) => from === (source.lineKey ?? source.billKey))!.name;
  return { table, key, columns: columns.map((column) => ({ ...column, from: column.name })) };
}

/** The receiver holds each material that is not forbidden, and no other. */
export function auditReceiver({ galaxy }: Company, wms: Receiver): Comparison {
  const fields = Object.values(PUSHED_FIELDS);
  const spell = (id: unknown, values: unknown[]): string =>
    JSON.stringify([
      String(id),
      ...values.map((value) => (typeof value === 'string' && value.trim() !== '' ? value : null)),
    ]);
  const materials = galaxy.rows(
    'BD_MATERIAL',
    ['FMATERIALID', 'FForbidStatus', ...fields],
    (row) => row.FForbidStatus !== 'B',
  );
  const wanted = new Set(
    materials.map((row) =>
      spell(
        row.FMATERIALID,
        fields.map((field) => row[field]),
      ),
    ),
  );
  const held = new Set(wms.bills().map(({ id, header }) => spell(id, Object.values(header!))));
  const only = (some: Set<string>, others: Set<string>, words: string): string[] =>
    [...some].flatMap((bill) => (others.has(bill) ? [] : `the receiver ${words} ${bill}`));
  return { rows: wanted.size, differences: [...only(wanted, held, 'lacks'), ...only(held, wanted, 'should not have')] };
}

/** By column name. */
function* expectedRows(
  { galaxy, cosmic }: Company,
  { source, columns }: AuditedMirror,
): Generator<Record<string, unknown>> {
  const users = cosmic.users();
  const names = new Map<unknown, unknown>(users.map(({ number, name }) => [number, name]));
  for (const row of source.form ? galaxy.iterateRows(source.form, source.fields) : users) {
    const cells = columns.map(({ name, from, codeMap, lookup }): [string, unknown] => {
      const cell = row[from];
      return [name, codeMap ? STATUS_WORDS[cell as string] : lookup ? cell && names.get(cell) : cell];
    });
    yield Object.fromEntries(cells);
  }
}

/** A recent bill that is audited and not voided has its number in its row, and no other row has any. */
function auditStore({ galaxy, stores }: Company, form: FormId, table: string): Comparison {
  const recent = galaxy.now((-(QUIET_DAYS.from + QUIET_DAYS.to) / 2) * DAY);
  const keys = [STORE_KEY_FIELD, 'FBillNo', 'FDocumentStatus', 'FCancelStatus', 'FApproveDate', 'FModifyDate'] as const;
  const due = galaxy.rows(form, keys, (bill) => {
    const isRecent = [bill.FApproveDate, bill.FModifyDate].some(
      (stamp) => typeof stamp === 'string' && stamp >= recent,
    );
    return isRecent && bill.FDocumentStatus === 'C' && bill.FCancelStatus === 'A';
  });
  const numbers = new Map(due.map((bill) => [String(bill[STORE_KEY_FIELD]), bill.FBillNo]));
  const differences = stores.data.rows(table).flatMap((row) => {
    const [want, got] = [numbers.get(String(row.FID)) ?? null, row[NUMBER_COLUMN]];
    return want === got ? [] : `${table} row ${String(row.FID)}: ${JSON.stringify(got)}, not ${JSON.stringify(want)}`;
  });
  return { rows: numbers.size, differences };
}
