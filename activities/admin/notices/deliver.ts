// Sends the notices that wait in the hub, in order, from one worker at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY } from '../../contract/words.js';
import { postedInLastMinute, readUnsent, settleNotice } from '../../hub/notices.js';
import { lockName, withLock } from '../../mysql/locks.js';
import { orFault } from '../../runtime/findings.js';
import { sendNotice } from '../../runtime/notices.js';
import type { Systems } from '../../systems.js';

/** DingTalk and WeCom take 20 a minute, and Feishu 5 a second. Room is left for the notice that the hub is away. */
const ROBOTS = { aMinute: 18, gap: 250 };
const MOST_AT_ONCE = 100;
/** Over a weekend. Older news would only bury today's. */
const WORTH_SENDING_FOR = 3 * DAY;

/** Fails at the first notice that should be tried again. Gives why any other was refused. */
export async function deliverNotices(
  { config, hub }: Pick<Systems, 'config' | 'hub'>,
  signal?: AbortSignal,
): Promise<string[]> {
  const { webhook, temporal } = config;
  const isRobot = webhook !== undefined && webhook.format !== 'json';
  const refusals: string[] = [];

  async function deliver(): Promise<void> {
    let room = isRobot ? ROBOTS.aMinute - (await postedInLastMinute(hub, temporal.taskQueue)) : Infinity;
    for (const notice of await readUnsent(hub, temporal.taskQueue, MOST_AT_ONCE)) {
      const posted = webhook !== undefined && Date.now() - notice.at < WORTH_SENDING_FOR;
      if (signal?.aborted || (posted && room-- <= 0)) return;
      const fault = posted && (await orFault(sendNotice(config, notice)));
      if (fault && fault.transient) throw fault;
      if (fault) refusals.push(fault.message);
      await settleNotice(hub, notice.id, posted);
      if (posted && isRobot) await sleep(ROBOTS.gap);
    }
  }

  if ((await readUnsent(hub, temporal.taskQueue, 1)).length > 0)
    await withLock(hub, lockName(hub, temporal.taskQueue, 'send notices'), deliver, signal);
  return refusals;
}
