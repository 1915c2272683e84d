# 科目余额 (finance): one row for each book, period, account, currency and set of dimensions, from posted vouchers.
# `orgs` selects account books. Each sync reads it whole, so keep old years out with a filter such as `FYear >= 2025`.
# The table also has rows that total others. The view has each amount once: leaf accounts, in each currency, over all dimensions, outside adjustment periods.
# For a parent account, add up its children: `FAccountID_FNumber LIKE '1002%'`. Amounts are in the book's own currency.
form: GL_BALANCE
table: gl_balance
key: [FAccountBookID, FYear, FPeriod, FAdjustPeriod, FAccountID, FCurrencyID, FDetailID]
orgField: FAccountBookID.FNumber
schedule: hourly
fields:
  FAccountBookID: integer 账簿内码
  FAccountBookID.FNumber: code 账簿编码
  FYear: integer 会计年度
  FPeriod: integer 期间
  FAdjustPeriod: integer 调整期
  FAccountID: integer 科目内码
  FAccountID.FNumber: code 科目编码
  FAccountID.FName: text 科目名称
  FAccountID.FIsDetail: boolean 是否明细科目
  FCurrencyID: integer 币别内码
  FCurrencyID.FNumber: code 币别编码
  FDetailID: integer 核算维度内码
  FBeginBalance: decimal 期初余额
  FDebit: decimal 本期借方
  FCredit: decimal 本期贷方
  FYtdDebit: decimal 本年累计借方
  FYtdCredit: decimal 本年累计贷方
  FEndBalance: decimal 期末余额
  FAccountBookID.FName: text 账簿名称
required: [FAccountBookID, FYear, FPeriod, FAccountID, FCurrencyID]
indexes: [[FYear, FPeriod], FAccountID_FNumber]
# Where the tenant does not give it, an account's code says whether it has children.
waive: [FAccountID.FIsDetail]
views:
  # The first two are parts of the key: without them, rows that differ only there are refused as repeats.
  '{table}_counted': >-
    COALESCE(FAdjustPeriod, 0) = 0 AND COALESCE(FDetailID, 0) = 0 AND FCurrencyID <> 0
    AND COALESCE(FAccountID_FIsDetail, (FAccountBookID, FYear, FPeriod, FAccountID_FNumber) NOT IN
    (SELECT child.FAccountBookID, child.FYear, child.FPeriod, LEFT(child.FAccountID_FNumber,
    CHAR_LENGTH(child.FAccountID_FNumber) - LOCATE('.', REVERSE(child.FAccountID_FNumber)))
    FROM `{table}` child WHERE child.FAccountID_FNumber LIKE '%.%')) = 1
    AND FAccountID_FNumber <> ''
totals:
  by: [FAccountBookID_FNumber, FAccountID_FNumber]
  sums:
    FDebit: [FAccountBookID_FNumber]
    FCredit: [FAccountBookID_FNumber]
