// Each tool's answer, in few tokens. Words are in English, and labels also in Chinese, since people ask by those.
import { queryNotes, whyNoSum } from '../../activities/contract/catalogue/queries.js';
import type { Text } from '../../activities/contract/catalogue/text.js';
import { describeLacks } from '../../activities/contract/catalogue/views.js';
import { showTime } from '../../activities/contract/times.js';
import type { Cells } from '../../activities/journal/store.js';
import type { HubTrace } from '../../activities/journal/trace/in-hub.js';
import type { TracedBill } from '../../activities/journal/trace/index.js';
import type { Answer, Freshness, Health, Table, TableColumn, Totals } from '../../activities/views/query/model.js';
import { Bounds, ROOM } from './bounds.js';

const both = ({ en, zh }: Text): string => (en === zh ? en : `${en} | ${zh}`);
const labelOf = ({ name, label }: { name: string; label: Text }): string =>
  label.en === name ? label.zh : both(label);
const english = (texts: Text[]): string[] | undefined => (texts.length > 0 ? texts.map(({ en }) => en) : undefined);
const NO_ROWS =
  'No row matches. A code is text, such as "001", and its name is in another column. Group by a column to see its values.';
const KINDS = { view: 'business view', own: 'business view', mirror: 'mirror' };

function lacksOf({ answers, lacks }: Table): object {
  const said = describeLacks(lacks).en || undefined;
  return answers ? { leavesOut: said } : { cannotAnswer: said };
}

export function tablesAnswer(tables: Table[]): object {
  const bounds = new Bounds();
  const listed = tables.map((table) => ({
    ...{ name: table.name, kind: KINDS[table.kind], label: labelOf(table) },
    meaning: table.meaning?.en.split(/(?<=\.) /)[0],
    ...(!table.answers && lacksOf(table)),
  }));
  return { tables: bounds.list('tables', listed, ROOM.rows), cut: bounds.cut };
}

function columnAnswer(column: TableColumn): object {
  const { name, type, note, codes, per, noSum, isEmpty } = column;
  return {
    ...{ name, type, label: labelOf(column), note: note?.en, isEmpty, sumIsSplitBy: per },
    noSum: noSum && whyNoSum[noSum].en,
    codes:
      codes &&
      Object.fromEntries(
        Object.entries(codes).map(([code, means]) => [code, [both(means), means.note?.en ?? []].flat().join('. ')]),
      ),
  };
}

export function tableAnswer(table: Table): object {
  const { name, kind, meaning, counts, roles, columns } = table;
  const bounds = new Bounds();
  return {
    ...{ name, kind: KINDS[kind], label: labelOf(table), meaning: meaning?.en, ...lacksOf(table) },
    rows: counts && `${queryNotes.onlyCounted(counts).en} Give allRows for the others too.`,
    roles: Object.fromEntries(
      Object.entries(roles).filter(([, names]: [string, string | string[] | undefined]) => names?.length),
    ),
    columns: bounds.list('columns', columns.map(columnAnswer), ROOM.rows),
    cut: bounds.cut,
  };
}

function freshnessAnswer({ readAt, syncedAt, timeZone, sources, warnings }: Freshness, bounds: Bounds): object {
  const time = (iso?: string): string => (iso ? showTime(iso, timeZone) : 'never');
  const each = sources.map(({ strategy, syncedAt, verdict }) => ({
    ...{ strategy, syncedAt: time(syncedAt) },
    verdict: verdict
      ? `${verdict.outcome} at ${time(verdict.at)}: ${verdict.covered}`
      : 'not compared with Kingdee yet',
  }));
  return {
    ...{ now: time(readAt), timeZone, oldestSync: sources.length > 0 ? time(syncedAt) : undefined },
    warnings: bounds.list('warnings', english(warnings) ?? [], ROOM.other, 'Ask about one table.'),
    sources: bounds.list('sources', each),
  };
}

function totalsAnswer({ rows, sums }: Totals, bounds: Bounds): object {
  const parts = sums.flatMap(({ column, parts }) => parts.map(({ of, sum }) => ({ column: column.name, of, sum })));
  return { rows, sums: bounds.list('totals', parts, ROOM.other, 'Use sum, which has pages.') };
}

