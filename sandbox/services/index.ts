export { findProgram } from './install.js';
export { startMysql, useOrStartMysql, type LocalMysql, type MysqlOptions } from './mysql.js';
export { startPostgres, useOrStartPostgres, type LocalPostgres, type PostgresOptions } from './postgres.js';
export { freePort } from './server-process.js';
export { startTemporal, temporalCli, type LocalTemporal, type TemporalOptions } from './temporal.js';
export { chromium, dockerCompose, promtool } from './tools.js';
