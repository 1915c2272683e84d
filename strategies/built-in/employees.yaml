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
fields:
  FID: id 内码
  FNumber: code 编码
  FName: text 员工姓名
  FStaffNumber: code 员工编号
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
  FUseOrgId: reference 使用组织
  FMasterId: id 主数据内码
  FModifyDate: datetime 最后修改日期
  FAuditDate: datetime 审核日期
  FCreateDate: datetime 创建日期
  FForbidDate: datetime 禁用日期
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
