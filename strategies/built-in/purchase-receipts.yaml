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
fields:
  bill: shared
  FDate: datetime 入库日期
  FStockOrgId: reference 收料组织
  FPurchaseOrgId: reference 采购组织
  FSupplierId: reference 供应商
  FSettleCurrId: reference 结算币别
  FIsGenForIOS: boolean 跨组织结算生成
  FPurchaserId: reference 采购员
  FPurchaseDeptId: reference 采购部门
  FLocalCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  changes: shared
lineFields:
  FInStockEntry_FEntryID: id 分录内码
  FInStockEntry_FSeq: integer 序号
  FMaterialId: material 物料
  FMaterialId.FIsInventory: boolean 允许库存
  FStockId: reference 仓库
  FLot: numbered 批号
  FUnitID: reference 库存单位
  FRealQty: decimal 实收数量
  FBaseUnitID: reference 基本单位
  FBaseUnitQty: decimal 库存基本数量
  FTaxPrice: decimal 含税单价
  FAmount: decimal 金额
  FAllAmount: decimal 价税合计
  FSrcBillNo: code 源单编号
  kit: shared
  FAmount_LC: decimal 金额（本位币）
  FAllAmount_LC: decimal 价税合计（本位币）
  FCostAmount_LC: decimal 总成本（本位币）
  FGiveAway: boolean 是否赠品
  FStockStatusId: reference 库存状态
  owner: shared
indexes: [FDate, FSupplierId_FNumber, FMaterialId_FNumber, FSrcBillNo]
kitAmount: FAllAmount
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FRealQty: [FUnitID_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
