// A made-up company: its two Kingdee systems, its stores' SQL Server, and a config that runs every strategy on them.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { startCosmic, type Cosmic } from '../cosmic/index.js';
import { startGalaxy, type FormId, type Galaxy, type GalaxyOptions } from '../galaxy/index.js';
import { transferFlow, type TransferFlow } from '../galaxy/transfer-flow.js';
import type { Receiver } from '../receiver.js';
import { startSqlServer, type SqlServerStandIn } from '../sqlserver/index.js';

export interface Company {
  galaxy: Galaxy;
  cosmic: Cosmic;
  stores: SqlServerStandIn;
  transfers: TransferFlow;
  /** Gives the stores a row for each transfer that lacks one, as their own system would. */
  receiveTransfers: () => void;
  stop: () => Promise<void>;
}

export const STORE_TABLES = { STK_TRANSFERIN: 'T_STK_STKTRANSFERIN', STK_TRANSFEROUT: 'T_STK_STKTRANSFEROUT' } as const;
export const COPY = 'transfers-to-bi';
export const NUMBER_COLUMN = 'F_CDPS_INTEGRATIONNO';
export const STORE_KEY_FIELD = 'F_CDPS_SID';
/** By their names in a message. The table's columns are named after them. */
export const PUSHED_FIELDS = { code: 'FNumber', name: 'FName', description: 'FDescription' } as const;
export const STATUS_WORDS: Record<string, string> = {
  Z: 'draft',
  A: 'created',
  B: 'submitted',
  C: 'audited',
  D: 'reopened',
};
/** No bill is stamped near this age, so the write-back's 30 days have no doubtful edge. */
export const QUIET_DAYS = { from: 32, to: 28 };

const LINES_OF_A_TRANSFER = 3;

/** With `linked`, each transfer-out comes with the requisition and the transfer-ins that name it. */
export async function startCompany(
  transferLines: number,
  { linked, ...options }: GalaxyOptions & { linked?: boolean } = {},
): Promise<Company> {
  const [galaxy, cosmic, stores] = await Promise.all([
    startGalaxy(options),
    startCosmic({ users: 150 }),
    startSqlServer(),
  ]);
  const shares: [FormId, number][] = [
    ['STK_TRANSFEROUT', 1],
    ['STK_TRANSFERIN', 0.2],
    ['STK_TRANSFERAPPLY', 0.1],
    ['SAL_SaleOrder', 0.1],
  ];
  const periods = [
    { lines: transferLines * 0.8, toDaysAgo: QUIET_DAYS.from },
    { lines: transferLines * 0.2, fromDaysAgo: QUIET_DAYS.to },
  ];
  const transfers = transferFlow(galaxy);
  for (const [form, share] of shares) {
    for (const { lines, ...period } of periods) {
      if (!linked || form === 'SAL_SaleOrder') galaxy.form(form).seed({ lines: Math.ceil(lines * share), ...period });
      else if (form === 'STK_TRANSFEROUT')
        transfers.seed({ transfers: Math.ceil(lines / LINES_OF_A_TRANSFER), ...period });
    }
  }
  galaxy.form('BD_MATERIAL').seed({ bills: Math.ceil(transferLines / 20) });

  const received = new Set<string>();
  function receiveTransfers(): void {
    for (const [form, table] of Object.entries(STORE_TABLES)) {
      const keys = galaxy.rows(form, [STORE_KEY_FIELD]).map((row) => String(row[STORE_KEY_FIELD]));
      const fresh = keys.filter((key) => received.size < received.add(`${table} ${key}`).size);
      stores.data.insert(
        table,
        fresh.map((FID) => ({ FID })),
      );
    }
  }
  for (const name of Object.values(STORE_TABLES)) {
    const columns = {
      FID: { type: 'bigint', notNull: true, unique: true },
      [NUMBER_COLUMN]: { type: 'nvarchar(50)' },
    } as const;
    stores.data.createTable({ name, columns });
  }
  receiveTransfers();
  const stop = async (): Promise<void> => void (await Promise.all([galaxy.stop(), cosmic.stop(), stores.stop()]));
  return { galaxy, cosmic, stores, transfers, receiveTransfers, stop };
}

