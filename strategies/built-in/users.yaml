# 人员: a full snapshot from Cosmic. Phone, e-mail and identity numbers are left out.
path: /kapi/v2/xkbase/bos_user/queryUserList
table: kingdee_user
billKey: id
billNumber: number
schedule: '3 2 * * *'
columns:
  id: { from: id, type: id }
  number: number
  name: name
  username: username
  enable: { from: enable, length: 36 }
  status: { from: status, length: 36 }
  isforbidden: { from: isforbidden, type: boolean }
  createtime: { from: createtime, type: datetime }
  modifytime: { from: modifytime, type: datetime }
indexes: [number, username]
