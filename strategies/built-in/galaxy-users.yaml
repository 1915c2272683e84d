# 用户 (organisation): one row for each user of Galaxy.
# Logins, phone numbers and e-mail addresses are left out.
form: SEC_User
table: galaxy_user
billKey: FUserID
billNumber: null
changeDates: []
schedule: hourly
columns:
  FUserID: { from: FUserID, type: id, label: 内码 }
  FName: { from: FName, optional: true, label: 用户名称 }
  FUserType: { from: FUserType, length: 36, optional: true, label: 用户类型 }
  FForbidStatus: { from: FForbidStatus, length: 36, optional: true, label: 禁用状态 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
views:
  '{table}_counted': FForbidStatus <> 'B'
