// Who did what.
import type { VNode } from 'preact';
import { phrases, type Text } from '../../../activities/contract/catalogue/text.js';
import { excerpt } from '../../../activities/contract/words.js';
import { labelOf } from '../../../activities/display/columns.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { PAUSE_ENDED, type Action } from '../../../activities/hub/actions.js';
import { actionsOf } from '../action-record.js';
import type { Tone } from '../health.js';
import { PAGE_SIZE, useVisit, type Visit } from '../visit.js';
import { acting, actionOutcomes, actions, ops } from '../words/actions.js';
import { frame, heads } from '../words/frame.js';
import { tableOf } from './cells.js';
import type { Page } from './layout.js';
import { Badge, Card, Detail, Heading, StrategyLink, Table, Time, Value } from './parts.js';

type State = keyof typeof actionOutcomes;

const TONES: Record<State, Tone> = {
  ...{ asked: 'idle', started: 'busy', noWorker: 'warn', paused: 'warn', done: 'busy' },
  ...{ unchanged: 'idle', cancelled: 'warn', refused: 'bad', failed: 'bad', unconfirmed: 'bad' },
};
const LONGEST_INPUT = 300;

const kindOf = ({ kind }: Action): Text =>
  kind === PAUSE_ENDED ? ops.pauseEnded : actions[kind as keyof typeof actions];

/** What it waits for is judged now, so that it is never out of date. */
function stateOf({ overview }: Visit, { kind, outcome, answers }: Action): State {
  const awaited = overview!.strategies.filter(({ strategy }) => answers[strategy] === null);
  if (outcome !== 'started' || awaited.length === 0) return outcome;
  if (overview!.workers === 0) return 'noWorker';
  return kind !== 'pause' && kind !== 'resume' && awaited.every(({ paused }) => paused) ? 'paused' : outcome;
}

function Input({ action: { input, strategy } }: { action: Action }): VNode | null {
  const { t, time, config } = useVisit();
  const { month, bills, column, cause, causeZh, reason, note, until, by } = input;
  const parts = [
    month,
    excerpt(bills ?? null, LONGEST_INPUT),
    column && t(labelOf(tableOf(config.strategies[strategy ?? '']), column)),
    cause && t({ en: cause, zh: causeZh ?? cause }),
    reason,
    note,
    by && t(ops.pausedBy(by)),
    until && t(acting.endsAt(time(until))),
  ];
  const text = parts.filter(Boolean).join(' · ');
  return text ? <Value of={text} /> : null;
}

/** Strategies that answered alike share a line. */
function Answer({ action: { outcome, answer, answers, input } }: { action: Action }): VNode {
  const { t } = useVisit();
  const each = Object.entries(answers);
  const alike = new Map<string, { said: Text; from: string[] }>();
  for (const [strategy, one] of each) {
    if (one?.said?.en)
      alike.set(one.said.en, { said: one.said, from: [...(alike.get(one.said.en)?.from ?? []), strategy] });
  }
  const lines = [...alike.values()].map(({ said, from }) => (from.length < each.length ? ops.about(from, said) : said));
  if (input.said) lines.unshift({ en: input.said, zh: input.saidZh! });
  const wentWrong = outcome === 'refused' || outcome === 'unconfirmed';
  return (
    <>
      {lines.map((line) => (
        <p>
          <Value of={t(line)} />
        </p>
      ))}
      <Detail lines={[wentWrong ? answer : null, ...new Set(each.map(([, one]) => one?.detail))]} />
    </>
  );
}

/** An open page follows the outcome. */
export function JustDone({ action }: { action: Action }): VNode {
  const visit = useVisit();
  const [{ t }, state] = [visit, stateOf(visit, action)];
  return (
    <div id="done" class={`notice ${TONES[state]}`} role="status" data-region>
      <p>
        <strong>{t(phrases(kindOf(action), actionOutcomes[state]))}</strong>{' '}
        <span class="aside">
          · {t(action.strategy ? nameOfStrategy(visit.config, action.strategy) : acting.allStrategies)} ·{' '}
          <Time at={action.at} />
        </span>
      </p>
      <Answer action={action} />
    </div>
  );
}

export function Actions({ rows, paged }: { rows: Action[]; paged?: boolean }): VNode {
  const visit = useVisit();
  const { t, config } = visit;
  const strategyOf = ({ strategy }: Action): VNode | string =>
    strategy && config.strategies[strategy] ? <StrategyLink name={strategy} /> : (strategy ?? t(acting.allStrategies));
  return (
    <Table
      rows={rows}
      paged={paged}
      empty={acting.none}
      idOf={({ id }) => `action-${id}`}
      columns={[
        { head: heads.when, cell: ({ at }) => <Time at={at} /> },
        {
          head: heads.who,
          cell: (row) => row.person ?? t(row.kind === PAUSE_ENDED ? ops.nobody : acting.thisMachine),
          note: (row) => row.person && row.address,
        },
        { head: heads.action, cell: (action) => t(kindOf(action)), note: (action) => <Input action={action} /> },
        { head: heads.strategy, cell: strategyOf },
        {
          head: heads.outcome,
          cell: (action) => (
            <>
              <Badge tone={TONES[stateOf(visit, action)]} label={actionOutcomes[stateOf(visit, action)]} />
              <Answer action={action} />
            </>
          ),
        },
      ]}
    />
  );
}

export async function activityPage({ t, backend, skip }: Visit): Promise<Page> {
  const rows = await actionsOf(backend, { limit: PAGE_SIZE + 1, skip });
  const content = (
    <>
      <Heading title={t(frame.activity)} />
      <Card>
        <Actions rows={rows} paged />
        <small>{t(acting.onlyHere)}</small>
      </Card>
    </>
  );
  return { title: frame.activity, section: 'activity', live: true, content };
}
