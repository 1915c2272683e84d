// Sends the notices that wait in the hub, in order, from one worker at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import { undelivered } from '../../contract/catalogue/notices.js';
import { DAY } from '../../contract/words.js';
import { postedInLastMinute, readUnsent, replaceNotice, settleNotice, type Unsent } from '../../hub/notices.js';
import { lockName, withLock } from '../../databases/mysql/locks.js';
import type { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { chatText } from '../../runtime/notice-text.js';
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

/**
 * Fails if a notice is to be tried again. One that is refused waits until another gets through. Then it is given up, as
 * is one that is too old: its words go to `logLost`, and a notice in its place says so.
 */
export async function deliverNotices(
  { config, hub }: Pick<Systems, 'config' | 'hub'>,
  signal?: AbortSignal,
  logLost?: (text: string) => void,
): Promise<void> {
  const { webhook, temporal } = config;
  const isRobot = webhook !== undefined && webhook.format !== 'json';
  const readWaiting = (): Promise<Unsent[]> => readUnsent(hub, temporal.taskQueue, MOST_AT_ONCE);
  const isTooOld = ({ at }: Unsent): boolean => Date.now() - at >= WORTH_SENDING_FOR;
  const isStandIn = ({ event }: Unsent): boolean => event === 'undelivered';

  /** The first one's place in the queue goes to the notice that stands for them all. */
  async function giveUp(lost: Unsent[], wasPosted: boolean): Promise<void> {
    for (const notice of lost) if (!isStandIn(notice)) logLost?.(chatText(config, notice));
    const strategies = [...new Set(lost.flatMap(({ strategies }) => strategies))];
    await replaceNotice(hub, lost[0]!.id, { ...undelivered, strategies });
    for (const { id } of lost.slice(1)) await settleNotice(hub, id, wasPosted);
  }

  async function deliver(): Promise<void> {
    let room = isRobot ? ROBOTS.aMinute - (await postedInLastMinute(hub, temporal.taskQueue)) : Infinity;
    let unsent = await readWaiting();
    if (!webhook) {
      for (const { id } of unsent) await settleNotice(hub, id, false);
      return;
    }
    for (; unsent.some(isTooOld); unsent = await readWaiting()) {
      const lost = unsent.filter((notice) => isTooOld(notice) || isStandIn(notice));
      await giveUp(lost, false);
    }

    const refused: Unsent[] = [];
    let refusal: Fault | undefined;
    for (const notice of unsent) {
      if (refused.length >= REFUSALS_IN_A_ROW && notice !== unsent.at(-1)) continue;
      if (signal?.aborted || room-- <= 0) break;
      refusal = await orFault(sendNotice(config, notice));
      await noteAnswer(hub, config, refusal);
      if (refusal?.transient) throw refusal;
      if (refusal) refused.push(notice);
      else {
        await settleNotice(hub, notice.id, true);
        // The webhook works, so it was their own words that it refused.
        if (refused.length > 0) await giveUp(refused.splice(0), true);
      }
      if (isRobot) await sleep(ROBOTS.gap);
    }
    if (refusal) throw refusal;
  }

  if ((await readUnsent(hub, temporal.taskQueue, 1)).length > 0)
    await withLock(hub, lockName(hub, temporal.taskQueue, 'send notices'), deliver, signal);
}
