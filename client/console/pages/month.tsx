// One month of one strategy: its latest proof, its close, and what has changed since.
import type { Request } from 'express';
import type { VNode } from 'preact';
import { monthHistory, pageOfChanges } from '../../../activities/months/admin/index.js';
import { isProvable } from '../../../activities/months/jobs/input.js';
import type { Proof, Total } from '../../../activities/months/store/model.js';
import { firstTotals } from '../../../activities/months/store/proofs.js';
import { byImportance } from '../../../activities/months/store/order.js';
import { scopeWords, showTotal, unitWords, whatIsAdded } from '../../../activities/months/workbook/totals.js';
import { describeCondition, describeFilter } from '../../../activities/display/conditions.js';
import { titleOf } from '../../../activities/display/titles.js';
import { ofCopies } from '../../../activities/contract/catalogue/copies.js';
import { phrases, sentences } from '../../../activities/contract/catalogue/text.js';
import { headlines } from '../../../activities/contract/catalogue/verdicts.js';
import { cover, headings, sheets, values } from '../../../activities/contract/catalogue/workbook.js';
import { grouped } from '../../../activities/contract/words.js';
import { Refused } from '../refused.js';
import { PAGE_SIZE, paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { frame, heads } from '../words/frame.js';
import { months as words } from '../words/months.js';
import { Closing, MinorChanges } from './late-changes.js';
import type { Page } from './layout.js';
import {
  DifferingBills,
  Download,
  isSnapshot,
  Outcome,
  readDiffering,
  Remedy,
  toneOfProof,
  UnderWay,
} from './month-parts.js';
import { Act, Badge, Card, Facts, Heading, Notice, Table, Time, Value } from './parts.js';

const TOTALS_SHOWN = 500;
const BILLS_SHOWN = 50;

export async function monthPage(visit: Visit, { params }: Request): Promise<Page> {
  const { t, time, backend, skip } = visit;
  const mirror = strategyNamed(visit, params.name);
  const { systems } = backend;
  if (!isProvable(mirror)) throw new Refused('notFound');
  const history = await monthHistory(systems, mirror.name, String(params.month), {
    only: 'figures',
    skip,
    limit: PAGE_SIZE,
  });
  const { summary } = history;
  if (!summary) throw new Refused('notFound');
  const { strategy, month, proof } = summary;
  const [others, bills, totals] = await Promise.all([
    pageOfChanges(systems, history.closes.at(-1), { only: 'others', skip, limit: PAGE_SIZE }),
    readDiffering(visit, proof, BILLS_SHOWN),
    firstTotals(backend.hub(), proof.id, TOTALS_SHOWN + 1),
  ]);
  const { outcome, doubts, found } = proof;
  const counts = (['missing', 'extra', 'different'] as const).map(
    (kind) => found[kind] && words.found(values[kind], found[kind]),
  );
  const form = titleOf(mirror) ?? ` ${strategy} `;
  const title = { en: `${cover.title(month).en} · ${strategy}`, zh: cover.title(month, form).zh };
  const filter = describeFilter(proof, proof.filter);
  const content = (
    <>
      <Heading title={t(title)} strategy={strategy}>
        <div class="row">
          <a class="button" href={`/months?month=${month}`}>
            {t(words.wholeMonth)}
          </a>
          <Act kind="prove" strategy={strategy} fields={{ month }} label={words.proveAgain} />
          <a class="button primary" href={paths.workbook(proof.id)}>
            {t(words.download)}
          </a>
        </div>
      </Heading>
      <UnderWay only={strategy} />
      <Card id="proof">
        <Notice tone={toneOfProof(proof, summary)} title={frame.asOf(headlines[outcome], time(proof.provedAt))}>
          <p>
            {t(
              sentences(
                outcome === 'equal' && cover.equal,
                outcome === 'differs' && words.seeWorkbook(phrases(...counts)),
                ...(proof.isOnlyEmpty ? [words.empty] : doubts),
                summary.isOutdated && words.outdatedMeans,
              ),
            )}
          </p>
        </Notice>
        {bills.length > 0 && <DifferingBills proof={proof} bills={bills} shown={BILLS_SHOWN} />}
        <Remedy proof={proof} />
        <Facts
          of={[
            [headings.rows, grouped(proof.rows)],
            isSnapshot(proof) && [headings.date, t(cover.snapshot)],
            [headings.dataCentre, proof.connection],
            [headings.user, proof.user],
            proof.copies && [ofCopies.heading, proof.copies.map((said) => <div>{t(said)}</div>)],
            [headings.id, <code>{proof.id}</code>],
          ]}
        />
        {filter.en && (
          <small>
            {t(headings.filter)}: <Value of={t(filter)} />
          </small>
        )}
      </Card>
      {!isSnapshot(proof) && <Closing strategy={mirror} summary={summary} history={history} />}
      {totals.length > 0 && <Totals proof={proof} totals={totals} />}
      <MinorChanges strategy={mirror} summary={summary} history={history} others={others} />
      {history.proofs.length > 1 && (
        <Card id="earlier" title={words.earlier}>
          <Table
            rows={history.proofs.slice(1)}
            columns={[
              { head: heads.when, cell: ({ provedAt }) => <Time at={provedAt} /> },
              {
                head: headings.verdict,
                cell: (each) => (
                  <Outcome proof={each} tone={each.outcome === 'equal' ? 'idle' : toneOfProof(each, summary)} />
                ),
              },
              {
                head: headings.id,
                cell: ({ id }) => (
                  <>
                    <code>{id}</code> {id === summary.close?.proof && <Badge tone="idle" label={words.closedOn} />}
                  </>
                ),
              },
              { head: words.workbook, cell: (each) => <Download proof={each} /> },
            ]}
          />
        </Card>
      )}
    </>
  );
  return { title, section: 'months', live: true, content };
}

function Totals({ proof, totals }: { proof: Proof; totals: Total[] }): VNode {
  const visit = useVisit();
  return (
    <Card id="totals" title={sheets.totals}>
      <Table
        rows={byImportance(proof, totals.slice(0, TOTALS_SHOWN))}
        columns={[
          {
            head: headings.measure,
            cell: (total) => (
              <Value
                of={[scopeWords(proof, total), whatIsAdded(proof, total)]
                  .flatMap((words) => (words ? visit.t(words) : []))
                  .join(' · ')}
              />
            ),
          },
          { head: headings.unit, cell: (total) => total.unit && <Value of={visit.t(unitWords(proof, total)!)} /> },
          { head: headings.kingdee, number: true, cell: (total) => showTotal(proof, total, total.kingdee) },
          { head: headings.table, number: true, cell: (total) => showTotal(proof, total, total.table) },
          {
            head: headings.difference,
            number: true,
            cell: (total) => (
              <span class={total.difference === '0' ? 'muted' : 'toned bad'}>
                {showTotal(proof, total, total.difference)}
              </span>
            ),
          },
        ]}
      />
      {proof.plan.counted && (
        <small>
          {visit.t(headings.counting)}: {visit.t(describeCondition(proof, proof.plan.counted))}
        </small>
      )}
      <small>{visit.t(sentences(cover.aboutTotals, totals.length > TOTALS_SHOWN && words.moreInWorkbook))}</small>
    </Card>
  );
}
