# 科目余额 (finance): one row for each book, period, account, currency and set of dimensions, from posted vouchers.
# `orgs` selects account books. Each sync reads it whole, so keep old years out with a filter such as `FYear >= 2025`.
# The table also has rows that total others. The view has each amount once: leaf accounts, in each currency, over all dimensions, outside adjustment periods.
# For a parent account, add up its children: `FAccountID_FNumber LIKE '1002%'`. Amounts are in the book's own currency.
form: GL_BALANCE
table: gl_balance
key: [FAccountBookID, FYear, FPeriod, FAdjustPeriod, FAccountID, FCurrencyID, FDetailID]
orgField: FAccountBookID.FNumber
schedule: hourly
columns:
  FAccountBookID: { from: FAccountBookID, type: integer, label: 账簿内码 }
  FAccountBookID_FNumber: { from: FAccountBookID.FNumber, length: 100, optional: true, label: 账簿编码 }
  FYear: { from: FYear, type: integer, label: 会计年度 }
  FPeriod: { from: FPeriod, type: integer, label: 期间 }
  FAdjustPeriod: { from: FAdjustPeriod, type: integer, optional: true, label: 调整期 }
  FAccountID: { from: FAccountID, type: integer, label: 科目内码 }
  FAccountID_FNumber: { from: FAccountID.FNumber, length: 100, optional: true, label: 科目编码 }
  FAccountID_FName: { from: FAccountID.FName, optional: true, label: 科目名称 }
  FAccountID_FIsDetail: { from: FAccountID.FIsDetail, type: boolean, optional: true, label: 是否明细科目 }
  FCurrencyID: { from: FCurrencyID, type: integer, label: 币别内码 }
  FCurrencyID_FNumber: { from: FCurrencyID.FNumber, length: 100, optional: true, label: 币别编码 }
  FDetailID: { from: FDetailID, type: integer, optional: true, label: 核算维度内码 }
  FBeginBalance: { from: FBeginBalance, type: decimal, optional: true, label: 期初余额 }
  FDebit: { from: FDebit, type: decimal, optional: true, label: 本期借方 }
  FCredit: { from: FCredit, type: decimal, optional: true, label: 本期贷方 }
  FYtdDebit: { from: FYtdDebit, type: decimal, optional: true, label: 本年累计借方 }
  FYtdCredit: { from: FYtdCredit, type: decimal, optional: true, label: 本年累计贷方 }
  FEndBalance: { from: FEndBalance, type: decimal, optional: true, label: 期末余额 }
indexes: [[FYear, FPeriod], FAccountID_FNumber]
views:
  # The first two are parts of the key: without them, rows that differ only there are refused as repeats.
  '{table}_counted': COALESCE(FAdjustPeriod, 0) = 0 AND COALESCE(FDetailID, 0) = 0 AND FCurrencyID <> 0 AND FAccountID_FIsDetail = 1
