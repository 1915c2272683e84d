// Sends the notices that wait in the hub, in order, from one worker at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY } from '../../contract/words.js';
import { postedInLastMinute, readUnsent, settleNotice } from '../../hub/notices.js';
import { lockName, withLock } from '../../databases/mysql/locks.js';
import type { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { sendNotice } from '../../runtime/notices.js';
import type { Systems } from '../../systems.js';
import { noteAnswer } from './webhook.js';

/** DingTalk and WeCom take 20 a minute, and Feishu 5 a second. Room is left for the notice that the hub is away. */
const ROBOTS = { aMinute: 18, gap: 250 };
const MOST_AT_ONCE = 100;
/** Over a weekend. Older news would only bury today's. */
const WORTH_SENDING_FOR = 3 * DAY;

/** After these, only the newest is tried: a wrong secret must not cost a call for every notice that waits. */
const REFUSALS_IN_A_ROW = 2;

/** Fails if a notice is to be tried again. One that is refused waits until another gets through; why is then given. */
export async function deliverNotices(
  { config, hub }: Pick<Systems, 'config' | 'hub'>,
  signal?: AbortSignal,
): Promise<string[]> {
  const { webhook, temporal } = config;
  const isRobot = webhook !== undefined && webhook.format !== 'json';
  const dropped: string[] = [];

  async function deliver(): Promise<void> {
    let room = isRobot ? ROBOTS.aMinute - (await postedInLastMinute(hub, temporal.taskQueue)) : Infinity;
    const unsent = await readUnsent(hub, temporal.taskQueue, MOST_AT_ONCE);
    const refused: { id: string; fault: Fault }[] = [];
    for (const notice of unsent) {
      if (!webhook || Date.now() - notice.at >= WORTH_SENDING_FOR) {
        await settleNotice(hub, notice.id, false);
        continue;
      }
      if (refused.length >= REFUSALS_IN_A_ROW && notice !== unsent.at(-1)) continue;
      if (signal?.aborted || room-- <= 0) break;
      const fault = await orFault(sendNotice(config, notice));
      await noteAnswer(hub, config, fault);
      if (fault?.transient) throw fault;
      if (fault) refused.push({ id: notice.id, fault });
      else {
        await settleNotice(hub, notice.id, true);
        // The webhook works, so it was their own words that it refused.
        for (const { id, fault } of refused.splice(0)) {
          await settleNotice(hub, id, true);
          dropped.push(fault.message);
        }
      }
      if (isRobot) await sleep(ROBOTS.gap);
    }
    if (refused[0]) throw refused[0].fault;
  }

  if ((await readUnsent(hub, temporal.taskQueue, 1)).length > 0)
    await withLock(hub, lockName(hub, temporal.taskQueue, 'send notices'), deliver, signal);
  return dropped;
}
