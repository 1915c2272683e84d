# 采购退料单 (purchasing): one row for each line, with the header repeated.
# Quantities and amounts are positive. `FMRType` is A from inspection, or B from stock. `FMRMode` is A to replace, or B to deduct.
form: PUR_MRB
table: purchase_return
billKey: FID
lineKey: FPURMRBENTRY_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '7-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
fields:
  bill: shared
  FStockOrgId: reference 退料组织
  FPurchaseOrgId: reference 采购组织
  FSupplierId: reference 供应商
  FPurchaserId: reference 采购员
  FPurchaseDeptId: reference 采购部门
  FSettleCurrId: reference 结算币别
  FLocalCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  FMRType: status 退料类型
  FMRMode: status 退料方式
  FIsGenForIOS: boolean 跨组织结算生成
  changes: shared
lineFields:
  FPURMRBENTRY_FEntryID: id 分录内码
  FPURMRBENTRY_FSeq: integer 序号
  FMaterialId: material 物料
  FMaterialId.FIsInventory: boolean 允许库存
  FStockId: reference 仓库
  FLot: numbered 批号
  FStockStatusId: reference 库存状态
  owner: shared
  FUnitID: reference 库存单位
  FRMRealQty: decimal 实退数量
  FBaseUnitID: reference 基本单位
  FBaseUnitQty: decimal 库存基本数量
  FAmount: decimal 金额
  FAllAmount: decimal 价税合计
  FAmount_LC: decimal 金额（本位币）
  FAllAmount_LC: decimal 价税合计（本位币）
  FGiveAway: boolean 是否赠品
  FSrcBillNo: code 源单编号
  kit: shared
indexes: [FDate, FSupplierId_FNumber, FMaterialId_FNumber]
kitAmount: FAllAmount
# The form is not known to have kits.
waive: [FRowType, FRowId, FParentRowId]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FRMRealQty: [FUnitID_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
