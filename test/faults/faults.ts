// The faults of the fast run. `weight` is how often one is drawn, and `on` is what it strikes:
// - a `statement` to MySQL, a `query` to PostgreSQL, a `call` to Kingdee, a `request` to SQL Server or a `message` to the receiver. It strikes
//   one or, if it `lasts`, all that it `suits` in several attempts;
// - an `activity` as a whole;
// - the `world`, between two activities. It returns false if this is no time for it.
import { SqlError } from '../../sandbox/sqlserver/index.js';
import { PERMISSIONS } from './permissions.js';
import { TABLE } from './site.js';

const HOUR = 3_600_000;
const WRITES_THE_TABLE = new RegExp(`^\\s*(INSERT INTO|REPLACE INTO|UPDATE|DELETE FROM) \`?${TABLE}\\b`);
const ERRNO = { deadlock: 1213, lockWait: 1205, readOnly: 1290, tableFull: 1114, tooManyConnections: 1040 };

const SQLSTATE = { deadlock: '40P01', lockWait: '55P03', readOnly: '25006', diskFull: '53100', restart: '57P01' };

const inKingdee = (weight: number, faults: object[], more = {}) => ({
  ...{ weight, on: 'call', ...more },
  strike: (_, { galaxy, random }) => void galaxy.plant(random.pick(faults), { times: 1 }),
});

function hangs(call, { galaxy, clocks }) {
  galaxy.plant({ kind: 'hang' }, { when: (other) => other === call });
  clocks.timeOutCall();
}

const losesAnswer = async ({ pass, hangUp }) => (await pass(), hangUp());

