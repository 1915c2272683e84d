import { describe, expect, test } from 'vitest';
import { ALL_TRADE, DATED_TRADE, FORM_IDS } from '../../sandbox/galaxy/index.js';
import {
  balancesIn,
  expectAllAgrees,
  expectLedgerAgrees,
  expectSame,
  movements,
  open,
  periodOf,
  PLACE,
  stockSummary,
  sums,
  vouchersIn,
} from './galaxy-identities.js';

describe('the company', () => {
  test.each([
    ['2026-02-10', 1, 'mixed'],
    ['2026-07-31', 2, 'parent'],
    ['2027-01-01', 3, 'parts'],
  ])('of %s has books that agree, also after every kind of change and a month later', async (day, seed, kitMoney) => {
    const books = await open({ clockStoppedAt: Date.parse(day), seed, company: { kitMoney } });
    const { galaxy, company } = books;
    await expectAllAgrees(books);
    const kinds = company.trade(300).map(({ kind }) => kind);
    galaxy.settings.clockStoppedAt += 32 * 86_400_000;
    await books.logIn();
    company.trade(200);
    expect(new Set(kinds)).toEqual(new Set(ALL_TRADE));
    await expectAllAgrees(books);

    // Once it is costed and posted, the ledger holds what the stock and the debts do.
    company.runCosting();
    company.postVouchers();
    const period = company.periods.at(-1);
    const ledger = books.answers.trialBalance();
    const closing = (book, accounts, when = period) =>
      sums(
        ledger.filter((row) => row.book === book && row.period === when && accounts.test(row.account)),
        () => 'all',
        'closing',
      );
    for (const [book, org, FSettleOrgLst] of [
      ['001', '100', '100001,100003,100004'],
      ['002', '101', '100002'],
    ]) {
      expectSame(
        closing(book, /^1405/),
        sums(await stockSummary(books, org, period), () => 'all', 'FENDAmount'),
      );
      const model = {
        FSettleOrgLst,
        FBeginDate: `${period}-01`,
        FEndDate: `${period}-31`,
        FInSettle: true,
        FShowLocal: true,
      };
      const owed = await books.run('AR_SumReport', ['FLEFTAMOUNT'], model);
      expectSame(
        closing(book, /^(1122|1221)/),
        sums(owed.slice(-1), () => 'all', 'FLEFTAMOUNT'),
      );
      expect(closing(book, /^6/, company.periods.at(-2))).toEqual({});
    }
  });

  test.each([
    [1, '2026-03-01'],
    [2, '2026-04-11'],
    [3, '2026-12-31'],
  ])('of seed %s on %s has every form, and every case that a figure can get wrong', async (seed, day) => {
    const { galaxy, counted, read } = await open({ seed, clockStoppedAt: Date.parse(day) });
    expect(FORM_IDS.filter((form) => galaxy.form(form).ids().length === 0)).toEqual([]);
    const cases = {
      SAL_OUTSTOCK: [
        ...[
          "FRowType = 'Parent' and FAmount > 0",
          "FRowType = 'Parent' and FAmount = 0",
          "FRowType = 'Son' and FAmount = 0",
        ],
        ...["FRowType = 'Service'", 'FIsFree = 1', 'FIsGenForIOS = 1', "FUnitId.FNumber = 'ctn'", 'FCostAmount_LC > 0'],
        ...["FLocalCurrId.FNumber = 'PRE002'", 'FExchangeRate > 2', "FSerialNo <> ''"],
      ],
      SAL_RETURNSTOCK: ['FAmount > 0'],
      SAL_SaleOrder: ["FMrpFreezeStatus = 'B'", "FCloseStatus = 'A' and FStockOutQty > 0 and FRemainOutQty > 0"],
      STK_InStock: ['FGiveAway = 1', 'FIsGenForIOS = 1', 'FMaterialId.FIsInventory = 0'],
      PUR_MRB: ["FMRType = 'A'", "FMRType = 'B' and FMRMode = 'A'", "FMRType = 'B' and FMRMode = 'B'"],
      AR_receivable: [
        ...[
          "FSetAccountType = '2' and FNoReceiveAmount > 0",
          "FSetAccountType = '3'",
          "FBillNo like '%-000001' and FAllAmountFor < 0",
        ],
        ...[
          "FSetAccountType = '1' and FRedBlue = '1' and FPriceQty < 0",
          "FWrittenOffStatus = 'B'",
          'FIsInit = 1',
          'FEntityPlan_FSeq = 2',
        ],
      ],
      AR_RECEIVEBILL: ['FNotVerificateAmount > 0', 'FHandlingChargeFor > 0'],
      STK_TRANSFERIN: ['FPathLossQty > 0', "FVestOnWay = 'B'", "FTransferDirect = 'RETURN'"],
    };
    const missing = [];
    for (const [form, filters] of Object.entries(cases)) {
      for (const filter of filters)
        if ((await counted(form, ['FID'], filter)).length === 0) missing.push(`${form}: ${filter}`);
    }
    expect(missing).toEqual([]);
    expect(await read('SAL_OUTSTOCK', ['FID'], "FDocumentStatus <> 'C'")).not.toEqual([]);
    expect(galaxy.company.answers.unpostedVouchers()).not.toEqual([]);
  });

  test('renames and renumbers its records, and moves no date of the bills that show them', async () => {
    const { company, read } = await open({ company: { orders: 10 } });
    const names = ['FMaterialId', 'FCustomerId', 'FStockId'].flatMap((key) => [`${key}.FNumber`, `${key}.FName`]);
    const deliveries = async (keys) =>
      (await read('SAL_OUTSTOCK', keys)).map((row) => Object.values(row).join()).sort();
    const still = ['FEntity_FEntryID', 'FMaterialId', 'FCustomerId', 'FStockId', 'FModifyDate', 'FApproveDate'];
    const [before, ...texts] = await Promise.all([still, ...names.map((key) => [key])].map(deliveries));
    company.trade(200, ['rename', 'renumber']);
    expect(await deliveries(still)).toEqual(before);
    for (const [index, key] of names.entries()) expect(await deliveries([key]), key).not.toEqual(texts[index]);
  });

  test('has a serial number for each piece of a line, also after its quantity is changed', async () => {
    const { company, read } = await open({
      clockStoppedAt: Date.parse('2026-03-20'),
      company: { orders: 20, months: 2 },
    });
    company.trade(1500, ['unaudit', 'edit']);
    const serials = await read('SAL_OUTSTOCK', { id: 'FEntity_FEntryID', qty: 'FRealQty' }, "FSerialNo <> ''");
    const pieces = Object.fromEntries(serials.map(({ id, qty }) => [id, [qty]]));
    expectSame(
      sums(
        serials,
        ({ id }) => id,
        () => 1,
      ),
      pieces,
    );
  });

  test('has no report from before its books began, and its opening debts are no billing', async () => {
    const { company, run } = await open({ company: { orders: 0 } });
    const ask = (FBeginDate, FEndDate) =>
      run('AR_SumReport', ['FINITAMOUNTFOR', 'FAMOUNTFOR'], { FSettleOrgLst: '100001', FBeginDate, FEndDate });
    const first = `${company.periods[0]}-01`;
    expect(await ask('2000-01-01', new Date(Date.parse(first) - 1).toISOString().slice(0, 10))).toEqual([]);
    expect((await ask('2000-01-01', first)).at(-1)).toEqual({
      FINITAMOUNTFOR: expect.stringMatching(/\d/),
      FAMOUNTFOR: '',
    });
  });

  test('can make only changes that move a modify date or an approve date', async () => {
    const { galaxy, company, read } = await open({ company: { orders: 10 }, writeBackMovesModifyDate: true });
    const watched = {
      SAL_SaleOrder: ['FStockOutQty', 'FARQty', 'FCloseStatus', 'FQty'],
      AR_receivable: ['FNoReceiveAmount'],
      GL_VOUCHER: ['FPosterId'],
    };
    const rows = async (form, filter) =>
      (await read(form, ['FBillNo', 'FCreateDate', ...watched[form]], filter)).map((row) => JSON.stringify(row));
    const forms = Object.keys(watched);
    const [since, before] = [galaxy.now(-1), await Promise.all(forms.map((form) => rows(form)))];
    company.trade(300, DATED_TRADE);
    for (const [index, form] of forms.entries()) {
      const dated = await rows(
        form,
        `FModifyDate > '${since}' or ${form === 'GL_VOUCHER' ? 'FAuditDate' : 'FApproveDate'} > '${since}'`,
      );
      const changed = (await rows(form)).filter((row) => !before[index].includes(row));
      expect(changed, form).not.toEqual([]);
      expect(dated, form).toEqual(expect.arrayContaining(changed));
    }
  });

  test('shows a gap against its reports when a warehouse is hidden, and against its vouchers when one is unposted', async () => {
    const books = await open();
    const { galaxy, company, read } = books;
    const period = company.periods.at(-2);
    const summary = await stockSummary(books, '100', period);
    galaxy.hideWarehouse('CK002');
    const seen = [...(await movements(books)), ...(await read('STK_Inventory', PLACE))];
    expect([...new Set(seen.map(({ warehouse }) => warehouse))].sort()).toEqual([
      'CK001',
      'CK003',
      'CK004',
      'CK005',
      'CK006',
    ]);
    expect(await stockSummary(books, '100', period)).toEqual(summary);

    company.postVouchers();
    const debits = async () => (await balancesIn(books)).filter((row) => row.isLeaf && !row.detail && !row.currency);
    const before = await debits();
    const number = company.unpostVoucher();
    const lines = await vouchersIn(books, 'FPosterId <= 0');
    expect(lines.map(({ billNo }) => billNo)).toEqual(lines.map(() => number));
    expectSame(sums([...(await debits()), ...lines], periodOf, 'debit'), sums(before, periodOf, 'debit'));
    await expectLedgerAgrees(books);
  });
});
