// The source of a mirror of a Galaxy report.
import { parseMonth } from '../dates.js';
import type { ColumnType, ReportQuery } from '../model.js';
import { sameName, suggest, type Report } from '../problems.js';
import { ADDED, addedTo, codeFieldOf, ENTITY_FIELDS, isAmount } from '../queries.js';
import { EARLIEST_PERIOD, PLACEHOLDERS, placeholdersIn } from '../report-model.js';
import type { ReportMirrorSettings } from '../schema/snapshot-schema.js';
import type { StoredField } from './columns.js';
import { spellKey } from './form.js';
import type { SourcePlan } from './source.js';

const SHOWN_AS: Partial<Record<ColumnType, ReportQuery['shownAs'][string]>> = {
  decimal: 'number',
  integer: 'number',
  date: 'date',
  datetime: 'date',
  boolean: 'flag',
};

export function planReport(settings: ReportMirrorSettings, report: Report): SourcePlan {
  const { scheme, maxRows } = settings;
  // null drops a built-in's key.
  const model = Object.fromEntries(Object.entries(settings.model).filter(([, value]) => value !== null));
  const known = Object.values(PLACEHOLDERS).flat();
  for (const unknown of placeholdersIn(model).filter((one) => !known.some((name) => sameName(name, one)))) {
    report(['model'], `There is no placeholder ${unknown}. ${suggest(unknown, known)}`);
  }
  const periods = periodsOf(settings, report);
  const each = eachOf(settings, report);
  const { codes } = settings;
  const { spell, key } = spellKey(settings.key, [...Object.keys(codes ?? {}), ...addedTo({ codes })]);
  const keys = periods
    ? { billKey: ADDED.period, lineKey: ADDED.rowKey, billNumber: ADDED.period, changeDates: [] }
    : { billKey: ADDED.rowKey, changeDates: [] };
  const stored: StoredField[] = [{ field: ADDED.rowKey, role: 'joined key' }];
  if (periods)
    stored.push({ field: ADDED.period, role: 'period' }, { field: ADDED.periodStart, role: "period's start" });
  // The guard goes by it.
  if (each) stored.push({ field: ENTITY_FIELDS[each.of].code, role: 'part of the key' });

  return {
    keys,
    spell,
    stored: [...stored, ...key.map((field) => ({ field, role: 'part of the key' as const }))],
    // As text, 1,200.5 would add up as 1.
    usualType: (field) => (isAmount(field) && !key.includes(field) ? 'decimal' : undefined),
    businessDate: periods ? ADDED.periodStart : 'FDate',
    query({ fields, optionalFields, columns }) {
      const shownAs: ReportQuery['shownAs'] = {};
      for (const { from, type, lookup, codeMap } of columns) {
        const shown = SHOWN_AS[type];
        if (shown && from && !lookup && !codeMap) shownAs[from] = shown;
      }
      const addsUp = settings.addsUp?.map(spell).filter((field) => fields.includes(field));
      for (const field of addsUp?.filter((field) => shownAs[field] !== 'number') ?? []) {
        report(['addsUp'], `${field} is not read as a number. Give its column type: decimal.`);
      }
      const merged = settings.merged?.map((level) => level.map(spell));
      for (const field of merged?.flat() ?? []) {
        if (!fields.includes(field)) report(['merged'], `No column reads ${field}. ${suggest(field, fields)}`);
        if (columns.some(({ from, type }) => from === field && type === 'decimal'))
          report(['merged'], `${field} is an amount, and would be counted twice if it were carried down. Remove it.`);
      }
      for (const field of Object.keys(codes ?? {})) {
        if (fields.includes(codeFieldOf(field)) && !fields.includes(field))
          report(
            ['codes'],
            `No column reads ${field}, so its code cannot be found. Add one, or drop ${codeFieldOf(field)}.`,
          );
      }
      // A dimension whose column is dropped tells no rows apart.
      const dimensions = settings.dimensions?.map(spell).filter((field) => fields.includes(field));
      return {
        ...{ type: 'report', report: settings.report, model, scheme, periods, ...keys, key, maxRows },
        ...{ fields, optionalFields, blankInTotals: settings.blankInTotals?.map(spell), merged, addsUp, shownAs },
        ...{ each, dimensions, codes },
      };
    },
  };
}

function eachOf({ model, orgs }: ReportMirrorSettings, report: Report): ReportQuery['each'] {
  const [of, another] = (['book', 'organisation'] as const).filter((kind) => placeholdersIn(model, kind).length > 0);
  if (another)
    report(['model'], 'A report is read for each book or for each organisation. Use {book} or {org}, not both.');
  if (!of && orgs) report(['orgs'], 'The model has no {book} or {org}, so it says by itself what is read. Remove one.');
  return of && { of, codes: orgs && !sameName(orgs.join(), 'all') ? orgs : undefined };
}

function periodsOf({ model, since, recentPeriods }: ReportMirrorSettings, report: Report) {
  const used = placeholdersIn(model, 'period');
  if (used.length === 0) {
    if (since)
      report(['since'], 'The model has no {year} and {period}, so it is one snapshot. Add them, or remove since.');
    return undefined;
  }
  if (used.every((one) => /year/i.test(one)) || used.every((one) => /period/i.test(one))) {
    report(['model'], 'A report is read a month at a time. Use both {year} and {period}, or {firstDay} and {lastDay}.');
  }
  try {
    const first = since && parseMonth(since);
    if (first && first < EARLIEST_PERIOD) throw new Error(`Give ${EARLIEST_PERIOD} or later.`);
    return { since: first, recent: recentPeriods };
  } catch (error) {
    report(['since'], (error as Error).message);
    return { recent: recentPeriods };
  }
}
