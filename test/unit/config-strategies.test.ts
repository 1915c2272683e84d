import { describe, expect, it } from 'vitest';
import { builtInNames, builtInText } from '../../strategies/built-ins.js';
import type { FormQuery, Mirror, Writeback } from '../../strategies/model.js';
import { load, mirror, refusal, withStrategies } from './config-files.js';

const out = (keys: string) => `t: { use: transfer-out, from: erp, ${keys} }`;
const own = (keys: string) => `t: { from: erp, form: SAL_SaleOrder, table: sales, billKey: FID, ${keys} }`;
const numbers = (keys: string) => `t: { use: transfer-writeback, from: erp, to: stores, ${keys} }`;
const USERS = 'users: { use: users, from: cloud }';
const column = (strategy: Mirror, name: string) => strategy.columns.find((candidate) => candidate.name === name);
const query = (strategy: Mirror) => strategy.source as FormQuery;

describe('a built-in', () => {
  const needs: Record<string, string[]> = {
    materials: ['from: erp', 'orgs: all'],
    users: ['from: cloud'],
    'transfer-writeback': ['from: erp', 'to: stores', 'sId: FID'],
  };

  it.each(builtInNames())('%s is the same written out in full', (name) => {
    const keys = needs[name] ?? ['from: erp'];
    const lines = builtInText(name).split('\n');
    const strategy = (body: string[]) => load(withStrategies('s:', ...body.map((line) => `  ${line}`))).strategies.s;
    expect(strategy([...keys, ...lines])).toEqual({
      ...strategy([...keys, `use: ${name}`]),
      builtInColumns: undefined,
    });
  });

  it('keys transfer lines by entry id, stored twice', () => {
    const strategy = mirror(out('to: warehouse'));
    const line = 'FSTKTRSOUTENTRY_FEntryID';
    expect(strategy.columns.filter(({ from }) => from === line).map(({ name }) => name)).toEqual(['id', line]);
    expect(strategy.uniqueKeys).toEqual([['FBillNo', line]]);
    expect(strategy.indexes).toEqual([
      ['FDate'],
      ['FMaterialID_FNumber'],
      ['FID', 'FDocumentStatus', 'FCancelStatus'],
      ...['FModifyDate', 'FApproveDate', 'FCreateDate', 'FCancelDate'].map((date) => [date]),
    ]);
    expect(query(strategy).changeDates.filter((date) => !query(strategy).optionalFields.includes(date))).toEqual([
      'FModifyDate',
      'FApproveDate',
    ]);
  });

  it('can be copied into a second table', () => {
    const copy = mirror(out('table: trial'), 'first: { use: transfer-out, from: erp }');
    expect(Object.keys(copy.views)).toEqual(['trial_counted']);
  });

  it('merges columns in any letter case, and drops the indexes of a dropped one', () => {
    const strategy = mirror(
      out(
        'columns: { fqty: { scale: 4 }, fbillno: { type: text }, FDATE: null, FBaseQty: FOther, extra: F_PRSH_Base_83g1 }',
      ),
    );
    expect(column(strategy, 'FQty')).toEqual({
      name: 'FQty',
      from: 'FQty',
      type: 'decimal',
      precision: 38,
      scale: 4,
      label: '调出数量',
    });
    expect(column(strategy, 'FBillNo')).toMatchObject({ length: 100 });
    expect(column(strategy, 'FBaseQty')).toMatchObject({ from: 'FOther', type: 'text' });
    expect(column(strategy, 'extra')).toEqual({ name: 'extra', from: 'F_PRSH_Base_83g1', type: 'text', length: 255 });
    expect(strategy.source.fields).not.toContain('FDate');
    expect(strategy.indexes.flat()).not.toContain('FDate');
  });

  it('keeps a dropped change date, still optional', () => {
    expect(query(mirror(out('columns: { FCancelDate: null }'))).optionalFields).toContain('FCancelDate');
  });

  it.each(['transfer_out_counted', "'{table}_counted'"])('drops its view by the name %s', (name) => {
    expect(mirror(out(`columns: { FIsGenForIOS: null }, views: { ${name}: null }`)).views).toEqual({});
  });
});

