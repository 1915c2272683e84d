import { planApply, type ApplyOptions } from '../../activities/admin/apply/index.js';
import { ATTRIBUTE_NAMES } from '../../activities/admin/apply/search-attributes.js';
import { makeAll, repeatsIn, type ApplyStep } from '../../activities/admin/apply/step.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { applyLock } from '../../activities/hub/applying.js';
import { withLock } from '../../activities/databases/mysql/locks.js';
import type { Systems } from '../../activities/systems.js';
import type { Invocation } from '../invocation.js';
import { paragraph } from '../table.js';
import type { Terminal } from '../terminal.js';

type Options = ApplyOptions & { json?: boolean };

export function applyCommand(invocation: Invocation, options: Options): Promise<void> {
  return withLocalSystems(invocation.config(), (systems) =>
    withLock(systems.hub, applyLock(systems.hub), () => apply(invocation, systems, options)),
  );
}

/** The caller holds the hub's lock for it. */
export async function apply(invocation: Invocation, systems: Systems, options: Options): Promise<void> {
  const plan = await planApply(systems, () => invocation.temporal(), options);
  await makeSteps(invocation.terminal, plan.steps, options);
  if (options.dryRun || plan.searchable) return;
  invocation.terminal.say(
    `To search by strategy and phase, add the Keyword search attributes ${ATTRIBUTE_NAMES.join(' and ')} to the namespace, and apply again.`,
  );
}

export async function makeSteps(
  terminal: Terminal,
  steps: ApplyStep[],
  { dryRun = false, json }: Options,
): Promise<void> {
  const { isRepeat, sumUp } = repeatsIn(steps);
  const made: ApplyStep[] = [];
  function tell(step: ApplyStep): void {
    made.push(step);
    if (json || !step.description) return;
    if (dryRun) terminal.print(`-- ${step.description}${step.sql ? `\n${step.sql};` : ''}`);
    else if (!isRepeat(step)) terminal.print(step.description);
  }
  if (dryRun) steps.forEach(tell);
  else {
    await makeAll(steps, tell).finally(() => {
      for (const line of json ? [] : sumUp(made)) terminal.print(paragraph(line));
      if (made.length < steps.length) terminal.say(describeStop(steps.filter((step) => !made.includes(step))));
    });
  }
  const changes = steps.filter(({ description }) => description).map(({ description, sql }) => ({ description, sql }));
  if (json) terminal.json({ dryRun, changes });
  else if (changes.length === 0) terminal.print('Everything already matches the config.');
  else if (dryRun) terminal.print('-- Dry run: nothing was changed.');
}

const STEPS_NAMED = 5;

function describeStop(left: ApplyStep[]): string {
  const named = left.flatMap(({ description }) => description ?? []);
  const more = named.length > STEPS_NAMED ? [`and ${named.length - STEPS_NAMED} more`] : [];
  const lines = [...named.slice(0, STEPS_NAMED), ...more].map((line) => `  ${line}`);
  return [
    'The apply stopped half way, and what it has made stays. Put the cause below right, then run it again: kdflow apply',
    ...(lines.length > 0 ? ['Not made yet:', ...lines] : []),
  ].join('\n');
}
