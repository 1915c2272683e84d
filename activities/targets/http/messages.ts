// A bill as the body of a message.
import { hash } from 'node:crypto';
import type { Mirror, Push, PushedColumn } from '../../../strategies/model.js';
import { because } from '../../contract/catalogue/reasons.js';
import type { Obstacle } from '../../hub/dead-letters.js';
import type { Pushed } from '../../hub/pushed.js';
import type { Cell, Page } from '../../sources/source.js';
import { columnsHolding } from '../mysql/layout.js';

type Values = Record<string, string | number | boolean | null>;

export interface Content {
  bill: string;
  billNumber: string | null;
  /** Absent for a removal. */
  data?: { header: Values; lines?: Values[] };
  obstacle?: Obstacle;
}

function valueOf(cell: Cell, { type }: PushedColumn): Values[string] {
  if (cell === null) return null;
  if (type === 'boolean') return cell !== '0';
  return type === 'integer' && Number.isSafeInteger(Number(cell)) ? Number(cell) : cell;
}

export function contentsOf(push: Push, mirror: Mirror, { fields, bills }: Page): Content[] {
  const places = new Map(fields.map((field, place) => [field, place]));
  const cellOf = (line: Cell[], { column }: PushedColumn): Cell => line[places.get(column)!] ?? null;
  const valuesOf = (columns: PushedColumn[], line: Cell[]): Values =>
    Object.fromEntries(columns.map((one) => [one.name, valueOf(cellOf(line, one), one)]));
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
    const uneven = push.header.find((one) => lines.some((line) => cellOf(line, one) !== cellOf(first, one)));
    return {
      bill,
      billNumber: first[number]?.toString() ?? null,
      data: {
        header: valuesOf(push.header, first),
        lines: push.lines && lines.map((line) => valuesOf(push.lines!, line)),
      },
      obstacle: incomplete ? notWhole : uneven && { kind: 'rejected', column: uneven.column, value: null, reason },
    };
  });
}

/** The same for the same version, however often it is sent. `strategy` is the push's id in the hub. */
export function messageOf(
  strategy: string,
  push: Push,
  { bill, billNumber, version }: Pushed,
  { data }: Content,
): { id: string; body: string } {
  return {
    id: `msg_${hash('sha256', JSON.stringify([strategy, bill, version])).slice(0, 32)}`,
    body: JSON.stringify({
      type: data ? 'bill.updated' : 'bill.removed',
      timestamp: new Date(version / 1000).toISOString(),
      data: { strategy: push.name, id: bill, number: billNumber, version, ...data },
    }),
  };
}
