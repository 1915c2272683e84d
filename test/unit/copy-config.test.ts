import { expect, it } from 'vitest';
import { CONNECTIONS, load, refusal } from './config-files.js';

const MORE = `${CONNECTIONS}  bi: { type: postgres, url: 'postgresql://u:p@bi.example.com/reports?sslmode=require' }
  east: { type: galaxy, url: 'https://erp.example.com/k3cloud', acctId: a2, username: sync, appId: app, appSecret: s1 }
strategies:
  orders: { use: sales-orders, from: erp }
  moves: { use: transfer-out, from: [erp, east] }
`;
const withCopy = (keys: string, rest = '') => `${MORE}  c: { kind: copy, to: bi, ${keys} }\n${rest}`;
const tablesOf = (keys: string) =>
  Object.values(load(withCopy(keys)).strategies).flatMap((one) =>
    one.kind === 'copy' ? `${one.name} ${one.table}` : [],
  );

it('verifies TLS to PostgreSQL on another machine, unless told not to', () => {
  expect(load(MORE).connections.bi).toMatchObject({ port: 5432, tls: true, database: 'reports' });
  expect(load(MORE.replace('?sslmode=require', '')).connections.bi).toMatchObject({ tls: true });
  expect(load(MORE.replace('=require', '=disable')).connections.bi).toMatchObject({ tls: false });
});

it.each([
  ['from: orders', ['c sales_order']],
  ['from: SALES_ORDER, table: 订单', ['c 订单']],
  ['from: [orders]', ['c sales_order']],
  ['from: [orders, sales_order, open_sales_orders]', ['c-orders sales_order', 'c-open_sales_orders open_sales_orders']],
  ['from: moves, table: m', ['c-erp m_erp', 'c-east m_east']],
  ['from: moves-east', ['c transfer_out_east']],
  ['from: transfer_out_counted', ['c-erp transfer_out_erp_counted', 'c-east transfer_out_east_counted']],
])('a copy with %s', (keys, tables) => {
  expect(tablesOf(keys)).toEqual(tables);
});

it('`all` is every mirror, its views, and the business views that can be made', () => {
  expect(tablesOf('from: all')).toEqual(
    expect.arrayContaining([
      'c-orders sales_order',
      'c-sales_order_counted sales_order_counted',
      'c-open_sales_orders open_sales_orders',
    ]),
  );
  expect(tablesOf('from: all').join()).not.toContain('net_sales');
});

it.each([
  [withCopy('from: order'), 'There is no mirror or view order. Did you mean orders?'],
  [withCopy('from: net_sales'), 'kdflow views net_sales'],
  [withCopy('from: all, table: t'), 'for a copy of one mirror or view'],
  [withCopy('from: orders, columns: [FQt]'), 'Did you mean FQty?'],
  [withCopy('from: orders').replace('to: bi', 'to: warehouse'), "the hub's own database"],
  [withCopy('from: orders').replace('to: bi', 'to: erp'), 'erp is not a database'],
  [withCopy('from: orders', '  d: { kind: copy, from: all, to: bi }'), 'c fills the table sales_order in bi already'],
])('a copy is refused (%#)', (yaml, message) => {
  expect(refusal(yaml)).toContain(message);
});
