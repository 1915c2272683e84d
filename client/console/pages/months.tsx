// Every month that has a proof, and the form that starts one.
import { DateTime } from 'luxon';
import type { VNode } from 'preact';
import type { Months } from '../../../activities/admin/console/months.js';
import { provableStrategies, type MonthSummary, type Proof } from '../../../activities/months/admin/index.js';
import { outcomes } from '../../../activities/contract/catalogue/verdicts.js';
import { cover, headings } from '../../../activities/contract/catalogue/workbook.js';
import { grouped } from '../../../activities/contract/words.js';
import type { Tone } from '../health.js';
import { subtitleOf } from '../subtitles.js';
import { paths, useVisit, type Visit } from '../visit.js';
import { acting, actions, frame, heads, months as words } from '../words.js';
import type { Page } from './layout.js';
import { Badge, Card, Detail, Heading, Hidden, Notice, PAGE_SIZE, Pager, Table, Time } from './parts.js';
import { Now, VERDICT_TONES } from './status.js';

const MONTHS_OFFERED = 36;

/** An equal proof is no longer green once its month has changes that nobody has looked at. */
export const toneOfProof = ({ outcome }: Proof, { waiting }: MonthSummary): Tone =>
  outcome === 'equal' && waiting > 0 ? 'idle' : VERDICT_TONES[outcome];

export const Outcome = ({ proof, tone }: { proof: Proof; tone: Tone }): VNode => (
  <Badge tone={tone} label={outcomes[proof.outcome]} />
);

export const Download = ({ proof }: { proof: Proof }): VNode => (
  <a class="whole" href={paths.workbook(proof.id)}>
    {useVisit().t(words.download)}
  </a>
);

/** With `only`, of one strategy. */
export function monthsPage(
  { t, config, person }: Visit,
  { months, unfinished }: Months,
  page: number,
  only?: string,
): Page {
  const isSetUp = provableStrategies(config).length > 0;
  const content = (
    <>
      <Heading title={t(frame.months)} strategy={only} />
      <Card id="prove">
        <p>{t(isSetUp ? words.about : words.notSetUp)}</p>
        {isSetUp && person!.mayAct && <ProveForm only={only} />}
      </Card>
      <UnderWay only={only} />
      {unfinished.map(({ strategy, summary }) => (
        <Notice tone="bad" title={words.unfinished(strategy)}>
          <Detail lines={[summary]} />
        </Notice>
      ))}
      {isSetUp && (
        <Card id="months">
          {months.length > 0 ? (
            <List rows={months.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)} />
          ) : (
            <p class="muted">{t(words.none)}</p>
          )}
          <Pager page={page} hasMore={months.length > page * PAGE_SIZE} />
        </Card>
      )}
    </>
  );
  return { title: frame.months, section: 'months', live: true, content };
}

function ProveForm({ only }: { only?: string }): VNode {
  const { t, config, zone, here } = useVisit();
  const now = DateTime.now().setZone(zone);
  const offered = Array.from({ length: MONTHS_OFFERED }, (_, back) =>
    now.minus({ months: back }).toISODate()!.slice(0, 7),
  );
  return (
    <form method="post" action="/actions/prove" class="row fields">
      <Hidden fields={{ back: here(), strategy: only }} />
      {!only && (
        <label class="field">
          {t(heads.strategy)}
          <select name="strategy">
            {provableStrategies(config).map((strategy) => (
              <option value={strategy.name}>{`${strategy.name} (${t(subtitleOf(strategy))})`}</option>
            ))}
            <option value="">{t(acting.allStrategies)}</option>
          </select>
        </label>
      )}
      <label class="field">
        {t(words.month)}
        <select name="month">
          {offered.map((month, back) => (
            <option selected={back === 1}>{month}</option>
          ))}
        </select>
      </label>
      <button class="primary">{t(actions.prove)}</button>
    </form>
  );
}

export function UnderWay({ only }: { only?: string }): VNode | null {
  const rows = useVisit().overview!.strategies.flatMap((seen) => {
    const jobs = seen.jobs.filter(({ kind }) => kind === 'prove');
    return jobs.length > 0 && (only ?? seen.strategy) === seen.strategy ? { ...seen, jobs } : [];
  });
  return rows.length === 0 ? null : (
    <Card id="under-way" title={words.underWay}>
      <Table
        rows={rows}
        columns={[
          { head: heads.strategy, cell: ({ strategy }) => <a href={paths.strategy(strategy)}>{strategy}</a> },
          { head: heads.now, cell: (seen) => <Now seen={seen} /> },
        ]}
      />
    </Card>
  );
}

function List({ rows }: { rows: MonthSummary[] }): VNode {
  const { t, time } = useVisit();
  return (
    <Table
      rows={rows}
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
        { head: heads.strategy, cell: ({ strategy }) => strategy },
        {
          head: headings.verdict,
          cell: (summary) => (
            <>
              <Outcome proof={summary.proof} tone={toneOfProof(summary.proof, summary)} />
              <small>
                <Time at={summary.proof.provedAt} />
              </small>
            </>
          ),
        },
        { head: heads.rows, number: true, cell: ({ proof }) => grouped(proof.rows) },
        {
          head: headings.close,
          cell: ({ strategy, month, close, changes, waiting }) =>
            close ? (
              <>
                {t(cover.closed(close.closed.by, time(close.closed.at)))}
                <small class={waiting > 0 ? 'toned warn' : undefined}>
                  {changes > 0 ? (
                    <a href={paths.month(strategy, month)}>{t(cover.changes(changes, waiting))}</a>
                  ) : (
                    t(words.noChanges)
                  )}
                </small>
              </>
            ) : (
              <span class="muted">{t(words.open)}</span>
            ),
        },
        { head: words.workbook, cell: ({ proof }) => <Download proof={proof} /> },
      ]}
    />
  );
}
