# 组织机构 (organisation): one row for each organisation. `FNumber` is the code that `orgs` takes.
form: ORG_Organizations
table: organisation
billKey: FOrgID
billNumber: FNumber
changeDates: []
schedule: hourly
columns:
  FOrgID: { from: FOrgID, type: id, label: 内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FName: { from: FName, optional: true, label: 名称 }
  FForbidStatus: { from: FForbidStatus, length: 36, optional: true, label: 禁用状态 }
views:
  '{table}_counted': FForbidStatus <> 'B'
