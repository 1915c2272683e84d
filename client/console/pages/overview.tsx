// "Is everything fine?"
import type { VNode } from 'preact';
import type { Overview, StrategyOverview } from '../../../activities/admin/overview.js';
import { names, phrases, type Text } from '../../../activities/contract/catalogue/text.js';
import { nameOfPause } from '../../../activities/contract/owner.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { healthOf, isAnythingAway, TONES, type Tone } from '../health.js';
import { subtitleOf } from '../subtitles.js';
import { useVisit, type Visit } from '../visit.js';
import { acting, ops } from '../words/actions.js';
import { frame, heads } from '../words/frame.js';
import { answers } from '../words/health.js';
import { Systems, type Page } from './layout.js';
import { Act, Ago, Card, StrategyLink, Table } from './parts.js';
import { hasTroubles, hasVerdicts, Health, LastVerdict, Now, Troubles } from './status.js';

const NAMED = 5;
const MARKS: Record<Tone, string> = {
  good: 'M7.5 12.5l3 3 6-6.5',
  bad: 'M12 7v6m0 3.5v.5',
  warn: 'M12 7v6m0 3.5v.5',
  busy: 'M12 7v5l3 2',
  idle: 'M9.5 8.5v7m5-7v7',
};

function answerOf({ t, config }: Visit, overview: Overview): { tone: Tone; line: Text; more?: Text } {
  const { strategies, workers } = overview;
  if (workers === undefined) return { tone: 'bad', line: answers.cannotTell };
  if (workers === 0) return { tone: 'bad', line: answers.stopped, more: answers.lastKnown };
  if (isAnythingAway(overview) || strategies.some(({ phase }) => phase === 'unknown'))
    return { tone: 'bad', line: answers.cannotTell, more: answers.lastKnown };
  if (strategies.length === 0) return { tone: 'idle', line: answers.none };

  const judged = byHealth(overview).map((seen) => ({ name: seen.strategy, ...healthOf(overview, seen) }));
  const { tone } = judged[0]!;
  if (tone === 'good') return { tone, line: answers.fine, more: answers.allHealthy(judged.length) };
  const needAttention = judged.filter((each) => each.tone === 'bad' || each.tone === 'warn');
  const some = needAttention.length > 0 ? needAttention : judged.filter((each) => each.tone !== 'good');
  const more = names(
    some.slice(0, NAMED).map(({ name }) => t(nameOfStrategy(config, name))),
    some.length,
  );
  if (some === needAttention) return { tone, more, line: answers.attention(some.length, judged.length) };
  const labels = [...new Set(some.map(({ label }) => label))];
  const counts = labels.map((label) => answers.inState(some.filter((each) => each.label === label).length, label));
  return { tone, more, line: answers.held(phrases(...counts)) };
}

/** Gravest first. */
function byHealth(overview: Overview): StrategyOverview[] {
  const rank = (seen: StrategyOverview): number => TONES.indexOf(healthOf(overview, seen).tone);
  return overview.strategies.toSorted((a, b) => rank(a) - rank(b));
}

export function overviewPage(visit: Visit): Page {
  const { overview, t } = visit;
  const { tone, line, more } = answerOf(visit, overview!);
  const content = (
    <>
      <div class={`answer ${tone}`} role="status">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <circle cx="12" cy="12" r="11" fill="currentColor" />
          <path
            d={MARKS[tone]}
            fill="none"
            stroke="#fff"
            stroke-width="2"
            stroke-linecap="round"
            stroke-linejoin="round"
          />
        </svg>
        <div>
          <h1>{t(line)}</h1>
          {more && <p>{t(more)}</p>}
        </div>
      </div>
      <Systems />
      {overview!.workers !== undefined && overview!.strategies.length > 0 && <Strategies overview={overview!} />}
    </>
  );
  return { title: frame.overview, section: 'overview', live: true, ownsSystems: true, content };
}

function Strategies({ overview }: { overview: Overview }): VNode {
  const { t, config, person } = useVisit();
  const ofAll = overview.strategies.flatMap(({ paused }) => paused?.each?.filter(({ all }) => all) ?? []);
  const buttons = person!.mayAct && (
    <div class="row">
      {[...new Map(ofAll.map((pause) => [nameOfPause(pause), pause]))].map(([pause, { reason, by }]) => (
        <Act kind="resume" fields={{ pause, reason }} label={ops.liftAll(reason, by)} />
      ))}
      <a class="button" href="/pause">
        {t(acting.pauseAll)}
      </a>
    </div>
  );
  return (
    <Card title={heads.strategies} aside={buttons}>
      <Table
        rows={byHealth(overview)}
        idOf={({ strategy }) => `strategy-${strategy}`}
        columns={[
          {
            head: heads.strategy,
            cell: ({ strategy }) => <StrategyLink name={strategy} />,
            note: ({ strategy }) => t(subtitleOf(config.strategies[strategy]!)),
          },
          { head: heads.health, cell: (seen) => <Health seen={seen} /> },
          { head: heads.lastGoodSync, cell: (seen) => <Ago at={seen.lastGoodSync} /> },
          {
            head: heads.verdict,
            cell: (seen) => hasVerdicts(config.strategies[seen.strategy]!) && <LastVerdict seen={seen} />,
          },
          { head: heads.now, cell: (seen) => <Now seen={seen} /> },
        ]}
        more={(seen) => hasTroubles(seen) && <Troubles seen={seen} />}
      />
    </Card>
  );
}
