// For a copy of a business view, which must read neither a view that is behind nor one that refuses.
import { DateTime } from 'luxon';
import { readingOf } from '../../strategies/load/business-views/reading.js';
import { shortDigest } from '../../strategies/load/business-views/sources.js';
import type { Config } from '../../strategies/model.js';
import { viewFiles } from '../../strategies/view-files.js';
import type { BusinessView } from '../../strategies/view-model.js';
import { describeLacks } from '../contract/catalogue/views.js';
import type { Database } from '../databases/mysql/database.js';
import { Fault } from '../runtime/fault.js';
import type { Systems } from '../systems.js';
import type { ViewVersion } from '../targets/follower.js';
import { followViews } from './follow.js';
import { refusing } from './lacks.js';
import { readStoredViews, type StoredView, type ViewState } from './store.js';

interface Reader {
  config: Config;
  systems: Systems;
  hub: Database;
  signal: AbortSignal;
}

/** Of a shipped view, says what has changed in it. The user's own may read anything. */
export async function requireCurrentView(
  { config, systems, hub, signal }: Reader,
  name: string,
): Promise<ViewVersion | undefined> {
  const view = config.businessViews.find((one) => one.name === name)!;
  const { shipped } = readingOf(config, view);
  const isChosen = (stored: StoredView): boolean => shipped.some((one) => one.name === stored.name);
  await followViews(systems.hub, config, { signal, isChosen });
  const stored = (await readStoredViews(hub, config)).filter(isChosen);
  const refuses = stored.find(({ answers }) => !answers);
  if (refuses ?? stored.length < shipped.length) {
    const lacks = refusing(refuses?.state.lacks ?? [{ why: 'nameTaken' }]);
    const passes = lacks.every(({ why }) => why === 'unloaded' || why === 'reloading');
    const message = `The view ${refuses?.name ?? name} gives no figures, so its copy stays as it is. ${describeLacks(lacks).en}`;
    throw new Fault(passes ? 'Waiting' : 'Config', message.trim());
  }
  return view.kept && versionOf(view, stored[0]!.state);
}

function versionOf({ file, kept }: BusinessView, state: ViewState): ViewVersion {
  const { lacks, rewritten = [] } = state;
  const { columns } = viewFiles().find(({ name }) => name === file)!;
  // Days overdue and finished months change at midnight.
  const goesByDay = kept!.isHistory || columns.some(({ daysSince }) => daysSince);
  const today = goesByDay && kept!.dataCentres.map(({ timeZone }) => DateTime.now().setZone(timeZone).toISODate());
  const steps = rewritten.length > 0 ? rewritten : [{ id: JSON.stringify(state), bills: [] }];
  // Every row shows what the view lacks.
  const marks = steps.map(({ id }) => shortDigest([id, lacks, today]));
  return {
    mark: marks.at(-1)!,
    billsSince: (mark) =>
      marks.includes(mark) ? steps.slice(marks.indexOf(mark) + 1).flatMap(({ bills }) => bills) : undefined,
  };
}
