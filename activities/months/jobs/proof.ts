// What a proof adds to a verify: it keeps each bill's tally and every finding, and judges more strictly.
import { createHash } from 'node:crypto';
import { unmetNeeds } from '../../../strategies/load/views.js';
import type { Mirror } from '../../../strategies/model.js';
import { problems } from '../../contract/catalogue/problems.js';
import { doubts } from '../../contract/catalogue/proofs.js';
import { sentences, type Text } from '../../contract/catalogue/text.js';
import { verdicts } from '../../contract/catalogue/verdicts.js';
import type { Checked, PassTotals } from '../../contract/passes.js';
import { describeMirror, labelOf, withLabels } from '../../display/columns.js';
import { nameRow } from '../../display/rows.js';
import { titleOf } from '../../display/titles.js';
import { countDifferingCells, saveDifferingCells, type DifferingCell } from '../../hub/differences.js';
import type { ProofFacts, Total, TotalsPlan } from '../store/model.js';
import { byImportance } from '../store/order.js';
import * as proofs from '../store/proofs.js';
import { readTallies, saveTallies } from '../store/tallies.js';
import { lostFields, stepsWithNoRows } from '../../hub/target-state.js';
import { countOf, type Session } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { withoutSecrets } from '../../runtime/secrets.js';
import { columnsHolding } from '../../targets/mysql/layout.js';
import type { Comparison, ProvenBill } from '../../targets/target.js';
import type { PassContext } from '../../pipeline/context.js';
import type { Weighed } from '../../pipeline/differences.js';
import { findLostFields } from '../../pipeline/guard/lost-fields.js';
import { proveCopies } from './copies.js';
import { createAdder, planTotals } from './totals.js';
import { judgeAsFound } from '../../pipeline/verdict.js';

export async function beginProof({ strategy, pass: { request }, scope, fenced }: PassContext): Promise<Checked> {
  const plan = planTotals(strategy as Mirror, request.month!, request.groupBy);
  await fenced((tx) => proofs.beginProof(tx, scope.strategy, scope.job, plan));
  return {};
}

/** `weighed` is given once the bills have been read a second time, and so their mismatches are believed. */
export async function keepForProof(
  tx: Session,
  { pass: { request, job }, scope }: PassContext,
  comparison: Comparison,
  weighed?: Weighed[],
): Promise<void> {
  if (request.kind !== 'prove') return;
  const plan = await proofs.readPlan(tx, job);
  const bills = await comparison.tally!(plan);
  await saveTallies(tx, job, bills);
  if (!weighed) return;
  const cells = new Map(bills.map((bill) => [bill.key, bill.cells()]));
  const differingCells = weighed.flatMap((one) => differingCellsOf(plan, one, cells.get(one.mismatch.bill)!));
  await saveDifferingCells(tx, scope, [...cells.keys()], differingCells);
}

function differingCellsOf(plan: TotalsPlan, weighed: Weighed, sides: ReturnType<ProvenBill['cells']>): DifferingCell[] {
  const { mismatch, as: kind, letter } = weighed;
  const { bill, billNumber, rowKey, difference = null } = mismatch;
  const [kingdee, table] = [sides.kingdee.get(rowKey), sides.table.get(rowKey)];
  const row = kingdee ?? table ?? {};
  const obstacle = letter ?? mismatch.obstacle;
  // A row that one side lacks is shown by what it adds to the totals.
  const differing =
    kingdee && table ? mismatch.details().columns : plan.sums.flatMap(({ column }) => (row[column] ? column : []));
  const columns = [...new Set([...(obstacle?.column ? [obstacle.column] : []), ...differing])];
  return (columns.length > 0 ? columns : [null]).map((column) => ({
    ...{ kind, difference, bill, billNumber, rowKey, column },
    ...{ dated: row[plan.date ?? ''] ?? null, line: nameRow(plan, row) },
    kingdee: kingdee?.[column ?? ''] ?? (column === obstacle?.column ? obstacle.value : null),
    table: table?.[column ?? ''] ?? null,
    reason: obstacle?.reason ?? null,
    acceptedNote: letter?.acceptedNote ?? null,
  }));
}

/**
 * Someone signs this verdict. So what a verify lets pass keeps it from being equal: a change that waits for a sync, a
 * dead letter that was accepted, and a month with no bills.
 */
