# 即时库存 (stock): one row for each material in each warehouse, lot and stock status.
# No date is known to move with the stock, so each sync reads it whole. The [journal](../analysts/journal.md) has its past.
form: STK_Inventory
table: inventory
billKey: FID
billNumber: null
changeDates: []
orgField: FStockOrgId.FNumber
schedule: hourly
columns:
  FID: { from: FID, type: text, length: 100, label: 内码 }
  FStockOrgId_FNumber: { from: FStockOrgId.FNumber, length: 100, optional: true, label: 库存组织编码 }
  FStockOrgId_FName: { from: FStockOrgId.FName, optional: true, label: 库存组织名称 }
  FStockId_FNumber: { from: FStockId.FNumber, length: 100, optional: true, label: 仓库编码 }
  FStockId_FName: { from: FStockId.FName, optional: true, label: 仓库名称 }
  FStockStatusId_FNumber: { from: FStockStatusId.FNumber, length: 100, optional: true, label: 库存状态编码 }
  FStockStatusId_FName: { from: FStockStatusId.FName, optional: true, label: 库存状态名称 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FLot_FNumber: { from: FLot.FNumber, length: 100, optional: true, label: 批号 }
  FProduceDate: { from: FProduceDate, type: datetime, optional: true, label: 生产日期 }
  FExpiryDate: { from: FExpiryDate, type: datetime, optional: true, label: 有效期至 }
  FBaseUnitId_FNumber: { from: FBaseUnitId.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitId_FName: { from: FBaseUnitId.FName, optional: true, label: 基本单位名称 }
  FBaseQty: { from: FBaseQty, type: decimal, optional: true, label: 库存量（基本单位） }
  FUpdateTime: { from: FUpdateTime, type: datetime, optional: true, label: 最后更新日期 }
indexes: [FMaterialId_FNumber, FStockId_FNumber]
views:
  '{table}_counted': FBaseQty <> 0
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FBaseQty: [FBaseUnitId_FNumber]
