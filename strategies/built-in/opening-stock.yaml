# 初始库存 (stock): one row for each line, with the header repeated.
# It is dated the day before its organisation starts.
form: STK_InvInit
table: opening_stock
billKey: FID
lineKey: FInvInitDetail_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '0-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
fields:
  bill: shared
  FStockOrgId: reference 库存组织
  changes: shared
lineFields:
  FInvInitDetail_FEntryID: id 分录内码
  FInvInitDetail_FSeq: integer 序号
  stock: shared
  FUnitID: reference 单位
  FQty: decimal 期初数量
  FBaseUnitId: reference 基本单位
  FBaseQty: decimal 基本单位数量
indexes: [FDate, FMaterialId_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FBaseQty: [FBaseUnitId_FNumber]
