// All that may go in a support bundle. What is not listed here is left out, so no message, address or name can get in.
import { IANAZone } from 'luxon';
import { valueAt } from '../../../strategies/problems.js';
import { faults } from '../../contract/catalogue/faults.js';
import { holds, jobKinds, jobOutcomes, jobStates, phases } from '../../contract/catalogue/jobs.js';
import { problems } from '../../contract/catalogue/problems.js';
import { REASONS } from '../../contract/catalogue/reasons.js';
import { COUNT_NAMES } from '../../contract/counts.js';
import { keysIn } from '../../sources/galaxy/filter.js';
import { each, flag, isSet, list, matching, number, oneOf, only, shipped, size, time, type Filter } from './filters.js';

const keyOf = (catalogue: object): Filter => oneOf(...Object.keys(catalogue));
const version = matching(/^\d+(\.\d+)*/);
/** Given by the bundle itself, in place of a name that the user chose. */
const alias: Filter = (value) => (/^(strategy|connection)-\d+$/.test(String(value)) ? value : shipped(value));
const fields = list(shipped);
const fieldsOfConditions: Filter = (value) => fields(value && keysIn([value].flat() as string[]));
const zone: Filter = (value) => (typeof value === 'string' && IANAZone.isValidZone(value) ? value : undefined);
const systemType = oneOf('galaxy', 'cosmic', 'mysql', 'postgres', 'sqlserver', 'http', 'kingdee', 'hub', 'receiver');
const symptom = oneOf('login-refused', 'takes-nothing', 'unexplained-removals', 'time-out', 'server-error');
const fault = only({ kind: keyOf(faults), symptom, system: (system) => systemType(valueAt(system, 'type')) });

/** Made by `shapeOf`, which has its own list. */
const shapeText: Filter = (value) => (typeof value === 'string' ? value : undefined);
const reply = only({
  ...each('call type body', shapeText),
  ...{ status: number, fault: keyOf(faults), times: number, firstAt: time, lastAt: time },
});

const server = only({
  version,
  ...each('utcOffset clockAhead newestBillAge callTime limitedAt', number),
  page: only({ rows: number, larger: oneOf('cut', 'refused', 'untested'), time: number }),
  ...each('keepsOrder keepsStartRow selectsAfterKey keepsFractions', flag),
  counts: oneOf('lines', 'bills', 'refused', 'wrong'),
  dates: oneOf('exact', 'refused', 'wrong'),
  blankLineId: oneOf('null', '0'),
});

const connection = only({
  name: alias,
  settings: only({
    type: systemType,
    url: matching(/^https?(?=:)/),
    auth: oneOf('sign', 'app-secret', 'password', 'headers', 'token', 'two-step'),
    signHash: oneOf('sha1', 'sha256'),
    timeZone: zone,
    ...each('lcid pageSize sessions callsPerMinute callsPerDay timeout maxReplyBytes', number),
    ...each('tls encrypt allowCleartext', flag),
    ...each('proxy ca fingerprint quietHours heavyHours', isSet),
  }),
  server,
  fault,
  failedReplies: list(reply),
  failedRepliesNow: list(reply),
});

const source = only({
  type: oneOf('galaxy', 'list', 'report', 'cosmic'),
  ...each('form report path billKey lineKey billNumber', shipped),
  ...each('changeDates key', fields),
  conditions: fieldsOfConditions,
  ...each('fields optionalFields tenantKeys model data only', size),
});

const column = only({
  from: shipped,
  type: oneOf('id', 'text', 'longtext', 'integer', 'decimal', 'date', 'datetime', 'boolean'),
  ...each('length precision scale', number),
  ...each('lookup codeMap value', isSet),
});

const schedule = only({
  name: oneOf('sync', 'reconcile-recent', 'reconcile-all'),
  when: only({ every: number, cron: matching(/^[\d*,/ -]{9,60}$/) }),
  days: number,
});

const status = only({
  phase: keyOf(phases),
  ...each('watermark lastGoodSync nextRun', time),
  ...each('rows openDeadLetters acceptedDeadLetters', number),
  ...each('paused schedulePaused', isSet),
  lastVerification: (verdict) => oneOf('equal', 'differs', 'unproven')(valueAt(verdict, 'outcome')),
  absentFields: fields,
  jobs: list(
    only({
      kind: keyOf(jobKinds),
      state: keyOf(jobStates),
      stillSince: time,
      retrying: only({ fault: keyOf(faults), symptom, attempts: number, since: time }),
      held: only({ why: keyOf(holds), until: time }),
    }),
  ),
});

const problem = only({ key: keyOf(problems), fault, count: number, fields });

const run = only({
  kind: keyOf(jobKinds),
  outcome: keyOf(jobOutcomes),
  ...each('startedAt endedAt', time),
  counts: only(each(COUNT_NAMES.join(' '), number)),
  fault,
});

const strategy = only({
  name: alias,
  connection: alias,
  settings: only({
    kind: oneOf('mirror', 'writeback', 'push', 'copy', 'keep-alive'),
    source,
    steps: list(only({ source })),
    schedules: list(schedule),
    ...each('lookBack staleAfter writeBatch days', number),
    ...each('journal overwrite', flag),
    write: oneOf('upsert', 'replace'),
    onWithdrawn: oneOf('list', 'clear'),
    ...each('orgField businessDate', shipped),
    ...each('watch waived', fields),
    open: (open) => fieldsOfConditions(valueAt(open, 'inKingdee')),
    ...each('columns computed views indexes uniqueKeys after', size),
  }),
  ownColumns: list(column),
  check: list(only({ readable: flag, absentFields: fields, problems: number, fault })),
  status,
  problems: list(problem),
  deadLetters: list(only({ reason: keyOf(REASONS), column: shipped, count: number, accepted: number })),
  runs: list(run),
  fault,
});

export const keepListed: Filter = only({
  madeAt: time,
  versions: only({
    kdflow: matching(/^[\d.]+-[\da-f]{8}$/),
    ...each('node mysql temporal', version),
    ...{ isMariaDb: flag, hubMigrations: number },
    platform: oneOf('linux', 'darwin', 'win32'),
    arch: oneOf('x64', 'arm64'),
  }),
  config: only({
    loads: oneOf('yes', 'only without its variables', 'no', 'there is none'),
    language: oneOf('en', 'zh'),
    timing: only(each('firstRetry longestRetry workerTimeout countEvery', number)),
    trigger: only({ lookAgainAfter: number, tls: isSet, proxies: size, allowCleartext: flag }),
    retention: only(each('runs closedLetters removedRows journal', number)),
    webhook: (webhook) => oneOf('json', 'dingtalk', 'wecom', 'feishu')(valueAt(webhook, 'format')),
    metrics: isSet,
  }),
  workers: number,
  problems: list(problem),
  connections: list(connection),
  strategies: list(strategy),
});
