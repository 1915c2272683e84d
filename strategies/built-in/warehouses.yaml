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
columns:
  FSTOCKID: { from: FSTOCKID, type: id, label: 内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FMasterId: { from: FMasterId, type: id, optional: true, label: 主数据内码 }
  FName: { from: FName, optional: true, label: 名称 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 数据状态 }
  FForbidStatus: { from: FForbidStatus, length: 36, optional: true, label: 禁用状态 }
  FUseOrgId_FNumber: { from: FUseOrgId.FNumber, length: 100, optional: true, label: 使用组织编码 }
  FUseOrgId_FName: { from: FUseOrgId.FName, optional: true, label: 使用组织名称 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FAuditDate: { from: FAuditDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FForbidDate: { from: FForbidDate, type: datetime, optional: true, label: 禁用日期 }
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
