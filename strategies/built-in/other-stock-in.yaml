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
fields:
  bill: shared
  FStockOrgId: reference 库存组织
  FStockDirect: status 库存方向
  FSupplierId: reference 供应商
  FDeptId: reference 部门
  FBaseCurrId: reference 本位币
  changes: shared
lineFields:
  FEntity_FEntryID: id 分录内码
  FEntity_FSeq: integer 序号
  FMaterialId: material 物料
  FStockId: reference 仓库
  FLot: numbered 批号
  FUnitID: reference 单位
  FQty: decimal 实收数量
  FBaseUnitId: reference 基本单位
  FAmount: decimal 总成本
  FBaseQty: decimal 基本单位数量
  FStockStatusId: reference 库存状态
  owner: shared
indexes: [FDate, FMaterialId_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FQty: [FUnitID_FNumber, FStockDirect]
    FAmount: [FBaseCurrId_FNumber, FStockDirect]