export const FAULTS = {
  'MySQL: the connection is lost before a statement': { weight: 10, on: 'statement', strike: ({ hangUp }) => hangUp() },
  "MySQL: a statement's answer is lost": { weight: 5, on: 'statement', strike: losesAnswer },
  "MySQL: a COMMIT's answer is lost": { weight: 10, on: 'commit', strike: losesAnswer },
  'MySQL: a deadlock, a lock or a failover refuses a statement': {
    ...{ weight: 6, on: 'statement' },
    strike: ({ refuse }, { random }) => refuse(random.pick(Object.values(ERRNO))),
  },
  'MySQL: writes to the table are refused for a while': {
    ...{ weight: 4, on: 'statement', lasts: true, suits: ({ sql }) => WRITES_THE_TABLE.test(sql) },
    strike: ({ refuse }) => refuse(ERRNO.tableFull),
  },
  'MySQL: it is read-only for a while': {
    ...{ weight: 1, on: 'statement', lasts: true, suits: ({ sql }) => /^\s*(INSERT|REPLACE|UPDATE|DELETE)/.test(sql) },
    strike: ({ refuse }) => refuse(ERRNO.readOnly),
  },
  'MySQL: it fails over to a replica that is a few activities behind': {
    weight: 1,
    on: 'world',
    strike: (world) => world.failOver(),
  },
  'MySQL: the hub is restored from a backup': { weight: 1.5, on: 'world', strike: (world) => world.restore() },

  'Kingdee: a session is lost': inKingdee(5, [{ kind: 'sessionLost' }]),
  'Kingdee: a rate limit': inKingdee(4, [{ kind: 'rateLimit' }]),
  'Kingdee: an error page, or an error inside HTTP 200': inKingdee(10, [
    { kind: 'badGateway' },
    { kind: 'responseError' },
    { kind: 'msgCode', code: 6, message: '数据库执行异常' },
  ]),
  'Kingdee: a reply is cut short': inKingdee(8, [{ kind: 'cutShort' }, { kind: 'cutShort', cleanly: true }]),
  'Kingdee: it is down for a while': inKingdee(1, [{ kind: 'badGateway', status: 503 }], { lasts: true }),
  'Kingdee: a reply never comes': { weight: 4, on: 'call', strike: hangs },
  'Kingdee: it takes calls and answers none for a while': { weight: 1, on: 'call', lasts: true, strike: hangs },
  'Kingdee: many bills are un-audited at once': {
    ...{ weight: 0.7, on: 'world' },
    strike: (world) => world.changeMany('unaudit', { FDocumentStatus: 'C' }),
  },
  'Kingdee: many bills are deleted at once': {
    ...{ weight: 0.3, on: 'world' },
    strike: (world) => world.changeMany('delete', {}),
  },
  'Kingdee: a permission hides part of the form, and comes back': {
    ...{ weight: 1.5, on: 'world' },
    strike: (world) => world.hide(world.random.pick(Object.keys(PERMISSIONS))),
  },

  'SQL Server: the connection is lost before or after a request': { weight: 25, on: 'request', strike: () => 'drop' },
  'SQL Server: a deadlock, or a database that is failing over': {
    ...{ weight: 15, on: 'request' },
    strike: ({ kind, moment }, { random }) =>
      // No server says that it has failed to commit after it has.
      kind === 'commit' && moment === 'after' ? 'drop' : new SqlError(random.pick([1205, 1222, 983]), 'Not now.', 13),
  },
  'SQL Server: it restarts, and refuses logins for a while': {
    ...{ weight: 0.5, on: 'world' },
    strike: (world) => world.restartStore(world.random.pick([[4060, 18456], [18401], [922, 18456], [40613], [6005]])),
  },

  'PostgreSQL: the connection is lost before a statement': { weight: 8, on: 'query', strike: ({ hangUp }) => hangUp() },
  "PostgreSQL: a statement's answer is lost": { weight: 4, on: 'query', strike: losesAnswer },
  "PostgreSQL: a write's COMMIT is made, and its answer is lost": { weight: 12, on: 'copyCommit', strike: losesAnswer },
  'PostgreSQL: a deadlock, a lock, a full disk or a restart refuses a statement': {
    ...{ weight: 5, on: 'query' },
    strike: ({ refuse }, { random }) => refuse(random.pick(Object.values(SQLSTATE))),
  },
  'PostgreSQL: it restarts, and is away for a while': {
    weight: 1,
    on: 'query',
    lasts: true,
    strike: ({ hangUp }) => hangUp(),
  },
  'PostgreSQL: the copy is truncated': {
    ...{ weight: 0.5, on: 'world' },
    strike: (world) => world.meddle(() => world.onBi(`TRUNCATE ${TABLE}`)),
  },
  "PostgreSQL: one of the copy's rows is edited or deleted by hand": {
    ...{ weight: 0.5, on: 'world' },
    strike({ meddle, onBi, random }) {
      const change = random.pick([`DELETE FROM ${TABLE}`, `UPDATE ${TABLE} SET FQty = FQty + 1`]);
      return meddle(() =>
        onBi(`${change} WHERE id = (SELECT id FROM ${TABLE} ORDER BY id LIMIT 1 OFFSET ${random.between(0, 20)})`),
      );
    },
  },
  "PostgreSQL: the copy's database is restored from a backup": {
    weight: 1,
    on: 'world',
    strike: (world) => world.restoreCopy(),
  },

  'Receiver: it fails a message': {
    ...{ weight: 30, on: 'message' },
    strike: (_, { random }) => ({ status: random.pick([408, 429, 500, 502]) }),
  },
  'Receiver: it takes a message, and its answer is lost': {
    ...{ weight: 30, on: 'message' },
    strike: ({ take }) => take().then(() => Promise.reject(new Error('The receiver hangs up.'))),
  },
  'Receiver: it is down for a while': { weight: 1, on: 'message', lasts: true, strike: () => ({ status: 503 }) },
  'Receiver: its proxy answers 404 for a while': {
    ...{ weight: 1.5, on: 'message', lasts: true },
    strike: () => ({ status: 404, body: '<h1>Not Found</h1>' }),
  },
  'Receiver: it throws on one bill, and takes all others': {
    weight: 1,
    on: 'world',
    strike: (world) => world.poison(),
  },

  'Worker: it is killed within an activity': { weight: 2, on: 'statement', strike: ({ kill }) => kill() },
  'Worker: it freezes within an activity, and goes on later': {
    ...{ weight: 6, on: 'statement' },
    strike: ({ freeze, pass }) => freeze().then(pass),
  },
  'Worker: it freezes before a statement to PostgreSQL, and goes on later': {
    ...{ weight: 10, on: 'query' },
    strike: ({ freeze, pass }) => freeze().then(pass),
  },
  "Temporal: an activity's answer is lost, so it runs again": {
    ...{ weight: 8, on: 'activity' },
    strike: ({ run, timeOut }) => run().then(timeOut, timeOut),
  },
  'Temporal: an activity times out, and runs late': {
    ...{ weight: 6, on: 'activity' },
    strike: ({ postpone, timeOut }) => (postpone(), timeOut()),
  },
  'Temporal: a slice is lost, and its activity runs late': {
    ...{ weight: 2, on: 'activity' },
    strike: ({ postpone, timeOut, owner }) => (postpone(), owner.lose('slice'), timeOut()),
  },
  "Temporal: the owner's state is lost, and its activity runs late": {
    ...{ weight: 2, on: 'activity' },
    strike: ({ postpone, timeOut, owner }) => (postpone(), owner.lose('state'), timeOut()),
  },

  "Clock: Kingdee's or MySQL's jumps": {
    ...{ weight: 1.5, on: 'world' },
    strike({ clocks, random, drift, wasRestored }) {
      const machine = random.pick(['kingdee', 'hub']);
      const jump = (machine === 'kingdee' ? drift : -drift) * random.pick([HOUR / 12, HOUR, 8 * HOUR]);
      // A stated limit: a restored hub has only its clock to number a push's messages by.
      if (machine === 'hub' && jump < 0 && wasRestored()) return false;
      clocks.ahead[machine] += jump;
    },
  },
  "Clock: the worker's jumps": {
    ...{ weight: 1, on: 'world' },
    strike: ({ clocks, random }) => void (clocks.ahead.worker = random.between(-30, 30) * HOUR),
  },
};
