# 科目 (finance): one row for each account in each organisation that uses it.
# `FDC` is 1 for an account with a debit balance, and -1 for a credit balance.
form: BD_Account
table: account
billKey: FAcctID
billNumber: FNumber
changeDates: []
orgField: FUseOrgId.FNumber
schedule: hourly
fields:
  FAcctID: id 内码
  FNumber: code 编码
  FName: text 名称
  FFullName: longtext 全名
  FLevel: integer 级次
  FIsDetail: boolean 是否明细科目
  FDC: status 余额方向
  FParentID: id 上级科目内码
  FGroupID: reference 科目类别
  FUseOrgId: reference 使用组织
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