export interface Installation {
  folder: string;
  /** Without it, `kdflow start` runs one. */
  temporal?: string;
  /** With its database. */
  mysql: string;
  /** For transfer-out, and for the other strategies. */
  schedules: { main: string; others: string };
  /** More keys for the Galaxy connection and for each Galaxy mirror, and more top-level sections. */
  erp?: object;
  mirrors?: object;
  sections?: object;
  /** The materials are pushed to it. */
  wms?: Receiver;
  /** With its database. The transfer-outs are copied to it. */
  postgres?: string;
  /** Leaves out the other strategies. */
  only?: string[];
}

/** Returns the config's path. */
export async function writeConfig({ galaxy, cosmic, stores }: Company, installation: Installation): Promise<string> {
  const { folder, temporal, mysql, schedules, erp, mirrors, sections, wms, postgres, only } = installation;
  const { acctId, username, appId, appSecret } = galaxy.credentials;
  const { accountId, clientId, clientSecret } = cosmic.credentials;
  const mirror = { from: 'erp', to: 'warehouse', schedule: schedules.others, ...mirrors };
  const config = {
    temporal: { address: temporal },
    connections: {
      erp: { type: 'galaxy', url: galaxy.url, acctId, username, appId, appSecret, ...erp },
      cloud: {
        type: 'cosmic',
        url: cosmic.url,
        accountId,
        username: cosmic.credentials.username,
        appId: clientId,
        appSecret: clientSecret,
      },
      warehouse: { type: 'mysql', url: mysql },
      stores: { type: 'sqlserver', url: stores.url, caFile: 'stores-ca.pem' },
      ...(postgres && { bi: { type: 'postgres', url: postgres } }),
      ...(wms && { wms: { type: 'http', url: wms.url, secret: wms.secret, callsPerMinute: 30_000 } }),
    },
    codeMaps: { status: { codes: STATUS_WORDS } },
    strategies: {
      users: { use: 'users', from: 'cloud', schedule: schedules.others },
      'transfer-out': {
        use: 'transfer-out',
        ...mirror,
        schedule: schedules.main,
        columns: {
          status: { from: 'FDocumentStatus', codeMap: 'status' },
          keeper: { from: 'FSTOCKERID.FNumber', lookup: { strategy: 'users', match: 'number', value: 'name' } },
        },
      },
      ...(postgres && { [COPY]: { kind: 'copy', from: 'transfer-out', to: 'bi', schedule: schedules.others } }),
      'transfer-in': { use: 'transfer-in', ...mirror },
      'transfer-requisition': { use: 'transfer-requisition', ...mirror },
      materials: { use: 'materials', ...mirror, orgs: 'all' },
      ...(wms && {
        'materials-to-wms': {
          ...{ kind: 'push', from: 'materials', to: 'wms', schedule: schedules.others },
          ...{ view: 'material', columns: PUSHED_FIELDS },
        },
      }),
      'sales-orders': {
        ...mirror,
        form: 'SAL_SaleOrder',
        table: 'sales_order_line',
        billKey: 'FID',
        lineKey: 'FSaleOrderEntry_FEntryID',
        columns: {
          id: 'FSaleOrderEntry_FEntryID',
          bill_no: 'FBillNo',
          state: 'FDocumentStatus',
          customer: 'FCustId.FName',
          qty: { from: 'FQty', type: 'decimal' },
        },
      },
      numbers: { use: 'transfer-writeback', ...mirror, to: 'stores', sId: STORE_KEY_FIELD, onWithdrawn: 'clear' },
      'keep-alive': { use: 'keep-alive', from: 'erp', schedule: schedules.others },
    },
    ...sections,
  };
  const strategies = Object.entries(config.strategies).filter(([name]) => only?.includes(name) ?? true);
  const file = join(folder, 'kdflow.yaml');
  await writeFile(join(folder, 'stores-ca.pem'), stores.ca!);
  await writeFile(
    file,
    stringify({ ...config, strategies: Object.fromEntries(strategies) }, { aliasDuplicateObjects: false }),
    { mode: 0o600 },
  );
  return file;
}
