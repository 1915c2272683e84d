import { z } from 'zod';
import { readClock } from '../hours.js';
import { hostAndPort } from './addresses.js';
import { allowCleartext, readHttpUrl } from './connection-schema.js';
import { consoleSection } from './console-schema.js';
import { triggerSection } from './trigger-schema.js';
import { choice, duration, idPart, list, scalar, secret, text, verbatim } from './values.js';
import { viewName, viewSchema } from './view-schema.js';

const temporal = z.strictObject({
  address: hostAndPort('localhost:7233').optional().describe('By default TEMPORAL_ADDRESS, or localhost:7233.'),
  namespace: text.optional().describe('By default TEMPORAL_NAMESPACE, or default.'),
  taskQueue: idPart.prefault('kdflow').describe('Also the start of every workflow and schedule id.'),
  allowCleartext,
});

const codeMap = z.strictObject({
  codes: z.record(z.string(), verbatim).describe('Each Kingdee code and the code to store.'),
  unlisted: choice(['dead-letter', 'keep', 'blank']).prefault('dead-letter').describe('What any other code does.'),
});

const retention = z.strictObject({
  runs: duration().prefault('90d').describe('How long the run log is kept.'),
  closedLetters: duration().prefault('30d').describe('How long closed dead letters are kept.'),
  removedRows: duration().prefault('30d').describe("How long a removed row's last values are kept."),
  journal: duration().prefault('400d').describe("How long the journal's entries are kept."),
});

const timing = z.strictObject({
  firstRetry: duration().prefault('5s').describe('The first wait after a transient fault; it doubles each time.'),
  longestRetry: duration().prefault('5m').describe('The longest such wait.'),
  countEvery: duration('0s').prefault('3m').describe('How often syncs by the trigger or a fast schedule count.'),
  workerTimeout: duration().prefault('30s').describe('How long a worker may be silent before its work moves on.'),
});

const mcp = z.strictObject({
  tables: list(text).optional().describe('The only views and strategies that it shows. By default, all.'),
});

const metrics = z.strictObject({
  listen: hostAndPort('127.0.0.1:9464').prefault('127.0.0.1:9464').describe('Where the worker serves /metrics.'),
});

const webhook = z.strictObject({
  url: scalar((typed) => readHttpUrl(typed).href).describe('The address to post to.'),
  format: choice(['json', 'dingtalk', 'wecom', 'feishu']).prefault('json').describe('The shape of the message.'),
  secret: secret.optional().describe('The signing secret of a DingTalk or Feishu robot.'),
  summaryAt: scalar((typed) => readClock(typed) % (24 * 60))
    .optional()
    .describe('When to send a summary each day, such as 08:30. None by default.'),
  allowCleartext,
});

/** The top of the file. Which schema a connection or a strategy has depends on its content. */
export const sections = {
  $schema: text.optional().describe("This file's JSON Schema, for editors."),
  language: choice(['en', 'zh']).prefault('en').describe('The language of notices and workbooks.'),
  console: consoleSection.prefault({}).describe('The web console.'),
  trigger: triggerSection.optional().describe('An address that starts a sync; off unless given.'),
  mcp: mcp.prefault({}).describe('What an AI assistant gets from kdflow mcp.'),
  temporal: temporal.prefault({}).describe('The Temporal server.'),
  hub: text.optional().describe('Which MySQL connection is the hub, if there are several.'),
  connections: z.record(z.string(), z.unknown()).describe('Kingdee and the databases, each under a name.'),
  strategies: z.record(z.string(), z.unknown()).prefault({}).describe('What to keep in step, each under a name.'),
  views: z.record(viewName, viewSchema.nullable()).prefault({}).describe('Business views, each under its name.'),
  codeMaps: z.record(z.string(), codeMap).prefault({}).describe('Tables of codes, for any column to name.'),
  retention: retention.prefault({}).describe("How long the hub keeps kdflow's own records."),
  timing: timing.prefault({}).describe('Retries and time-outs.'),
  metrics: metrics.optional().describe('Prometheus metrics; off unless given.'),
  webhook: webhook.optional().describe('Tells people of failures, recoveries, new dead letters and removed bills.'),
};
