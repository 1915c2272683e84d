# 盘亏单 (stock): one row for each line, with the header repeated.
form: STK_StockCountLoss
table: stock_loss
billKey: FID
lineKey: FBillEntry_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '1-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
fields:
  bill: shared
  FStockOrgId: reference 库存组织
  changes: shared
lineFields:
  FBillEntry_FEntryID: id 分录内码
  FBillEntry_FSeq: integer 序号
  stock: shared
  FUnitID: reference 单位
  FLossQty: decimal 盘亏数量
  FBaseUnitId: reference 基本单位
  FBaseLossQty: decimal 基本单位数量
indexes: [FDate, FMaterialId_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FBaseLossQty: [FBaseUnitId_FNumber]
