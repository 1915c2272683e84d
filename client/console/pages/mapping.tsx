// Which field goes where: a page to print for a handover.
import type { Request } from 'express';
import type { ComponentChildren, VNode } from 'preact';
import { jobKinds } from '../../../activities/contract/catalogue/jobs.js';
import { phrases, type Text } from '../../../activities/contract/catalogue/text.js';
import type { DescribedTable } from '../../../activities/display/columns.js';
import { describeCondition, describeFilter } from '../../../activities/display/conditions.js';
import { describeWhen } from '../../../activities/display/schedules.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { asSettings } from '../../../activities/sources/adapter.js';
import { sqlTypeOf } from '../../../activities/targets/mysql/column-types.js';
import { sourceOfStep } from '../../../strategies/load/writeback.js';
import type {
  Column,
  Copy,
  Mirror,
  Mover,
  Push,
  PushedColumn,
  SourceQuery,
  Writeback,
} from '../../../strategies/model.js';
import { ofCopies } from '../../../activities/contract/catalogue/copies.js';
import { ADDED } from '../../../strategies/queries.js';
import { factsOf } from '../../../strategies/query-facts.js';
import { isOneOf } from '../../../strategies/schema/conditions.js';
import { Refused } from '../refused.js';
import { subtitleOf } from '../subtitles.js';
import { strategyNamed, useVisit, type Visit } from '../visit.js';
import { heads } from '../words/frame.js';
import { mapping as words, rules } from '../words/mapping.js';
import type { Page } from './layout.js';
import { tableOf } from './cells.js';
import { Card, Detail, Facts, Heading, Table, Value } from './parts.js';

/** A long key may break after its dots and underscores. */
const code = (text?: string): ComponentChildren =>
  text && <code>{text.split(/(?<=\w{4}[._])/).map((part) => [part, <wbr />])}</code>;

export function mappingPage(visit: Visit, { params }: Request): Page {
  const strategy = strategyNamed(visit, params.name);
  if (strategy.kind === 'keep-alive') throw new Refused('notFound');
  const title = `${visit.t(words.title)} · ${visit.t(nameOfStrategy(visit.config, strategy.name))}`;
  const content = (
    <>
      <Heading title={title} strategy={strategy.name}>
        <button type="button" data-print>
          {visit.t(words.print)}
        </button>
      </Heading>
      <Settings strategy={strategy} />
      {strategy.kind === 'mirror' && <MirrorColumns mirror={strategy} />}
      {strategy.kind === 'writeback' && <Steps writeback={strategy} />}
      {strategy.kind === 'push' && <Message push={strategy} />}
      {strategy.kind === 'copy' && <CopiedColumns copy={strategy} />}
    </>
  );
  return { title, section: 'overview', content };
}

function conditionsOf(source: SourceQuery): string[] {
  const { conditions, parameters, only = [] } = factsOf(source);
  return [...conditions, ...asSettings(parameters), ...only.map(({ field, values }) => isOneOf(field, values))];
}

/** A write-back has one for each step. */
function filterOf(strategy: Mover): string[] {
  if (strategy.kind !== 'mirror')
    return strategy.kind !== 'writeback' && strategy.condition ? [strategy.condition] : [];
  return conditionsOf(strategy.source);
}

const rulesOfWriteback = ({ days, overwrite, onWithdrawn }: Writeback): [Text, Text][] => [
  [rules.covers, rules.auditedIn(days)],
  [rules.otherValue, overwrite ? rules.overwritten : rules.leftAlone],
  [rules.withdrawn, rules.onWithdrawn[onWithdrawn]],
];

function Settings({ strategy }: { strategy: Mover }): VNode {
  const { t, config } = useVisit();
  const schedules = strategy.schedules.map((schedule) => {
    const { job, days } = schedule;
    return <div>{t(phrases(jobKinds[job], days && words.lastDays(days), describeWhen(schedule.when)))}</div>;
  });
  const [source, target] =
    strategy.kind === 'mirror'
      ? [factsOf(strategy.source).name, `${config.hub.database}.${strategy.table}`]
      : strategy.kind === 'copy'
        ? [`${config.hub.database}.${strategy.original}`, `${strategy.to}: ${strategy.table}`]
        : [strategy.kind === 'push' ? strategy.mirror : strategy.steps.map(sourceOfStep).join(', '), strategy.to];
  const conditions = filterOf(strategy);
  const key = strategy.kind === 'mirror' ? factsOf(strategy.source).key : [];
  const open = strategy.kind === 'mirror' ? strategy.open?.inKingdee : undefined;
  const views = strategy.kind === 'mirror' ? Object.entries(strategy.views) : [];
  const table = tableOf('mirror' in strategy ? config.strategies[strategy.mirror] : strategy);
  const inWords = (said: Text): VNode => <Value of={t(said)} />;
  return (
    <Card title={subtitleOf(strategy)}>
      <Facts
        as="list"
        of={[
          [words.connection, strategy.from],
          [words.source, code(source)],
          conditions.length > 0 && [words.filter, inWords(describeFilter(table, conditions))],
          key.length > 0 && [rules.key, code(key.join(' + '))],
          open !== undefined && [rules.open, inWords(describeCondition(table, open))],
          [heads.target, code(target)],
          ...views.map(([name, condition]): [Text, VNode] => [
            words.view(name),
            inWords(describeCondition(table, condition)),
          ]),
          ...(strategy.kind === 'writeback' ? rulesOfWriteback(strategy) : []).map(([name, rule]): [Text, string] => [
            name,
            t(rule),
          ]),
          [words.schedule, schedules.length > 0 ? schedules : t(words.manual)],
        ]}
      />
      <Detail
        lines={[
          ...conditions,
          open,
          ...views.map((view) => view.join(': ')),
          ...strategy.schedules.map(({ name, when }) => ('cron' in when ? `${name}: ${when.cron}` : null)),
        ]}
      />
    </Card>
  );
}

