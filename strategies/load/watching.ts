// `watch` and `open`: how a sync finds the changes that move no date. Both go by fields that the table stores.
import type { Column, Mirror } from '../model.js';
import { sameName, under, type Report } from '../problems.js';
import { codeFieldOf } from '../queries.js';
import { filterInMysql } from '../schema/conditions.js';
import type { Written } from './source.js';

const STATUS_FIELDS = ['FDocumentStatus', 'FCancelStatus', 'FCloseStatus', 'FForbidStatus'];

interface Settings {
  watch?: string[];
  open?: string;
}

/** A column for each watched field that is read only through a lookup, since a sync counts by Kingdee's own codes. */
export function columnsToWatch({ watch = STATUS_FIELDS }: Settings, written: Written): Written {
  return watch.flatMap((field): Written => {
    const reading = written.filter(([, { from = '' }]) => sameName(from, field));
    if (reading.length === 0 || reading.some(([, { lookup }]) => !lookup)) return [];
    const { from = '', optional } = reading[0]![1];
    return [[codeFieldOf(from.replaceAll('.', '_')), { from, optional, length: 100 }]];
  });
}

export function buildWatching(
  { watch, open }: Settings,
  columns: Column[],
  report: Report,
): Pick<Mirror, 'watch' | 'open'> {
  const holding = (field: string): Column | undefined =>
    columns.find(({ from, lookup, codeMap }) => sameName(from, field) && !lookup && !codeMap);
  function required(field: string, report: Report): Column | undefined {
    const column = holding(field);
    if (!column) report([], `No column holds ${field} as it is. Add one under columns.`);
    return column;
  }
  // Counts can go through a code map, which a condition cannot.
  const coded = (field: string): Column | undefined =>
    holding(field) ?? columns.find(({ from, lookup }) => sameName(from, field) && !lookup);
  const watched =
    watch?.map((field) => coded(field) ?? required(field, under(report, 'watch'))) ?? STATUS_FIELDS.map(coded);

  const inTable =
    open &&
    filterInMysql(
      open,
      (field) => `\`${required(field, under(report, 'open'))?.name}\``,
      (problem) => report(['open'], problem),
    );
  return {
    watch: [...new Set(watched.flatMap((column) => column?.from ?? []))],
    ...(open && inTable && { open: { inKingdee: open, inTable } }),
  };
}
