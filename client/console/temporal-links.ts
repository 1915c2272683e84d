// Where a job is in the Temporal UI.
import type { Request } from 'express';
import { JOB_KINDS } from '../../activities/contract/jobs.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { stepsOf } from '../../activities/systems.js';
import { Refused } from './refused.js';
import { strategyNamed, type Visit } from './visit.js';

const LIST_TIME = 10_000;

/** The page of its latest slice. Where Temporal knows of none, as once its history has expired, the owner's. */
export async function jobInTemporal(visit: Visit, { params }: Request): Promise<string> {
  const { backend, config } = visit;
  const [strategy, job] = [strategyNamed(visit, params.name), String(params.job)];
  if (!/^\w{1,12}$/.test(job)) throw new Refused('notFound');
  const owner = strategyId(config, strategy.name);
  const steps = stepsOf(strategy).length > 1 ? stepsOf(strategy) : [[]];
  const starts = JOB_KINDS.flatMap((kind) => steps.map((step) => [owner, kind, step, job].flat().join('-')));
  const query = starts.map((start) => `WorkflowId STARTS_WITH ${JSON.stringify(start)}`).join(' OR ');
  const search = { namespace: backend.namespace, query, pageSize: 1 };
  const found = await backend
    .temporal()
    .then((client) =>
      client.withDeadline(Date.now() + LIST_TIME, () => client.workflowService.listWorkflowExecutions(search)),
    )
    .catch(() => undefined);
  const id = found?.executions[0]?.execution?.workflowId ?? owner;
  return `${config.console.temporalUi}/namespaces/${encodeURIComponent(backend.namespace)}/workflows/${encodeURIComponent(id)}`;
}
