# 付款单 (finance): one row for each line, with the header repeated.
# Bills that are not fully settled are read again hourly. Bank accounts are left out.
form: AP_PAYBILL
table: payment
billKey: FID
lineKey: FPAYBILLENTRY_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FPayOrgId.FNumber
businessDate: FDate
schedule: '8-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FWrittenOffStatus]
open: FWrittenOffStatus <> 'C' and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FDate: datetime 业务日期
  FWrittenOffStatus: status 核销状态
  FPayOrgId: reference 付款组织
  FSettleOrgId: reference 结算组织
  FContactUnitType: status 往来单位类型
  FContactUnit: reference 往来单位
  FCurrencyID: reference 币别
  FSettleCur: reference 结算币别
  FPayAmountFor: decimal 整单付款金额
  FRemark: longtext 备注
  FPurchaserId: reference 采购员
  FPurchaseDeptId: reference 采购部门
  FMainBookId: reference 本位币
  FExchangeRate: decimal 汇率
  FSettleRate: decimal 结算汇率
  FIsInit: boolean 是否期初单据
  changes: shared
lineFields:
  FPAYBILLENTRY_FEntryID: id 分录内码
  FPAYBILLENTRY_FSeq: integer 序号
  FSettleTypeID: reference 结算方式
  FPurposeID: reference 付款用途
  FRealPayAmountFor_D: decimal 实付金额
  FHandlingChargeFor: decimal 手续费
  FWrittenOffStatus_D: status 行核销状态
  FWrittenOffAmountFor_D: decimal 已核销金额
  FNotVerificateAmount: decimal 未核销金额
  FPayTotalAmountFor: decimal 应付金额
  FPayTotalAmount: decimal 应付金额（本位币）
  FRealPayAmount_D: decimal 实付金额（本位币）
indexes: [FDate, FContactUnit_FNumber]
billAmounts: [FPayAmountFor]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FPayOrgId_FNumber]
  sums:
    FRealPayAmountFor_D: [FCurrencyID_FNumber, FSettleCur_FNumber]
    FHandlingChargeFor: [FCurrencyID_FNumber, FSettleCur_FNumber]
