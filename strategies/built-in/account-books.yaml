# 账簿 (finance): one row for each book. `FNumber` is the code that `orgs` takes on vouchers and balances.
form: BD_AccountBook
table: account_book
billKey: FBookID
billNumber: FNumber
changeDates: []
schedule: hourly
fields:
  FBookID: id 内码
  FNumber: code 编码
  FName: text 名称
  FCurrencyID: reference 记账本位币
  FAccountOrgID: reference 核算组织
  FStartYear: integer 启用年度
  FStartPeriod: integer 启用期间
  FCurrentYear: integer 当前年度
  FCurrentPeriod: integer 当前期间
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
