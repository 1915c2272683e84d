// One real server each of Temporal, MySQL and PostgreSQL for the whole run. Each test has its own task queue and database.
import { Client, Connection } from '@temporalio/client';
import { confirmSearchAttributes } from '../../activities/admin/apply/search-attributes.js';
import { startTemporal, useOrStartMysql, useOrStartPostgres } from '../../sandbox/services/index.js';

/** Before the tests, since Temporal can give an attribute two columns if several `apply`s register it at once. */
async function registerSearchAttributes(address: string) {
  const connection = await Connection.connect({ address });
  await confirmSearchAttributes(new Client({ connection }));
  await connection.close();
}

export default async function setup({ provide }) {
  const [temporal, mysql, postgres] = await Promise.all([startTemporal(), useOrStartMysql(), useOrStartPostgres()]);
  await registerSearchAttributes(temporal.address);
  provide('servers', { temporal: temporal.address, mysql: mysql.url, postgres: postgres.url });
  return () => Promise.all([temporal.stop(), mysql.stop(), postgres.stop()]);
}
