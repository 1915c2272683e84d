// For a copy of a business view, which must read neither a view that is behind nor one that refuses.
import { DateTime } from 'luxon';
import { readingOf } from '../../strategies/load/business-views/reading.js';
import { shortDigest } from '../../strategies/load/business-views/sources.js';
import type { Config } from '../../strategies/model.js';
import { describeLacks } from '../contract/catalogue/views.js';
import type { Database } from '../databases/mysql/database.js';
import { Fault } from '../runtime/fault.js';
import type { Systems } from '../systems.js';
import { followViews } from './follow.js';
import { refusing } from './lacks.js';
import { readStoredViews, type StoredView } from './store.js';

interface Reader {
  config: Config;
  systems: Systems;
  hub: Database;
  signal: AbortSignal;
}

/** Of a shipped view, gives a digest that changes whenever its rows may have. The user's own may read anything. */
export async function requireCurrentView(
  { config, systems, hub, signal }: Reader,
  name: string,
): Promise<string | undefined> {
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
  // Days overdue and finished months change at midnight.
  const today = view.kept?.dataCentres.map(({ timeZone }) => DateTime.now().setZone(timeZone).toISODate());
  return today && shortDigest([stored, today]);
}
