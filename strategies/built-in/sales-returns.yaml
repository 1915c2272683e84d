# 销售退货单 (sales): one row for each line, with the header repeated.
form: SAL_RETURNSTOCK
table: sales_return
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '4-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
fields:
  bill: shared
  FSaleOrgId: reference 销售组织
  FStockOrgId: reference 库存组织
  FRetcustId: reference 退货客户
  FSalesManId: reference 销售员
  FSettleCurrId: reference 结算币别
  FIsGenForIOS: boolean 跨组织结算生成
  FSaleDeptId: reference 销售部门
  FLocalCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  changes: shared
lineFields:
  FEntity_FEntryID: id 分录内码
  FEntity_FSeq: integer 序号
  FMaterialId: material 物料
  FMaterialId.FIsInventory: boolean 允许库存
  FStockId: reference 仓库
  FLot: numbered 批号
  FUnitID: reference 库存单位
  FRealQty: decimal 实退数量
  FBaseUnitId: reference 基本单位
  FBaseUnitQty: decimal 库存基本数量
  FTaxPrice: decimal 含税单价
  FAmount: decimal 金额
  FAllAmount: decimal 价税合计
  FSrcBillNo: code 源单编号
  FOrderNo: code 订单单号
  kit: shared
  FAmount_LC: decimal 金额（本位币）
  FAllAmount_LC: decimal 价税合计（本位币）
  FCostAmount_LC: decimal 总成本（本位币）
  FIsFree: boolean 是否赠品
  FStockStatusId: reference 库存状态
  owner: shared
indexes: [FDate, FRetcustId_FNumber, FMaterialId_FNumber]
kitAmount: FAllAmount
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FRealQty: [FUnitID_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
