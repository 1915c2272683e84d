// What `kdflow check` says of the business views.
import type { Config, Strategy } from '../../../strategies/model.js';
import { viewFiles } from '../../../strategies/view-files.js';
import { describeLacks } from '../../contract/catalogue/views.js';
import { notice, ok, problem, type Finding, type Findings } from '../../runtime/findings.js';
import { describeViews, type DescribedView } from '../../views/dictionary.js';
import { adviceFor } from '../../views/advice.js';
import type { HubPlan } from '../apply/index.js';
import { VIEWS } from '../apply/step.js';

export type CheckedView = Pick<DescribedView, 'name' | 'state' | 'strategies' | 'lacks' | 'emptyColumns'>;

/** Nobody needs telling of a view whose first source they do not mirror. */
function isWanted(config: Config, { name, state, lacks }: CheckedView): boolean {
  const { file, kept } = config.businessViews.find((view) => view.name === name)!;
  const first = viewFiles().find((one) => one.name === file)?.sources[0]!.name;
  return (
    kept !== undefined ||
    state !== 'not made' ||
    !lacks.some(({ why, source }) => why === 'missing' && source === first)
  );
}

/** `absent` has the fields that Kingdee does not give, by strategy. */
export async function* checkViews(
  { hub: { db, config }, problems }: HubPlan,
  absent: Map<string, string[]>,
  only?: Strategy[],
): Findings {
  const refused = problems.filter(({ strategy }) => strategy === VIEWS);
  yield* refused.map(({ message }) => problem(message));
  const findings = [...viewFindings(config, await describeViews(db, config, absent), only)];
  yield* findings.filter(({ level }) => level !== 'ok' || refused.length === 0);
}

export function* viewFindings(config: Config, views: CheckedView[], only?: Strategy[]): Generator<Finding> {
  const isChosen = ({ strategies }: CheckedView): boolean =>
    only?.some(({ name }) => strategies.includes(name)) ?? true;
  const fine: string[] = [];
  for (const view of views.filter((one) => isChosen(one) && isWanted(config, one))) {
    // The rest of the check says what has yet to be applied and loaded.
    const lacks = view.lacks.filter(
      ({ why }) => why !== 'notApplied' && (why !== 'unloaded' || view.state !== 'not made'),
    );
    const said = [describeLacks(lacks).en, ...adviceFor(config, { ...view, lacks })].filter(Boolean).join(' ');
    if (!said) fine.push(view.name);
    else yield (lacks.some(({ why }) => why === 'failed') ? problem : notice)(`${view.name}: ${said}`);
  }
  if (fine.length > 0) yield ok(`These have all that they need: ${fine.join(', ')}.`);
}
