// A month's tie-outs, worked out from the mirrors as they are now, and the signing of their gaps.
import { DateTime } from 'luxon';
import { builtIns } from '../../../strategies/built-ins.js';
import { shortDigest } from '../../../strategies/load/business-views/sources.js';
import type { Mirror } from '../../../strategies/model.js';
import type { Lack } from '../../../strategies/view-model.js';
import { ofMonths } from '../../contract/catalogue/refusals.js';
import type { Text } from '../../contract/catalogue/text.js';
import { remarks } from '../../contract/catalogue/tie-outs.js';
import { describeLacks } from '../../contract/catalogue/views.js';
import { describeMirror, findColumn, labelOf } from '../../display/columns.js';
import { describeCondition } from '../../display/conditions.js';
import { titled, titleOf } from '../../display/titles.js';
import { requireCurrentHub } from '../../hub/migrations.js';
import { Fault, refusal } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { readSourceFacts } from '../../views/follow.js';
import type { Hub } from '../admin/open.js';
import { readMonth } from '../jobs/input.js';
import type { Signer } from '../store/closes.js';
import type { Signature } from '../store/model.js';
import { compareSides } from './compare.js';
import { definitions, type Definition } from './definitions.js';
import type { Gap, TieOut } from './model.js';
import { lastRead, openSide, readSums, selectsOfMonth, type OpenSide, type Reading } from './sides.js';
import { readSignatures, saveSignatures } from './store.js';

type Made = Omit<TieOut, 'id' | 'kind' | 'title' | 'connection'>;

const BILLS_NAMED = 10;

/** Four for each Galaxy data centre that is mirrored. Kingdee is not asked. */
export async function tieOutsOf({ config, hub }: Hub, typed: string): Promise<TieOut[]> {
  const month = readMonth(typed);
  await requireCurrentHub(hub);
  const [facts, signatures] = [await readSourceFacts(hub, config), await readSignatures(hub, config, month)];
  const mirrors = Object.values(config.strategies).filter((strategy) => strategy.kind === 'mirror');
  const connections = Object.values(config.connections)
    .filter((connection) => connection.type === 'galaxy')
    .filter(({ name }) => mirrors.some(({ from }) => from === name));

  const tieOuts: TieOut[] = [];
  for (const connection of connections) {
    const reading = { db: hub.lane('the tie-outs'), month, connection, mirrors, facts };
    for (const definition of definitions()) {
      // One table that is locked, or is not as the config says, holds up only its own tie-out.
      const made = await orFault(tieOut(reading, definition, signatures), ({ table }) => table !== undefined);
      const { gaps, ...rest } = made instanceof Fault ? lacking(remarks.unreadable(made.table!)) : made;
      tieOuts.push({
        id: shortDigest([connection.acctId, definition.kind, month, gaps.map(({ id, signed }) => !signed && id)]),
        ...{ kind: definition.kind, title: definition.title, gaps, ...rest },
        ...(connections.length > 1 && { connection: connection.name }),
      });
    }
  }
  return tieOuts;
}

const lacking = (...findings: Text[]): Made => ({ outcome: 'lacks', compared: 0, gaps: [], findings });

/** Finance knows a form, and a strategy, by the form's Chinese title. */
function described({ mirrors }: Reading, lacks: Lack[]): Text[] {
  const inChinese = (lack: Lack): Lack => {
    const source = builtIns().find(({ name }) => name === lack.source)?.title;
    const mirror = 'strategy' in lack && mirrors.find(({ name }) => name === lack.strategy);
    if (!mirror) return { ...lack, source };
    const table = describeMirror(mirror);
    return {
      ...{ ...lack, source, strategy: nameOf(mirror).zh },
      ...('filter' in lack && { filter: describeCondition(table, lack.filter).zh }),
      ...('fields' in lack && {
        fields: lack.fields.map((field) => labelOf(table, findColumn(table, field) ?? field).zh),
      }),
    };
  };
  const ofThisOne = lacks.map((lack) => ({ ...lack, connection: undefined }));
  return lacks.length > 0 ? [{ en: describeLacks(ofThisOne).en, zh: describeLacks(ofThisOne.map(inChinese)).zh }] : [];
}

