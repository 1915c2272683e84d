// Logs in to a connection. The first finding is `ok` exactly when that worked.
import type { Connection, Strategy } from '../../../strategies/model.js';
import { followsMirror } from '../../hub/strategies.js';
import { ok, type Findings } from '../../runtime/findings.js';
import { checkLogin, type Probe } from '../../sources/check-login.js';
import { adapterOf } from '../../sources/index.js';
import { stepsOf, type Systems } from '../../systems.js';
import { checkMysql } from '../../targets/mysql/check.js';

export async function* checkConnection(systems: Systems, connection: Connection, strategies: Strategy[]): Findings {
  const { name } = connection;
  switch (connection.type) {
    case 'galaxy':
    case 'cosmic': {
      const probes = strategies.filter(({ from }) => from === name).flatMap((strategy) => probesOf(systems, strategy));
      return yield* checkLogin(systems, connection, probes);
    }
    case 'http':
      return yield ok(`Messages go to ${new URL(connection.url).origin}. None is sent as a test.`);
    case 'mysql':
    case 'postgres':
      if (name === systems.config.hub.name) return yield* checkMysql(systems.hub, systems.config.hub);
      return yield* (await systems.copyDatabase(name)).checkLogin();
    case 'sqlserver': {
      const { withPool } = await import('../../databases/sqlserver/pool.js');
      await withPool(await systems.sqlServer(name), '', () => Promise.resolve());
      return yield ok(`Logged in to SQL Server as ${connection.user}, to the database ${connection.database}.`);
    }
  }
}

function probesOf(systems: Systems, strategy: Strategy): Probe[] {
  if (strategy.kind === 'keep-alive') return [{ form: strategy.form, fields: [strategy.field] }];
  if (followsMirror(strategy)) return [];
  return stepsOf(strategy).flatMap((_, step) => adapterOf(systems, strategy, step).probe ?? []);
}
