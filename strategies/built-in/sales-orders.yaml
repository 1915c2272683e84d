# 销售订单 (sales): one row for each line, with the header repeated.
# Later bills write the shipped, returned and invoiced amounts back, so open orders are read again hourly.
form: SAL_SaleOrder
table: sales_order
billKey: FID
lineKey: FSaleOrderEntry_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate, FCloseDate, FChangeDate]
orgField: FSaleOrgId.FNumber
businessDate: FDate
schedule: '1-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FCloseStatus, FMrpCloseStatus, FMrpTerminateStatus, FMrpFreezeStatus]
open: FCloseStatus = 'A' and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  bill: shared
  FCloseStatus: status 关闭状态
  FSaleOrgId: reference 销售组织
  FCustId: reference 客户
  FSaleDeptId: reference 销售部门
  FSalerId: reference 销售员
  FSettleCurrId: reference 结算币别
  FBillAllAmount: decimal 整单价税合计
  FNote: longtext 备注
  FLocalCurrId: reference 本位币
  FExchangeRate: decimal 汇率
  changes: shared
  FCloseDate: datetime 关闭日期
  FChangeDate: datetime 变更日期
lineFields:
  FSaleOrderEntry_FEntryID: id 分录内码
  FSaleOrderEntry_FSeq: integer 序号
  FMaterialId: material 物料
  FUnitId: reference 销售单位
  FQty: decimal 销售数量
  FBaseUnitId: reference 基本单位
  FBaseUnitQty: decimal 销售基本数量
  FPrice: decimal 单价
  FTaxPrice: decimal 含税单价
  FEntryTaxRate: decimal 税率%
  FAmount: decimal 金额
  FAllAmount: decimal 价税合计
  FDeliveryDate: datetime 要货日期
  FMrpCloseStatus: status 业务关闭
  FMrpTerminateStatus: status 业务终止
  FMrpFreezeStatus: status 业务冻结
  FDeliQty: decimal 累计发货通知数量
  FStockOutQty: decimal 累计出库数量
  FReturnQty: decimal 累计退货数量
  FRemainOutQty: decimal 剩余未出数量
  FARQty: decimal 累计应收数量
  FARAmount: decimal 累计应收金额
  kit: shared
  FAmount_LC: decimal 金额（本位币）
  FAllAmount_LC: decimal 价税合计（本位币）
  FIsFree: boolean 是否赠品
  FSOStockId: reference 仓库
  owner: shared
indexes: [FDate, FCustId_FNumber, FMaterialId_FNumber]
billAmounts: [FBillAllAmount]
kitAmount: FAllAmount
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FSaleOrgId_FNumber]
  sums:
    FQty: [FUnitId_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
