# 应付单 (finance): one row for each line, with the header repeated.
# Bills that are not fully settled are read again hourly. `FOpenStatus` is about invoices, and does not say that a bill is open.
form: AP_Payable
table: payable
billKey: FID
lineKey: FEntityDetail_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FSettleOrgId.FNumber
businessDate: FDate
schedule: '4-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FWrittenOffStatus, FOpenStatus]
open: (FWrittenOffStatus in ('A', 'B') or FNoReceiveAmount <> 0) and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FDate: datetime 业务日期
  FWrittenOffStatus: status 核销状态
  FOpenStatus: status 开票核销状态
  FSetAccountType: status 立账类型
  FSettleOrgId: reference 结算组织
  FSupplierID: reference 供应商
  FCurrencyID: reference 币别
  FAllAmountFor: decimal 整单价税合计
  FEndDate_H: datetime 到期日
  FPurchaserId: reference 采购员
  FPurchaseDeptId: reference 采购部门
  FMainBookStdCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  FIsInit: boolean 是否期初单据
  changes: shared
lineFields:
  FEntityDetail_FEntryID: id 分录内码
  FEntityDetail_FSeq: integer 序号
  FMaterialID: material 物料
  FPriceUnitId: reference 计价单位
  FPriceQty: decimal 计价数量
  FTaxPrice: decimal 含税单价
  FNoTaxAmountFor_D: decimal 不含税金额
  FTaxAmountFor_D: decimal 税额
  FAllAmountFor_D: decimal 价税合计
  FSourceBillNo: code 源单编号
  FPaymentAmount: decimal 已结算金额
  FNoReceiveAmount: decimal 未结算金额
  FNoTaxAmount_D: decimal 不含税金额（本位币）
  FAllAmount_D: decimal 价税合计（本位币）
  FIsFree: boolean 是否赠品
  kit: shared
indexes: [FDate, FSupplierID_FNumber, FSourceBillNo]
billAmounts: [FAllAmountFor]
kitAmount: FAllAmountFor_D
# The form is not known to have kits.
waive: [FRowType, FRowId, FParentRowId]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FSettleOrgId_FNumber]
  sums:
    FPriceQty: [FPriceUnitId_FNumber, FSetAccountType]
    FNoTaxAmountFor_D: [FCurrencyID_FNumber, FSetAccountType]
    FTaxAmountFor_D: [FCurrencyID_FNumber, FSetAccountType]
    FAllAmountFor_D: [FCurrencyID_FNumber, FSetAccountType]
