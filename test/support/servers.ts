// One real Temporal server and one real MySQL server for the whole run. Each test has its own task queue and database.
import { startTemporal, useOrStartMysql } from '../../sandbox/services/index.js';

export default async function setup({ provide }) {
  const [temporal, mysql] = await Promise.all([startTemporal(), useOrStartMysql()]);
  provide('servers', { temporal: temporal.address, mysql: mysql.url });
  return () => Promise.all([temporal.stop(), mysql.stop()]);
}
