/** What a user needs in order to reach the practice tenant, as a .env file and as a config. */
import type { Company } from './company.js';

/** Present when they were started too. */
export interface Services {
  mysqlUrl: string;
  temporalAddress: string;
  temporalUi: string;
}

type Connection = Record<string, string | [variable: string, value: string | undefined]>;

/** The variables are those of the config that `kdflow init` writes. */
function connectionsOf({ galaxy, cosmic }: Company, services?: Services): Record<string, Connection> {
  return {
    erp: {
      type: 'galaxy',
      url: ['KINGDEE_URL', galaxy.url],
      acctId: ['KINGDEE_ACCT_ID', galaxy.credentials.acctId],
      username: ['KINGDEE_USERNAME', galaxy.credentials.username],
      appId: ['KINGDEE_APP_ID', galaxy.credentials.appId],
      appSecret: ['KINGDEE_APP_SECRET', galaxy.credentials.appSecret],
    },
    cloud: {
      type: 'cosmic',
      url: ['COSMIC_URL', cosmic.url],
      accountId: ['COSMIC_ACCOUNT_ID', cosmic.credentials.accountId],
      username: ['COSMIC_USERNAME', cosmic.credentials.username],
      appId: ['COSMIC_APP_ID', cosmic.credentials.clientId],
      appSecret: ['COSMIC_APP_SECRET', cosmic.credentials.clientSecret],
    },
    warehouse: { type: 'mysql', url: ['MYSQL_URL', services?.mysqlUrl] },
  };
}

const HEADING = '# The practice tenant of kdflow simulate. Its data is made up.';

export function envFile(company: Company, services?: Services): string {
  const lines = Object.values(connectionsOf(company, services))
    .flatMap((connection) => Object.values(connection).filter((setting) => typeof setting !== 'string'))
    .map(([variable, value]) =>
      value ? `${variable}='${value}'` : `# ${variable}=mysql://user:password@localhost:3306/practice`,
    );
  return [HEADING, ...lines, ...(services ? [`TEMPORAL_ADDRESS='${services.temporalAddress}'`] : [])].join('\n');
}

/** With the values in place, so that it needs no .env but for a MySQL of the user's own. */
export function connectionsBlock(company: Company, services?: Services): string {
  const lines = Object.entries(connectionsOf(company, services)).flatMap(([name, connection]) => [
    `  ${name}:`,
    ...Object.entries(connection).map(([key, setting]) => {
      const value = typeof setting === 'string' ? setting : setting[1] ? `'${setting[1]}'` : `\${${setting[0]}}`;
      return `    ${key}: ${value}`;
    }),
  ]);
  return [...(services ? [`temporal: { address: '${services.temporalAddress}' }`] : []), 'connections:', ...lines].join(
    '\n',
  );
}

export function configFile(company: Company, services?: Services): string {
  return `${HEADING}
${connectionsBlock(company, services)}
strategies:
  sales-orders: { use: sales-orders, from: erp }
  customers: { use: customers, from: erp }
  transfer-out: { use: transfer-out, from: erp }
  transfer-in: { use: transfer-in, from: erp }
  users: { use: users, from: cloud }
  cloud-orders:
    from: cloud
    path: /kapi/v2/sm/sm_salorder/query
    table: cloud_order_line
    lineKey: billentry.id
    billNumber: billno
    changeDates: [modifytime, auditdate]
    schedule: every 1m
    columns:
      id: billentry.id
      bill_id: id
      status: billstatus
      bizdate: { from: bizdate, type: date }
      material: billentry.material_masterid_number
      unit: billentry.unit_number
      qty: { from: billentry.qty, type: decimal }`;
}
