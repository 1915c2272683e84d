# 生产入库单 (production): one row for each line, with the header repeated.
form: PRD_INSTOCK
table: production_receipt
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '0-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
fields:
  bill: shared
  FBillTypeID: null
  FBillType: bill-type 单据类型
  FStockOrgId: reference 库存组织
  FPrdOrgId: reference 生产组织
  changes: shared
lineFields:
  FEntity_FEntryID: id 分录内码
  FEntity_FSeq: integer 序号
  stock: shared
  FUnitID: reference 单位
  FRealQty: decimal 实收数量
  FBaseUnitId: reference 基本单位
  FBaseRealQty: decimal 基本单位数量
  FMoBillNo: code 生产订单编号
indexes: [FDate, FMaterialId_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FBaseRealQty: [FBaseUnitId_FNumber]
