import { condition } from '@temporalio/workflow';

/** It only runs, for as long as the hub is away. That tells other workers that the notice has been sent. */
export function hubAway(): Promise<void> {
  return condition(() => false);
}
