# 直接调拨单 (stock): one row for each line, with the header repeated.
# `FStockOutOrgId` sends, and `FStockOrgId`, which `orgs` selects on, receives.
form: STK_TransferDirect
table: direct_transfer
billKey: FID
lineKey: FBillEntry_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '9-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FTransferDirect,
    FTransferBizType,
    FBizType,
    FStockOutOrgId,
    FStockOrgId,
    FIsGenForIOS,
    FNote,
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
  FDate: { from: FDate, type: datetime, optional: true, label: 日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FTransferDirect: { from: FTransferDirect, length: 36, optional: true, label: 调拨方向 }
  FTransferBizType: { from: FTransferBizType, length: 36, optional: true, label: 调拨类型 }
  FBizType: { from: FBizType, length: 36, optional: true, label: 业务类型 }
  FStockOutOrgId_FNumber: { from: FStockOutOrgId.FNumber, length: 100, optional: true, label: 调出库存组织编码 }
  FStockOutOrgId_FName: { from: FStockOutOrgId.FName, optional: true, label: 调出库存组织名称 }
  FStockOrgId_FNumber: { from: FStockOrgId.FNumber, length: 100, optional: true, label: 调入库存组织编码 }
  FStockOrgId_FName: { from: FStockOrgId.FName, optional: true, label: 调入库存组织名称 }
  FIsGenForIOS: { from: FIsGenForIOS, type: boolean, optional: true, label: 跨组织结算生成 }
  FNote: { from: FNote, type: longtext, optional: true, label: 备注 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FBillEntry_FEntryID: { from: FBillEntry_FEntryID, type: id, label: 分录内码 }
  FBillEntry_FSeq: { from: FBillEntry_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FDestMaterialId_FNumber: { from: FDestMaterialId.FNumber, length: 100, optional: true, label: 调入物料编码 }
  FSrcStockId_FNumber: { from: FSrcStockId.FNumber, length: 100, optional: true, label: 调出仓库编码 }
  FSrcStockId_FName: { from: FSrcStockId.FName, optional: true, label: 调出仓库名称 }
  FDestStockId_FNumber: { from: FDestStockId.FNumber, length: 100, optional: true, label: 调入仓库编码 }
  FDestStockId_FName: { from: FDestStockId.FName, optional: true, label: 调入仓库名称 }
  FLot_FNumber: { from: FLot.FNumber, length: 100, optional: true, label: 调出批号 }
  FDestLot_FNumber: { from: FDestLot.FNumber, length: 100, optional: true, label: 调入批号 }
  FUnitID_FNumber: { from: FUnitID.FNumber, length: 100, optional: true, label: 单位编码 }
  FUnitID_FName: { from: FUnitID.FName, optional: true, label: 单位名称 }
  FQty: { from: FQty, type: decimal, optional: true, label: 调拨数量 }
  FBaseUnitId_FNumber: { from: FBaseUnitId.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitId_FName: { from: FBaseUnitId.FName, optional: true, label: 基本单位名称 }
  FBaseQty: { from: FBaseQty, type: decimal, optional: true, label: 基本单位数量 }
  FSrcBillNo: { from: FSrcBillNo, length: 100, optional: true, label: 源单编号 }
  FRowType: { from: FRowType, length: 36, optional: true, label: 产品类型 }
indexes: [FDate, FMaterialId_FNumber]
views:
  # A kit counts by its parts. A line's type may be blank.
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0 AND COALESCE(FRowType, '') <> 'Parent'
totals:
  by: [FStockOrgId_FNumber, FDestStockId_FNumber]
  sums:
    FQty: [FUnitID_FNumber, FTransferDirect]
