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
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FWrittenOffStatus,
    FOpenStatus,
    FSetAccountType,
    FSettleOrgId,
    FSupplierID,
    FCurrencyID,
    FAllAmountFor,
    FEndDate_H,
    FModifyDate,
    FApproveDate,
    FCreateDate,
    FCancelDate,
  ]
columns:
  FID: { from: FID, type: id, label: 单据内码 }
  FBillNo: { from: FBillNo, length: 100, label: 单据编号 }
  FBillTypeID_FNumber: { from: FBillTypeID.FNumber, length: 100, optional: true, label: 单据类型编码 }
  FBillTypeID_FName: { from: FBillTypeID.FName, optional: true, label: 单据类型名称 }
  FDate: { from: FDate, type: datetime, optional: true, label: 业务日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FWrittenOffStatus: { from: FWrittenOffStatus, length: 36, optional: true, label: 核销状态 }
  FOpenStatus: { from: FOpenStatus, length: 36, optional: true, label: 开票核销状态 }
  FSetAccountType: { from: FSetAccountType, length: 36, optional: true, label: 立账类型 }
  FSettleOrgId_FNumber: { from: FSettleOrgId.FNumber, length: 100, optional: true, label: 结算组织编码 }
  FSettleOrgId_FName: { from: FSettleOrgId.FName, optional: true, label: 结算组织名称 }
  FSupplierID: { from: FSupplierID, type: id, optional: true, label: 供应商内码 }
  FSupplierID_FNumber: { from: FSupplierID.FNumber, length: 100, optional: true, label: 供应商编码 }
  FSupplierID_FName: { from: FSupplierID.FName, optional: true, label: 供应商名称 }
  FCurrencyID_FNumber: { from: FCurrencyID.FNumber, length: 100, optional: true, label: 币别编码 }
  FCurrencyID_FName: { from: FCurrencyID.FName, optional: true, label: 币别名称 }
  FAllAmountFor: { from: FAllAmountFor, type: decimal, optional: true, label: 整单价税合计 }
  FEndDate_H: { from: FEndDate_H, type: datetime, optional: true, label: 到期日 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FEntityDetail_FEntryID: { from: FEntityDetail_FEntryID, type: id, label: 分录内码 }
  FEntityDetail_FSeq: { from: FEntityDetail_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialID: { from: FMaterialID, type: id, optional: true, label: 物料内码 }
  FMaterialID_FNumber: { from: FMaterialID.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialID_FName: { from: FMaterialID.FName, optional: true, label: 物料名称 }
  FMaterialID_FSpecification: { from: FMaterialID.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FPriceUnitId_FNumber: { from: FPriceUnitId.FNumber, length: 100, optional: true, label: 计价单位编码 }
  FPriceUnitId_FName: { from: FPriceUnitId.FName, optional: true, label: 计价单位名称 }
  FPriceQty: { from: FPriceQty, type: decimal, optional: true, label: 计价数量 }
  FTaxPrice: { from: FTaxPrice, type: decimal, optional: true, label: 含税单价 }
  FNoTaxAmountFor_D: { from: FNoTaxAmountFor_D, type: decimal, optional: true, label: 不含税金额 }
  FTaxAmountFor_D: { from: FTaxAmountFor_D, type: decimal, optional: true, label: 税额 }
  FAllAmountFor_D: { from: FAllAmountFor_D, type: decimal, optional: true, label: 价税合计 }
  FSourceBillNo: { from: FSourceBillNo, length: 100, optional: true, label: 源单编号 }
  FPaymentAmount: { from: FPaymentAmount, type: decimal, optional: true, label: 已结算金额 }
  FNoReceiveAmount: { from: FNoReceiveAmount, type: decimal, optional: true, label: 未结算金额 }
indexes: [FDate, FSupplierID_FNumber, FSourceBillNo]
billAmounts: [FAllAmountFor]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FSettleOrgId_FNumber]
  sums:
    FPriceQty: [FPriceUnitId_FNumber, FSetAccountType]
    FNoTaxAmountFor_D: [FCurrencyID_FNumber, FSetAccountType]
    FTaxAmountFor_D: [FCurrencyID_FNumber, FSetAccountType]
    FAllAmountFor_D: [FCurrencyID_FNumber, FSetAccountType]
