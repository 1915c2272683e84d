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
columns:
  FCUSTID: { from: FCUSTID, type: id, label: 内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FName: { from: FName, optional: true, label: 名称 }
  FShortName: { from: FShortName, optional: true, label: 简称 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 数据状态 }
  FForbidStatus: { from: FForbidStatus, length: 36, optional: true, label: 禁用状态 }
  FUseOrgId_FNumber: { from: FUseOrgId.FNumber, length: 100, optional: true, label: 使用组织编码 }
  FUseOrgId_FName: { from: FUseOrgId.FName, optional: true, label: 使用组织名称 }
  FGroup_FNumber: { from: FGroup.FNumber, length: 100, optional: true, label: 客户分组编码 }
  FGroup_FName: { from: FGroup.FName, optional: true, label: 客户分组名称 }
  FSeller_FNumber: { from: FSeller.FNumber, length: 100, optional: true, label: 销售员编码 }
  FSeller_FName: { from: FSeller.FName, optional: true, label: 销售员名称 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FForbidDate: { from: FForbidDate, type: datetime, optional: true, label: 禁用日期 }
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
