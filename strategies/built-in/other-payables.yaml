# 其他应付单 (finance): one row for each line, with the header repeated.
# Bills that are not fully settled are read again hourly.
form: AP_OtherPayable
table: other_payable
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FSettleOrgId.FNumber
businessDate: FDate
schedule: '5-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FWrittenOffStatus]
open: FWrittenOffStatus <> 'C' and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FDate: datetime 业务日期
  FWrittenOffStatus: status 核销状态
  FSettleOrgId: reference 结算组织
  FContactUnitType: status 往来单位类型
  FContactUnit: reference 往来单位
  FCurrencyID: reference 币别
  FMainBookStdCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  FEndDate_H: datetime 到期日
  FIsInit: boolean 是否期初单据
  changes: shared
lineFields:
  FEntity_FEntryID: id 分录内码
  FEntity_FSeq: integer 序号
  FTotalAmountFor: decimal 总金额
  FTotalAmount: decimal 总金额（本位币）
  FNotWrittenOffAmountFor: decimal 未核销金额
indexes: [FDate, FContactUnit_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FSettleOrgId_FNumber]
  sums:
    FTotalAmountFor: [FCurrencyID_FNumber]
