// Adds up the lines of a bill, and those of the later bills that follow it, by material. MySQL 5.7 has no WITH.

export interface Side {
  /** What follows FROM. The lines are `l`. */
  from: string;
  /** These three are expressions by name. Both sides have the same keys, and `unit` is added to them. */
  keys: Record<string, string>;
  /** In the line's unit. */
  amounts: Record<string, string>;
  /** Values of which the least and the greatest are kept, as `min_NAME` and `max_NAME`. */
  marks: Record<string, string>;
}

/** A line's base quantity, where the tenant gives one. */
const BASE_QTY = 'IF(l.base_unit IS NULL, NULL, NULLIF(l.base_qty, 0))';

/** The unit that a first bill's line is added up in. */
export const UNIT_OF_LINE = `IF(${BASE_QTY} IS NULL, l.unit, l.base_unit)`;

/**
 * A derived table with one row for each key and unit. `differences` are sums of amounts, such as `a - b`.
 *
 * Lines are added up in their own units first, and then converted to the base unit at the first bill's rate. So a
 * rounded rate leaves no remainder, and later lines need no base quantity unless they are in another unit.
 */
export function balance(first: Side, later: Side, differences: Record<string, string>): string {
  const sides = { first, later };
  const keys = Object.keys(first.keys);
  const [amounts, marks] = (['amounts', 'marks'] as const).map((part) =>
    Object.keys({ ...first[part], ...later[part] }),
  ) as [string[], string[]];

  const lines = Object.entries(sides).map(([name, side]) => {
    const values = [
      ...keys.map((key) => `${side.keys[key]} AS ${key}`),
      ...amounts.map((amount) => `${side.amounts[amount] ?? 0} AS ${amount}`),
      ...marks.map((mark) => `${side.marks[mark] ?? 'NULL'} AS ${mark}`),
      `${Number(name === 'first')} AS is_first, l.unit, l.base_unit, l.qty, ${BASE_QTY} AS base_qty`,
    ];
    return `SELECT ${values.join(', ')} FROM ${side.from}`;
  });

  const ofRate = (aggregate: string, value: string): string => {
    const over = (side: string): string =>
      `${aggregate}(IF(${side} AND base_qty IS NOT NULL AND qty <> 0, ${value}, NULL))`;
    return `IF(MAX(is_first), ${over('is_first')}, ${over('NOT is_first')})`;
  };
  const byOwnUnit = [
    ...keys,
    ...amounts.map((amount) => `COALESCE(SUM(${amount}), 0) AS ${amount}`),
    ...marks.map((mark) => `MIN(${mark}) AS min_${mark}, MAX(${mark}) AS max_${mark}`),
    `COALESCE(${ofRate('MAX', 'base_unit')}, unit) AS to_unit`,
    `COALESCE(${ofRate('SUM', 'ABS(base_qty)')}, 1) AS times`,
    `COALESCE(${ofRate('SUM', 'ABS(qty)')}, 1) AS per`,
  ];

  const sums = { ...Object.fromEntries(amounts.map((amount) => [amount, amount])), ...differences };
  const converted = [
    ...keys,
    'to_unit AS unit',
    ...Object.entries(sums).map(([name, sum]) => `CAST(SUM((${sum}) * times / per) AS DECIMAL(38,10)) AS ${name}`),
    ...marks.map((mark) => `MIN(min_${mark}) AS min_${mark}, MAX(max_${mark}) AS max_${mark}`),
  ];

  // Sorting beats a temporary table of groups, which soon outgrows memory.
  return `(SELECT SQL_BIG_RESULT ${converted.join(', ')}
    FROM (SELECT SQL_BIG_RESULT ${byOwnUnit.join(', ')}
      FROM (${lines.join('\n        UNION ALL ')}) each_line
      GROUP BY ${keys.join(', ')}, unit) each_unit
    GROUP BY ${keys.join(', ')}, to_unit)`;
}