describe("a user's own form", () => {
  it('gets columns and indexes for its unmapped keys, bill number and change dates', () => {
    const strategy = mirror(own('lineKey: FEntity_FEntryID, columns: { qty: { from: FQty, type: decimal } }'));
    expect(strategy.columns.map(({ name, type }) => `${name} ${type}`)).toEqual([
      'qty decimal',
      'FEntity_FEntryID id',
      'FID id',
      'FBillNo text',
      'FModifyDate datetime',
      'FApproveDate datetime',
    ]);
    expect(strategy.indexes).toEqual([['FID'], ['FBillNo'], ['FModifyDate'], ['FApproveDate']]);
  });

  it('has numeric keys unless a column says text', () => {
    expect(query(mirror(own('columns: { id: FID }'))).numericKeys.bill).toBe(true);
    expect(query(mirror(own('columns: { id: { from: FID, type: text } }'))).numericKeys.bill).toBe(false);
  });

  it('reads a field once, however it is spelled or pasted', () => {
    const columns = `{ id: fid, a: {{FMATERIALID.FNumber}}, b: '{{ fmaterialid.fnumber }}', c: { from: {{FID}} } }`;
    const strategy = mirror(own(`billNumber: null, changeDates: FUpdateTime, columns: ${columns}`));
    expect(strategy.source.fields).toEqual(['FID', 'FMATERIALID.FNumber', 'FUpdateTime']);
    expect(strategy.indexes).toEqual([['FUpdateTime']]);
  });

  it('needs a field that any required column reads', () => {
    const columns = '{ a: { from: FA, optional: true }, b: FA, c: { from: FC, optional: true } }';
    expect(query(mirror(own(`columns: ${columns}`))).optionalFields).toEqual(['FC']);
  });

  it('waits for the table that it looks in, and takes its column type', () => {
    const lookup = '{ from: FCreatorId.FNumber, lookup: { strategy: users, match: NUMBER, value: id } }';
    const strategy = mirror(own(`columns: { who: ${lookup} }`), USERS);
    expect(strategy.after).toEqual(['users']);
    expect(column(strategy, 'who')).toMatchObject({
      type: 'id',
      lookup: { strategy: 'users', table: 'kingdee_user', match: 'number', value: 'id', required: false },
    });
  });
});

describe('conditions', () => {
  it('start with the organisations, and quote their texts', () => {
    const keys = `filter: "FID > 1 or\\n FNOTE = '（a;  --b）'", since: 2026年3月1日, billTypes: "it's", orgs: '001, 2'`;
    expect(query(mirror(out(keys))).conditions).toEqual([
      "FStockOrgID.FNumber in ('001', '2')",
      "FBillTypeID.FNumber in ('it''s')",
      "FDate >= '2026-03-01 00:00:00'",
      "FID > 1 or FNOTE = '（a;  --b）'",
    ]);
  });

  it('date materials by their creation, in all organisations on request', () => {
    expect(query(mirror('m: { use: materials, from: erp, orgs: all, since: 20260301 }')).conditions).toEqual([
      "FCreateDate >= '2026-03-01 00:00:00'",
    ]);
  });

  it.each([
    ['FID > 1) or (1 = 1', 'closing bracket has no opening one'],
    ["(FNOTE = ')'", 'never closed'],
    ["FNOTE = 'it's'", 'quote is never closed'],
    ['FID > 1 -- x', 'comment'],
    ['FID > 1 /* x */', 'comment'],
    ['FID > 1;', 'semicolon'],
    ['FNOTE = "a"', 'single quotes'],
    ['FNOTE = ‘a’', '‘ is a full-width character'],
    ['（FID > 1）', '（ is a full-width character'],
    ['and FID > 1', 'Remove the leading'],
    ["FModifyDate >= '{{LAST_SYNC_TIME|datetime}}'", '{{LAST_SYNC_TIME|datetime}} is another tool'],
    ['{{LAST_SYNC_TIME|datetime}} < FModifyDate', '{{LAST_SYNC_TIME|datetime}} is another tool'],
  ])('cannot be %s', (filter, message) => {
    expect(refusal(withStrategies('t:', '  use: transfer-out', '  from: erp', `  filter: ${filter}`))).toContain(
      message,
    );
  });
});

describe('a write-back', () => {
  const steps = (keys: string) => (load(withStrategies(numbers(keys))).strategies.t as Writeback).steps;

  it('keeps its order and its audit gate whatever is overridden', () => {
    const [first, second] = steps(
      'sId: F_SrcId, filter: FID > 1, steps: { transfer-out: { sId: fid, table: dbo.Sent, filter: FID < 9 }, transfer-in: {} }',
    );
    const gate = ["FDocumentStatus = 'C'", "FCancelStatus = 'A'"];
    expect(first).toMatchObject({
      name: 'transfer-in',
      sId: 'F_SrcId',
      table: 'T_STK_STKTRANSFERIN',
      number: 'FBillNo',
    });
    expect(first?.source.fields).toEqual(['FID', 'FBillNo', 'F_SrcId', 'FModifyDate', 'FApproveDate']);
    expect(first?.source.conditions).toEqual(['FID > 1', ...gate]);
    expect(second).toMatchObject({ name: 'transfer-out', sId: 'FID', table: 'dbo.Sent', keyColumn: 'FID' });
    expect(second?.source.conditions).toEqual(['FID < 9', 'FID > 1', ...gate]);
  });

  it('can drop a step', () => {
    expect(steps('sId: FID, steps: { transfer-in: null }').map(({ name }) => name)).toEqual(['transfer-out']);
  });
});

