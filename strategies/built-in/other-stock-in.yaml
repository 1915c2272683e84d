# 其他入库单 (stock): one row for each line, with the header repeated.
# A bill whose `FStockDirect` is `RETURN` moves the goods the other way.
form: STK_MISCELLANEOUS
table: other_stock_in
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '7-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FStockOrgId,
    FStockDirect,
    FSupplierId,
    FDeptId,
    FBaseCurrId,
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
  FStockOrgId_FNumber: { from: FStockOrgId.FNumber, length: 100, optional: true, label: 库存组织编码 }
  FStockOrgId_FName: { from: FStockOrgId.FName, optional: true, label: 库存组织名称 }
  FStockDirect: { from: FStockDirect, length: 36, optional: true, label: 库存方向 }
  FSupplierId_FNumber: { from: FSupplierId.FNumber, length: 100, optional: true, label: 供应商编码 }
  FSupplierId_FName: { from: FSupplierId.FName, optional: true, label: 供应商名称 }
  FDeptId_FNumber: { from: FDeptId.FNumber, length: 100, optional: true, label: 部门编码 }
  FDeptId_FName: { from: FDeptId.FName, optional: true, label: 部门名称 }
  FBaseCurrId_FNumber: { from: FBaseCurrId.FNumber, length: 100, optional: true, label: 本位币编码 }
  FBaseCurrId_FName: { from: FBaseCurrId.FName, optional: true, label: 本位币名称 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FEntity_FEntryID: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FEntity_FSeq: { from: FEntity_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FStockId_FNumber: { from: FStockId.FNumber, length: 100, optional: true, label: 仓库编码 }
  FStockId_FName: { from: FStockId.FName, optional: true, label: 仓库名称 }
  FLot_FNumber: { from: FLot.FNumber, length: 100, optional: true, label: 批号 }
  FUnitID_FNumber: { from: FUnitID.FNumber, length: 100, optional: true, label: 单位编码 }
  FUnitID_FName: { from: FUnitID.FName, optional: true, label: 单位名称 }
  FQty: { from: FQty, type: decimal, optional: true, label: 实收数量 }
  FBaseUnitId_FNumber: { from: FBaseUnitId.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitId_FName: { from: FBaseUnitId.FName, optional: true, label: 基本单位名称 }
  FAmount: { from: FAmount, type: decimal, optional: true, label: 总成本 }
indexes: [FDate, FMaterialId_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FQty: [FUnitID_FNumber, FStockDirect]
    FAmount: [FBaseCurrId_FNumber, FStockDirect]
