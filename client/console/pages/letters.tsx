// Dead letters: by reason, and those of one reason.
import type { Request } from 'express';
import type { VNode } from 'preact';
import { awaitsLookup, letterKinds } from '../../../activities/contract/catalogue/letters.js';
import { phrases } from '../../../activities/contract/catalogue/text.js';
import { grouped } from '../../../activities/contract/words.js';
import {
  isSameCause,
  letterGroups,
  lettersInGroup,
  type LetterCause,
  type LetterGroup,
  type OpenLetter,
} from '../../../activities/hub/dead-letters.js';
import { fromUtc } from '../../../activities/hub/runs.js';
import { followsMirror, strategyId } from '../../../activities/hub/strategies.js';
import type { Strategy } from '../../../strategies/model.js';
import { causeIn } from '../fields.js';
import { overviewOf, PAGE_SIZE, paths, pathWith, strategyNamed, useVisit, type Visit } from '../visit.js';
import { heads } from '../words/frame.js';
import { letters as words } from '../words/letters.js';
import { FieldName, RowName, tableOf } from './cells.js';
import type { Page } from './layout.js';
import { Act, ActionForm, Badge, BillLink, Card, Field, Heading, Table, Tick, Time, Value } from './parts.js';

const GROUPS_LAST = 60_000;

const fieldsOf = ({ step, kind, column, reason }: LetterCause) => ({
  ...{ step: step || undefined, kind, column: column ?? undefined, cause: reason.en },
});

function ColumnOf({ strategy, cause: { step, column } }: { strategy: string; cause: LetterCause }): VNode {
  const table = tableOf(useVisit().config.strategies[strategy]);
  return <>{[step, step && column && ': ', column && <FieldName table={table} name={column} />]}</>;
}

/** A push's bills are its mirror's. */
export const tracedIn = (strategy: Strategy): string => (followsMirror(strategy) ? strategy.mirror : strategy.name);

/** Grouping many letters is slow, so it is done again only when their number changes, or after a while. */
export function readLetterGroups(visit: Visit, strategy: Strategy): Promise<LetterGroup[]> {
  const { backend, config } = visit;
  const { openDeadLetters, acceptedDeadLetters } = overviewOf(visit, strategy);
  const key = `letters ${strategy.name} ${openDeadLetters} ${acceptedDeadLetters}`;
  return backend.shared(key, GROUPS_LAST, () => letterGroups(backend.hub(), strategyId(config, strategy.name)));
}

export function LetterGroups({ strategy, groups }: { strategy: string; groups: LetterGroup[] }): VNode {
  const { t } = useVisit();
  return (
    <Card id="letters" title={words.title} aside={<Act kind="replay-letters" strategy={strategy} />}>
      <Table
        rows={groups}
        most={PAGE_SIZE}
        columns={[
          {
            head: heads.reason,
            cell: (group) => (
              <a href={pathWith(paths.strategy(strategy, '/letters'), fieldsOf(group))}>{t(group.reason)}</a>
            ),
          },
          { head: heads.column, cell: (group) => <ColumnOf strategy={strategy} cause={group} /> },
          { head: heads.outcome, cell: ({ kind }) => t(letterKinds[kind]) },
          { head: heads.rows, number: true, cell: ({ count }) => grouped(count) },
          { head: words.accepted, number: true, cell: ({ accepted }) => grouped(accepted) },
        ]}
      />
    </Card>
  );
}

export async function lettersPage(visit: Visit, { params, query }: Request): Promise<Page> {
  const { t, backend, config, skip } = visit;
  const strategy = strategyNamed(visit, params.name);
  const cause = causeIn(query);
  const groups = await readLetterGroups(visit, strategy);
  const group = groups.find((each) => isSameCause(each, cause));
  const id = strategyId(config, strategy.name);
  const letters = group && (await lettersInGroup(backend.hub(), id, group, PAGE_SIZE + 1, skip));
  const content = (
    <>
      <Heading title={t(words.title)} strategy={strategy.name}>
        {group && <Act kind="replay-letters" strategy={strategy.name} />}
      </Heading>
      {group && letters ? (
        <Letters strategy={strategy} group={group} letters={letters} />
      ) : (
        <Card>{t(words.none)}</Card>
      )}
    </>
  );
  return { title: words.title, section: 'overview', content };
}

function Letters({
  strategy,
  group,
  letters,
}: {
  strategy: Strategy;
  group: LetterGroup;
  letters: OpenLetter[];
}): VNode {
  const { t, person } = useVisit();
  const { count, accepted, kind, reason } = group;
  return (
    <Card title={reason}>
      <p class="muted">
        {(group.step || group.column) && (
          <>
            <ColumnOf strategy={strategy.name} cause={group} /> ·{' '}
          </>
        )}
        {t(phrases(letterKinds[kind], words.count(count), accepted && words.someAccepted(accepted)))}
      </p>
      <ActionForm
        kind="accept"
        strategy={strategy.name}
        fields={{ ...fieldsOf(group), causeZh: reason.zh, openedBy: group.newest }}
        as="stack"
      >
        {person!.mayAct && (
          <>
            <p>{t(group.awaiting === count ? awaitsLookup : words.advice)}</p>
            <Field label={words.note} name="note" maxLength={255} />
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
          paged
          columns={[
            {
              head: heads.bill,
              cell: ({ bill, billNumber }) => (
                <>
                  <Tick name="bill" value={billNumber ?? bill} label={billNumber ?? bill} />
                  <BillLink strategy={tracedIn(strategy)} id={bill} number={billNumber} />
                </>
              ),
            },
            { head: heads.row, cell: ({ rowKey, line }) => <RowName name={line} rowKey={rowKey} /> },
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
      </ActionForm>
    </Card>
  );
}