export function queryAnswer(
  { table, columns, rows, hasMore, totals, notes, freshness }: Answer,
  offset: number,
): object {
  const bounds = new Bounds();
  const names = columns.map(({ name }) => name);
  const shown = bounds.first(
    rows.map((row) => bounds.cells(names.map((name) => row[name] ?? null))),
    ROOM.rows,
  );
  const matchesNone = totals ? totals.rows === 0 : offset === 0 && !hasMore && rows.every((row) => row.rows === '0');
  const nextOffset = hasMore || shown.length < rows.length ? offset + shown.length : undefined;
  if (nextOffset !== undefined) {
    const advice = 'Do not add these rows up: use sum or totals. For the next rows, give offset';
    bounds.say(`There are more rows than these ${shown.length}. ${advice} ${nextOffset}.`);
  }
  const rest = {
    ...{ columns: names, rows: shown, nextOffset, totals: totals && totalsAnswer(totals, bounds) },
    notes: notes.length > 0 ? bounds.list('notes', english(notes)!) : undefined,
    hint: matchesNone ? NO_ROWS : undefined,
    freshness: freshnessAnswer(freshness, bounds),
  };
  return { table: table.name, cut: bounds.cut, ...rest };
}

export function healthAnswer({ healthy, tables, freshness }: Health): object {
  const bounds = new Bounds();
  const lacking = tables.flatMap(({ name, answers, warnings }) =>
    warnings.length > 0 ? { name, answers, warnings: english(warnings) } : [],
  );
  const rest = { tables: bounds.list('tables', lacking), ...freshnessAnswer(freshness, bounds) };
  return { healthy, cut: bounds.cut, ...rest };
}

function billAnswer(bill: TracedBill, timeZone: string, bounds: Bounds, room: number): object {
  const { id, rows = [], past, writebacks, changedBy, auditedBy } = bill;
  const shown = (cells: Cells): Cells => {
    const values = bounds.cells(Object.values(cells));
    return Object.fromEntries(Object.keys(cells).map((name, index) => [name, values[index]!]));
  };
  const isShared = ([name, value]: [string, string | null]): boolean => rows.every((row) => row[name] === value);
  const filled = (row: Cells, shared: boolean): Cells =>
    shown(Object.fromEntries(Object.entries(row).filter((cell) => cell[1] !== null && isShared(cell) === shared)));
  const changes = past.toReversed().map(({ seenAt, action, cause, rowKey, old, new: now }) => ({
    ...{ seenAt: showTime(seenAt, timeZone), action, cause, row: rowKey },
    ...(action !== 'added' && { old: old && shown(old), new: now && shown(now) }),
  }));
  const written = writebacks.map(({ writtenAt, table, key, value, state }) => ({
    ...{ at: showTime(writtenAt, timeZone), table, key, value, state },
  }));
  return {
    ...{ id, isInTable: rows.length > 0, changedBy, auditedBy, onEveryRow: rows[0] && filled(rows[0], true) },
    rows: bounds.list(
      'rows',
      rows.map((row) => filled(row, false)),
      room,
      'Use query for the rest.',
    ),
    changesNewestFirst: bounds.list('changes', changes, room),
    writtenBack: written.length > 0 ? bounds.list('write-backs', written, room / 4) : undefined,
  };
}

export function traceAnswer({ traces, found, searched, unsearched, hasMore, freshness }: HubTrace): object {
  const bounds = new Bounds();
  const { timeZone } = freshness;
  const room = ROOM.other / Math.max(traces.flatMap(({ bills }) => bills).length, 1);
  const each = traces.map(({ strategy, number, bills, problems, journalFrom }) => ({
    ...{
      table: strategy,
      number,
      problems: problems.length > 0 ? bounds.list('problems', problems, room / 4) : undefined,
    },
    changesAreKnownSince: journalFrom && showTime(journalFrom, timeZone),
    bills: bills.map((bill) => billAnswer(bill, timeZone, bounds, room)),
  }));
  if (unsearched.length > 0) bounds.say(`These did not answer in time, and may have it too: ${unsearched.join(', ')}.`);
  if (hasMore) bounds.say('More bills end in these characters.');
  const note =
    searched.length === 0
      ? 'Only a mirror has the past of a bill, and none is open to this server. Query a view by its bill number instead.'
      : found.length === 0
        ? 'No table knows this number. Kingdee itself was not asked, so the bill may be newer than the last sync.'
        : 'Several bills end in these characters. Ask again with a whole number.';
  const rest = {
    ...(traces.length > 0 ? { found: bounds.list('tables', each, ROOM.rows) } : { found: [], note }),
    candidates: traces.length === 0 && found.length > 0 ? bounds.list('bills', found) : undefined,
    freshness: freshnessAnswer(freshness, bounds),
  };
  return { cut: bounds.cut, ...rest };
}