const nameOf = (mirror: Mirror): Text => titled(mirror.name, titleOf(mirror));

const readsSomeOrganisations = ({ source }: Mirror): boolean =>
  source.type === 'report' && (!source.each || source.each.codes !== undefined);

async function tieOut(reading: Reading, definition: Definition, signatures: Map<string, Signature>): Promise<Made> {
  const { month, connection } = reading;
  const [bills, report] = [openSide(reading, definition.bills), openSide(reading, definition.report)];
  const closed = [bills, report].filter(({ mirrors }) => mirrors.length === 0);
  if (closed.length > 0)
    return lacking(
      ...described(
        reading,
        closed.flatMap(({ lacks }) => lacks),
      ),
    );
  const inReport = await readSums(reading, report, definition.report);
  if (inReport.length === 0) return lacking(remarks.noRows(nameOf(report.mirrors[0]!)));

  const { compared, unseen, ...found } = compareSides(
    definition,
    await readSums(reading, bills, definition.bills),
    inReport,
  );
  const gaps = found.gaps
    .map((gap) => {
      const key = [gap.code, definition.isPerPartOfKey && gap.per, definition.measures.indexOf(gap.measure)];
      const id = shortDigest([connection.acctId, definition.kind, month, key, gap.gap]);
      return { id, ...gap, signed: signatures.get(id) };
    })
    .sort((a, b) => Number(Boolean(a.signed)) - Number(Boolean(b.signed)));
  // Where the sums tie, the forms that nobody mirrors have not moved them.
  const lacks = [...bills.lacks, ...report.lacks].filter(({ why }) => gaps.length > 0 || why !== 'missing');
  const readAt = Math.min(...[...bills.mirrors, ...report.mirrors].map((mirror) => lastRead(reading, mirror)));
  const monthEnd = DateTime.fromISO(month, { zone: connection.timeZone }).endOf('month').toMillis();
  const findings = [
    ...described(reading, lacks),
    ...(unseen.length > 0 ? [remarks.unseen(unseen)] : []),
    ...report.mirrors.filter(readsSomeOrganisations).map((mirror) => remarks.someOrganisations(nameOf(mirror))),
    ...(readAt <= monthEnd ? [remarks.readBeforeTheEnd] : []),
    ...(await describeLeftOut(reading, bills, definition)),
  ];
  if (gaps.length === 0) return { outcome: 'ties', compared, gaps, findings, readAt };
  const outcome = gaps[0]!.signed ? 'signed' : 'gaps';
  return { outcome, compared, gaps, findings, usualReasons: definition.usualReasons, readAt };
}

async function describeLeftOut({ db, month }: Reading, bills: OpenSide, { leftOut }: Definition): Promise<Text[]> {
  if (!leftOut) return [];
  const selects = selectsOfMonth(bills, [leftOut.statement], month);
  const rows = await db.arrays(`SELECT MIN(bill_no) FROM (${selects.join(' UNION ')}) v GROUP BY bill_id ORDER BY 1`);
  return rows.length > 0 ? [leftOut.remark(rows.slice(0, BILLS_NAMED).map(String), rows.length)] : [];
}

/**
 * Each id is a gap's, or a tie-out's for all its gaps that are not signed. If any is not as it was shown, nothing is
 * signed. Returns how many gaps were.
 */
export async function signGaps(systems: Hub, typed: string, ids: string[], signer: Signer): Promise<number> {
  if (!signer.note?.trim()) throw refusal(ofMonths.noNote);
  const month = readMonth(typed);
  const offered = new Map<string, Gap[]>();
  for (const { id, gaps } of await tieOutsOf(systems, month)) {
    const open = gaps.filter(({ signed }) => !signed);
    if (open.length > 0) offered.set(id, open);
    for (const gap of open) offered.set(gap.id, [gap]);
  }
  if (!ids.every((id) => offered.has(id))) throw refusal(remarks.changed);
  const gaps = [...new Set(ids.flatMap((id) => offered.get(id)!))];
  return systems.hub.transaction((tx) => saveSignatures(tx, systems.config, month, gaps, signer));
}
