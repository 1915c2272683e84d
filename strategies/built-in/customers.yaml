# 客户 (sales): one row for each customer in each organisation that uses it.
# Addresses, phone numbers, tax numbers and bank accounts are left out.
form: BD_Customer
table: customer
billKey: FCUSTID
billNumber: FNumber
changeDates: [FModifyDate, FApproveDate, FCreateDate, FForbidDate]
orgField: FUseOrgId.FNumber
sinceField: FCreateDate
schedule: hourly
watch: [FDocumentStatus, FForbidStatus]
fields:
  FCUSTID: id 内码
  FNumber: code 编码
  FName: text 名称
  FShortName: text 简称
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
  FUseOrgId: reference 使用组织
  FGroup: reference 客户分组
  FSeller: reference 销售员
  FMasterId: id 主数据内码
  FModifyDate: datetime 最后修改日期
  FApproveDate: datetime 审核日期
  FCreateDate: datetime 创建日期
  FForbidDate: datetime 禁用日期
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
