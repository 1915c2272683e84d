import { expect, test } from 'vitest';
import { loadDocument } from '../../strategies/load/index.js';

const unset = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, '${UNSET}']));
const value = {
  hub: 'warehouse',
  temporal: { ...unset('address', 'namespace'), taskQueue: '${QUEUE}' },
  console: { ...unset('url', 'listen'), users: { li: unset('password') } },
  webhook: { format: 'feishu', ...unset('url', 'secret') },
  connections: {
    erp: { type: 'galaxy', ...unset('url', 'acctId', 'username', 'appId', 'appSecret', 'proxy', 'sessions') },
    cloud: { type: 'cosmic', ...unset('url', 'accountId', 'username', 'appId', 'appSecret', 'gatewayIdentity') },
    warehouse: { type: 'mysql', url: '${MYSQL_URL}' },
    second: { type: 'mysql', ...unset('host', 'port', 'user', 'password', 'database') },
    bi: { type: 'postgres', ...unset('url') },
    stores: { type: 'sqlserver', ...unset('url') },
    shop: { type: 'http', ...unset('url', 'secret'), headers: { Authorization: 'Bearer ${UNSET}' } },
  },
  strategies: { out: { use: 'transfer-out', from: 'erp' } },
};
const load = (needs, env) => () => loadDocument({ value, lineOf: () => 1 }, '/nowhere/kdflow.yaml', env, needs);
const HUB = { QUEUE: 'q', MYSQL_URL: 'mysql://reader:p@db/kingdee' };

test('a command needs only the variables of the systems that it calls', () => {
  expect(load('all', HUB)).toThrow('UNSET is not set');
  expect(load('hub', HUB)()).toMatchObject({ hub: { user: 'reader' }, temporal: { taskQueue: 'q' } });
  expect(load('hub', { QUEUE: 'q' })).toThrow(/^[^\n]*MYSQL_URL is not set[^\n]*$/);
  expect(load('hub', { MYSQL_URL: HUB.MYSQL_URL })).toThrow('QUEUE is not set');
  expect(Object.keys(load('nothing', { QUEUE: 'q' })().connections)).toHaveLength(7);
});
