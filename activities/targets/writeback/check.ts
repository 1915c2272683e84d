// Whether one step fits its table, and above all whether sId really names the rows.
import type { Writeback, WritebackStep } from '../../../strategies/model.js';
import type { FaultKind } from '../../contract/faults.js';
import type { Window } from '../../contract/ranges.js';
import { Fault } from '../../runtime/fault.js';
import { collect, notice, ok, problem, type Finding } from '../../runtime/findings.js';
import type { AuditedSource } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import type { AuditedBill } from './bills.js';
import { findRepeatedKeys, readFilledRows } from '../../databases/sqlserver/read.js';
import { Rows } from '../../databases/sqlserver/rows.js';
import { quote } from '../../databases/sqlserver/table.js';
import { keyToSend, sameValue, whyBadKey } from '../../databases/sqlserver/values.js';
import { keyOf, rowOf, whyNoValue } from './judge.js';
import { MOST_STRAY_KEYS, connectStep, whyReadOnly, windowAt, type ConnectedStep } from './connected-step.js';

const BILLS_TO_SAMPLE = 10_000;
const FILLED_ROWS_TO_SAMPLE = 500;
/** A few rows may hold other people's text by chance. They are conflicts, and say nothing of sId. */
const MOST_FOREIGN_VALUES = 10;
const FOR_EXAMPLES = 'For examples, run: kdflow check';

/** A finding's message may quote keys and values. Its `refusal`, which stops a backfill, never does. */
type Result = Finding & { refusal?: Fault };

const unsafe = (kind: FaultKind, message: string, refusal = message): Result => ({
  ...problem(message),
  refusal: new Fault(kind, refusal),
});
const quoted = (text: string | null): string => JSON.stringify(text ?? '');

export async function checkStep(
  systems: Systems,
  strategy: Writeback,
  step: WritebackStep,
  source: AuditedSource,
): Promise<Finding[]> {
  async function* results(): AsyncGenerator<Result> {
    yield* examine(await connectStep(systems, strategy, step, source), windowAt(systems, strategy));
  }
  return (await collect(results())).map(({ level, message }) => ({ level, message: `${step.name}: ${message}` }));
}

/** Throws for the first thing that makes writing unsafe. It reads the whole table, so it is not for every job. */
export async function requireFitToGoLive(connected: ConnectedStep, window: Window): Promise<void> {
  for await (const { refusal } of examine(connected, window)) if (refusal) throw refusal;
}

async function* examine(connected: ConnectedStep, window: Window): AsyncGenerator<Result> {
  yield* checkTable(connected);
  yield await checkUniqueness(connected);
  let bills: AuditedBill[] = [];
  for await (const page of connected.kingdee.inWindow(window)) {
    bills = bills.concat(page);
    if (bills.length >= BILLS_TO_SAMPLE) break;
  }
  const rows = new Rows(connected.server, connected.table);
  if (bills.length === 0) {
    yield notice(`Kingdee gives no audited bill of the last ${connected.strategy.days} days, so none could be tried.`);
  } else {
    yield checkValues(connected, bills);
    yield await checkKeys(connected, rows, bills);
  }
  yield await checkFilledRows(connected, rows, bills);
}

function* checkTable(connected: ConnectedStep): Generator<Result> {
  const { name, key, value, isView, keyIndexed, triggers } = connected.table;
  const readOnly = whyReadOnly(connected);
  if (readOnly) yield unsafe('Credentials', readOnly);
  else yield ok(`${name} has ${key.name} (${key.type}) and ${value.name} (${value.type}), which may be updated.`);

  const slowly = 'each row gets an UPDATE of its own, which is slower.';
  if (isView) {
    const advice = `Make sure that ${key.name} has an index. In case of a trigger, ${slowly}`;
    yield notice(`${name} is a view, so the indexes and triggers behind it cannot be seen. ${advice}`);
  } else if (!keyIndexed) {
    const fix = `Have its owner run: CREATE INDEX ${quote(`IX_${key.name}`)} ON ${name} (${quote(key.name)})`;
    yield unsafe(
      'Config',
      `No index of ${name} starts with ${key.name}, so a write would lock the whole table. ${fix}`,
    );
  }
  if (triggers.length > 0) {
    const which = `${triggers.length === 1 ? 'the trigger' : 'the triggers'} ${triggers.join(', ')}`;
    yield notice(`An update of ${name} sets off ${which}. A trigger may be written for one row, so ${slowly}`);
  }
}

