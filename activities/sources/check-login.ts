// Logs in to Kingdee, and looks at its clock. The first finding is `ok` exactly when the login worked.
import type { KingdeeConnection } from '../../strategies/model.js';
import { duration } from '../contract/words.js';
import { Fault } from '../runtime/fault.js';
import { notice, ok, orFault, type Finding, type Findings } from '../runtime/findings.js';
import type { Systems } from '../systems.js';
import type { BillQuery, GalaxyClient } from './galaxy/client.js';
import { isRefusal } from './galaxy/diagnose.js';

export type Probe = Pick<BillQuery, 'form' | 'fields'>;

/** A Date header is in whole seconds. */
const SAME_CLOCK = 2000;
const NOTABLE_DRIFT = 60_000;
/** For a connection that no strategy reads yet. */
export const ANY_FORM: Probe = { form: 'BD_MATERIAL', fields: ['FMATERIALID'] };

export async function* checkLogin(systems: Systems, connection: KingdeeConnection, probes: Probe[]): Findings {
  if (connection.type === 'galaxy') return yield* checkGalaxy(systems.galaxy(connection.name), [...probes, ANY_FORM]);
  const now = await systems.cosmic(connection.name).login();
  yield* [loggedIn(connection), describeClock(now - Date.now())];
}

const loggedIn = ({ url, username }: KingdeeConnection): Finding => ok(`Logged in to ${url} as ${username}.`);

/** Logs in, and gives the first probe that is answered, with how far Kingdee's clock is ahead. */
export async function firstAnswered(
  client: GalaxyClient,
  probes: Probe[],
): Promise<{ probe: Probe; drift: number } | undefined> {
  for (const probe of probes) {
    const before = Date.now();
    // A refused query or a denied form is a strategy's problem: it shows that the login worked.
    const answer = await orFault(client.query({ ...probe, limit: 1 }), isRefusal);
    if (answer instanceof Fault) continue;
    // The call began at some time between `before` and now.
    return { probe, drift: answer.startedAt - Math.min(Math.max(answer.startedAt, before), Date.now()) };
  }
  return undefined;
}

async function* checkGalaxy(client: GalaxyClient, probes: Probe[]): Findings {
  const drift = (await firstAnswered(client, probes))?.drift;
  yield loggedIn(client.connection);
  if (drift !== undefined) yield describeClock(drift);
  yield describeZone(client);
}

export function describeClock(drift: number): Finding {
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
