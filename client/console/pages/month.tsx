// One month of one strategy: its latest proof, its close, and what has changed since.
import type { Request } from 'express';
import type { VNode } from 'preact';
import {
  listMonths,
  monthHistory,
  type MonthHistory,
  type MonthSummary,
} from '../../../activities/months/admin/index.js';
import { isDated } from '../../../activities/months/jobs/input.js';
import type { LateChange, Measure, Proof, Signature, Total } from '../../../activities/months/store/model.js';
import { firstTotals } from '../../../activities/months/store/proofs.js';
import { actions as entries, measures } from '../../../activities/contract/catalogue/proofs.js';
import { phrases, sentences, type Text } from '../../../activities/contract/catalogue/text.js';
import { headlines } from '../../../activities/contract/catalogue/verdicts.js';
import { cover, headings, sheets, values } from '../../../activities/contract/catalogue/workbook.js';
import { grouped } from '../../../activities/contract/words.js';
import type { Strategy } from '../../../strategies/model.js';
import { numberField } from '../fields.js';
import { Refused } from '../refused.js';
import { PAGE_SIZE, paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { actions, frame, heads, months as words } from '../words.js';
import { Edits } from './cells.js';
import type { Page } from './layout.js';
import { Download, Outcome, toneOfProof, UnderWay } from './months.js';
import {
  Act,
  ActionForm,
  Badge,
  BillLink,
  Card,
  decimal,
  Facts,
  Field,
  Heading,
  Notice,
  Table,
  Tick,
  Time,
  Value,
} from './parts.js';

const TOTALS_SHOWN = 30;
const EFFECTS_SHOWN = 5;

interface MonthProps {
  strategy: Strategy;
  summary: MonthSummary;
  history: MonthHistory;
}

export async function monthPage(visit: Visit, { params, query }: Request): Promise<Page> {
  const { t, time, backend } = visit;
  const mirror = strategyNamed(visit, params.name);
  const months = isDated(mirror) ? await listMonths(backend.systems, mirror.name) : [];
  const summary = months.find(({ month }) => month === params.month);
  if (!summary) throw new Refused('notFound');
  const { strategy, month, proof } = summary;
  const [history, totals] = await Promise.all([
    monthHistory(backend.systems, strategy, month, { after: numberField(query, 'after'), limit: PAGE_SIZE }),
    firstTotals(backend.hub(), proof.id, TOTALS_SHOWN + 1),
  ]);
  const { outcome, doubts, found } = proof;
  const counts = (['missing', 'extra', 'different'] as const).map(
    (kind) => found[kind] && words.found(values[kind], found[kind]),
  );
  const content = (
    <>
      <Heading title={t(cover.title(month))} strategy={strategy}>
        <div class="row">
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
                ...doubts,
              ),
            )}
          </p>
        </Notice>
        <Facts
          of={[
            [headings.rows, grouped(proof.rows)],
            [headings.dataCentre, proof.connection],
            [headings.user, proof.user],
            [headings.id, <code>{proof.id}</code>],
          ]}
        />
      </Card>
      <Closing strategy={mirror} summary={summary} history={history} />
      {totals.length > 0 && <Totals proof={proof} totals={totals} />}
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
  return { title: `${month} · ${strategy}`, section: 'months', live: true, content };
}

/** Such as "Counted · FQty · kg". */
function nameOf(
  { t, language }: Visit,
  { plan, columns }: Proof,
  { counted, of, column = '', unit, group, names }: Measure,
): string {
  const codes = Object.entries({ ...group, ...unit }).map(([name, code]) => names[name] ?? code ?? t(frame.blank));
  const what = of === 'sum' ? (language === 'zh' && columns[column]?.label) || column : t(measures[of]);
  return [plan.counted && t(counted ? measures.counted : measures.notCounted), what, ...codes]
    .filter(Boolean)
    .join(' · ');
}

