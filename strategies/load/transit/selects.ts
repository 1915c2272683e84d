// The two SELECTs, for one data centre. Only keys, quantities and line ids go through the sums, which keeps them narrow.
import type { Mirror } from '../../model.js';
import { balance, UNIT_OF_LINE } from './balance.js';
import { covers, linesOf, REQUISITION, text, TRANSFER_IN, TRANSFER_OUT } from './lines.js';
import { todayIn } from './today.js';

export interface Transfers {
  connection: string;
  timeZone: string;
  outs: Mirror[];
  ins: Mirror[];
  requisitions: Mirror[];
}

/**
 * A number to join sums by. MySQL will not index long texts in a derived table, and then compares every pair of rows.
 * The texts must still be compared, inside `IS TRUE`, which keeps them out of the index.
 */
const slot = (billNo: string, material: string): string => `CRC32(CONCAT_WS(' ', ${billNo}, ${material}))`;

/** Each transfer-out's materials, with what was received and lost of them. */
function receipts({ outs, ins }: Transfers, marks: Record<string, string> = {}): string {
  // A bill that has no number to be matched by stays apart from all others.
  const keys = (outNo: string, own: string): Record<string, string> => ({
    slot: slot(outNo, 'l.material'),
    out_no: outNo,
    lone_bill: `IF(${outNo} IS NULL, ${own}, 0)`,
    direction: 'l.direction',
    material: 'l.material',
  });
  return balance(
    {
      from: `${linesOf(TRANSFER_OUT, outs)} l`,
      keys: keys('l.bill_no', '-l.bill'),
      amounts: { sent: 'l.qty' },
      marks: { out_id: 'l.id', ...marks },
    },
    {
      from: `${linesOf(TRANSFER_IN, ins)} l`,
      keys: keys('l.source_no', 'l.bill'),
      amounts: { received: 'l.qty', lost: 'l.lost_qty' },
      marks: { in_id: 'l.id' },
    },
    { rest: 'sent - received - lost' },
  );
}

/** A line's value. Where a row has several lines, as `min_ID` and `max_ID` show, those of the material on its bill. */
function listed(lines: string, line: string, id: string, name: string): string {
  const all = `SELECT GROUP_CONCAT(DISTINCT s.${name} ORDER BY s.${name} SEPARATOR ', ') FROM ${lines} s
    WHERE s.bill = ${line}.bill AND s.material = ${line}.material AND s.id BETWEEN t.min_${id} AND t.max_${id}`;
  return `IF(t.min_${id} = t.max_${id}, ${line}.${name}, (${all}))`;
}

const select = (columns: Record<string, string>): string =>
  `SELECT ${Object.entries(columns)
    .map(([name, value]) => `${value} AS \`${name}\``)
    .join(',\n  ')}`;

const firstOf = (states: Record<string, string>, otherwise: string): string =>
  `CASE ${Object.entries(states)
    .map(([state, condition]) => `WHEN ${condition} THEN ${text(state)}`)
    .join(' ')} ELSE ${text(otherwise)} END`;

export function inTransit(transfers: Transfers): string {
  const [outs, ins] = [linesOf(TRANSFER_OUT, transfers.outs), linesOf(TRANSFER_IN, transfers.ins)];
  const either = (name: string): string => `IF(o.id IS NULL, i.${name}, o.${name})`;
  const warehouses = (name: string): string =>
    `IF(o.id IS NULL, ${listed(ins, 'i', 'in_id', name)}, ${listed(outs, 'o', 'out_id', name)})`;
  const unknown = `t.rest > 0 AND NOT ${covers(transfers.ins, 'o.to_org', 'o.day')}`;
  const states = {
    no_source: 'o.id IS NULL AND t.out_no IS NULL',
    unmatched: 'o.id IS NULL',
    over_received: 't.rest < 0',
    unknown,
    returning: "t.direction = 'RETURN'",
  };
  const columns = {
    connection: text(transfers.connection),
    state: firstOf(states, 'in_transit'),
    transfer_out_no: 't.out_no',
    last_transfer_in_no: 'i.bill_no',
    date: either('day'),
    age_days: `DATEDIFF(${todayIn(transfers.timeZone)}, ${either('day')})`,
    direction: 't.direction',
    ...Object.fromEntries(
      ['owner', 'from_org', 'from_org_name', 'to_org', 'to_org_name'].map((name) => [name, either(name)]),
    ),
    from_warehouse: warehouses('from_warehouse'),
    to_warehouse: warehouses('to_warehouse'),
    material: 't.material',
    material_name: either('material_name'),
    unit: 't.unit',
    sent_qty: 't.sent',
    received_qty: 't.received',
    lost_qty: 't.lost',
    in_transit_qty: `IF(${unknown}, NULL, GREATEST(t.rest, 0))`,
    excess_qty: 'GREATEST(-t.rest, 0)',
  };
  return `${select(columns)}
