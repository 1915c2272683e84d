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
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FCloseStatus,
    FPurchaseOrgId,
    FSupplierId,
    FPurchaseDeptId,
    FSettleCurrId,
    FExchangeRate,
    FBillAllAmount,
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
  FDate: { from: FDate, type: datetime, optional: true, label: 采购日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FCloseStatus: { from: FCloseStatus, length: 36, optional: true, label: 关闭状态 }
  FPurchaseOrgId_FNumber: { from: FPurchaseOrgId.FNumber, length: 100, optional: true, label: 采购组织编码 }
  FPurchaseOrgId_FName: { from: FPurchaseOrgId.FName, optional: true, label: 采购组织名称 }
  FSupplierId: { from: FSupplierId, type: id, optional: true, label: 供应商内码 }
  FSupplierId_FNumber: { from: FSupplierId.FNumber, length: 100, optional: true, label: 供应商编码 }
  FSupplierId_FName: { from: FSupplierId.FName, optional: true, label: 供应商名称 }
  FPurchaseDeptId_FNumber: { from: FPurchaseDeptId.FNumber, length: 100, optional: true, label: 采购部门编码 }
  FPurchaseDeptId_FName: { from: FPurchaseDeptId.FName, optional: true, label: 采购部门名称 }
  FSettleCurrId_FNumber: { from: FSettleCurrId.FNumber, length: 100, optional: true, label: 结算币别编码 }
  FSettleCurrId_FName: { from: FSettleCurrId.FName, optional: true, label: 结算币别名称 }
  FExchangeRate: { from: FExchangeRate, type: decimal, optional: true, label: 汇率 }
  FBillAllAmount: { from: FBillAllAmount, type: decimal, optional: true, label: 整单价税合计 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  FCloseDate: { from: FCloseDate, type: datetime, optional: true, label: 关闭日期 }
  FChangeDate: { from: FChangeDate, type: datetime, optional: true, label: 变更日期 }
  # The line.
  FPOOrderEntry_FEntryID: { from: FPOOrderEntry_FEntryID, type: id, label: 分录内码 }
  FPOOrderEntry_FSeq: { from: FPOOrderEntry_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FUnitId_FNumber: { from: FUnitId.FNumber, length: 100, optional: true, label: 采购单位编码 }
  FUnitId_FName: { from: FUnitId.FName, optional: true, label: 采购单位名称 }
  FQty: { from: FQty, type: decimal, optional: true, label: 采购数量 }
  FBaseUnitQty: { from: FBaseUnitQty, type: decimal, optional: true, label: 采购基本数量 }
  FPrice: { from: FPrice, type: decimal, optional: true, label: 单价 }
  FTaxPrice: { from: FTaxPrice, type: decimal, optional: true, label: 含税单价 }
  FEntryAmount: { from: FEntryAmount, type: decimal, optional: true, label: 金额 }
  FAllAmount: { from: FAllAmount, type: decimal, optional: true, label: 价税合计 }
  FDeliveryDate: { from: FDeliveryDate, type: datetime, optional: true, label: 交货日期 }
  FMrpCloseStatus: { from: FMrpCloseStatus, length: 36, optional: true, label: 业务关闭 }
  FMrpTerminateStatus: { from: FMrpTerminateStatus, length: 36, optional: true, label: 业务终止 }
  FMrpFreezeStatus: { from: FMrpFreezeStatus, length: 36, optional: true, label: 业务冻结 }
  FReceiveQty: { from: FReceiveQty, type: decimal, optional: true, label: 累计收料数量 }
  FStockInQty: { from: FStockInQty, type: decimal, optional: true, label: 累计入库数量 }
  FRemainStockInQty: { from: FRemainStockInQty, type: decimal, optional: true, label: 剩余入库数量 }
  FMrbQty: { from: FMrbQty, type: decimal, optional: true, label: 累计退料数量 }
  FAPJoinAmount: { from: FAPJoinAmount, type: decimal, optional: true, label: 关联应付金额 }
indexes: [FDate, FSupplierId_FNumber, FMaterialId_FNumber]
billAmounts: [FBillAllAmount]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FPurchaseOrgId_FNumber]
  sums:
    FQty: [FUnitId_FNumber]
    FEntryAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