export async function judgeProof(context: PassContext, tally: PassTotals): Promise<Checked> {
  const { pass, hub, scope, applied, config, fenced } = context;
  const mirror = context.strategy as Mirror;
  const plan = await proofs.readPlan(hub, scope.job);
  await findLostFields(context);
  const columnsOf = (fields: string[]): string[] =>
    mirror.columns.filter(({ from }) => fields.includes(from)).map(({ name }) => name);
  const lostColumns = columnsOf(lostFields(applied.targetState));
  const described = describeMirror(mirror);
  const absentFields = Object.keys(applied.targetState.absent ?? {});
  const absent = columnsOf(absentFields);
  const needed = unmetNeeds(mirror, absentFields).filter((field) => !lostFields(applied.targetState).includes(field));
  const { what, remedy } = problems.neededFields({ fields: needed });
  const { totals, ...sums } = await addUp(context, plan, absent);
  const found = await countDifferingCells(hub, scope.job);

  const decimals = new Map<string | undefined, number>();
  for (const { column, kingdee } of totals) {
    decimals.set(column, Math.max(decimals.get(column) ?? 0, kingdee.split('.')[1]?.length ?? 0));
  }

  const noRows = stepsWithNoRows(applied.targetState).length > 0;
  const unexplained = Object.keys(found).length === 0 && lostColumns.length === 0;
  const isEmpty = totals.length === 0 && !noRows && !pass.request.allowEmpty && !(await wasFoundEmpty(context, plan));
  const copies = await proveCopies(context, plan.month);
  const own = present([
    needed.length > 0 && sentences(withLabels(described, what), remedy),
    found.unsynced && doubts.unsynced(found.unsynced),
    (found.unproven ?? found.accepted) && doubts.notCompared((found.unproven ?? 0) + (found.accepted ?? 0)),
    isEmpty && doubts.empty,
    unexplained && totals.some(({ difference }) => difference !== '0') && doubts.totals,
    ...copies.doubts,
  ]);
  const judged = await judgeAsFound(context, tally, own);
  const facts: ProofFacts = {
    ...describeSource(context),
    ...sums,
    ...{ database: config.hub.database, table: mirror.table, revision: applied.revision },
    title: titleOf(mirror),
    columns: Object.fromEntries(
      mirror.columns.map(({ name }) => [name, { ...described.columns[name], decimals: decimals.get(name) }]),
    ),
    ...{ found, lostColumns },
    copies: copies.said.length > 0 ? copies.said : undefined,
    isOnlyEmpty: isEmpty && unexplained && own.length === 1,
    absentColumns: absent.filter((column) => !lostColumns.includes(column)),
    waived: mirror.waived?.filter((field) => absentFields.includes(field)),
    doubts: present([
      ...own,
      lostColumns.length > 0
        ? doubts.lostColumns(
            lostColumns,
            lostColumns.map((column) => labelOf(described, column).zh),
          )
        : tally.counts.unread && verdicts.withheld,
      noRows && verdicts.noRows,
    ]),
    undated: await countUndated(context, mirror, plan),
  };
  // A page shows the first few of the month's, so those must be the ones that matter.
  const ofMonth = totals.filter(({ group }) => !group);
  const kept = [...byImportance({ ...facts, plan }, ofMonth), ...totals.slice(ofMonth.length)];
  await fenced((tx) => proofs.finishProof(tx, scope.job, { outcome: judged.verdict!.outcome, facts, totals: kept }));
  return { ...judged, notes: [...(judged.notes ?? []), ...copies.said.map(({ en }) => en)] };
}

/** Someone who has said once that the month has no bills is not asked again. */
async function wasFoundEmpty({ hub, scope }: PassContext, { month }: TotalsPlan): Promise<boolean> {
  const [last] = await proofs.proofsOfMonth(hub, scope.strategy, month, 1);
  return last?.outcome === 'equal' && last.rows === 0;
}

const present = (texts: (Text | false | 0 | undefined)[]): Text[] => texts.flatMap((text) => text || []);

/** `absent` are the columns whose fields Kingdee did not give. Without its unit, a column has no sum. */
async function addUp(
  { hub, scope }: PassContext,
  plan: TotalsPlan,
  absent: string[],
): Promise<Pick<ProofFacts, 'rows' | 'digest' | 'organisations'> & { totals: Total[] }> {
  const adder = createAdder(plan);
  const digest = createHash('sha256').update(plan.month);
  let rows = 0;
  for await (const bills of readTallies(hub, scope.job)) {
    for (const bill of bills) {
      adder.add(bill.kingdee, bill.table);
      rows += bill.rows;
    }
    digest.update(bills.map((bill) => bill.digest ?? '').join(''));
  }
  const totals = adder.totals().filter(({ unit = {} }) => absent.every((column) => !Object.hasOwn(unit, column)));
  return { rows, digest: digest.digest('hex'), totals, organisations: adder.organisations() };
}

function describeSource({ adapter: { about }, connection, config }: PassContext) {
  return {
    ...about,
    filter: about.filter.map((line) => withoutSecrets(line, config.secrets)),
    connection: connection.name,
    server: new URL(connection.url).host,
    user: connection.username,
    timeZone: connection.timeZone,
  };
}

async function countUndated(
  { hub }: PassContext,
  { table, columns, source }: Mirror,
  { date }: TotalsPlan,
): Promise<number> {
  if (date === undefined) return 0;
  const bill = quoteName(columnsHolding(columns, source.billKey)[0]!.name);
  return countOf(hub, `SELECT COUNT(DISTINCT ${bill}) FROM ${quoteName(table)} WHERE ${quoteName(date)} IS NULL`);
}