function ruleOf(
  { source, businessDate, needed = [], billAmounts = [] }: Mirror,
  column: Column & { sql?: string },
): Text {
  const { name, from, value, sql, codeMap, lookup } = column;
  const isPlain = !codeMap && !lookup;
  const { key, optionalFields = [] } = factsOf(source);
  return phrases(
    isPlain && from === source.billKey && (from === ADDED.rowKey ? rules.joinedKey : words.billKey),
    isPlain && from === source.lineKey && words.lineKey,
    isPlain && key.includes(from) && rules.keyPart,
    isPlain && from === source.billNumber && words.billNumber,
    isPlain && source.changeDates.includes(from) && words.changeDate,
    isPlain && from === businessDate && words.businessDate,
    value !== undefined && words.constant(value),
    sql && words.computed(sql),
    codeMap && words.codes(Object.entries(codeMap.codes).map((pair) => pair.join(' → '))),
    codeMap && rules.unlisted[codeMap.unlisted],
    lookup && words.lookup(lookup.table, lookup.match, lookup.value),
    lookup && (lookup.required ? rules.required : rules.optional),
    billAmounts.includes(name) && rules.billAmount,
    optionalFields.includes(from) && (needed.includes(from) ? rules.needed : rules.mayBeAbsent),
  );
}

function MirrorColumns({ mirror }: { mirror: Mirror }): VNode {
  const { t } = useVisit();
  const columns = [...mirror.columns, ...mirror.computed];
  return (
    <Card>
      <Table
        rows={columns}
        columns={[
          { head: words.column, cell: ({ name }) => code(name) },
          columns.some(({ label }) => label) && {
            head: words.label,
            cell: ({ label }) => label && <Value of={label} />,
          },
          { head: words.field, cell: ({ from }) => code(from) },
          { head: words.type, cell: (column) => code(sqlTypeOf(column).split(' CHARACTER')[0]) },
          { head: words.rule, cell: (column) => t(ruleOf(mirror, column)) },
        ]}
      />
    </Card>
  );
}

/** A write-back has no columns, so only the fields of its audit gate have labels. */
const tableOfStep = (source: string): DescribedTable => ({
  source,
  columns: { FDocumentStatus: { label: '单据状态' }, FCancelStatus: { label: '作废状态' } },
});

function Steps({ writeback }: { writeback: Writeback }): VNode {
  const { t } = useVisit();
  return (
    <>
      {writeback.steps.map(({ name, source, sId, number, table, keyColumn, column }, step) => (
        <Card>
          <h2>{name}</h2>
          <Facts
            as="list"
            of={[
              [words.source, code(sourceOfStep(writeback.steps[step]!))],
              [
                words.filter,
                <Value
                  of={t(describeFilter(tableOfStep(sourceOfStep(writeback.steps[step]!)), conditionsOf(source)))}
                />,
              ],
              [heads.target, code(table)],
            ]}
          />
          <Detail lines={conditionsOf(source)} />
          <Table
            rows={[
              { column: keyColumn, field: sId, rule: words.findsTheRow },
              { column, field: number, rule: words.isWritten },
            ]}
            columns={[
              { head: words.column, cell: (row) => code(row.column) },
              { head: words.field, cell: ({ field }) => code(field) },
              { head: words.rule, cell: ({ rule }) => t(rule) },
            ]}
          />
        </Card>
      ))}
    </>
  );
}

function Message({ push }: { push: Push }): VNode {
  const { columns } = useVisit().config.strategies[push.mirror] as Mirror;
  const part = (title: Text, rows: PushedColumn[]): VNode => (
    <Card title={title}>
      <Table
        rows={rows}
        columns={[
          { head: words.inMessage, cell: ({ name }) => code(name) },
          { head: words.column, cell: ({ column }) => code(column) },
          { head: words.field, cell: ({ column }) => code(columns.find(({ name }) => name === column)?.from) },
        ]}
      />
    </Card>
  );
  return (
    <>
      {part(words.header, push.header)}
      {push.lines && part(words.lines, push.lines)}
    </>
  );
}

function CopiedColumns({ copy }: { copy: Copy }): VNode {
  const { t } = useVisit();
  return (
    <Card title={ofCopies.columns}>
      {copy.columns && (
        <Table
          rows={copy.columns}
          columns={[
            { head: ofCopies.inCopy, cell: ({ name }) => code(name) },
            { head: ofCopies.inHub, cell: ({ column }) => code(column) },
          ]}
        />
      )}
      <p>{t(copy.columns ? ofCopies.alsoKeys : ofCopies.allColumns)}</p>
    </Card>
  );
}
