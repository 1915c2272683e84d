import { onTestFinished } from 'vitest';
import { startCosmic, type CosmicOptions } from '../../sandbox/cosmic/index.js';

/** A Cosmic simulator for one test, and the connection that reaches it. */
export async function cosmicConnection(options: CosmicOptions = {}) {
  const cosmic = await startCosmic(options);
  onTestFinished(() => cosmic.stop());
  const { accountId, username, clientId: appId, clientSecret: appSecret, gatewayIdentity } = cosmic.credentials;
  const login = { accountId, username, appId, appSecret, gatewayIdentity };
  return { cosmic, connection: { type: 'cosmic', url: cosmic.url, ...login, callsPerMinute: 60_000 } };
}
