// That the hub is away is the one notice that cannot go through the hub. Workers agree on who sends it through Temporal,
// which lets only one of them start a workflow with a given id.
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import type { Config } from '../../../strategies/model.js';
import { problems } from '../../contract/catalogue/problems.js';
import type { Notice } from '../../contract/notices.js';
import { orFault } from '../../runtime/findings.js';
import { sendNotice } from '../../runtime/notices.js';
import { hubProblem } from '../overview.js';

const ANSWER_TIME = 10_000;

export interface HubOutage {
  /** After each attempt to use the hub. */
  note(error?: Error): Promise<void>;
  /** Once the hub is back: the outage that is to be recorded there, if that falls to this worker. */
  ended(): Promise<{ notice: Notice; unsent: boolean; forget(): void } | undefined>;
}

export function watchHub(config: Config, client: Client): HubOutage {
  const { taskQueue } = config.temporal;
  // No strategy's id has a dot.
  const workflowId = `${taskQueue}.hub-away`;
  const inTime = <T>(call: () => Promise<T>): Promise<T> => client.withDeadline(Date.now() + ANSWER_TIME, call);
  let awaySince: number | undefined;
  /** At the start too, since an earlier worker may have left the workflow. */
  let mayBeMarked = true;
  let outage: { notice: Notice; unsent: boolean; mine: boolean } | undefined;

  const noticeOf = (detail: string, at: number): Notice => ({
    ...problems.hubAway({ detail }),
    ...{ event: 'failing', strategies: Object.keys(config.strategies), path: '/', at },
  });

  async function begin(notice: Notice): Promise<void> {
    const staticSummary = 'The hub is away, and people have been told. A worker ends this when it is back.';
    const start = () => client.workflow.start('hubAway', { workflowId, taskQueue, staticSummary });
    const error = await inTime(start).then(
      () => undefined,
      (error: unknown) => error,
    );
    // With Temporal away as well, a notice from each worker is better than none.
    const isTaken = error instanceof WorkflowExecutionAlreadyStartedError;
    outage = { notice, unsent: !isTaken, mine: !isTaken && error !== undefined };
    mayBeMarked = true;
  }

  /** Only one worker's attempt to terminate it succeeds. */
  async function unmark(): Promise<void> {
    const handle = client.workflow.getHandle(workflowId);
    try {
      const { startTime } = await inTime(() => handle.describe());
      await inTime(() => handle.terminate('The hub is back'));
      outage = { notice: noticeOf('', startTime.getTime()), unsent: false, ...outage, mine: true };
      mayBeMarked = false;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) mayBeMarked = false;
    }
  }

  return {
    async note(error) {
      if (!error || hubProblem(error).key !== 'hubAway') return void (awaySince = undefined);
      awaySince ??= Date.now();
      if (!config.webhook || Date.now() - awaySince < config.timing.workerTimeout) return;
      if (!outage) await begin(noticeOf(error.message, awaySince));
      const current = outage;
      if (current?.unsent) current.unsent = (await orFault(sendNotice(config, current.notice)))?.transient ?? false;
    },
    async ended() {
      // A hub that is read-only can be read, but is not back.
      if (awaySince !== undefined || !config.webhook) return undefined;
      if (mayBeMarked) await unmark();
      if (outage && (outage.mine || outage.unsent)) return { ...outage, forget: () => (outage = undefined) };
      if (!mayBeMarked) outage = undefined;
      return undefined;
    },
  };
}
