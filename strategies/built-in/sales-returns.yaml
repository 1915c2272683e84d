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
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FSaleOrgId,
    FStockOrgId,
    FRetcustId,
    FSalesManId,
    FSettleCurrId,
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
  FStockOrgId_FNumber: { from: FStockOrgId.FNumber, length: 100, optional: true, label: 库存组织编码 }
  FStockOrgId_FName: { from: FStockOrgId.FName, optional: true, label: 库存组织名称 }
  FRetcustId: { from: FRetcustId, type: id, optional: true, label: 退货客户内码 }
  FRetcustId_FNumber: { from: FRetcustId.FNumber, length: 100, optional: true, label: 退货客户编码 }
  FRetcustId_FName: { from: FRetcustId.FName, optional: true, label: 退货客户名称 }
  FSalesManId_FNumber: { from: FSalesManId.FNumber, length: 100, optional: true, label: 销售员编码 }
  FSalesManId_FName: { from: FSalesManId.FName, optional: true, label: 销售员名称 }
  FSettleCurrId_FNumber: { from: FSettleCurrId.FNumber, length: 100, optional: true, label: 结算币别编码 }
  FSettleCurrId_FName: { from: FSettleCurrId.FName, optional: true, label: 结算币别名称 }
  FIsGenForIOS: { from: FIsGenForIOS, type: boolean, optional: true, label: 跨组织结算生成 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FEntity_FEntryID: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FEntity_FSeq: { from: FEntity_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FStockId_FNumber: { from: FStockId.FNumber, length: 100, optional: true, label: 仓库编码 }
  FStockId_FName: { from: FStockId.FName, optional: true, label: 仓库名称 }
  FLot_FNumber: { from: FLot.FNumber, length: 100, optional: true, label: 批号 }
  FUnitID_FNumber: { from: FUnitID.FNumber, length: 100, optional: true, label: 库存单位编码 }
  FUnitID_FName: { from: FUnitID.FName, optional: true, label: 库存单位名称 }
  FRealQty: { from: FRealQty, type: decimal, optional: true, label: 实退数量 }
  FBaseUnitId_FNumber: { from: FBaseUnitId.FNumber, length: 100, optional: true, label: 基本单位编码 }
  FBaseUnitId_FName: { from: FBaseUnitId.FName, optional: true, label: 基本单位名称 }
  FBaseUnitQty: { from: FBaseUnitQty, type: decimal, optional: true, label: 库存基本数量 }
  FTaxPrice: { from: FTaxPrice, type: decimal, optional: true, label: 含税单价 }
  FAmount: { from: FAmount, type: decimal, optional: true, label: 金额 }
  FAllAmount: { from: FAllAmount, type: decimal, optional: true, label: 价税合计 }
  FSrcBillNo: { from: FSrcBillNo, length: 100, optional: true, label: 源单编号 }
  FOrderNo: { from: FOrderNo, length: 100, optional: true, label: 订单单号 }
  FRowType: { from: FRowType, length: 36, optional: true, label: 产品类型 }
  FRowId: { from: FRowId, length: 100, optional: true, label: 行标识 }
  FParentRowId: { from: FParentRowId, length: 100, optional: true, label: 父行标识 }
indexes: [FDate, FRetcustId_FNumber, FMaterialId_FNumber]
views:
  # A kit's own line counts only where it alone carries the money. A line's type may be blank.
  '{table}_counted': >-
    FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0
    AND (COALESCE(FRowType, '') <> 'Parent' OR FAllAmount <> 0 AND NOT EXISTS (SELECT 1 FROM `{table}` part
    WHERE part.FID = `{table}`.FID AND part.FRowType = 'Son' AND part.FAllAmount <> 0
    AND (part.FParentRowId = `{table}`.FRowId) IS NOT FALSE))
totals:
  by: [FStockOrgId_FNumber, FStockId_FNumber]
  sums:
    FRealQty: [FUnitID_FNumber]
    FAmount: [FSettleCurrId_FNumber]
    FAllAmount: [FSettleCurrId_FNumber]
