// What the episodes of a run share: a hub with a config applied to it, a database for the copy, and the SQL Server stand-in.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { stringify } from 'yaml';
import { planHub, requireNoProblems } from '../../activities/admin/apply/index.js';
import { makeAll } from '../../activities/admin/apply/step.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { NUMBER_COLUMN, STORE_KEY_FIELD, STORE_TABLES } from '../../sandbox/demo/company.js';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { startReceiver } from '../../sandbox/receiver.js';
import { startSqlServer } from '../../sandbox/sqlserver/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { backUp, backUpPostgres } from '../support/backup.js';
import { onPostgres } from '../support/postgres-database.js';

export const [MIRROR, PUSH, COPY, WRITEBACK] = ['transfer-out', 'wms', 'to-bi', 'numbers'];
export const [FORM, TABLE, LINE_KEY] = ['STK_TRANSFEROUT', 'transfer_out', 'FSTKTRSOUTENTRY_FEntryID'];
export const STORE_TABLE = STORE_TABLES[FORM];
export const PUSHED = ['FBillNo', 'FDocumentStatus', 'FNOTE', 'id', 'FQty'];

export async function openSite({ mysql: server, postgres }: { mysql: string; postgres: string }) {
  const database = `faults_${randomBytes(5).toString('hex')}`;
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-faults-'));
  const exact = { dateStrings: true, supportBigNumbers: true, bigNumberStrings: true, charset: 'utf8mb4' };
  const db = await mysql.createConnection({ uri: server, ...exact });
  const sql = async (statement: string, values?: unknown[]) => (await db.query(statement, values))[0];
  await sql(`CREATE DATABASE ${database}`);
  await sql(`USE ${database}`);
  await onPostgres(`${postgres}/postgres`, `CREATE DATABASE ${database}`);
  const bi = new pg.Client(`${postgres}/${database}`);
  await bi.connect();
  const onBi = async (statement: string) => (await bi.query(statement)).rows;
  const store = await startSqlServer({ tls: 'off' });
  const columns = { FID: { type: 'bigint', notNull: true, unique: true }, [NUMBER_COLUMN]: { type: 'nvarchar(50)' } };
  store.data.createTable({ name: STORE_TABLE, columns });
  let emptyAll;

  function configure(galaxy, receiver, erp) {
    const { acctId, username, appId, appSecret } = galaxy.credentials;
    const unlimited = { callsPerMinute: 60_000 };
    // So short a look-back covers for no change that a sync has lost.
    const reading = { from: 'erp', schedule: 'manual', reconcile: 'manual', lookBack: '1s' };
    const config = {
      // Each activity takes half a minute here, so with the default no sync would stay light.
      timing: { countEvery: '2h' },
      connections: {
        erp: { type: 'galaxy', url: galaxy.url, acctId, username, appId, appSecret, ...unlimited, ...erp },
        warehouse: { type: 'mysql', url: `${server}/${database}` },
        bi: { type: 'postgres', url: `${postgres}/${database}` },
        stores: { type: 'sqlserver', url: store.url, encrypt: false },
        wms: { type: 'http', url: receiver.url, secret: receiver.secret, sessions: 1, ...unlimited },
      },
      strategies: {
        [MIRROR]: { use: 'transfer-out', ...reading },
        [PUSH]: { kind: 'push', from: MIRROR, to: 'wms', columns: Object.fromEntries(PUSHED.map((one) => [one, one])) },
        [COPY]: { kind: 'copy', from: MIRROR, to: 'bi' },
        [WRITEBACK]: {
          ...{ use: 'transfer-writeback', ...reading, to: 'stores', sId: STORE_KEY_FIELD },
          ...{ onWithdrawn: 'clear', steps: { 'transfer-in': null } },
        },
      },
    };
    writeFileSync(join(folder, 'kdflow.yaml'), stringify(config, { aliasDuplicateObjects: false }));
    return loadConfig(join(folder, 'kdflow.yaml'), {});
  }

  async function apply(config) {
    await withLocalSystems(config, async (systems) => {
      const plan = await planHub(systems);
      requireNoProblems(plan);
      await makeAll(plan.steps, () => undefined);
    });
    return [await backUp({ sql }), await backUpPostgres(onBi)];
  }

  return {
    /** A new tenant and a new receiver, and targets that are empty again. */
    async begin(tenant: object, erp: object) {
      const [galaxy, receiver] = await Promise.all([startGalaxy(tenant), startReceiver()]);
      const config = configure(galaxy, receiver, erp);
      store.data.dropTable(STORE_TABLE);
      store.data.createTable({ name: STORE_TABLE, columns });
      store.statements.length = 0;
      for (const empty of (emptyAll ??= await apply(config))) await empty();
      return {
        config,
        galaxy,
        receiver,
        store,
        db,
        sql,
        bi,
        onBi,
        end: () => Promise.all([galaxy.stop(), receiver.stop()]),
      };
    },
    async close() {
      await sql(`DROP DATABASE ${database}`);
      await Promise.all([db.end(), bi.end(), store.stop()]);
      await onPostgres(`${postgres}/postgres`, `DROP DATABASE ${database} WITH (FORCE)`);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
