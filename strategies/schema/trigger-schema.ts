// The section of the address that starts a sync.
import { z } from 'zod';
import { hostAndPort } from './addresses.js';
import { allowCleartext } from './connection-schema.js';
import { readPassword, subnet, tls } from './console-schema.js';
import { duration, list, scalar } from './values.js';

const ADDRESS = '127.0.0.1:8235';

export const triggerSection = z.strictObject({
  listen: hostAndPort(ADDRESS).prefault(ADDRESS).describe('Any other than loopback needs TLS.'),
  secret: scalar(readPassword).describe('What a caller must give as ?key=. At least 12 characters.'),
  previousSecret: scalar(readPassword).optional().describe('Also taken, until every caller has the new secret.'),
  lookAgainAfter: duration('1s').prefault('5s').describe('When to sync again, for a call that came before its commit.'),
  tls: tls.optional().describe('Makes the trigger serve TLS itself.'),
  proxies: list(subnet).prefault([]).describe('The TLS proxies that may pass calls on.'),
  allowCleartext,
});

export type TriggerSettings = z.output<typeof triggerSection>;
