// The Months page: one month of every strategy, and below it the other months that have a proof.
import type { Request } from 'express';
import { DateTime } from 'luxon';
import type { VNode } from 'preact';
import {
  listMonthsOfAll,
  provableStrategies,
  type Months,
  type MonthSummary,
} from '../../../activities/months/admin/index.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { readMonth } from '../../../activities/months/jobs/input.js';
import { tieOutsOf } from '../../../activities/months/tie-outs/index.js';
import { headings } from '../../../activities/contract/catalogue/workbook.js';
import { grouped } from '../../../activities/contract/words.js';
import { field } from '../fields.js';
import { Refused } from '../refused.js';
import { paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { actions } from '../words/actions.js';
import { frame, heads } from '../words/frame.js';
import { months as words } from '../words/months.js';
import type { Page } from './layout.js';
import { CloseState, Download, LatestOutcome, UnderWay } from './month-parts.js';
import { ActionForm, Card, Detail, Field, Heading, Notice, Table, Time } from './parts.js';
import { TieOutsCard } from './tie-outs.js';
import { readWholeMonth, WholeMonth } from './whole-month.js';

const MONTHS_OFFERED = 36;
const MONTHS_LAST = 15_000;
const TIE_OUTS_LAST = 60_000;

/** With `only`, of one strategy. */
function readMonths({ backend, config, overview }: Visit, only?: string): Promise<Months> {
  const provable = provableStrategies(config).map(({ name }) => name);
  if (only && !provable.includes(only)) throw new Refused('notFound');
  const applied = overview!.strategies.filter(
    ({ strategy, problemDetails }) =>
      (only ? strategy === only : provable.includes(strategy)) &&
      problemDetails.every(({ key }) => key !== 'notApplied'),
  );
  // A proof that has just ended, or a change that has just been seen, shows at once.
  const news = applied.map(({ strategy, jobs, problemDetails }) => [
    strategy,
    jobs.flatMap(({ kind, id }) => (kind === 'prove' ? id : [])),
    problemDetails.flatMap(({ kind, message }) => (kind === 'closed-month' ? message : [])),
  ]);
  const names = applied.map(({ strategy }) => strategy);
  return backend.shared(`months ${String(news)}`, MONTHS_LAST, () => listMonthsOfAll(backend.systems, names));
}

export async function monthsPage(visit: Visit, { params, query }: Request): Promise<Page> {
  const { t, config, person, backend } = visit;
  const only = params.name && strategyNamed(visit, params.name).name;
  const { months, unfinished } = await readMonths(visit, only);
  const isSetUp = provableStrategies(config).length > 0;
  const offered = monthsOffered(visit);
  const month = readMonth(field(query, 'month') || offered[1]);
  const rows = only || !isSetUp ? undefined : await readWholeMonth(visit, month, months);
  // A new proof has synced, so they are worked out again.
  const key = `tie-outs ${month} ${String(rows?.map(({ summary }) => summary?.proof.id))}`;
  const tieOuts = rows && (await backend.shared(key, TIE_OUTS_LAST, () => tieOutsOf(backend.systems, month)));
  const listed = months.filter((one) => only || one.month !== month);
  const choice = <MonthField chosen={month} offered={offered} />;
  const content = (
    <>
      <Heading title={t(frame.months)} strategy={only} />
      <Card id="prove">
        <p>{t(isSetUp ? words.about : words.notSetUp)}</p>
        {rows && (
          <form action="/months" class="row fields">
            {choice}
            <button>{t(words.show)}</button>
          </form>
        )}
        {only && person!.mayAct && (
          <ActionForm kind="prove" strategy={only} as="row fields">
            {choice}
            <button class="primary">{t(actions.prove)}</button>
          </ActionForm>
        )}
      </Card>
      {rows && <WholeMonth month={month} rows={rows} />}
      {tieOuts && <TieOutsCard tieOuts={tieOuts} month={month} />}
      <UnderWay only={only} />
      {unfinished.map(({ strategy, summary }) => (
        <Notice tone="bad" title={words.unfinished(nameOfStrategy(config, strategy))}>
          <Detail lines={[summary]} />
        </Notice>
      ))}
      {isSetUp && (listed.length > 0 || months.length === 0) && (
        <Card id="months" title={rows && words.otherMonths}>
          <List months={listed} />
        </Card>
      )}
    </>
  );
  return { title: frame.months, section: 'months', live: true, content };
}

/** This month first. */
function monthsOffered({ zone }: Visit): string[] {
  const now = DateTime.now().setZone(zone);
  return Array.from({ length: MONTHS_OFFERED }, (_, back) => now.minus({ months: back }).toISODate()!.slice(0, 7));
}

const MonthField = ({ chosen, offered }: { chosen: string; offered: string[] }): VNode => (
  <Field label={words.month}>
    <select name="month">
      {[...new Set([...offered, chosen])].map((month) => (
        <option selected={month === chosen}>{month}</option>
      ))}
    </select>
  </Field>
);

function List({ months }: { months: MonthSummary[] }): VNode {
  const { t, skip, config } = useVisit();
  return (
    <Table
      rows={months.slice(skip)}
      paged
      empty={months.length === 0 ? words.none : undefined}
      idOf={({ strategy, month }) => `month-${strategy}-${month}`}
      columns={[
        {
          head: words.month,
          cell: ({ strategy, month }) => (
            <a class="whole" href={paths.month(strategy, month)}>
              {month}
            </a>
          ),
        },
        { head: headings.subject, cell: ({ strategy }) => t(nameOfStrategy(config, strategy)) },
        {
          head: headings.verdict,
          cell: (summary) => <LatestOutcome summary={summary} />,
          note: ({ proof }) => <Time at={proof.provedAt} />,
        },
        { head: heads.rows, number: true, cell: ({ proof }) => grouped(proof.rows) },
        { head: headings.close, cell: (summary) => <CloseState summary={summary} /> },
        { head: words.workbook, cell: ({ proof }) => <Download proof={proof} /> },
      ]}
    />
  );
}
