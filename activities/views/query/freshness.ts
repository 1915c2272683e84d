// How far an answer can be trusted, from the hub's own records as its snapshot has them.
import type { Config } from '../../../strategies/model.js';
import { explain } from '../../contract/catalogue/problems.js';
import { queryNotes } from '../../contract/catalogue/queries.js';
import { sentences, type Text } from '../../contract/catalogue/text.js';
import { problemOf, statusOf } from '../../contract/health.js';
import { iso } from '../../contract/owner.js';
import { zoneOf } from '../../contract/times.js';
import type { Sql } from '../../databases/mysql/database.js';
import { readFactsOfAll } from '../../hub/facts.js';
import { readOwnerRecords } from '../../hub/owners.js';
import { readOwnApplied } from '../../hub/strategies.js';
import type { Freshness } from './model.js';

export async function readFreshness(db: Sql, config: Config, strategies: string[]): Promise<Freshness> {
  const all = (await readOwnApplied(db, config)).filter(({ retired }) => !retired);
  const now = all[0]?.readAt ?? Date.now();
  const [sources, warnings]: [Freshness['sources'], Text[]] = [[], []];
  const known = all.filter(({ definition }) => strategies.includes(definition.name));
  const [records, facts] = [await readOwnerRecords(db, known), await readFactsOfAll(db, config, known)];
  for (const strategy of strategies) {
    const at = known.findIndex(({ definition }) => definition.name === strategy);
    const status = at < 0 ? undefined : statusOf(records[at]!, facts[at]!, now);
    // A change to a closed month is in the table as it is in Kingdee.
    const problems = status?.problemDetails.filter(({ kind }) => kind !== 'closed-month') ?? [
      problemOf('setup', { key: 'notApplied', args: undefined }),
    ];
    const syncedAt = status?.lastGoodSync ?? status?.watermark;
    sources.push({ strategy, syncedAt, verdict: status?.lastVerification, problems });
    const said = problems.map(explain).map(({ what, means }) => sentences(what, means));
    if (status?.paused) said.push(queryNotes.paused);
    warnings.push(...said.map((text) => sentences({ en: `${strategy}:`, zh: `${strategy}：` }, text)));
  }
  const times = sources.map(({ syncedAt }) => syncedAt);
  const read = strategies.flatMap((name) => config.strategies[name] ?? []);
  const syncedAt = times.includes(undefined) ? undefined : times.sort()[0];
  return { readAt: iso(now), timeZone: zoneOf(config, read), syncedAt, sources, warnings };
}
