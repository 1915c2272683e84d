/** The practice tenant behind `kdflow simulate`. Everything listens on loopback, and nothing outlives it. */
import mysql from 'mysql2/promise';
import { startMysql, startTemporal } from '../services/index.js';
import { startCompany, type CompanyOptions } from './company.js';
import { testBill } from './differences.js';
import { configFile, connectionsBlock, envFile, type Services } from './settings.js';

export interface PracticeOptions extends CompanyOptions {
  changesPerMinute: number;
  /** Also starts MySQL and Temporal. */
  services: boolean;
  /** Takes a test bill through its steps, with this many seconds for each. */
  testBill?: number;
}

export interface Practice {
  galaxyUrl: string;
  cosmicUrl: string;
  services?: Services;
  env: string;
  connections: string;
  config: string;
  stop: () => Promise<void>;
}

const DATABASE = 'practice';
const MINUTE = 60_000;

export async function startPractice(options: PracticeOptions): Promise<Practice> {
  const running: { stop: () => Promise<void> | void }[] = [];
  async function started<T extends (typeof running)[number]>(starting: Promise<T>): Promise<T> {
    running.unshift(await starting);
    return starting;
  }
  function every(ms: number, task: () => void): void {
    const timer = setInterval(task, ms);
    running.unshift({ stop: () => clearInterval(timer) });
  }
  async function stop(): Promise<void> {
    for (const part of running.splice(0)) await part.stop();
  }

  async function startServices(): Promise<Services> {
    const { url } = await started(startMysql());
    const connection = await mysql.createConnection(url);
    await connection.query(`CREATE DATABASE ${DATABASE} CHARACTER SET utf8mb4`).finally(() => connection.end());
    const { address, uiUrl = '' } = await started(startTemporal({ ui: true }));
    return { mysqlUrl: `${url}/${DATABASE}`, temporalAddress: address, temporalUi: uiUrl };
  }

  try {
    const company = await started(startCompany(options));
    const services = options.services ? await startServices() : undefined;
    if (options.changesPerMinute > 0) every(MINUTE / options.changesPerMinute, company.change);
    if (options.testBill) every(options.testBill * 1000, testBill(company.galaxy));
    // The simulators log every call, for tests. Here that would only fill the memory.
    for (const { stats } of [company.galaxy, company.cosmic]) every(MINUTE, () => stats.reset());
    return {
      galaxyUrl: company.galaxy.url,
      cosmicUrl: company.cosmic.url,
      services,
      env: envFile(company, services),
      connections: connectionsBlock(company, services),
      config: configFile(company, services),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
