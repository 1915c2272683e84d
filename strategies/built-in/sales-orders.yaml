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
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FCloseStatus,
    FSaleOrgId,
    FCustId,
    FSaleDeptId,
    FSalerId,
    FSettleCurrId,
    FBillAllAmount,
    FNote,
    FModifyDate,
    FApproveDate,
    FCreateDate,
    FCancelDate,
    FCloseDate,
    FChangeDate,
  ]
columns:
  FID: { from: FID, type: id, label: 单据内码 }
  FBillNo: { from: FBillNo, length: 100, label: 单据编号 }
  FBillTypeID_FNumber: { from: FBillTypeID.FNumber, length: 100, optional: true, label: 单据类型编码 }
  FBillTypeID_FName: { from: FBillTypeID.FName, optional: true, label: 单据类型名称 }
  FDate: { from: FDate, type: datetime, optional: true, label: 日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FCloseStatus: { from: FCloseStatus, length: 36, optional: true, label: 关闭状态 }
  FSaleOrgId_FNumber: { from: FSaleOrgId.FNumber, length: 100, optional: true, label: 销售组织编码 }
  FSaleOrgId_FName: { from: FSaleOrgId.FName, optional: true, label: 销售组织名称 }
  FCustId: { from: FCustId, type: id, optional: true, label: 客户内码 }
  FCustId_FNumber: { from: FCustId.FNumber, length: 100, optional: true, label: 客户编码 }
  FCustId_FName: { from: FCustId.FName, optional: true, label: 客户名称 }
  FSaleDeptId_FNumber: { from: FSaleDeptId.FNumber, length: 100, optional: true, label: 销售部门编码 }
  FSaleDeptId_FName: { from: FSaleDeptId.FName, optional: true, label: 销售部门名称 }
  FSalerId_FNumber: { from: FSalerId.FNumber, length: 100, optional: true, label: 销售员编码 }
  FSalerId_FName: { from: FSalerId.FName, optional: true, label: 销售员名称 }
  FSettleCurrId_FNumber: { from: FSettleCurrId.FNumber, length: 100, optional: true, label: 结算币别编码 }
  FSettleCurrId_FName: { from: FSettleCurrId.FName, optional: true, label: 结算币别名称 }
  FBillAllAmount: { from: FBillAllAmount, type: decimal, optional: true, label: 整单价税合计 }
  FNote: { from: FNote, type: longtext, optional: true, label: 备注 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  FCloseDate: { from: FCloseDate, type: datetime, optional: true, label: 关闭日期 }
  FChangeDate: { from: FChangeDate, type: datetime, optional: true, label: 变更日期 }
  # The line.
  FSaleOrderEntry_FEntryID: { from: FSaleOrderEntry_FEntryID, type: id, label: 分录内码 }
  FSaleOrderEntry_FSeq: { from: FSaleOrderEntry_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FUnitId_FNumber: { from: FUnitId.FNumber, length: 100, optional: true, label: 销售单位编码 }
  FUnitId_FName: { from: FUnitId.FName, optional: true, label: 销售单位名称 }
  FQty: { from: FQty, type: decimal, optional: true, label: 销售数量 }
  FBaseUnitId_FNumber: { from: FBaseUnitId.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitId_FName: { from: FBaseUnitId.FName, optional: true, label: 基本单位名称 }
  FBaseUnitQty: { from: FBaseUnitQty, type: decimal, optional: true, label: 销售基本数量 }
  FPrice: { from: FPrice, type: decimal, optional: true, label: 单价 }
  FTaxPrice: { from: FTaxPrice, type: decimal, optional: true, label: 含税单价 }
  FEntryTaxRate: { from: FEntryTaxRate, type: decimal, optional: true, label: 税率% }
  FAmount: { from: FAmount, type: decimal, optional: true, label: 金额 }
  FAllAmount: { from: FAllAmount, type: decimal, optional: true, label: 价税合计 }
  FDeliveryDate: { from: FDeliveryDate, type: datetime, optional: true, label: 要货日期 }
  FMrpCloseStatus: { from: FMrpCloseStatus, length: 36, optional: true, label: 业务关闭 }
  FMrpTerminateStatus: { from: FMrpTerminateStatus, length: 36, optional: true, label: 业务终止 }
  FMrpFreezeStatus: { from: FMrpFreezeStatus, length: 36, optional: true, label: 业务冻结 }
  FDeliQty: { from: FDeliQty, type: decimal, optional: true, label: 累计发货通知数量 }
  FStockOutQty: { from: FStockOutQty, type: decimal, optional: true, label: 累计出库数量 }
  FReturnQty: { from: FReturnQty, type: decimal, optional: true, label: 累计退货数量 }
  FRemainOutQty: { from: FRemainOutQty, type: decimal, optional: true, label: 剩余未出数量 }
  FARQty: { from: FARQty, type: decimal, optional: true, label: 累计应收数量 }
  FARAmount: { from: FARAmount, type: decimal, optional: true, label: 累计应收金额 }
  FRowType: { from: FRowType, length: 36, optional: true, label: 产品类型 }
  FRowId: { from: FRowId, length: 100, optional: true, label: 行标识 }
  FParentRowId: { from: FParentRowId, length: 100, optional: true, label: 父行标识 }
indexes: [FDate, FCustId_FNumber, FMaterialId_FNumber]
billAmounts: [FBillAllAmount]
views:
  # A kit's own line counts only where it alone carries the money. A line's type may be blank.
  '{table}_counted': >-
    FDocumentStatus = 'C' AND FCancelStatus <> 'B'
    AND (COALESCE(FRowType, '') <> 'Parent' OR FAllAmount <> 0 AND NOT EXISTS (SELECT 1 FROM `{table}` part
    WHERE part.FID = `{table}`.FID AND part.FRowType = 'Son' AND part.FAllAmount <> 0
    AND (part.FParentRowId = `{table}`.FRowId) IS NOT FALSE))
totals:
  by: [FSaleOrgId_FNumber]
  sums:
    FQty: [FUnitId_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
