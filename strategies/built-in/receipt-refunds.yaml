# 收款退款单 (finance): one row for each line, with the header repeated.
# Bills that are not fully settled are read again hourly. Bank accounts are left out.
form: AR_REFUNDBILL
table: receipt_refund
billKey: FID
lineKey: FREFUNDBILLENTRY_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FSettleOrgId.FNumber
businessDate: FDate
schedule: '0-59/10 * * * *'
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
  FMainBookCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  FIsInit: boolean 是否期初单据
  changes: shared
  # The form spells its creator differently.
  FCreatorId: null
  FCreaterId: user 创建人
lineFields:
  FREFUNDBILLENTRY_FEntryID: id 分录内码
  FREFUNDBILLENTRY_FSeq: integer 序号
  FRefundAmountFor: decimal 应退金额
  FRefundAmount: decimal 应退金额（本位币）
  FRealRefundAmountFor_D: decimal 实退金额
  FNotVerificateAmount: decimal 未核销金额
indexes: [FDate, FContactUnit_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FSettleOrgId_FNumber]
  sums:
    FRefundAmountFor: [FCurrencyID_FNumber]
