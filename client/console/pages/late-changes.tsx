// A month's close, and what has changed since.
import type { Request } from 'express';
import type { VNode } from 'preact';
import { actions as entries, closing, minorKinds } from '../../../activities/contract/catalogue/proofs.js';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { cover, headings, sheets, values } from '../../../activities/contract/catalogue/workbook.js';
import type { ChangesPage, MonthHistory, MonthSummary } from '../../../activities/months/admin/index.js';
import { isOver, readMonth } from '../../../activities/months/jobs/input.js';
import { sumEffects, unitsOf } from '../../../activities/months/store/effects.js';
import type { Effect, LateChange, Proof, Signature } from '../../../activities/months/store/model.js';
import { byImportance } from '../../../activities/months/store/order.js';
import { scopeWords, showTotal, unitWords, whatIsAdded } from '../../../activities/months/workbook/totals.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { groupBy } from '../../../activities/runtime/collections.js';
import { columnsThatDiffer } from '../../../activities/journal/store.js';
import type { Strategy } from '../../../strategies/model.js';
import { paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { actions } from '../words/actions.js';
import { frame, heads } from '../words/frame.js';
import { months as words } from '../words/months.js';
import { Cell, Edits, FieldName, tableOf } from './cells.js';
import type { Page } from './layout.js';
import { mayClose, sinceClose } from './month-parts.js';
import { ActionForm, Badge, BillLink, Card, Field, Hidden, Pager, Table, Tick, Time, Value } from './parts.js';

export interface MonthProps {
  strategy: Strategy;
  summary: MonthSummary;
  /** Its changes are a page of those that can move a figure. */
  history: MonthHistory;
}

const isWaiting = (change: LateChange): boolean => !change.acknowledged && !change.reopened;

/** Under the bills that count and those that do not, a line for each currency or unit. */
function Effects({ proof, effects }: { proof: Proof; effects: Effect[] }): VNode {
  const { t } = useVisit();
  // The count of lines says least, so it comes last.
  const ordered = byImportance(proof, effects).sort((a, b) => Number(a.of === 'lines') - Number(b.of === 'lines'));
  const lineOf = (same: Effect[]): VNode => (
    <li>
      {same[0]!.unit && (
        <span class="aside">
          <Value of={t(unitWords(proof, same[0]!)!)} />{' '}
        </span>
      )}
      {same.map((effect, at) => [
        at > 0 && ' · ',
        <span>
          {t(whatIsAdded(proof, effect))}{' '}
          <b class="whole">{showTotal(proof, effect, effect.change).replace(/^\d/, '+$&')}</b>
        </span>,
      ])}
    </li>
  );
  const scopes = [true, false].map((counts) => ordered.filter(({ counted }) => counted === counts));
  return (
    <>
      {scopes.map((some) => {
        const scope = some[0] && scopeWords(proof, some[0]);
        return (
          <ul class={some[0]?.counted ? undefined : 'muted'}>
            {scope && <li class="aside">{t(scope)}</li>}
            {[...groupBy(some, ({ unit }) => JSON.stringify(unit ?? null)).values()].map(lineOf)}
          </ul>
        );
      })}
    </>
  );
}

export function Closing(props: MonthProps): VNode {
  const visit = useVisit();
  const { t, time, person, page, zone } = visit;
  const { summary, history } = props;
  const { strategy, month, proof, close, waiting, unwritten, lastId } = summary;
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
  const isReady = mayClose(visit, summary);
  const reopen = close && person!.mayAct && (
    <a class="button" href={`${paths.month(strategy, month)}/reopen`}>
      {t(actions.reopen)}
    </a>
  );
  return (
    <Card id="close" title={headings.close} aside={reopen}>
      <div>
        {history.closes.map(({ closed, reopened }) => (
          <>
            {signed(cover.closed, closed)}
            {signed(cover.reopened, reopened)}
          </>
        ))}
        <p class={waiting + unwritten.length > 0 ? 'toned warn' : 'muted'}>
          {t(close ? sinceClose(summary) : words.aboutClosing)}
        </p>
        {isReady && !isOver(month, zone) && <p class="toned warn">{t(closing.notOver(month))}</p>}
      </div>
      {unwritten.length > 0 && <Unwritten {...props} />}
      {history.effects.length > 0 && (
        <div id="month-effect">
          <h3>{t(headings.monthEffect)}</h3>
          <Effects proof={proof} effects={history.effects} />
        </div>
      )}
      <ActionForm
        kind={close ? 'acknowledge' : 'close'}
        strategy={strategy}
        fields={{ month, proof: proof.id }}
        as="stack"
      >
        {history.changes.length > 0 && <LateChanges {...props} />}
        <Pager page={page} hasMore={history.more} />
        {person!.mayAct && (close ?? isReady) && (
          <div class="row fields">
            <Field label={words.note} name="note" maxLength={255} />
            {/* Enter presses a form's first button, and must not close a month. */}
            <button disabled hidden />
            {isReady && <button>{t(actions.close)}</button>}
            {history.changes.some(isWaiting) && <button class="primary">{t(words.acknowledgeTicked)}</button>}
            {waiting > 0 && (
              <button name="all" value={lastId}>
                {t(words.acknowledgeAll(waiting))}
              </button>
            )}
          </div>
        )}
      </ActionForm>
    </Card>
  );
}

const UNWRITTEN_SHOWN = 50;

function Unwritten({ strategy, summary: { unwritten } }: MonthProps): VNode {
  const { t } = useVisit();
  return (
    <Table
      rows={unwritten}
      most={UNWRITTEN_SHOWN}
      columns={[
        {
          head: heads.bill,
          cell: ({ bill, billNumber }) => <BillLink strategy={strategy.name} id={bill} number={billNumber} />,
          note: ({ isNew }) => isNew && t(closing.mayBeElsewhere),
        },
        { head: heads.column, cell: ({ column }) => column && <FieldName table={tableOf(strategy)} name={column} /> },
        { head: heads.value, cell: ({ value }) => <Value of={value} /> },
        { head: heads.reason, cell: ({ reason }) => t(reason) },
      ]}
    />
  );
}

function LateChanges({ strategy, summary, history }: MonthProps): VNode {
  const { t } = useVisit();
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
              {change.bill && (
                <BillLink
                  strategy={strategy.name}
                  id={change.bill}
                  number={change.billNumber}
                  line={change.entries[0]?.line}
                />
              )}
            </>
          ),
          note: ({ seenAt }) => <Time at={seenAt} />,
        },
        {
          head: heads.change,
          cell: ({ bill, entries: all, effects }) =>
            bill === null ? (
              t(entries.gap)
            ) : (
              <Edits strategy={strategy} entries={all} row={unitsOf(summary.proof.plan, effects)} />
            ),
        },
        {
          head: sheets.effects,
          cell: ({ effects }) => <Effects proof={summary.proof} effects={sumEffects(effects)} />,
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

/** `others` are one page of them. It turns with the page of the changes that can move a figure. */
export function MinorChanges({
  strategy,
  history: { renames },
  others,
}: MonthProps & { others: ChangesPage }): VNode | null {
  const { t, page } = useVisit();
  return renames.length + others.changes.length === 0 ? null : (
    <Card id="minor" title={sheets.minor}>
      <p class="muted">{t(words.minorMeans)}</p>
      {renames.length > 0 && (
        <Table
          rows={renames}
          columns={[
            {
              head: minorKinds.rename,
              cell: ({ old, new: now }) =>
                columnsThatDiffer(now, old).map((name) => (
                  <div>
                    <FieldName table={tableOf(strategy)} name={name} />{' '}
                    <Cell table={tableOf(strategy)} name={name} of={old[name]} />
                    {' → '}
                    <Cell table={tableOf(strategy)} name={name} of={now[name]} />
                  </div>
                )),
              note: ({ seenAt }) => <Time at={seenAt} />,
            },
            { head: heads.bill, cell: ({ bills }) => t(closing.onBills(bills)) },
          ]}
        />
      )}
      {others.changes.length > 0 && (
        <Table
          rows={others.changes}
          idOf={({ id }) => `change-${id}`}
          columns={[
            {
              head: heads.bill,
              cell: ({ bill, billNumber, entries: [first] }) => (
                <BillLink strategy={strategy.name} id={bill!} number={billNumber} line={first?.line} />
              ),
              note: ({ seenAt }) => <Time at={seenAt} />,
            },
            { head: headings.kind, cell: ({ minor }) => t(minorKinds[minor!]) },
            {
              head: heads.change,
              cell: ({ entries: all }) => (
                <Edits strategy={strategy} entries={all.filter(({ cause }) => cause !== 'rename')} />
              ),
            },
          ]}
        />
      )}
      {others.more && <Pager page={page} hasMore />}
    </Card>
  );
}

/** Reopening asks first. */
export function reopenPage(visit: Visit, { params }: Request): Page {
  const { t } = visit;
  const [{ name: strategy }, month] = [strategyNamed(visit, params.name), readMonth(params.month as string)];
  const [title, back] = [
    words.reopenTitle(month, nameOfStrategy(visit.config, strategy)),
    paths.month(strategy, month),
  ];
  const content = (
    <form method="post" action="/actions/reopen" class="card narrow">
      <h1>{t(title)}</h1>
      <p class="muted">{t(words.reopenMeans)}</p>
      <Hidden fields={{ strategy, month, back }} />
      <Field label={words.note} name="note" maxLength={255} />
      <div class="row">
        <button class="primary">{t(actions.reopen)}</button>
        <a class="button" href={back}>
          {t(frame.cancel)}
        </a>
      </div>
    </form>
  );
  return { title, section: 'months', content };
}