FROM ${receipts(transfers)} t
LEFT JOIN ${outs} o ON o.id = t.min_out_id
LEFT JOIN ${ins} i ON i.id = t.max_in_id
WHERE t.rest <> 0`;
}

/** Each requisition's materials, with the transfer-outs that name it and their share of the receipts. */
function shipments(transfers: Transfers): string {
  const requisitions = linesOf(REQUISITION, transfers.requisitions);
  // A requisition may have the material under the receiver's code.
  const asked = (name: string, material: string): string =>
    `LEFT JOIN (SELECT DISTINCT ${slot('a.bill_no', 'a.material')} AS slot, a.bill_no, a.material FROM ${requisitions} a) ${name}
      ON l.receivers_material <> l.material AND ${name}.slot = ${slot('l.source_no', material)}
      AND (${name}.bill_no = l.source_no AND ${name}.material = ${material}) IS TRUE`;
  // A receipt names the transfer-out, not its line. So it cannot be divided between two requisitions for one material.
  const isShared = `t.min_source <> t.max_source AND NOT (t.received + t.lost = 0 OR t.rest = 0 AND t.received * t.lost = 0)`;
  const share = (amount: string): string => `IF(${isShared}, 0, l.qty * ${amount} / NULLIF(t.sent, 0))`;
  return balance(
    {
      from: `${requisitions} l`,
      keys: { requisition_no: 'l.bill_no', direction: 'l.direction', material: 'l.material' },
      amounts: {
        requested: 'l.qty',
        still_open: `IF('B' IN (l.bill_closed, l.line_closed, l.line_ended), 0, l.qty)`,
      },
      marks: { requisition_id: 'l.id' },
    },
    {
      from: `${linesOf(TRANSFER_OUT, transfers.outs)} l
        LEFT JOIN ${receipts(transfers, { source: `COALESCE(l.source_no, '')` })} t
          ON t.slot = ${slot('l.bill_no', 'l.material')} AND (t.out_no <=> l.bill_no AND t.direction <=> l.direction
            AND t.material <=> l.material AND t.unit <=> ${UNIT_OF_LINE} AND t.lone_bill IN (0, -l.bill)) IS TRUE
        ${asked('by_sender', 'l.material')}
        ${asked('by_receiver', 'l.receivers_material')}
        WHERE l.source_no IS NOT NULL`,
      keys: {
        requisition_no: 'l.source_no',
        direction: 'l.direction',
        material: 'COALESCE(by_sender.material, by_receiver.material, l.material)',
      },
      amounts: {
        sent: 'l.qty',
        received: share('t.received'),
        lost: share('t.lost'),
        in_transit: share('GREATEST(t.rest, 0)'),
        excess: share('GREATEST(-t.rest, 0)'),
        shared: `IF(${isShared}, l.qty, 0)`,
      },
      marks: { out_id: 'l.id', in_id: 't.max_in_id' },
    },
    { unsent: 'requested - sent' },
  );
}

export function flow(transfers: Transfers): string {
  const [outs, ins] = [linesOf(TRANSFER_OUT, transfers.outs), linesOf(TRANSFER_IN, transfers.ins)];
  const requisitions = linesOf(REQUISITION, transfers.requisitions);
  const either = (name: string): string => `IF(q.id IS NULL, o.${name}, q.${name})`;
  const orgs = (name: string): string =>
    `IF(q.id IS NULL, o.${name}, ${listed(requisitions, 'q', 'requisition_id', name)})`;
  // A tenant may lack the transfer-out's source number.
  const isLinked = `(SELECT COUNT(*) = 0 OR COUNT(s.source_no) > 0 FROM ${outs} s)`;
  const sentUnknown = `t.unsent > 0 AND NOT (${isLinked} AND ${covers(transfers.outs, 'q.from_org', 'q.day')})`;
  const receivedUnknown = `t.in_transit > 0 AND NOT ${covers(transfers.ins, 'o.to_org', 'o.day')}`;
  const toSend = 'GREATEST(LEAST(t.unsent, t.still_open), 0)';
  const states = {
    unmatched: 'q.id IS NULL',
    unknown: `${sentUnknown} OR ${receivedUnknown}`,
    over_received: 't.excess > 0',
    over_sent: 't.unsent < 0',
    shared: 't.shared > 0',
    in_transit: 't.in_transit > 0',
    to_send: `${toSend} > 0`,
    closed: 't.unsent > 0',
  };
  const columns = {
    connection: text(transfers.connection),
    state: firstOf(states, 'done'),
    requisition_no: 't.requisition_no',
    last_transfer_out_no: 'o.bill_no',
    last_transfer_in_no: 'i.bill_no',
    date: either('day'),
    age_days: `DATEDIFF(${todayIn(transfers.timeZone)}, ${either('day')})`,
    direction: 't.direction',
    from_org: orgs('from_org'),
    to_org: orgs('to_org'),
    material: 't.material',
    material_name: either('material_name'),
    unit: 't.unit',
    requested_qty: 't.requested',
    to_send_qty: `IF(${sentUnknown}, NULL, ${toSend})`,
    sent_qty: 't.sent',
    received_qty: 't.received',
    lost_qty: 't.lost',
    in_transit_qty: `IF(${receivedUnknown}, NULL, t.in_transit)`,
    shared_qty: 't.shared',
  };
  return `${select(columns)}
FROM ${shipments(transfers)} t
LEFT JOIN ${requisitions} q ON q.id = t.min_requisition_id
LEFT JOIN ${outs} o ON o.id = t.max_out_id
LEFT JOIN ${ins} i ON i.id = t.max_in_id`;
}