function Totals({ proof, totals }: { proof: Proof; totals: Total[] }): VNode {
  const visit = useVisit();
  return (
    <Card id="totals" title={sheets.totals}>
      <Table
        rows={totals.slice(0, TOTALS_SHOWN)}
        columns={[
          { head: headings.measure, cell: (total) => <Value of={nameOf(visit, proof, total)} /> },
          { head: headings.kingdee, number: true, cell: ({ kingdee }) => decimal(kingdee) },
          { head: headings.table, number: true, cell: ({ table }) => decimal(table) },
          {
            head: headings.difference,
            number: true,
            cell: ({ difference }) => (
              <span class={decimal(difference) === '0' ? 'muted' : 'toned bad'}>{decimal(difference)}</span>
            ),
          },
        ]}
      />
      <small>{visit.t(sentences(cover.aboutTotals, totals.length > TOTALS_SHOWN && words.moreInWorkbook))}</small>
    </Card>
  );
}

const isWaiting = (change: LateChange): boolean => !change.acknowledged && !change.reopened;

function Closing(props: MonthProps): VNode {
  const { t, time, person, here } = useVisit();
  const { summary, history } = props;
  const { changes: shown, more } = history;
  const { strategy, month, proof, close, changes, waiting } = summary;
  const signed = (say: (by: string, at: string) => Text, signature?: Signature): VNode | undefined =>
    signature && (
      <p>
        {t(say(signature.by, time(signature.at)))}{' '}
        {signature.note && (
          <span class="muted">
            <Value of={signature.note} />
          </span>
        )}
      </p>
    );
  const mayClose = !close && proof.outcome === 'equal';
  return (
    <Card id="close" title={headings.close}>
      <div>
        {history.closes.map(({ closed, reopened }) => (
          <>
            {signed(cover.closed, closed)}
            {signed(cover.reopened, reopened)}
          </>
        ))}
        <p class={waiting > 0 ? 'toned warn' : 'muted'}>
          {t(!close ? words.aboutClosing : changes > 0 ? cover.changes(changes, waiting) : words.noChanges)}
        </p>
      </div>
      <ActionForm kind={close ? 'acknowledge' : 'close'} strategy={strategy} fields={{ month }} as="stack">
        {shown.length > 0 && <LateChanges {...props} />}
        {more && <a href={here({ after: shown.at(-1)!.id })}>{t(frame.next)}</a>}
        {person!.mayAct && (close || mayClose) && (
          <div class="row fields">
            <Field label={words.note} name="note" maxLength={255} />
            {/* Enter presses a form's first button, and must not close or reopen a month. */}
            <button disabled hidden />
            {mayClose && <button>{t(actions.close)}</button>}
            {close && shown.some(isWaiting) && <button class="primary">{t(words.acknowledgeTicked)}</button>}
            {close && <button formAction="/actions/reopen">{t(actions.reopen)}</button>}
          </div>
        )}
      </ActionForm>
    </Card>
  );
}

function LateChanges({ strategy, summary, history }: MonthProps): VNode {
  const visit = useVisit();
  const { t } = visit;
  return (
    <Table
      rows={history.changes}
      idOf={({ id }) => `change-${id}`}
      columns={[
        {
          head: heads.bill,
          cell: (change) => (
            <>
              {isWaiting(change) && (
                <Tick name="change" value={change.id} label={change.billNumber ?? `#${change.id}`} />
              )}
              {change.bill && <BillLink strategy={strategy.name} id={change.bill} number={change.billNumber} />}
            </>
          ),
          note: ({ seenAt }) => <Time at={seenAt} />,
        },
        {
          head: heads.change,
          cell: ({ bill, entries: all }) =>
            bill === null ? t(entries.gap) : <Edits strategy={strategy} entries={all} />,
        },
        {
          head: sheets.effects,
          cell: ({ effects }) =>
            effects.length > 0 && [
              ...effects.slice(0, EFFECTS_SHOWN).map((effect) => (
                <div>
                  <b>{decimal(effect.change).replace(/^\d/, '+$&')}</b>{' '}
                  <span class="aside">
                    <Value of={nameOf(visit, summary.proof, effect)} />
                  </span>
                </div>
              )),
              effects.length > EFFECTS_SHOWN && <small>{t(words.moreInWorkbook)}</small>,
            ],
        },
        {
          head: headings.handled,
          cell: ({ acknowledged, reopened }) =>
            acknowledged?.by ?? (
              <Badge tone={reopened ? 'idle' : 'warn'} label={reopened ? words.reopened : values.waiting} />
            ),
          note: ({ acknowledged: signed }) =>
            signed && [<Time at={signed.at} />, ' ', signed.note && <Value of={signed.note} />],
        },
      ]}
    />
  );
}