describe('a strategy is refused', () => {
  const lookup = (keys: string) => out(`columns: { who: { from: FA, lookup: { ${keys} } } }`);

  it.each([
    [['t: { use: transfer-ot, from: erp }'], 'transfer-out?'],
    [['t: { use: transfer-out }'], 't.from: This key is missing'],
    [['t: { use: transfer-out, from: cloud }'], 'cloud is a cosmic connection, not galaxy'],
    [['t: { use: transfer-out, from: constructor }'], 'There is no connection constructor'],
    [[out('to: stores')], 'stores is a sqlserver connection, not mysql'],
    [['调出: { use: transfer-out, from: erp }'], 'This name cannot be used'],
    [[out('table: a'), 'T: { use: transfer-in, from: erp }'], 'only in letter case'],
    [['m: { use: materials, from: erp }'], 'or orgs: all'],
    [[out('orgs: []')], 'would select nothing'],
    [[out('orgs: 100,101')], 'quote a value that holds a comma'],
    [[out('orgs: [100，101]')], 'ASCII comma'],
    [[own('columns: {}, orgs: [100]')], 'Add orgField'],
    [[out('since: 03/04/2026')], 'ambiguous'],
    [[out('table: KDFLOW_runs')], 'reserved'],
    [[out('table: "a`b"')], 'at most 64 letters'],
    [[USERS, out('table: Kingdee_User')], 'already belongs to the strategy users'],
    [['m: { use: materials, from: erp, orgs: all }', out('table: material')], 'already belongs to the strategy m'],
    [[out('columns: { FIsGenForIOS: null }')], 'needs the dropped FIsGenForIOS'],
    [[out('views: { v: "FID > 1); DROP TABLE t" }')], 'semicolon'],
    [[out('columns: { FQtty: null }')], 'Did you mean FQty?'],
    [[out('columns: { a: FA, A: FB }')], 'MySQL ignores letter case'],
    [[out('columns: { a: "FA,FB" }')], 'A field key holds only'],
    [[out('columns: { a: { from: FA, typ: id } }')], 'columns.a.typ: Unknown key. Did you mean type?'],
    [[out('columns: { a: { type: id } }')], 'columns.a.from: This key is missing'],
    [[out('columns: { a: { from: FA, scale: 2 } }')], 'set type: decimal'],
    [[out('columns: { FQty: { precision: 5 } }')], 'scale of at most the precision'],
    [[out('columns: { FModifyDate: { type: date } }')], 'Make it datetime'],
    [[out('columns: { FID: { optional: true } }')], 'FID cannot be optional'],
    [[out('columns: { FBillNo: FOther }')], 'must be stored as it is'],
    [[out('columns: { a: { from: FA, codeMap: k } }')], 'codeMaps has no k'],
    [[out('changeDates: [FCancelDate]')], 'at least one that is not optional'],
    [[out('indexes: [FDat]')], 'Did you mean FDate?'],
    [[out('indexes: [FNOTE]')], 'cannot index FNOTE'],
    [[out('uniqueKeys: [FBillNo, id]')], 'list of lists'],
    [[lookup('strategy: user, match: number, value: name'), USERS], 'Did you mean users?'],
    [[lookup('strategy: users, match: number, value: nam'), USERS], 'Did you mean name?'],
    [
      [lookup('strategy: users, match: id, value: name'), 'users: { use: users, from: cloud, after: t }'],
      't → users → t',
    ],
    [[out('after: k'), 'k: { use: keep-alive, from: erp }'], 'k has no first load'],
    [[numbers('days: 30')], 't.sId: This key is missing'],
    [[numbers('steps: { transfer-in: { sId: FID } }')], 't.sId: This key is missing'],
    [[numbers('sId: FID, steps: { transfer-in: { column: fid } }')], 'This is the keyColumn'],
    [[numbers('sId: FID, steps: { transfer-in: null, transfer-out: null }')], 'at least one step'],
  ])('%j', (lines, message) => {
    expect(refusal(withStrategies(...lines))).toContain(message);
  });
});
