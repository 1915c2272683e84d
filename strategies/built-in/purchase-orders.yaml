# 采购订单 (purchasing): one row for each line, with the header repeated.
# Later bills write the received and returned quantities back, so open orders are read again hourly.
form: PUR_PurchaseOrder
table: purchase_order
billKey: FID
lineKey: FPOOrderEntry_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate, FCloseDate, FChangeDate]
orgField: FPurchaseOrgId.FNumber
businessDate: FDate
schedule: '5-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FCloseStatus, FMrpCloseStatus, FMrpTerminateStatus, FMrpFreezeStatus]
open: FCloseStatus = 'A' and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FDate: datetime 采购日期
  FCloseStatus: status 关闭状态
  FPurchaseOrgId: reference 采购组织
  FSupplierId: reference 供应商
  FPurchaseDeptId: reference 采购部门
  FSettleCurrId: reference 结算币别
  FExchangeRate: decimal 汇率
  FBillAllAmount: decimal 整单价税合计
  FPurchaserId: reference 采购员
  FLocalCurrId: reference 本位币
  changes: shared
  FCloseDate: datetime 关闭日期
  FChangeDate: datetime 变更日期
lineFields:
  FPOOrderEntry_FEntryID: id 分录内码
  FPOOrderEntry_FSeq: integer 序号
  FMaterialId: material 物料
  FUnitId: reference 采购单位
  FQty: decimal 采购数量
  FBaseUnitQty: decimal 采购基本数量
  FPrice: decimal 单价
  FTaxPrice: decimal 含税单价
  FEntryAmount: decimal 金额
  FAllAmount: decimal 价税合计
  FDeliveryDate: datetime 交货日期
  FMrpCloseStatus: status 业务关闭
  FMrpTerminateStatus: status 业务终止
  FMrpFreezeStatus: status 业务冻结
  FReceiveQty: decimal 累计收料数量
  FStockInQty: decimal 累计入库数量
  FRemainStockInQty: decimal 剩余入库数量
  FMrbQty: decimal 累计退料数量
  FAPJoinAmount: decimal 关联应付金额
  FAmount_LC: decimal 金额（本位币）
  FAllAmount_LC: decimal 价税合计（本位币）
  FGiveAway: boolean 是否赠品
  FBaseUnitId: reference 基本单位
  FStockId: reference 仓库
  kit: shared
indexes: [FDate, FSupplierId_FNumber, FMaterialId_FNumber]
billAmounts: [FBillAllAmount]
kitAmount: FAllAmount
# The form is not known to have kits.
waive: [FRowType, FRowId, FParentRowId]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FPurchaseOrgId_FNumber]
  sums:
    FQty: [FUnitId_FNumber]
    FEntryAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
