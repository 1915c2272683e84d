# 调拨申请单 (stock): one row for each line, with the header repeated.
# The table is spelled as existing reports know it.
form: STK_TRANSFERAPPLY
table: tp_jd_transpferapply
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FAPPORGID.FNumber
schedule: '*/8 * * * *'
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FCreateDate,
    FModifyDate,
    FApproveDate,
    FCancelDate,
    FTransferDirect,
    FTRANSTYPE,
    FBusinessType,
    FCloseStatus,
    FAPPORGID,
    FRemarks,
  ]
columns:
  id: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FEntryID: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FID: { from: FID, type: id, label: 单据内码 }
  FBillNo: { from: FBillNo, length: 100, label: 单据编号 }
  FBillTypeID_FNumber: { from: FBillTypeID.FNumber, length: 100, label: 单据类型编码 }
  FBillTypeID_FName: { from: FBillTypeID.FName, optional: true, label: 单据类型名称 }
  FDate: { from: FDate, type: datetime, label: 日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, label: 审核日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  FTransferDirect: { from: FTransferDirect, length: 36, label: 调拨方向 }
  FTRANSTYPE: { from: FTRANSTYPE, length: 36, label: 调拨类型 }
  FBusinessType: { from: FBusinessType, length: 36, optional: true, label: 业务类型 }
  FCloseStatus: { from: FCloseStatus, length: 36, optional: true, label: 关闭状态 }
  FAPPORGID_FNumber: { from: FAPPORGID.FNumber, length: 100, label: 申请组织编码 }
  FAPPORGID_FName: { from: FAPPORGID.FName, label: 申请组织名称 }
  FRemarks: { from: FRemarks, type: longtext, optional: true, label: 备注 }
  # The line. FStockOrgId and FStockId send; FStockOrgInId and FStockInId receive.
  FEntity_FSeq: { from: FEntity_FSeq, type: integer, optional: true, label: 序号 }
  FMATERIALID: { from: FMATERIALID, type: id, label: 物料内码 }
  FMATERIALID_FNumber: { from: FMATERIALID.FNumber, length: 100, label: 物料编码 }
  FMATERIALID_FName: { from: FMATERIALID.FName, label: 物料名称 }
  FMATERIALID_FSpecification: { from: FMATERIALID.FSpecification, type: longtext, label: 规格型号 }
  FUNITID_FNumber: { from: FUNITID.FNumber, length: 100, label: 单位编码 }
  FUNITID_FName: { from: FUNITID.FName, label: 单位名称 }
  FQty: { from: FQty, type: decimal, label: 申请数量 }
  FBaseUnitID_FNumber: { from: FBaseUnitID.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitID_FName: { from: FBaseUnitID.FName, optional: true, label: 基本单位名称 }
  FBaseQty: { from: FBaseQty, type: decimal, optional: true, label: 基本单位数量 }
  FStockOrgId_FNumber: { from: FStockOrgId.FNumber, length: 100, label: 调出组织编码 }
  FStockOrgId_FName: { from: FStockOrgId.FName, label: 调出组织名称 }
  FStockOrgInId_FNumber: { from: FStockOrgInId.FNumber, length: 100, label: 调入组织编码 }
  FStockOrgInId_FName: { from: FStockOrgInId.FName, label: 调入组织名称 }
  FStockId_FNumber: { from: FStockId.FNumber, length: 100, label: 调出仓库编码 }
  FStockId_FName: { from: FStockId.FName, label: 调出仓库名称 }
  FStockInId_FNumber: { from: FStockInId.FNumber, length: 100, label: 调入仓库编码 }
  FStockInId_FName: { from: FStockInId.FName, label: 调入仓库名称 }
  FLot_FNumber: { from: FLot.FNumber, length: 100, optional: true, label: 批号 }
  FBusinessClose: { from: FBusinessClose, length: 36, optional: true, label: 业务关闭 }
  FBusinessEnd: { from: FBusinessEnd, length: 36, optional: true, label: 业务终止 }
  FNote: { from: FNote, type: longtext, optional: true, label: 行备注 }
indexes: [FDate, FMATERIALID_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FAPPORGID_FNumber, FStockInId_FNumber]
  sums:
    FQty: [FUNITID_FNumber, FTransferDirect]
