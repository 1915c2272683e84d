// Who did what.
import type { VNode } from 'preact';
import { phrases } from '../../../activities/contract/catalogue/text.js';
import { remarks } from '../../../activities/contract/catalogue/tie-outs.js';
import { excerpt } from '../../../activities/contract/words.js';
import { readActions, type Action } from '../../../activities/hub/actions.js';
import type { Tone } from '../health.js';
import { PAGE_SIZE, useVisit, type Visit } from '../visit.js';
import { acting, actionOutcomes, actions, frame, heads } from '../words.js';
import type { Page } from './layout.js';
import { Badge, Card, Detail, Heading, StrategyLink, Table, Time, Value } from './parts.js';

const TONES: Record<Action['outcome'], Tone> = {
  asked: 'idle',
  done: 'busy',
  started: 'busy',
  waiting: 'warn',
  refused: 'bad',
  failed: 'bad',
};
const LONGEST_INPUT = 300;

const kindOf = ({ kind }: Action) => actions[kind as keyof typeof actions];

function Input({ action: { input } }: { action: Action }): VNode | null {
  const { t, time } = useVisit();
  const { month, bills, column, cause, causeZh, reason, note, until } = input;
  const parts = [
    month,
    excerpt(bills ?? null, LONGEST_INPUT),
    column,
    cause && t({ en: cause, zh: causeZh ?? cause }),
    reason,
    note,
    until && t(acting.endsAt(time(until))),
  ];
  const text = parts.filter(Boolean).join(' · ');
  return text ? <Value of={text} /> : null;
}

function Answer({ action: { outcome, answer, input } }: { action: Action }): VNode | null {
  const { t } = useVisit();
  if (input.said) return <p>{t({ en: input.said, zh: input.saidZh! })}</p>;
  return outcome === 'refused' || outcome === 'failed' ? <Detail lines={[answer]} /> : null;
}

export function JustDone({ action }: { action: Action }): VNode {
  const { t } = useVisit();
  return (
    <div class={`notice ${TONES[action.outcome]}`} role="status">
      <p>
        <strong>{t(phrases(kindOf(action), actionOutcomes[action.outcome]))}</strong>{' '}
        <span class="aside">
          · {action.strategy ?? t(acting.allStrategies)} · <Time at={action.at} />
        </span>
      </p>
      {action.kind === 'sign-gaps' && action.outcome === 'refused' && <p>{t(remarks.changed)}</p>}
      <Answer action={action} />
    </div>
  );
}

export function Actions({ rows, paged }: { rows: Action[]; paged?: boolean }): VNode {
  const { t, config } = useVisit();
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
          cell: (row) => row.person ?? t(acting.thisMachine),
          note: (row) => row.person && row.address,
        },
        { head: heads.action, cell: (action) => t(kindOf(action)), note: (action) => <Input action={action} /> },
        { head: heads.strategy, cell: strategyOf },
        {
          head: heads.outcome,
          cell: (action) => (
            <>
              <Badge tone={TONES[action.outcome]} label={actionOutcomes[action.outcome]} />
              <Answer action={action} />
            </>
          ),
        },
      ]}
    />
  );
}

export async function activityPage({ t, backend, config, skip }: Visit): Promise<Page> {
  const rows = await readActions(backend.hub(), config.temporal.taskQueue, { limit: PAGE_SIZE + 1, skip });
  const content = (
    <>
      <Heading title={t(frame.activity)} />
      <Card>
        <Actions rows={rows} paged />
        <small>{t(acting.onlyHere)}</small>
      </Card>
    </>
  );
  return { title: frame.activity, section: 'activity', content };
}
