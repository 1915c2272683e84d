# 仓库 (stock): one row for each warehouse in each organisation that uses it.
form: BD_STOCK
table: warehouse
billKey: FSTOCKID
billNumber: FNumber
changeDates: [FModifyDate, FAuditDate, FCreateDate, FForbidDate]
orgField: FUseOrgId.FNumber
sinceField: FCreateDate
schedule: hourly
watch: [FDocumentStatus, FForbidStatus]
fields:
  FSTOCKID: id 内码
  FNumber: code 编码
  FMasterId: id 主数据内码
  FName: text 名称
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
  FUseOrgId: reference 使用组织
  FModifyDate: datetime 最后修改日期
  FAuditDate: datetime 审核日期
  FCreateDate: datetime 创建日期
  FForbidDate: datetime 禁用日期
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
