# 采购入库单 (purchasing): one row for each line, with the header repeated.
form: STK_InStock
table: purchase_receipt
billKey: FID
lineKey: FInStockEntry_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '6-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FStockOrgId,
    FPurchaseOrgId,
    FSupplierId,
    FSettleCurrId,
    FIsGenForIOS,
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
  FDate: { from: FDate, type: datetime, optional: true, label: 入库日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FStockOrgId_FNumber: { from: FStockOrgId.FNumber, length: 100, optional: true, label: 收料组织编码 }
  FStockOrgId_FName: { from: FStockOrgId.FName, optional: true, label: 收料组织名称 }
  FPurchaseOrgId_FNumber: { from: FPurchaseOrgId.FNumber, length: 100, optional: true, label: 采购组织编码 }
  FPurchaseOrgId_FName: { from: FPurchaseOrgId.FName, optional: true, label: 采购组织名称 }
  FSupplierId: { from: FSupplierId, type: id, optional: true, label: 供应商内码 }
  FSupplierId_FNumber: { from: FSupplierId.FNumber, length: 100, optional: true, label: 供应商编码 }
  FSupplierId_FName: { from: FSupplierId.FName, optional: true, label: 供应商名称 }
  FSettleCurrId_FNumber: { from: FSettleCurrId.FNumber, length: 100, optional: true, label: 结算币别编码 }
  FSettleCurrId_FName: { from: FSettleCurrId.FName, optional: true, label: 结算币别名称 }
  FIsGenForIOS: { from: FIsGenForIOS, type: boolean, optional: true, label: 跨组织结算生成 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FInStockEntry_FEntryID: { from: FInStockEntry_FEntryID, type: id, label: 分录内码 }
  FInStockEntry_FSeq: { from: FInStockEntry_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FStockId_FNumber: { from: FStockId.FNumber, length: 100, optional: true, label: 仓库编码 }
  FStockId_FName: { from: FStockId.FName, optional: true, label: 仓库名称 }
  FLot_FNumber: { from: FLot.FNumber, length: 100, optional: true, label: 批号 }
  FUnitID_FNumber: { from: FUnitID.FNumber, length: 100, optional: true, label: 库存单位编码 }
  FUnitID_FName: { from: FUnitID.FName, optional: true, label: 库存单位名称 }
  FRealQty: { from: FRealQty, type: decimal, optional: true, label: 实收数量 }
  FBaseUnitID_FNumber: { from: FBaseUnitID.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitID_FName: { from: FBaseUnitID.FName, optional: true, label: 基本单位名称 }
  FBaseUnitQty: { from: FBaseUnitQty, type: decimal, optional: true, label: 库存基本数量 }
  FTaxPrice: { from: FTaxPrice, type: decimal, optional: true, label: 含税单价 }
  FAmount: { from: FAmount, type: decimal, optional: true, label: 金额 }
  FAllAmount: { from: FAllAmount, type: decimal, optional: true, label: 价税合计 }
  FSrcBillNo: { from: FSrcBillNo, length: 100, optional: true, label: 源单编号 }
  FRowType: { from: FRowType, length: 36, optional: true, label: 产品类型 }
  FRowId: { from: FRowId, length: 100, optional: true, label: 行标识 }
  FParentRowId: { from: FParentRowId, length: 100, optional: true, label: 父行标识 }
indexes: [FDate, FSupplierId_FNumber, FMaterialId_FNumber, FSrcBillNo]
views:
  # A kit's own line counts only where it alone carries the money. A line's type may be blank.
  '{table}_counted': >-
    FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0
    AND (COALESCE(FRowType, '') <> 'Parent' OR FAllAmount <> 0 AND NOT EXISTS (SELECT 1 FROM `{table}` part
    WHERE part.FID = `{table}`.FID AND part.FRowType = 'Son' AND part.FAllAmount <> 0
    AND (part.FParentRowId = `{table}`.FRowId) IS NOT FALSE))
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FRealQty: [FUnitID_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
