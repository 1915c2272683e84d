# 供应商 (purchasing): one row for each supplier in each organisation that uses it.
# Contacts and bank accounts are left out.
form: BD_Supplier
table: supplier
billKey: FSupplierId
billNumber: FNumber
changeDates: [FModifyDate, FAuditDate, FCreateDate, FForbidDate]
orgField: FUseOrgId.FNumber
sinceField: FCreateDate
schedule: hourly
watch: [FDocumentStatus, FForbidStatus]
fields:
  FSupplierId: id 内码
  FNumber: code 编码
  FName: text 名称
  FShortName: text 简称
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
  FUseOrgId: reference 使用组织
  FGroup: reference 供应商分组
  FPayCondition: reference 付款条件
  FInvoiceType: status 发票类型
  FMasterId: id 主数据内码
  FModifyDate: datetime 最后修改日期
  FAuditDate: datetime 审核日期
  FCreateDate: datetime 创建日期
  FForbidDate: datetime 禁用日期
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
