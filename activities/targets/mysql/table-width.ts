// A row holds only some 40 VARCHARs of 50 characters, or 64 of 255. In a wider table, texts are stored as TEXT.
import type { Column, Mirror } from '../../../strategies/model.js';
import { capacityFor, gainsAsText, rowFits, TEXT } from './column-types.js';
import { columnsHolding, rowKeyField } from './layout.js';
import type { TableShape } from './table-shape.js';

export interface Fit {
  asText: Column[];
  /** By kdflow's own reckoning. */
  fits: boolean;
}

/** The `changed` columns are about to be added or widened. Those `alterable` give way only if that is not enough. */
export function fitRow(mirror: Mirror, changed: Column[], shape?: TableShape, alterable: Column[] = []): Fit {
  if (changed.length === 0) return { asText: [], fits: true };
  const nameOf = ({ name }: { name: string }): string => name.toLowerCase();
  const capacities = new Map([...(shape?.columns ?? [])].map(([name, { capacity }]) => [name, capacity]));
  for (const column of [...changed, ...mirror.computed]) capacities.set(nameOf(column), capacityFor(column));
  // An index can hold only the start of a TEXT.
  const indexed = [
    ...columnsHolding(mirror.columns, rowKeyField(mirror)).map(nameOf),
    ...[...mirror.indexes, ...mirror.uniqueKeys].flat().map((name) => name.toLowerCase()),
    ...(shape?.indexes ?? []).flatMap(({ columns }) => columns),
  ];
  const canGiveWay = (column: Column): boolean =>
    column.type === 'text' && !indexed.includes(nameOf(column)) && gainsAsText(capacities.get(nameOf(column))!);

  function fitWith(columns: Column[]): Fit {
    const asText = columns.filter(canGiveWay);
    const names = asText.map(nameOf);
    return { asText, fits: rowFits([...capacities].map(([name, each]) => (names.includes(name) ? TEXT : each))) };
  }
  const fits = [[], changed, [...changed, ...alterable]].map(fitWith);
  return fits.find((fit) => fit.fits) ?? fits.at(-1)!;
}
