# 人员 (other): one row for each user of Cosmic.
# Phone, e-mail and identity numbers are left out.
path: /kapi/v2/xkbase/bos_user/queryUserList
table: kingdee_user
billKey: id
billNumber: number
schedule: '3 2 * * *'
columns:
  id: { from: id, type: id, label: 内码 }
  number: { from: number, label: 工号 }
  name: { from: name, label: 姓名 }
  username: { from: username, label: 用户名 }
  enable: { from: enable, length: 36, label: 使用状态 }
  status: { from: status, length: 36, label: 数据状态 }
  isforbidden: { from: isforbidden, type: boolean, label: 用户禁用 }
  createtime: { from: createtime, type: datetime, label: 创建时间 }
  modifytime: { from: modifytime, type: datetime, label: 修改时间 }
indexes: [number, username]
