import type { TotalsPlan } from './model.js';

/** Whether a row belongs to the plan's month. Every row of a snapshot does. */
export function monthTest<Row>(
  { month, date, period }: TotalsPlan,
  readerOf: (column: string) => (row: Row) => unknown,
): (row: Row) => boolean {
  if (date !== undefined) {
    const [read, start] = [readerOf(date), `${month}-`];
    return (row) => String(read(row)).startsWith(start);
  }
  const wanted = month.split('-').map(Number);
  const readers = (period ?? []).map(readerOf);
  return (row) => readers.every((read, index) => Number(read(row)) === wanted[index]);
}
