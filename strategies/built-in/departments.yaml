# 部门 (organisation): one row for each department in each organisation that uses it.
form: BD_Department
table: department
billKey: FDEPTID
billNumber: FNumber
changeDates: [FModifyDate, FAuditDate, FCreateDate, FForbidDate]
orgField: FUseOrgId.FNumber
sinceField: FCreateDate
schedule: hourly
watch: [FDocumentStatus, FForbidStatus]
columns:
  FDEPTID: { from: FDEPTID, type: id, label: 内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FName: { from: FName, optional: true, label: 名称 }
  FFullName: { from: FFullName, type: longtext, optional: true, label: 部门全称 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 数据状态 }
  FForbidStatus: { from: FForbidStatus, length: 36, optional: true, label: 禁用状态 }
  FUseOrgId_FNumber: { from: FUseOrgId.FNumber, length: 100, optional: true, label: 使用组织编码 }
  FUseOrgId_FName: { from: FUseOrgId.FName, optional: true, label: 使用组织名称 }
  FParentID: { from: FParentID, type: id, optional: true, label: 上级部门内码 }
  FParentID_FNumber: { from: FParentID.FNumber, length: 100, optional: true, label: 上级部门编码 }
  FParentID_FName: { from: FParentID.FName, optional: true, label: 上级部门名称 }
  FDepth: { from: FDepth, type: integer, optional: true, label: 层级 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FAuditDate: { from: FAuditDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FForbidDate: { from: FForbidDate, type: datetime, optional: true, label: 禁用日期 }
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
