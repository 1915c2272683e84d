// What the pages of months have in common.
import type { VNode } from 'preact';
import { closing } from '../../../activities/contract/catalogue/proofs.js';
import { sentences, type Text } from '../../../activities/contract/catalogue/text.js';
import { outcomes } from '../../../activities/contract/catalogue/verdicts.js';
import { cover, headings, values } from '../../../activities/contract/catalogue/workbook.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import type { MonthSummary } from '../../../activities/months/admin/index.js';
import type { Proof } from '../../../activities/months/store/model.js';
import { differingBills, type DifferingBill } from '../../../activities/months/store/proofs.js';
import { sinceClose as countsSinceClose } from '../../../activities/months/workbook/cover.js';
import type { Tone } from '../health.js';
import { paths, useVisit, type Visit } from '../visit.js';
import { heads } from '../words/frame.js';
import { months as words } from '../words/months.js';
import { Act, Badge, BillLink, Card, Table } from './parts.js';
import { Now, VERDICT_TONES } from './status.js';

/** An equal proof is not green once its month has changed, nor while changes wait for someone to look at them. */
export const toneOfProof = ({ outcome }: Proof, { waiting, isOutdated }: MonthSummary): Tone =>
  outcome === 'equal' && (waiting > 0 || isOutdated) ? 'idle' : VERDICT_TONES[outcome];

export const Outcome = ({ proof, tone }: { proof: Proof; tone: Tone }): VNode => (
  <Badge tone={tone} label={proof.isOnlyEmpty ? words.noBills : outcomes[proof.outcome]} />
);

export const LatestOutcome = ({ summary }: { summary: MonthSummary }): VNode => (
  <>
    <Outcome proof={summary.proof} tone={toneOfProof(summary.proof, summary)} />{' '}
    {summary.isOutdated && <Badge tone="warn" label={words.outdated} />}
  </>
);

export const Download = ({ proof }: { proof: Proof }): VNode => (
  <a class="whole" href={paths.workbook(proof.id)}>
    {useVisit().t(words.download)}
  </a>
);

export const isSnapshot = ({ plan }: Proof): boolean => plan.date === undefined && plan.period === undefined;

export const isBeingProved = ({ overview }: Visit, name: string): boolean =>
  overview!.strategies.some(({ strategy, jobs }) => strategy === name && jobs.some(({ kind }) => kind === 'prove'));

export const mayClose = (visit: Visit, { strategy, proof, close, isOutdated }: MonthSummary): boolean =>
  !close && proof.outcome === 'equal' && !isOutdated && !isSnapshot(proof) && !isBeingProved(visit, strategy);

export function CloseState({ summary }: { summary: MonthSummary }): VNode {
  const { t, time } = useVisit();
  const { strategy, month, proof, close, waiting } = summary;
  if (!close) return <span class="muted">{t(isSnapshot(proof) ? words.noClose : cover.isOpen)}</span>;
  return (
    <>
      {t(cover.closed(close.closed.by, time(close.closed.at)))}
      <small class={waiting > 0 || summary.unwritten.length > 0 ? 'toned warn' : undefined}>
        <a href={paths.month(strategy, month)}>{t(sinceClose(summary))}</a>
      </small>
    </>
  );
}

export function sinceClose(summary: MonthSummary): Text {
  const { changes, unwritten } = summary;
  const hasUnwritten = unwritten.length > 0;
  return sentences(
    (changes > 0 || !hasUnwritten) && countsSinceClose(summary),
    hasUnwritten && closing.unwritten(unwritten.length),
  );
}

/** One more than are shown, if there are more. */
export const readDiffering = ({ backend }: Visit, { id, outcome }: Proof, shown: number): Promise<DifferingBill[]> =>
  outcome === 'equal' ? Promise.resolve([]) : differingBills(backend.hub(), id, shown + 1);

export function DifferingBills({
  proof,
  bills,
  shown,
}: {
  proof: Proof;
  bills: DifferingBill[];
  shown: number;
}): VNode {
  const { t } = useVisit();
  return (
    <ul>
      {bills.slice(0, shown).map(({ bill, billNumber, line, kind, rows }) => (
        <li>
          <BillLink strategy={proof.strategy} id={bill} number={billNumber} line={line} />{' '}
          <span class="aside">
            {t(words.rowsOfBill(kind === 'unproven' || kind === 'accepted' ? words.notCompared : values[kind], rows))}
          </span>
        </li>
      ))}
      {bills.length > shown && <li class="aside">{t(words.moreInWorkbook)}</li>}
    </ul>
  );
}

/** What gets a proof that is not equal further. */
export function Remedy({ proof: { strategy, month, outcome, isOnlyEmpty, found } }: { proof: Proof }): VNode | null {
  const { t } = useVisit();
  if (outcome === 'unproven' && (found.unproven ?? found.accepted))
    return (
      <a class="whole" href={paths.strategy(strategy, '#letters')}>
        {t(words.seeLetters)}
      </a>
    );
  if (isOnlyEmpty)
    return <Act kind="prove" strategy={strategy} fields={{ month, allowEmpty: 'yes' }} label={words.confirmEmpty} />;
  return outcome === 'differs' ? (
    <Act kind="prove" strategy={strategy} fields={{ month, repair: 'yes' }} label={words.repair} />
  ) : null;
}

export function UnderWay({ only }: { only?: string }): VNode | null {
  const { t, config, overview } = useVisit();
  const rows = overview!.strategies.flatMap((seen) => {
    const jobs = seen.jobs.filter(({ kind }) => kind === 'prove');
    return jobs.length > 0 && (only ?? seen.strategy) === seen.strategy ? { ...seen, jobs } : [];
  });
  return rows.length === 0 ? null : (
    <Card id="under-way" title={words.underWay}>
      <Table
        rows={rows}
        columns={[
          { head: headings.subject, cell: ({ strategy }) => t(nameOfStrategy(config, strategy)) },
          { head: heads.now, cell: (seen) => <Now seen={seen} /> },
        ]}
      />
    </Card>
  );
}
