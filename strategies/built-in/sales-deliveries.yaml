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
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FSaleOrgId,
    FStockOrgId,
    FCustomerID,
    FSettleCurrId,
    FBillAllAmount,
    FIsGenForIOS,
    FModifyDate,
    FApproveDate,
    FCreateDate,
    FCancelDate,
  ]
columns:
  FID: { from: FID, type: id, label: 单据内码 }
  FBillNo: { from: FBillNo, length: 100, label: 单据编号 }
  FBillTypeID_FNumber: { from: FBillTypeID.FNumber, length: 100, optional: true, label: 单据类型编码 }
  FBillTypeID_FName: { from: FBillTypeID.FName, optional: true, label: 单据类型名称 }
  FDate: { from: FDate, type: datetime, optional: true, label: 日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FSaleOrgId_FNumber: { from: FSaleOrgId.FNumber, length: 100, optional: true, label: 销售组织编码 }
  FSaleOrgId_FName: { from: FSaleOrgId.FName, optional: true, label: 销售组织名称 }
  FStockOrgId_FNumber: { from: FStockOrgId.FNumber, length: 100, optional: true, label: 发货组织编码 }
  FStockOrgId_FName: { from: FStockOrgId.FName, optional: true, label: 发货组织名称 }
  FCustomerID: { from: FCustomerID, type: id, optional: true, label: 客户内码 }
  FCustomerID_FNumber: { from: FCustomerID.FNumber, length: 100, optional: true, label: 客户编码 }
  FCustomerID_FName: { from: FCustomerID.FName, optional: true, label: 客户名称 }
  FSettleCurrId_FNumber: { from: FSettleCurrId.FNumber, length: 100, optional: true, label: 结算币别编码 }
  FSettleCurrId_FName: { from: FSettleCurrId.FName, optional: true, label: 结算币别名称 }
  FBillAllAmount: { from: FBillAllAmount, type: decimal, optional: true, label: 整单价税合计 }
  FIsGenForIOS: { from: FIsGenForIOS, type: boolean, optional: true, label: 跨组织结算生成 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FEntity_FEntryID: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FEntity_FSeq: { from: FEntity_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialID: { from: FMaterialID, type: id, optional: true, label: 物料内码 }
  FMaterialID_FNumber: { from: FMaterialID.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialID_FName: { from: FMaterialID.FName, optional: true, label: 物料名称 }
  FMaterialID_FSpecification: { from: FMaterialID.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FStockID_FNumber: { from: FStockID.FNumber, length: 100, optional: true, label: 仓库编码 }
  FStockID_FName: { from: FStockID.FName, optional: true, label: 仓库名称 }
  FLot_FNumber: { from: FLot.FNumber, length: 100, optional: true, label: 批号 }
  FUnitID_FNumber: { from: FUnitID.FNumber, length: 100, optional: true, label: 库存单位编码 }
  FUnitID_FName: { from: FUnitID.FName, optional: true, label: 库存单位名称 }
  FRealQty: { from: FRealQty, type: decimal, optional: true, label: 实发数量 }
  FBaseUnitID_FNumber: { from: FBaseUnitID.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitID_FName: { from: FBaseUnitID.FName, optional: true, label: 基本单位名称 }
  FBaseUnitQty: { from: FBaseUnitQty, type: decimal, optional: true, label: 库存基本数量 }
  FPrice: { from: FPrice, type: decimal, optional: true, label: 单价 }
  FTaxPrice: { from: FTaxPrice, type: decimal, optional: true, label: 含税单价 }
  FAmount: { from: FAmount, type: decimal, optional: true, label: 金额 }
  FAllAmount: { from: FAllAmount, type: decimal, optional: true, label: 价税合计 }
  FEntryCostAmount: { from: FEntryCostAmount, type: decimal, optional: true, label: 总成本 }
  FSrcBillNo: { from: FSrcBillNo, length: 100, optional: true, label: 源单编号 }
  FSoorDerno: { from: FSoorDerno, length: 100, optional: true, label: 订单单号 }
  FSumRetStockQty: { from: FSumRetStockQty, type: decimal, optional: true, label: 累计退货数量 }
  FARJoinQty: { from: FARJoinQty, type: decimal, optional: true, label: 关联应收数量 }
  FARNotJoinQty: { from: FARNotJoinQty, type: decimal, optional: true, label: 未关联应收数量 }
  FARAmount: { from: FARAmount, type: decimal, optional: true, label: 累计应收金额 }
  FRowType: { from: FRowType, length: 36, optional: true, label: 产品类型 }
  FRowId: { from: FRowId, length: 100, optional: true, label: 行标识 }
  FParentRowId: { from: FParentRowId, length: 100, optional: true, label: 父行标识 }
indexes: [FDate, FCustomerID_FNumber, FMaterialID_FNumber, FSrcBillNo]
billAmounts: [FBillAllAmount]
views:
  # A kit's own line counts only where it alone carries the money. A line's type may be blank.
  '{table}_counted': >-
    FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0
    AND (COALESCE(FRowType, '') <> 'Parent' OR FAllAmount <> 0 AND NOT EXISTS (SELECT 1 FROM `{table}` part
    WHERE part.FID = `{table}`.FID AND part.FRowType = 'Son' AND part.FAllAmount <> 0
    AND (part.FParentRowId = `{table}`.FRowId) IS NOT FALSE))
totals:
  by: [FStockOrgId_FNumber, FStockID_FNumber]
  sums:
    FRealQty: [FUnitID_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
