# 组织机构 (organisation): one row for each organisation. `FNumber` is the code that `orgs` takes.
form: ORG_Organizations
table: organisation
billKey: FOrgID
billNumber: FNumber
changeDates: []
schedule: hourly
fields:
  FOrgID: id 内码
  FNumber: code 编码
  FName: text 名称
  FForbidStatus: status 禁用状态
views:
  '{table}_counted': FForbidStatus <> 'B'
