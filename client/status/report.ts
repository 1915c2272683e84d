// What `kdflow status` prints, in the config's language.
import type { Overview, StrategyOverview } from '../../activities/admin/overview.js';
import { frame } from '../../activities/contract/catalogue/notices.js';
import { explain } from '../../activities/contract/catalogue/problems.js';
import { remarks } from '../../activities/contract/catalogue/remarks.js';
import { headings, status } from '../../activities/contract/catalogue/status.js';
import { names, sentences, type Text } from '../../activities/contract/catalogue/text.js';
import type { Problem, StrategyStatus } from '../../activities/contract/health.js';
import { showTime, zoneOf } from '../../activities/contract/times.js';
import { groupBy } from '../../activities/runtime/collections.js';
import type { Config } from '../../strategies/model.js';
import { hanging, table } from '../table.js';
import { isInPart, rowFor, type View } from './rows.js';

/** When more strategies than this have the same thing to say, it is said once. */
const SAID_APART = 3;

export function statusReport(config: Config, overview: Overview, now: number): string {
  const { language } = config;
  const { strategies, frozen = [] } = overview;
  const zone = zoneOf(
    config,
    strategies.map(({ strategy }) => config.strategies[strategy]!),
  );
  const view: View = { language, now, time: (iso) => showTime(iso, zone) };
  const lines = (texts: Text[]): string[] => texts.map((text) => hanging('', text[language]));

  const head = Object.values(headings).map((heading) => heading[language]);
  const rows = strategies.map((one) => rowFor(one, view));
  const columns = rows.some((row) => row.at(-1)) ? head.length : -1;
  const quiet = strategies.flatMap(({ strategy, quietUntil }) =>
    quietUntil ? [[config.strategies[strategy]!.from, quietUntil] as const] : [],
  );
  const foot = sentences(
    overview.healthy && status.healthy,
    status.zone(zone),
    strategies.some(({ rowsEstimated }) => rowsEstimated) && status.estimated,
    strategies.some(isInPart) && status.inPart,
  );
  return [
    [table(head.slice(0, columns), rows)],
    lines(strategies.length === 1 ? timesOf(strategies[0]!, view) : []),
    ...problemBlocks(overview, view),
    [
      ...lines([...new Map(quiet)].map(([connection, until]) => status.quiet(connection, view.time(until)))),
      ...byStrategy(
        strategies.flatMap((one) => remarksOn(one, view)),
        view,
      ),
      ...lines(frozen.length > 0 ? [status.frozen(frozen)] : []),
    ],
    lines([foot]),
  ]
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n');
}

function timesOf({ lastGoodSync, nextRun, lastVerification: verdict }: StrategyOverview, view: View): Text[] {
  return [
    lastGoodSync && status.lastSync(view.time(lastGoodSync)),
    nextRun && status.nextRun(view.time(nextRun)),
    verdict && status.lastVerdict(view.time(verdict.at), verdict.text.summary),
  ].flatMap((text) => text || []);
}

/** `more` are labelled lines under it. */
interface Said {
  strategy?: string;
  text: string;
  more?: [label: string, text: string | undefined][];
}

function byStrategy(all: Said[], { language }: View): string[] {
  return [...groupBy(all, ({ text, more }) => JSON.stringify([text, more]))].flatMap(([, same]) => {
    const whose = same.flatMap(({ strategy }) => strategy ?? []);
    const together = same.length > SAID_APART && {
      ...same[0]!,
      strategy: names(whose.slice(0, 2), whose.length)[language],
    };
    return (together ? [together] : same).flatMap(({ strategy, text, more = [] }) => [
      ...wrapped(strategy ? strategy + status.colon[language] + text : text),
      ...more.flatMap(([label, line]) => (line ? hanging(`  ${label}`, line) : [])),
    ]);
  });
}

/** A line that is too long breaks before the command that ends it, so that this can be copied whole. */
function wrapped(line: string): string[] {
  const [, words, command] = /^(.*:) (kdflow [\w -]+)$/.exec(line) ?? [];
  const whole = hanging('', line);
  return command && whole.includes('\n') ? [hanging('', words!), hanging('    ', command)] : [whole];
}

/** Problems that have the same remedy stand together, above it. */
function problemBlocks(overview: Overview, view: View): string[][] {
  const { language } = view;
  type Holder = Pick<StrategyStatus, 'problems' | 'problemDetails'> & { strategy?: string };
  const all = ([overview, ...overview.strategies] as Holder[]).flatMap(({ strategy, problems, problemDetails }) =>
    problemDetails.map((problem, index) => ({ ...explain(problem), ...said(problem, problems[index]!), strategy })),
  );

  /** Monitors match on the English line, which has the detail and the command in it. */
  function said(problem: Problem, line: string): Said {
    const { what, detail, command } = explain(problem);
    if (language === 'en') return { text: line };
    return {
      text: what[language],
      more: [
        [frame.detail[language], detail],
        [status.command[language], command],
      ],
    };
  }

  return [...groupBy(all, ({ means, remedy }) => means.en + remedy.en)].map(([, same]) => [
    ...byStrategy(same, view),
    hanging(`  ${frame.means[language]}`, same[0]!.means[language]),
    hanging(`  ${frame.remedy[language]}`, same[0]!.remedy[language]),
  ]);
}

function remarksOn(overview: StrategyOverview, view: View): Said[] {
  const { strategy, ignoredSignals = [], absentFields = [] } = overview;
  return [
    ...(overview.remarks ?? []),
    ...ignoredSignals.map(({ at, message }) => status.ignored(view.time(at), message)),
    ...(absentFields.length > 0 ? [remarks.absentFields(absentFields)] : []),
  ].map((text) => ({ strategy, text: text[view.language] }));
}
