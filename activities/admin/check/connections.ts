// Logs in to a connection. The first finding is `ok` exactly when that worked.
import type { Connection, KingdeeConnection, Strategy } from '../../../strategies/model.js';
import { duration } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { notice, ok, orFault, type Finding, type Findings } from '../../runtime/findings.js';
import { LoginFailure, LoginRefused } from '../../sources/faults.js';
import type { BillQuery, GalaxyClient } from '../../sources/galaxy/client.js';
import { blamesQuery } from '../../sources/galaxy/errors.js';
import { adapterOf } from '../../sources/index.js';
import { stepsOf, type Systems } from '../../systems.js';
import { checkMysql } from '../../targets/mysql/check.js';

/** A Date header is in whole seconds. */
const SAME_CLOCK = 2000;
const NOTABLE_DRIFT = 60_000;
/** For a connection that no strategy reads yet. */
const ANY_FORM = { form: 'BD_MATERIAL', fields: ['FMATERIALID'] };

export async function* checkConnection(systems: Systems, connection: Connection, strategies: Strategy[]): Findings {
  const { name } = connection;
  switch (connection.type) {
    case 'galaxy': {
      const probes = strategies.filter(({ from }) => from === name).flatMap((strategy) => probesOf(systems, strategy));
      return yield* checkGalaxy(systems.galaxy(name), [...probes, ANY_FORM]);
    }
    case 'cosmic': {
      const now = await systems.cosmic(name).login();
      return yield* [loggedIn(connection), describeClock(now - Date.now())];
    }
    case 'http':
      return yield ok(`Messages go to ${new URL(connection.url).origin}. None is sent as a test.`);
    case 'mysql':
      return yield* checkMysql(systems.hub, connection);
    case 'sqlserver': {
      const { withPool } = await import('../../databases/sqlserver/pool.js');
      await withPool(await systems.sqlServer(name), '', () => Promise.resolve());
      return yield ok(`Logged in to SQL Server as ${connection.user}, to the database ${connection.database}.`);
    }
  }
}

type Probe = Pick<BillQuery, 'form' | 'fields'>;

function probesOf(systems: Systems, strategy: Strategy): Probe[] {
  if (strategy.kind === 'keep-alive') return [{ form: strategy.form, fields: [strategy.field] }];
  if (strategy.kind === 'push') return [];
  return stepsOf(strategy).flatMap((_, step) => adapterOf(systems, strategy, step).probe ?? []);
}

const loggedIn = ({ url, username }: KingdeeConnection): Finding => ok(`Logged in to ${url} as ${username}.`);

/** A refused query or a denied form is a strategy's problem: it shows that the login worked. */
const followsLogin = (fault: Fault): boolean =>
  (fault.kind === 'Credentials' && !(fault instanceof LoginRefused || fault instanceof LoginFailure)) ||
  blamesQuery(fault);

async function* checkGalaxy(client: GalaxyClient, probes: Probe[]): Findings {
  let drift: number | undefined;
  for (const probe of probes) {
    const before = Date.now();
    const answer = await orFault(client.query({ ...probe, limit: 1 }));
    if (answer instanceof Fault) {
      if (followsLogin(answer)) continue;
      throw answer;
    }
    // The call began at some time between `before` and now.
    drift = answer.startedAt - Math.min(Math.max(answer.startedAt, before), Date.now());
    break;
  }
  yield loggedIn(client.connection);
  if (drift !== undefined) yield describeClock(drift);
  yield describeZone(client);
}

function describeClock(drift: number): Finding {
  if (Math.abs(drift) < SAME_CLOCK) return ok("Kingdee's clock agrees with this machine's.");
  const said = `Kingdee's clock is ${duration(Math.abs(drift))} ${drift > 0 ? 'ahead of' : 'behind'} this machine's.`;
  return Math.abs(drift) < NOTABLE_DRIFT ? ok(said) : notice(`${said} Syncs go by Kingdee's, so they miss nothing.`);
}

/** A login whose reply contradicts `timeZone` has failed already. */
function describeZone(client: GalaxyClient): Finding {
  const { timeZone } = client.connection;
  if (client.utcOffset() !== undefined) return ok(`Its time zone agrees with ${timeZone}.`);
  return notice(
    `This login does not reveal the server's time zone. Make sure that it is ${timeZone}, or set timeZone: with a wrong one, syncs can miss changes.`,
  );
}
