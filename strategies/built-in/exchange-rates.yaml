# 汇率 (finance): one row for each rate type, pair of currencies and range of dates.
form: BD_Rate
table: exchange_rate
billKey: FRateID
billNumber: null
changeDates: []
schedule: hourly
fields:
  FRateID: id 内码
  FRateTypeId: reference 汇率类型
  FCyForID: reference 原币
  FCyToID: reference 目标币
  FExchangeRate: decimal 直接汇率
  FBegDate: datetime 生效日期
  FEndDate: datetime 失效日期
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
indexes: [[FCyForID_FNumber, FCyToID_FNumber, FBegDate]]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
