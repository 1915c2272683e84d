// A bill as the body of a message.
import { hash } from 'node:crypto';
import type { Mirror, Push, PushedColumn } from '../../../strategies/model.js';
import { because } from '../../contract/catalogue/reasons.js';
import type { Obstacle } from '../../hub/dead-letters.js';
import type { Pushed } from '../../hub/pushed.js';
import type { Cell, Page } from '../../sources/source.js';
import { digestOfJson } from '../digest.js';
import { columnsHolding } from '../mysql/layout.js';

type Values = Record<string, string | number | boolean | null>;

export interface Content {
  bill: string;
  billNumber: string | null;
  /** Its `header` and `lines`, as a JSON object. Absent for a removal. */
  data?: string;
  obstacle?: Obstacle;
}

function valueOf(cell: Cell, { type }: PushedColumn): Values[string] {
  if (cell === null) return null;
  if (type === 'boolean') return cell !== '0';
  return type === 'integer' && Number.isSafeInteger(Number(cell)) ? Number(cell) : cell;
}

function valuesIn(fields: string[], columns: PushedColumn[]): (line: Cell[]) => Values {
  const places = columns.map(({ column }) => fields.indexOf(column));
  const blank: Values = Object.fromEntries(columns.map(({ name }) => [name, null]));
  return (line) => {
    const values = { ...blank };
    columns.forEach((column, index) => (values[column.name] = valueOf(line[places[index]!] ?? null, column)));
    return values;
  };
}

export function contentsOf(push: Push, mirror: Mirror, { fields, bills }: Page): Content[] {
  const header = push.header.map(({ column }) => ({ column, place: fields.indexOf(column) }));
  const [headerOf, lineOf] = [valuesIn(fields, push.header), push.lines && valuesIn(fields, push.lines)];
  const number = fields.indexOf(columnsHolding(mirror.columns, mirror.source.billNumber)[0]?.name ?? '');

  const notWhole: Obstacle = {
    kind: 'rejected',
    column: null,
    value: null,
    reason: because('notWholeBill', mirror.name),
  };
  const reason = because('unevenHeader');

  return bills.map(({ key: bill, lines, incomplete }): Content => {
    const [first] = lines;
    if (!first) return { bill, billNumber: null, obstacle: incomplete ? notWhole : undefined };
    const uneven = header.find(({ place }) => lines.some((line) => line[place] !== first[place]));
    return {
      bill,
      billNumber: first[number]?.toString() ?? null,
      data: JSON.stringify({ header: headerOf(first), lines: lineOf && lines.map(lineOf) }),
      obstacle: incomplete ? notWhole : uneven && { kind: 'rejected', column: uneven.column, value: null, reason },
    };
  });
}

export const digestOfBill = (billNumber: string | null, { data = 'null' }: Content): string =>
  digestOfJson(`[${JSON.stringify(billNumber)},${data}]`);

/** The same for the same version, however often it is sent. `strategy` is the push's id in the hub. */
export function messageOf(
  strategy: string,
  push: Push,
  { bill, billNumber, version }: Pushed,
  { data }: Content,
): { id: string; body: string } {
  const [type, timestamp] = [data ? 'bill.updated' : 'bill.removed', new Date(version / 1000).toISOString()];
  const about = JSON.stringify({ strategy: push.name, id: bill, number: billNumber, version });
  const whole = data ? `${about.slice(0, -1)},${data.slice(1)}` : about;
  return {
    id: `msg_${hash('sha256', JSON.stringify([strategy, bill, version])).slice(0, 32)}`,
    body: `{"type":"${type}","timestamp":"${timestamp}","data":${whole}}`,
  };
}
