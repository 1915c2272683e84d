# 用户 (organisation): one row for each user of Galaxy.
# Logins, phone numbers and e-mail addresses are left out.
form: SEC_User
table: galaxy_user
billKey: FUserID
billNumber: null
changeDates: []
schedule: hourly
fields:
  FUserID: id 内码
  FName: text 用户名称
  FUserType: status 用户类型
  FForbidStatus: status 禁用状态
  FCreateDate: datetime 创建日期
views:
  '{table}_counted': FForbidStatus <> 'B'
