# 应付单付款计划 (finance): one row for each instalment of a payable, with its due date and the header.
# Bills that are not fully settled are read again hourly.
form: AP_Payable
table: payable_plan
billKey: FID
lineKey: FEntityPlan_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FSettleOrgId.FNumber
businessDate: FDate
schedule: '4-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FWrittenOffStatus]
open: FWrittenOffStatus in ('A', 'B') and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FDate: datetime 业务日期
  FWrittenOffStatus: status 核销状态
  FSetAccountType: status 立账类型
  FSettleOrgId: reference 结算组织
  FSupplierID: reference 供应商
  FCurrencyID: reference 币别
  FMainBookStdCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  changes: shared
lineFields:
  FEntityPlan_FEntryID: id 分录内码
  FEntityPlan_FSeq: integer 序号
  FEndDate: datetime 到期日
  FPayAmountFor: decimal 应付金额
  FPayAmount: decimal 应付金额（本位币）
  FWrittenOffStatus_P: status 行核销状态
  FWrittenOffAmountFor_P: decimal 已核销金额
  FNotVerificateAmount: decimal 未核销金额
indexes: [FDate, FSupplierID_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FSettleOrgId_FNumber]
  sums:
    FPayAmountFor: [FCurrencyID_FNumber, FSetAccountType]
