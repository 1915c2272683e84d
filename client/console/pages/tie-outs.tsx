// A month's tie-outs: a card for the month's page, and a page with their gaps, where finance signs them.
import type { Request } from 'express';
import type { VNode } from 'preact';
import { names, sentences } from '../../../activities/contract/catalogue/text.js';
import { heads, outcomeOf, outcomes, titleOf, words } from '../../../activities/contract/catalogue/tie-outs.js';
import { tieOutsOf } from '../../../activities/months/tie-outs/index.js';
import { showNumber } from '../../../activities/display/values.js';
import { monthInWords } from '../../../activities/contract/catalogue/workbook.js';
import { decimalsOf, type Gap, type TieOut } from '../../../activities/months/tie-outs/model.js';
import type { Tone } from '../health.js';
import { months } from '../words/months.js';
import { Refused } from '../refused.js';
import { paths, useVisit, type Visit } from '../visit.js';
import type { Page } from './layout.js';
import { ActionForm, Badge, Card, Field, Heading, Table, Tick, Value } from './parts.js';

const GAPS_SHOWN = 200;
const TONES: Record<TieOut['outcome'], Tone> = { ties: 'good', gaps: 'warn', signed: 'idle', lacks: 'idle' };

const Outcome = ({ outcome }: TieOut): VNode => <Badge tone={TONES[outcome]} label={outcomes[outcome]} />;
const anchorOf = ({ kind, connection = '' }: TieOut): string => `tie-out-${kind}${connection}`;

export function TieOutsCard({ tieOuts, month }: { tieOuts: TieOut[]; month: string }): VNode | null {
  const { t } = useVisit();
  return tieOuts.length === 0 ? null : (
    <Card id="tie-outs" title={words.title}>
      <Table
        rows={tieOuts}
        columns={[
          {
            head: heads.tieOut,
            cell: (one) => <a href={`${paths.tieOuts(month)}#${anchorOf(one)}`}>{t(titleOf(one))}</a>,
          },
          {
            head: heads.outcome,
            cell: (one) => <Outcome {...one} />,
            note: (one) => t(sentences(outcomeOf(one), ...one.findings)),
          },
        ]}
      />
      <p class="muted">{t(words.apart)}</p>
    </Card>
  );
}

export async function tieOutsPage({ t, backend }: Visit, { params }: Request): Promise<Page> {
  const month = String(params.month);
  if (!/^[2-9]\d{3}-(0[1-9]|1[0-2])$/.test(month)) throw new Refused('notFound');
  const tieOuts = await tieOutsOf(backend.systems, month);
  const content = (
    <>
      <Heading title={t(sentences(monthInWords(month), words.title))}>
        <a class="button" href={`/months?month=${month}`}>
          {t(months.wholeMonth)}
        </a>
      </Heading>
      <p class="muted">{t(sentences(words.about, words.apart))}</p>
      {tieOuts.map((tieOut) => (
        <Details tieOut={tieOut} month={month} />
      ))}
    </>
  );
  return { title: words.title, section: 'months', content };
}

function Details({ tieOut, month }: { tieOut: TieOut; month: string }): VNode {
  const { t, time, person } = useVisit();
  const { id, gaps, findings, usualReasons, readAt } = tieOut;
  const open = gaps.filter(({ signed }) => !signed).length;
  return (
    <Card id={anchorOf(tieOut)} title={titleOf(tieOut)} aside={<Outcome {...tieOut} />}>
      <p>{t(outcomeOf(tieOut))}</p>
      {findings.map((finding) => (
        <p>{t(finding)}</p>
      ))}
      {usualReasons && (
        <p>
          <b>{t(words.usualReasons)}</b>
          {t(usualReasons)}
        </p>
      )}
      {gaps.length > 0 && (
        <ActionForm kind="sign-gaps" fields={{ month }}>
          <Gaps tieOut={tieOut} />
          {open > 0 && person!.mayAct && (
            <div class="row fields">
              <Field label={heads.note} name="note" maxLength={255} required />
              <button class="primary">{t(words.signTicked)}</button>
              <button name="gap" value={id}>
                {t(words.signAll(open))}
              </button>
            </div>
          )}
        </ActionForm>
      )}
      {readAt ? <p class="muted">{t(words.readAt(time(readAt)))}</p> : null}
    </Card>
  );
}

function Gaps({ tieOut }: { tieOut: TieOut }): VNode {
  const { gaps } = tieOut;
  const { t, time } = useVisit();
  const figure = (name: 'bills' | 'report' | 'gap') => ({
    head: heads[name],
    number: true,
    cell: (gap: Gap) => showNumber(gap[name], decimalsOf(tieOut, gap)),
  });
  return (
    <Table
      rows={gaps}
      most={GAPS_SHOWN}
      columns={[
        {
          head: heads.code,
          cell: ({ id, code, signed }) => [
            !signed && <Tick name="gap" value={id} label={code} />,
            ' ',
            <Value of={code} />,
          ],
          note: ({ name }) => <Value of={name} />,
        },
        { head: heads.measure, cell: ({ measure }) => t(measure), note: ({ per }) => <Value of={per} /> },
        ...(['bills', 'report', 'gap'] as const).map(figure),
        { head: heads.places, cell: ({ places }) => places.length > 0 && <Value of={t(names(places))} /> },
        gaps.some(({ signed }) => signed) && {
          head: heads.note,
          cell: ({ signed }) => signed && <Value of={signed.note} />,
          note: ({ signed }) => signed && `${signed.by}, ${time(signed.at)}`,
        },
      ]}
    />
  );
}
