// Whether notices get through. That they do not is the one problem that no notice can tell of.
import type { Config } from '../../../strategies/model.js';
import { testNotice } from '../../contract/catalogue/notices.js';
import { problemOf, type Problem } from '../../contract/health.js';
import type { Notice } from '../../contract/notices.js';
import { readWebhookFault, saveWebhookFault } from '../../hub/notices.js';
import type { Sql } from '../../databases/mysql/database.js';
import { Fault } from '../../runtime/fault.js';
import { notice, ok, orFault, problem, type Finding } from '../../runtime/findings.js';
import { sendNotice } from '../../runtime/notices.js';

/** A webhook that is only away, or busy, is given this long. */
const WORKER_TIMEOUTS_TO_RETURN = 2;

export async function noteAnswer(hub: Sql, { temporal, timing }: Config, fault?: Fault): Promise<void> {
  const known = await readWebhookFault(hub, temporal.taskQueue);
  if (!fault && !known) return;
  const grace = fault?.transient ? WORKER_TIMEOUTS_TO_RETURN * timing.workerTimeout : 0;
  const countsFrom = Math.min(known?.countsFrom ?? Infinity, Date.now() + grace);
  await saveWebhookFault(hub, temporal.taskQueue, fault && { message: fault.message, countsFrom });
}

export async function webhookProblem(hub: Sql, { webhook, temporal }: Config): Promise<Problem | undefined> {
  const fault = webhook && (await readWebhookFault(hub, temporal.taskQueue));
  if (!fault || fault.countsFrom > Date.now()) return undefined;
  return problemOf('setup', { key: 'webhookFails', args: { why: fault.message } });
}

/** A hub that is away, or not set up, is reported elsewhere, and does not stop the test. */
export async function checkWebhook(hub: Sql, config: Config, sendsTest: boolean): Promise<Finding> {
  if (!config.webhook) return problem('The config has no webhook to send a test to. Set webhook.url.');
  if (!sendsTest) {
    const known = await orFault(webhookProblem(hub, config));
    if (known && !(known instanceof Fault)) return problem(known.message);
    return notice('Nothing was sent. To try the webhook: kdflow check --send-test');
  }
  const test: Notice = { ...testNotice, strategies: [], at: Date.now() };
  const fault = await orFault(sendNotice(config, test));
  await orFault(noteAnswer(hub, config, fault));
  return fault ? problem(fault.message) : ok('The webhook took a test notice. See that it has arrived.');
}
