// Dead letters: by reason, and those of one reason.
import type { VNode } from 'preact';
import { awaitsLookup, letterKinds, letterReason } from '../../../activities/contract/catalogue/letters.js';
import { phrases } from '../../../activities/contract/catalogue/text.js';
import { grouped } from '../../../activities/contract/words.js';
import type { LetterCause, LetterGroup, OpenLetter } from '../../../activities/hub/dead-letters.js';
import { fromUtc } from '../../../activities/hub/runs.js';
import type { Strategy } from '../../../strategies/model.js';
import { paths, pathWith, useVisit, type Visit } from '../visit.js';
import { frame, heads, letters as words } from '../words.js';
import type { Page } from './layout.js';
import { Act, Badge, BillLink, Card, Heading, Hidden, PAGE_SIZE, Pager, Table, Time, Value } from './parts.js';

const fieldsOf = ({ step, kind, column, reason }: LetterCause) => ({
  ...{ step: step || undefined, kind, column: column ?? undefined, cause: reason },
});
const columnOf = ({ step, column }: LetterCause): string => [step, column].filter(Boolean).join(': ');

/** A push's bills are its mirror's. */
export const tracedIn = (strategy: Strategy): string => (strategy.kind === 'push' ? strategy.mirror : strategy.name);

export function LetterGroups({ strategy, groups }: { strategy: string; groups: LetterGroup[] }): VNode {
  const { t } = useVisit();
  return (
    <Card id="letters" title={words.title} aside={<Act kind="replay-letters" strategy={strategy} />}>
      <Table
        rows={groups.slice(0, PAGE_SIZE)}
        columns={[
          {
            head: heads.reason,
            cell: (group) => (
              <a href={pathWith(paths.strategy(strategy, '/letters'), fieldsOf(group))}>
                {t(letterReason(group.reason))}
              </a>
            ),
          },
          { head: heads.column, cell: (group) => columnOf(group) && <code>{columnOf(group)}</code> },
          { head: heads.outcome, cell: ({ kind }) => t(letterKinds[kind]) },
          { head: heads.rows, number: true, cell: ({ count }) => grouped(count) },
          { head: words.accepted, number: true, cell: ({ accepted }) => grouped(accepted) },
        ]}
      />
      {groups.length > PAGE_SIZE && <p class="muted">{t(frame.firstOf(PAGE_SIZE, groups.length))}</p>}
    </Card>
  );
}

interface LettersProps {
  strategy: Strategy;
  group?: LetterGroup;
  letters: OpenLetter[];
  page: number;
}

export function lettersPage({ t }: Visit, props: LettersProps): Page {
  const { strategy, group } = props;
  const content = (
    <>
      <Heading title={t(words.title)} strategy={strategy.name}>
        {group && <Act kind="replay-letters" strategy={strategy.name} />}
      </Heading>
      {group ? <Letters {...props} group={group} /> : <Card>{t(words.none)}</Card>}
    </>
  );
  return { title: words.title, section: 'overview', content };
}

function Letters({ strategy, group, letters, page }: Required<LettersProps>): VNode {
  const { t, person, here } = useVisit();
  const { count, accepted, kind, reason } = group;
  const { mayAct } = person!;
  return (
    <Card title={letterReason(reason)}>
      <p class="muted">
        {columnOf(group) && (
          <>
            <code>{columnOf(group)}</code> ·{' '}
          </>
        )}
        {t(phrases(letterKinds[kind], words.count(count), accepted && words.someAccepted(accepted)))}
      </p>
      <form method="post" action="/actions/accept" class="stack">
        <Hidden fields={{ strategy: strategy.name, back: here(), ...fieldsOf(group) }} />
        {mayAct && (
          <>
            <p>{t(group.awaiting === count ? awaitsLookup : words.advice)}</p>
            <label class="field">
              {t(words.note)}
              <input name="note" maxLength={255} />
            </label>
            <div class="row">
              <button class="primary">{t(words.acceptTicked)}</button>
              {count > accepted && (
                <button name="all" value="true">
                  {t(words.acceptAll(count - accepted))}
                </button>
              )}
              {accepted > 0 && <button formAction="/actions/unaccept">{t(words.unacceptTicked)}</button>}
            </div>
          </>
        )}
        <Table
          rows={letters}
          columns={[
            {
              head: heads.bill,
              cell: ({ bill, billNumber }) => (
                <>
                  {mayAct && (
                    <input type="checkbox" name="bill" value={billNumber ?? bill} aria-label={billNumber ?? bill} />
                  )}
                  <BillLink strategy={tracedIn(strategy)} id={bill} number={billNumber} />
                </>
              ),
            },
            { head: heads.row, cell: ({ rowKey }) => <Value of={rowKey} /> },
            { head: heads.value, cell: ({ value }) => <Value of={value} /> },
            { head: heads.since, cell: ({ openedAt }) => <Time at={fromUtc(openedAt)} /> },
            accepted > 0 && {
              head: heads.state,
              cell: ({ acceptedAt, acceptedNote }) =>
                acceptedAt && (
                  <>
                    <Badge tone="idle" label={words.accepted} /> {acceptedNote && <Value of={acceptedNote} />}
                  </>
                ),
            },
          ]}
        />
      </form>
      <Pager page={page} hasMore={page * PAGE_SIZE < count} />
    </Card>
  );
}
