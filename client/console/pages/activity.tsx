// Who did what.
import type { VNode } from 'preact';
import { letterReason } from '../../../activities/contract/catalogue/letters.js';
import { phrases } from '../../../activities/contract/catalogue/text.js';
import { excerpt } from '../../../activities/contract/words.js';
import type { Action } from '../../../activities/hub/actions.js';
import type { Tone } from '../health.js';
import { paths, useVisit } from '../visit.js';
import { acting, actionOutcomes, actions, heads } from '../words.js';
import { Badge, Detail, Table, Time, Value } from './parts.js';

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
  const { month, bills, column, cause, reason, note, until } = input;
  const parts = [
    month,
    excerpt(bills ?? null, LONGEST_INPUT),
    column,
    cause && t(letterReason(cause)),
    reason,
    note,
    until && t(acting.endsAt(time(until))),
  ];
  const text = parts.filter(Boolean).join(' · ');
  return text ? <Value of={text} /> : null;
}

const Answer = ({ action: { outcome, answer } }: { action: Action }): VNode | null =>
  outcome === 'refused' || outcome === 'failed' ? <Detail lines={[answer]} /> : null;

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
      {action.kind === 'close' && action.outcome === 'refused' && <p>{t(acting.cannotClose)}</p>}
      <Answer action={action} />
    </div>
  );
}

export function Actions({ rows }: { rows: Action[] }): VNode {
  const { t, config } = useVisit();
  if (rows.length === 0) return <p class="muted">{t(acting.none)}</p>;
  return (
    <Table
      rows={rows}
      idOf={({ id }) => `action-${id}`}
      columns={[
        { head: heads.when, cell: ({ at }) => <Time at={at} /> },
        {
          head: heads.who,
          cell: ({ person, address }) => (
            <>
              {person ?? t(acting.thisMachine)}
              {person && <small>{address}</small>}
            </>
          ),
        },
        {
          head: heads.action,
          cell: (action) => (
            <>
              {t(kindOf(action))}
              <small>
                <Input action={action} />
              </small>
            </>
          ),
        },
        {
          head: heads.strategy,
          cell: ({ strategy }) =>
            strategy && config.strategies[strategy] ? (
              <a href={paths.strategy(strategy)}>{strategy}</a>
            ) : (
              (strategy ?? t(acting.allStrategies))
            ),
        },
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
