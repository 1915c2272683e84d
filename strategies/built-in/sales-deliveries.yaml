# 销售出库单 (sales): one row for each line, with the header repeated.
# Deliveries that are not fully invoiced are read again hourly. Costing moves no date, so the reconciles bring costs up to date.
form: SAL_OUTSTOCK
table: sales_delivery
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '3-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
open: FARNotJoinQty <> 0 and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FSaleOrgId: reference 销售组织
  FStockOrgId: reference 发货组织
  FCustomerID: reference 客户
  FSettleCurrId: reference 结算币别
  FBillAllAmount: decimal 整单价税合计
  FIsGenForIOS: boolean 跨组织结算生成
  FSalesManID: reference 销售员
  FSaleDeptID: reference 销售部门
  FLocalCurrID: reference 本位币
  FExchangeRate: decimal 汇率
  changes: shared
lineFields:
  FEntity_FEntryID: id 分录内码
  FEntity_FSeq: integer 序号
  FMaterialID: material 物料
  FMaterialID.FIsInventory: boolean 允许库存
  FStockID: reference 仓库
  FLot: numbered 批号
  FUnitID: reference 库存单位
  FRealQty: decimal 实发数量
  FBaseUnitID: reference 基本单位
  FBaseUnitQty: decimal 库存基本数量
  FPrice: decimal 单价
  FTaxPrice: decimal 含税单价
  FAmount: decimal 金额
  FAllAmount: decimal 价税合计
  FEntryCostAmount: decimal 总成本
  FSrcBillNo: code 源单编号
  FSoorDerno: code 订单单号
  FSumRetStockQty: decimal 累计退货数量
  FARJoinQty: decimal 关联应收数量
  FARNotJoinQty: decimal 未关联应收数量
  FARAmount: decimal 累计应收金额
  kit: shared
  FAmount_LC: decimal 金额（本位币）
  FAllAmount_LC: decimal 价税合计（本位币）
  FCostAmount_LC: decimal 总成本（本位币）
  FIsFree: boolean 是否赠品
  FStockStatusId: reference 库存状态
  owner: shared
indexes: [FDate, FCustomerID_FNumber, FMaterialID_FNumber, FSrcBillNo]
billAmounts: [FBillAllAmount]
kitAmount: FAllAmount
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0
totals:
  by: [FStockOrgId_FNumber, FStockID_FNumber]
  sums:
    FRealQty: [FUnitID_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
