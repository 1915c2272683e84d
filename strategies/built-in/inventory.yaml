# 即时库存 (stock): one row for each material in each warehouse, lot and stock status.
# No date is known to move with the stock, so each sync reads it whole. The [journal](../analysts/journal.md) has its past.
form: STK_Inventory
table: inventory
billKey: FID
billNumber: null
changeDates: []
orgField: FStockOrgId.FNumber
schedule: hourly
fields:
  FID: { from: FID, type: text, length: 100, label: 内码 }
  FStockOrgId: reference 库存组织
  FStockId: reference 仓库
  FStockStatusId: reference 库存状态
  FMaterialId: material 物料
  FLot: numbered 批号
  FProduceDate: datetime 生产日期
  FExpiryDate: datetime 有效期至
  FBaseUnitId: reference 基本单位
  FBaseQty: decimal 库存量（基本单位）
  FUpdateTime: datetime 最后更新日期
  owner: shared
indexes: [FMaterialId_FNumber, FStockId_FNumber]
views:
  '{table}_counted': FBaseQty <> 0
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FBaseQty: [FBaseUnitId_FNumber]
