// The source of a mirror of a Galaxy report.
import { parseMonth } from '../dates.js';
import type { Column } from '../model.js';
import { suggest, type Report } from '../problems.js';
import { ADDED } from '../queries.js';
import { PLACEHOLDERS, placeholdersIn } from '../report-model.js';
import type { ReportMirrorSettings } from '../schema/snapshot-schema.js';
import type { StoredField } from './columns.js';
import { spellKey } from './form.js';
import type { SourcePlan } from './source.js';

export function planReport(settings: ReportMirrorSettings, report: Report): SourcePlan {
  const { model, scheme, maxRows } = settings;
  const periods = periodsOf(settings, report);
  const { spell, key } = spellKey(settings.key, Object.values(ADDED));
  const keys = periods
    ? { billKey: ADDED.period, lineKey: ADDED.rowKey, billNumber: ADDED.period, changeDates: [] }
    : { billKey: ADDED.rowKey, changeDates: [] };
  const stored: StoredField[] = [{ field: ADDED.rowKey, role: 'joined key' }];
  if (periods)
    stored.push({ field: ADDED.period, role: 'period' }, { field: ADDED.periodStart, role: "period's start" });

  return {
    keys,
    spell,
    stored: [...stored, ...key.map((field) => ({ field, role: 'part of the key' as const }))],
    businessDate: periods ? ADDED.periodStart : 'FDate',
    query({ fields, optionalFields, columns }) {
      const read = (...types: Column['type'][]): string[] =>
        fields.filter((field) =>
          columns.some(
            ({ from, type, lookup, codeMap }) => from === field && types.includes(type) && !lookup && !codeMap,
          ),
        );
      const numbers = read('decimal', 'integer');
      const addsUp = (settings.addsUp ?? []).map(spell).filter((field) => {
        if (fields.includes(field) && !numbers.includes(field))
          report(['addsUp'], `${field} is not read as a number. Give its column type: decimal.`);
        return numbers.includes(field);
      });
      const blankInTotals = settings.blankInTotals?.map(spell) ?? key;
      return {
        ...{ type: 'report', report: settings.report, model, scheme, periods, ...keys, key, maxRows },
        ...{ fields, optionalFields, blankInTotals, addsUp, numbers, dates: read('date', 'datetime') },
      };
    },
  };
}

function periodsOf({ model, since, recentPeriods }: ReportMirrorSettings, report: Report) {
  const used = placeholdersIn(model);
  const known = PLACEHOLDERS.map((name) => `{${name}}`);
  for (const unknown of used.filter((one) => !known.some((name) => name.toLowerCase() === one.toLowerCase()))) {
    report(['model'], `There is no placeholder ${unknown}. ${suggest(unknown, known)}`);
  }
  if (used.length === 0) {
    if (since)
      report(['since'], 'The model has no {year} and {period}, so it is one snapshot. Add them, or remove since.');
    return undefined;
  }
  if (used.every((one) => /year/i.test(one)) || used.every((one) => /period/i.test(one))) {
    report(['model'], 'A report is read a month at a time. Use both {year} and {period}, or {firstDay} and {lastDay}.');
  }
  try {
    if (!since) throw new Error('This key is missing. Add the first period to load, such as 2026-01.');
    return { since: parseMonth(since), recent: recentPeriods };
  } catch (error) {
    report(['since'], (error as Error).message);
    return { since: '', recent: recentPeriods };
  }
}
