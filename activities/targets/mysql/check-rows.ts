// What real rows show: how many there are, whether their keys repeat, how they map, and what they lack.
import { unmetNeeds } from '../../../strategies/load/views.js';
import type { Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { wordsOf } from '../../../strategies/schema/conditions.js';
import { lineFor } from '../../contract/catalogue/problems.js';
import { grouped, plural, showValue } from '../../contract/words.js';
import type { Database } from '../../databases/mysql/database.js';
import { notice, ok, problem, type Finding, type Findings } from '../../runtime/findings.js';
import { adapterOf } from '../../sources/index.js';
import type { Systems } from '../../systems.js';
import type { TargetCheck } from '../kind.js';
import { rowKeyField } from './layout.js';
import { mapSample, readSample, type Sample } from './preview.js';

export async function* checkRows(systems: Systems, mirror: Mirror, checking: TargetCheck): Findings {
  const { readable, absentFields, rows, read } = checking.source;
  if (!readable) return;
  // A report with no recent rows may have older ones.
  const [known, counted] = rows === 0 ? [] : [read, rows];
  const sample = await readSample(systems, mirror, { absentFields, pages: known?.pages });
  yield* checkAbsent(mirror, [...absentFields, ...sample.absentFields]);
  yield* checkRowCount(mirror, sample, counted, known?.isAll === false);
  yield* checking.checkCost(rows ?? sample.rows);
  if (sample.rows === 0) return;
  if (checking.open.has(systems.config.hub.name)) yield* checkMapping(systems.hub, mirror, sample);
  else yield notice(`No rows were mapped, since the connection ${systems.config.hub.name} failed.`);
  yield* adapterOf(systems, mirror, 0).checkRows?.() ?? [];
}

async function* checkRowCount(mirror: Mirror, sample: Sample, counted?: number, isRecent = false): Findings {
  if (sample.rows === 0) {
    return yield notice(
      'Kingdee gives no rows. A missing permission looks just like this: if there should be some, check the filter, and that the user has a licence and may view them in each organisation.',
    );
  }
  const total = sample.complete ? sample.rows : (counted ?? (await sample.source.split({}, 1)).rows);
  const amount = sample.complete ? '' : total === undefined ? 'more than ' : 'about ';
  yield ok(`Kingdee has ${amount}${plural(total ?? sample.rows, 'row')}${isRecent ? ' in its recent periods' : ''}.`);
  yield* [...new Set(sample.pages.flatMap(({ notes = [] }) => notes))].map(ok);

  // The source has refused any repeat within a page.
  const field = rowKeyField(mirror);
  const keys = sample.pages.flatMap(({ fields, bills }) =>
    bills.flatMap(({ lines }) => lines.map((line) => line[fields.indexOf(field)])),
  );
  if (new Set(keys).size < keys.length) {
    yield problem(`${field} is not unique: lines of different bills share a value. Use the entry's id as lineKey.`);
  }
}

async function* checkMapping(hub: Database, mirror: Mirror, sample: Sample): Findings {
  const { letters, notes } = await mapSample(hub, mirror, sample);
  const sampled = plural(sample.rows, 'sampled row');
  if (letters.length === 0) yield ok(`${sampled} mapped, with no rejects.`);
  yield* notes.map(notice);

  const groups = new Map<string, typeof letters>();
  for (const letter of letters) {
    const cause = `${letter.kind} ${letter.column} ${letter.reason.en}`;
    groups
      .set(cause, groups.get(cause) ?? [])
      .get(cause)!
      .push(letter);
  }
  const mostlyRejected = letters.filter(({ kind }) => kind === 'rejected').length > sample.rows / 2;
  for (const group of groups.values()) {
    const { kind, column, reason, value, billNumber, rowKey } = group[0]!;
    const fate = kind === 'rejected' ? 'would be dead letters' : 'would have NULL there';
    const example = `such as "${showValue(value)}" in ${billNumber ?? `the row ${rowKey}`}`;
    const level = kind === 'rejected' && mostlyRejected ? problem : notice;
    yield level(`Column ${column}: ${reason.en}. ${grouped(group.length)} of ${sampled} ${fate}, ${example}.`);
  }
}

/** What else changes where the tenant lacks optional fields. */
function checkAbsent(mirror: Mirror, absentFields: string[]): Finding[] {
  const { columns, open, waived = [] } = mirror;
  const fields = unmetNeeds(mirror, absentFields);
  const without = waived.filter((field) => absentFields.includes(field)).join(', ');
  const read = wordsOf(open?.inTable ?? '');
  const inOpen = columns
    .filter(({ name, from }) => absentFields.includes(from) && read.some((word) => sameName(word, name)))
    .map(({ name }) => name)
    .join(', ');
  return [
    fields.length > 0 && problem(lineFor({ key: 'neededFields', args: { fields } })),
    without && notice(`The views and totals do without ${without}, as \`waive\` allows.`),
    inOpen &&
      notice(`Without ${inOpen}, open may miss bills, and what later bills write back to those waits for a reconcile.`),
  ].flatMap((finding) => finding || []);
}