async function checkUniqueness({ server, table }: ConnectedStep): Promise<Result> {
  const repeated = await findRepeatedKeys(server, table, MOST_STRAY_KEYS + 1);
  if (repeated.length === 0) return ok(`${table.key.name} is unique.`);
  const examples = repeated.slice(0, 5).map(({ key, rows }) => `${quoted(key)} is in ${rows} rows`);
  const summary = `${table.key.name} is not unique: ${examples.join(', ')}.`;
  if (repeated.length <= MOST_STRAY_KEYS) {
    return problem(`${summary} A bill that names such a key becomes a dead letter, until the key has one row.`);
  }
  const fix = 'Set keyColumn to a unique column.';
  return unsafe(
    'BadData',
    `${summary} More than ${MOST_STRAY_KEYS} keys repeat, so a backfill will not start. ${fix}`,
    `${table.key.name} is not a key of ${table.name}: more than ${MOST_STRAY_KEYS} of its values are in several rows. ${fix} ${FOR_EXAMPLES}`,
  );
}

function checkValues(connected: ConnectedStep, bills: AuditedBill[]): Finding {
  const { name, type } = connected.table.value;
  const unfit = bills.filter((bill) => whyNoValue(connected, bill));
  if (!unfit[0]) return ok(`The numbers of ${bills.length} audited bills fit ${name} (${type}).`);
  const example = `${quoted(unfit[0].value)} (${whyNoValue(connected, unfit[0])!.en})`;
  return problem(`${unfit.length} of ${bills.length} numbers would become dead letters, such as ${example}.`);
}

async function checkKeys(connected: ConnectedStep, rows: Rows, bills: AuditedBill[]): Promise<Result> {
  const { step } = connected;
  const keys = bills.flatMap((bill) => keyOf(connected, bill) ?? []);
  await rows.read(keys);
  const troubles = Object.entries({
    [`have no usable ${step.sId}`]: bills.length - keys.length,
    'have no row yet': keys.filter((key) => rows.of(key).length === 0).length,
    'name the same row as an earlier bill': keys.length - new Set(keys.map((key) => rows.storedKey(key))).size,
  }).flatMap(([trouble, count]) => (count > 0 ? `${count} ${trouble}` : []));
  if (troubles.length === 0) return ok(`Each of ${bills.length} audited bills names a row of its own by ${step.sId}.`);
  const summary = `Of ${bills.length} audited bills, ${troubles.join(', and ')}.`;
  return keys.length === 0 ? unsafe('Config', `${summary} Is sId the right field?`) : notice(summary);
}

/** Looks both ways: from filled rows to the bills with those numbers, and from bills to the rows that they name. */
async function checkFilledRows(connected: ConnectedStep, rows: Rows, recent: AuditedBill[]): Promise<Result> {
  const { step, strategy, server, table, kingdee } = connected;
  const filled = (await readFilledRows(server, table, FILLED_ROWS_TO_SAMPLE)).filter((r) => !whyBadKey(table, r.key));
  const numbers = filled.map(({ value }) => value!.trimEnd());
  const bills = [...recent, ...(await kingdee.where(step.number, numbers))];
  const named = bills.flatMap((bill) => keyOf(connected, bill) ?? []);
  await rows.read(named);

  const known = new Set(bills.map(({ value }) => value?.trimEnd()));
  const pairs = new Set(bills.map((bill) => JSON.stringify([rowOf(connected, rows, bill), bill.value?.trimEnd()])));
  const comparable = new Map(
    [...filled.filter(({ value }) => known.has(value!.trimEnd())), ...named.flatMap((key) => rows.of(key))]
      .filter(({ value }) => !sameValue(value, null))
      .map(({ key, value }) => [keyToSend(table, key), value!.trimEnd()]),
  );
  if (comparable.size === 0) {
    const advice = 'Compare a few rows of `kdflow preview` by eye before the backfill.';
    return notice(`No filled row could be compared with Kingdee, so nothing shows that sId is right. ${advice}`);
  }
  const wrong = [...comparable].filter((pair) => !pairs.has(JSON.stringify(pair)));
  if (!wrong[0]) return ok(`${comparable.size} filled rows agree with Kingdee, so ${step.sId} names the right rows.`);

  const [key, value] = wrong[0];
  const count = `${wrong.length} of ${comparable.size} filled rows disagree with Kingdee`;
  const summary = `${count}, such as ${quoted(key)}, which holds ${quoted(value)}.`;
  // Another bill's number always speaks against sId. Other text is what `overwrite` is there to replace.
  const foreign = wrong.filter(([, value]) => !known.has(value)).length;
  const excused = strategy.overwrite || foreign <= MOST_FOREIGN_VALUES ? foreign : 0;
  if (wrong.length - excused <= comparable.size - wrong.length) return notice(summary);
  const fix = `${step.sId} does not seem to hold the row's ${table.key.name}: correct sId.`;
  return unsafe('Config', `${summary} ${fix}`, `${count} in ${table.name}. ${fix} ${FOR_EXAMPLES}`);
}
