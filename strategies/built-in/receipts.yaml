# 收款单 (finance): one row for each line, with the header repeated.
# Bills that are not fully settled are read again hourly. Bank accounts are left out.
form: AR_RECEIVEBILL
table: receipt
billKey: FID
lineKey: FRECEIVEBILLENTRY_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FPayOrgId.FNumber
businessDate: FDate
schedule: '6-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FWrittenOffStatus]
open: FWrittenOffStatus <> 'C' and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FDate: datetime 业务日期
  FWrittenOffStatus: status 核销状态
  FPayOrgId: reference 收款组织
  FSettleOrgId: reference 结算组织
  FContactUnitType: status 往来单位类型
  FContactUnit: reference 往来单位
  FCurrencyID: reference 币别
  FSettleCur: reference 结算币别
  FRecAmountFor: decimal 整单收款金额
  FRemark: longtext 备注
  FSaleerId: reference 销售员
  FSaleDeptId: reference 销售部门
  FMainBookCurId: reference 本位币
  FExchangeRate: decimal 汇率
  FSettleRate: decimal 结算汇率
  FIsInit: boolean 是否期初单据
  changes: shared
lineFields:
  FRECEIVEBILLENTRY_FEntryID: id 分录内码
  FRECEIVEBILLENTRY_FSeq: integer 序号
  FSettleTypeID: reference 结算方式
  FPurposeID: reference 收款用途
  FRealRecAmountFor_D: decimal 实收金额
  FHandlingChargeFor: decimal 手续费
  FWrittenOffStatus_D: status 行核销状态
  FWrittenOffAmountFor_D: decimal 已核销金额
  FNotVerificateAmount: decimal 未核销金额
  FRecTotalAmountFor: decimal 应收金额
  FRecTotalAmount: decimal 应收金额（本位币）
  FRealRecAmount_D: decimal 实收金额（本位币）
indexes: [FDate, FContactUnit_FNumber]
billAmounts: [FRecAmountFor]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FPayOrgId_FNumber]
  sums:
    FRealRecAmountFor_D: [FCurrencyID_FNumber, FSettleCur_FNumber]
    FHandlingChargeFor: [FCurrencyID_FNumber, FSettleCur_FNumber]
