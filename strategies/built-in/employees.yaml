# 员工 (organisation): one row for each employee.
# Phone numbers, addresses and bank accounts are left out. For posts: `kdflow fields BD_Empinfo --entry FPostEntity`.
form: BD_Empinfo
table: employee
billKey: FID
billNumber: FNumber
changeDates: [FModifyDate, FAuditDate, FCreateDate, FForbidDate]
orgField: FUseOrgId.FNumber
sinceField: FCreateDate
schedule: hourly
watch: [FDocumentStatus, FForbidStatus]
columns:
  FID: { from: FID, type: id, label: 内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FName: { from: FName, optional: true, label: 员工姓名 }
  FStaffNumber: { from: FStaffNumber, length: 100, optional: true, label: 员工编号 }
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
