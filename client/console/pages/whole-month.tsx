// One month of every strategy, proved or not.
import type { ComponentChildren, VNode } from 'preact';
import { closing } from '../../../activities/contract/catalogue/proofs.js';
import { sentences } from '../../../activities/contract/catalogue/text.js';
import { cover, headings } from '../../../activities/contract/catalogue/workbook.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { provableStrategies, type MonthSummary } from '../../../activities/months/admin/index.js';
import { hasMonths, isOver } from '../../../activities/months/jobs/input.js';
import type { DifferingBill } from '../../../activities/months/store/proofs.js';
import { skippedStrategies } from '../../../activities/months/workbook/titles.js';
import { overviewOf, paths, useVisit, type Visit } from '../visit.js';
import { states } from '../words/health.js';
import { months as words } from '../words/months.js';
import {
  CloseState,
  DifferingBills,
  isBeingProved,
  LatestOutcome,
  mayClose,
  readDiffering,
  Remedy,
} from './month-parts.js';
import { Act, ActionForm, Badge, Card, Table, Time } from './parts.js';

const BILLS_SHOWN = 5;

interface Row {
  name: string;
  canClose: boolean;
  isLoaded: boolean;
  summary?: MonthSummary;
  bills: DifferingBill[];
}

export async function readWholeMonth(visit: Visit, month: string, months: MonthSummary[]): Promise<Row[]> {
  const rows = [];
  for (const mirror of provableStrategies(visit.config)) {
    const { name } = mirror;
    const summary = months.find((one) => one.strategy === name && one.month === month);
    const isLoaded = overviewOf(visit, mirror).problemDetails.every(({ kind }) => kind !== 'never-loaded');
    const bills = summary ? await readDiffering(visit, summary.proof, BILLS_SHOWN) : [];
    rows.push({ name, canClose: hasMonths(mirror), isLoaded, summary, bills });
  }
  return rows;
}

export function WholeMonth({ month, rows }: { month: string; rows: Row[] }): VNode {
  const visit = useVisit();
  const { t, config, zone, person } = visit;
  const summaries = rows.flatMap(({ summary }) => summary ?? []);
  const ready = summaries.filter((summary) => mayClose(visit, summary));
  const count = closing.count(summaries.filter(({ close }) => close).length, rows.filter((row) => row.canClose).length);

  function verdictOf({ name, summary, isLoaded }: Row): VNode {
    if (isBeingProved(visit, name)) return <Badge tone="busy" label={words.underWay} />;
    if (summary) return <LatestOutcome summary={summary} />;
    return <Badge tone={isLoaded ? 'idle' : 'warn'} label={isLoaded ? words.notProved : states['never-loaded']} />;
  }
  function nextStep({ name, summary, isLoaded }: Row): ComponentChildren {
    if (!isLoaded || isBeingProved(visit, name)) return null;
    if (!summary) return <Act kind="prove" strategy={name} fields={{ month }} />;
    const { proof, isOutdated } = summary;
    if (ready.includes(summary)) return <Act kind="close" strategy={name} fields={{ month, proof: proof.id }} />;
    if (proof.isOnlyEmpty || proof.outcome === 'differs') return <Remedy proof={proof} />;
    const isDue = isOutdated || proof.outcome === 'unproven';
    return (
      isDue && (
        <>
          <Act kind="prove" strategy={name} fields={{ month }} label={words.proveAgain} />
          <Remedy proof={proof} />
        </>
      )
    );
  }
  function findings({ summary, bills }: Row): ComponentChildren {
    const proof = summary?.proof;
    if (!proof || proof.outcome === 'equal') return null;
    return (
      <>
        {t(proof.isOnlyEmpty ? words.empty : sentences(...proof.doubts))}
        <DifferingBills proof={proof} bills={bills} shown={BILLS_SHOWN} />
      </>
    );
  }

  return (
    <Card id="whole-month" title={cover.title(month)} aside={<b>{t(count)}</b>}>
      <div class="row">
        <Act kind="prove" fields={{ month }} label={words.proveAll} primary={ready.length === 0} />
        {person!.mayAct && ready.length > 0 && (
          <ActionForm kind="close" fields={{ month }}>
            {ready.map(({ proof }) => (
              <input type="hidden" name="proof" value={proof.id} />
            ))}
            <button class="primary">{t(words.closeAll(ready.length))}</button>
          </ActionForm>
        )}
        {summaries.length > 0 && (
          <a class="button" href={`/workbooks/month/${month}`}>
            {t(words.downloadAll)}
          </a>
        )}
      </div>
      {ready.length > 0 && !isOver(month, zone) && <p class="toned warn">{t(closing.notOver(month))}</p>}
      <Table
        rows={rows}
        idOf={({ name }) => `whole-month-${name}`}
        more={findings}
        columns={[
          {
            head: headings.subject,
            cell: ({ name, summary }) => {
              const title = t(nameOfStrategy(config, name));
              return summary ? <a href={paths.month(name, month)}>{title}</a> : title;
            },
          },
          {
            head: headings.verdict,
            cell: verdictOf,
            note: ({ summary }) => summary && <Time at={summary.proof.provedAt} />,
          },
          {
            head: headings.close,
            cell: ({ summary, canClose }) =>
              summary ? (
                <CloseState summary={summary} />
              ) : (
                <span class="muted">{t(canClose ? cover.isOpen : words.noClose)}</span>
              ),
          },
          person!.mayAct && { head: words.next, cell: nextStep },
        ]}
      />
      <ul class="muted">
        {skippedStrategies(config).map(({ strategy, why }) => (
          <li>
            {t(nameOfStrategy(config, strategy))} · {t(why)}
          </li>
        ))}
      </ul>
    </Card>
  );
}
