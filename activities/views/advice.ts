// What a person can do about what a view lacks.
import type { Config } from '../../strategies/model.js';
import type { Lack } from '../../strategies/view-model.js';
import type { DescribedView } from './dictionary.js';
import { refusing } from './lacks.js';

export function adviceFor(
  config: Config,
  { name, lacks, emptyColumns }: Pick<DescribedView, 'name' | 'lacks' | 'emptyColumns'>,
): string[] {
  const { file, kept } = config.businessViews.find((view) => view.name === name)!;
  const those = (...whys: Lack['why'][]): Lack[] => refusing(lacks).filter(({ why }) => whys.includes(why));
  const listed = (names: (string | undefined)[], between = ', '): string => [...new Set(names)].join(between);
  const toWaive = listed(those('missing', 'filtered', 'unstored').map(({ source }) => source));
  const toLoad = listed(
    those('unloaded').map((lack) => ('strategy' in lack ? lack.strategy : '')),
    ' ',
  );
  const canWaive = file && (kept ?? those('missing').some(({ connection }) => connection));
  return [
    emptyColumns.length > 0 && `These columns are NULL, for lack of a field: ${emptyColumns.join(', ')}.`,
    canWaive && toWaive && `To take the figures as they are, set views: { ${file}: { waive: [${toWaive}] } }`,
    those('absent').length > 0 &&
      "Restore the Kingdee user's right to such a field, or list it under its strategy's waive.",
    file && those('nameTaken').length > 0 && `To give the view another, set views: { ${file}: { name: NEW_NAME } }`,
    those('notApplied').length > 0 ? 'Run: kdflow apply' : toLoad && `Run: kdflow backfill ${toLoad}`,
    file && those('failed').length > 0 && `It is tried again by itself, or now with: kdflow views ${name} --refill`,
  ].flatMap((advice) => advice || []);
}
