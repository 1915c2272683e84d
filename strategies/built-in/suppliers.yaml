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
columns:
  FSupplierId: { from: FSupplierId, type: id, label: 内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FName: { from: FName, optional: true, label: 名称 }
  FShortName: { from: FShortName, optional: true, label: 简称 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 数据状态 }
  FForbidStatus: { from: FForbidStatus, length: 36, optional: true, label: 禁用状态 }
  FUseOrgId_FNumber: { from: FUseOrgId.FNumber, length: 100, optional: true, label: 使用组织编码 }
  FUseOrgId_FName: { from: FUseOrgId.FName, optional: true, label: 使用组织名称 }
  FGroup_FNumber: { from: FGroup.FNumber, length: 100, optional: true, label: 供应商分组编码 }
  FGroup_FName: { from: FGroup.FName, optional: true, label: 供应商分组名称 }
  FPayCondition_FNumber: { from: FPayCondition.FNumber, length: 100, optional: true, label: 付款条件编码 }
  FPayCondition_FName: { from: FPayCondition.FName, optional: true, label: 付款条件名称 }
  FInvoiceType: { from: FInvoiceType, length: 36, optional: true, label: 发票类型 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FAuditDate: { from: FAuditDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FForbidDate: { from: FForbidDate, type: datetime, optional: true, label: 禁用日期 }
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
