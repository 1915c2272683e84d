// What `kdflow check --offline` can say of a config that has loaded, with no server.
import { strategiesRead } from '../../../strategies/load/business-views/reading.js';
import type { Config, Strategy } from '../../../strategies/model.js';
import { zoneOf } from '../../contract/times.js';
import { problem } from '../../runtime/findings.js';
import { mergingKeys } from '../../targets/mysql/table-plan.js';
import { judgeView } from '../../views/lacks.js';
import type { Section } from './index.js';
import { describeSchedules } from './schedules.js';
import { viewFindings, type CheckedView } from './views.js';

export function* checkOffline(config: Config, only?: Strategy[]): Generator<Section> {
  const strategies = only ?? Object.values(config.strategies);
  const zone = zoneOf(config, strategies);
  for (const strategy of strategies) {
    const problems = strategy.kind === 'mirror' ? mergingKeys(strategy).map(problem) : [];
    yield { kind: 'strategy', name: strategy.name, findings: [...problems, describeSchedules(strategy, zone)] };
  }

  const views = config.businessViews
    .filter(({ file }) => file)
    .map((view): CheckedView => {
      const { lacks = view.unmade, emptyColumns = [] } = view.kept ? judgeView(view.kept, new Map()) : {};
      return { name: view.name, state: 'not made', strategies: strategiesRead(config, view), lacks, emptyColumns };
    });
  const findings = [...viewFindings(config, views, only)];
  if (findings.length > 0) yield { kind: 'views', name: config.hub.name, findings };
}
