import { randomBytes } from 'node:crypto';
import type { CosmicConnection } from '../../../strategies/model.js';
import type { Budget } from '../budget.js';
import { textAt } from '../json.js';
import type { Request, Transport, Turn } from '../transport.js';
import { toWallTime } from '../wall-time.js';
import { notCosmic, readLogin } from './errors.js';

/** A token is renewed this long before it expires, so that it cannot do so on the way. */
const MARGIN = 60_000;

/** Gives the cached token, or a new one if that has expired or is the `rejected` one. */
type GetToken = (turn: Turn, rejected?: string) => Promise<string>;

export function gatewayHeader({ gatewayIdentity }: CosmicConnection): Record<string, string> {
  return gatewayIdentity ? { 'x-acgw-identity': gatewayIdentity } : {};
}

export function createTokens(connection: CosmicConnection, budget: Budget, transport: Transport): GetToken {
  const { accountId, appId, appSecret, username, language, tenantId: tenantid } = connection;
  const headers = gatewayHeader(connection);
  /** `renewAt` is on the monotonic clock. */
  let cached: { token: string; renewAt: number } | undefined;

  function step(turn: Turn, path: string, body: () => object, wanted: string, tokens?: string[]) {
    const request = (): Request => ({ method: 'POST', path, headers, body: body() });
    return turn.send(request, (reply) => {
      const json = readLogin(connection, reply, tokens);
      const token = textAt(json, 'data', wanted);
      if (!token) throw notCosmic(connection, reply);
      const expireTime = textAt(json, 'data', 'expire_time');
      // Both are in milliseconds. With neither, the token is used until it is rejected.
      const lifetime = expireTime ? Number(expireTime) - transport.now() : Number(textAt(json, 'data', 'expires_in'));
      const renewIn = lifetime > 0 ? lifetime - Math.min(MARGIN, lifetime / 2) : Infinity;
      return { token, renewAt: performance.now() + renewIn };
    });
  }

  async function enhancedToken(turn: Turn) {
    await turn.learnClock({ method: 'GET', path: '/kapi/', headers });
    const body = () => ({
      client_id: appId,
      client_secret: appSecret,
      username,
      accountId,
      language,
      nonce: randomBytes(16).toString('hex'),
      timestamp: toWallTime(transport.now(), connection.timeZone),
    });
    return step(turn, '/kapi/oauth2/getToken', body, 'access_token');
  }

  async function twoStepToken(turn: Turn) {
    // Older servers know the secret only by the misspelt name.
    const app = { appId, appSecret, appSecuret: appSecret, accountId, tenantid, language };
    const { token: apptoken } = await step(turn, '/api/getAppToken.do', () => app, 'app_token');
    const user = { user: username, usertype: connection.userType, apptoken, accountId, tenantid };
    return step(turn, '/api/login.do', () => user, 'access_token', [apptoken]);
  }

  async function logIn(turn: Turn): Promise<string> {
    cached = await (connection.auth === 'token' ? enhancedToken(turn) : twoStepToken(turn));
    return cached.token;
  }

  return async (turn, rejected) => {
    const usable = () =>
      cached && cached.token !== rejected && performance.now() < cached.renewAt ? cached.token : '';
    // Another call may have renewed it while this one waited to log in.
    return usable() || budget.login(async () => usable() || logIn(turn));
  };
}
