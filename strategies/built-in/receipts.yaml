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
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FWrittenOffStatus,
    FPayOrgId,
    FSettleOrgId,
    FContactUnitType,
    FContactUnit,
    FCurrencyID,
    FSettleCur,
    FRecAmountFor,
    FRemark,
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
  FPayOrgId_FNumber: { from: FPayOrgId.FNumber, length: 100, optional: true, label: 收款组织编码 }
  FPayOrgId_FName: { from: FPayOrgId.FName, optional: true, label: 收款组织名称 }
  FSettleOrgId_FNumber: { from: FSettleOrgId.FNumber, length: 100, optional: true, label: 结算组织编码 }
  FSettleOrgId_FName: { from: FSettleOrgId.FName, optional: true, label: 结算组织名称 }
  FContactUnitType: { from: FContactUnitType, length: 36, optional: true, label: 往来单位类型 }
  FContactUnit_FNumber: { from: FContactUnit.FNumber, length: 100, optional: true, label: 往来单位编码 }
  FContactUnit_FName: { from: FContactUnit.FName, optional: true, label: 往来单位名称 }
  FCurrencyID_FNumber: { from: FCurrencyID.FNumber, length: 100, optional: true, label: 币别编码 }
  FCurrencyID_FName: { from: FCurrencyID.FName, optional: true, label: 币别名称 }
  FSettleCur_FNumber: { from: FSettleCur.FNumber, length: 100, optional: true, label: 结算币别编码 }
  FSettleCur_FName: { from: FSettleCur.FName, optional: true, label: 结算币别名称 }
  FRecAmountFor: { from: FRecAmountFor, type: decimal, optional: true, label: 整单收款金额 }
  FRemark: { from: FRemark, type: longtext, optional: true, label: 备注 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FRECEIVEBILLENTRY_FEntryID: { from: FRECEIVEBILLENTRY_FEntryID, type: id, label: 分录内码 }
  FRECEIVEBILLENTRY_FSeq: { from: FRECEIVEBILLENTRY_FSeq, type: integer, optional: true, label: 序号 }
  FSettleTypeID_FNumber: { from: FSettleTypeID.FNumber, length: 100, optional: true, label: 结算方式编码 }
  FSettleTypeID_FName: { from: FSettleTypeID.FName, optional: true, label: 结算方式名称 }
  FPurposeID_FNumber: { from: FPurposeID.FNumber, length: 100, optional: true, label: 收款用途编码 }
  FPurposeID_FName: { from: FPurposeID.FName, optional: true, label: 收款用途名称 }
  FRealRecAmountFor_D: { from: FRealRecAmountFor_D, type: decimal, optional: true, label: 实收金额 }
  FHandlingChargeFor: { from: FHandlingChargeFor, type: decimal, optional: true, label: 手续费 }
  FWrittenOffStatus_D: { from: FWrittenOffStatus_D, length: 36, optional: true, label: 行核销状态 }
  FWrittenOffAmountFor_D: { from: FWrittenOffAmountFor_D, type: decimal, optional: true, label: 已核销金额 }
  FNotVerificateAmount: { from: FNotVerificateAmount, type: decimal, optional: true, label: 未核销金额 }
indexes: [FDate, FContactUnit_FNumber]
billAmounts: [FRecAmountFor]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FPayOrgId_FNumber]
  sums:
    FRealRecAmountFor_D: [FCurrencyID_FNumber, FSettleCur_FNumber]
    FHandlingChargeFor: [FCurrencyID_FNumber, FSettleCur_FNumber]
