# 发货通知单 (sales): one row for each line, with the header repeated.
# Deliveries write the shipped quantities back, so open notices are read again hourly.
form: SAL_DELIVERYNOTICE
table: delivery_notice
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate, FCloseDate]
orgField: FSaleOrgId.FNumber
businessDate: FDate
schedule: '2-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FCloseStatus, FCloseStatus_MX, FTerminationStatus]
open: FCloseStatus = 'A' and (FCancelStatus is null or FCancelStatus = 'A')
header:
  [
    FBillTypeID,
    FDate,
    FDocumentStatus,
    FCancelStatus,
    FCloseStatus,
    FSaleOrgId,
    FCustomerID,
    FModifyDate,
    FApproveDate,
    FCreateDate,
    FCancelDate,
    FCloseDate,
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
  FCustomerID: { from: FCustomerID, type: id, optional: true, label: 客户内码 }
  FCustomerID_FNumber: { from: FCustomerID.FNumber, length: 100, optional: true, label: 客户编码 }
  FCustomerID_FName: { from: FCustomerID.FName, optional: true, label: 客户名称 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  FCloseDate: { from: FCloseDate, type: datetime, optional: true, label: 关闭日期 }
  # The line.
  FEntity_FEntryID: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FEntity_FSeq: { from: FEntity_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialID: { from: FMaterialID, type: id, optional: true, label: 物料内码 }
  FMaterialID_FNumber: { from: FMaterialID.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialID_FName: { from: FMaterialID.FName, optional: true, label: 物料名称 }
  FMaterialID_FSpecification: { from: FMaterialID.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FUnitID_FNumber: { from: FUnitID.FNumber, length: 100, optional: true, label: 销售单位编码 }
  FUnitID_FName: { from: FUnitID.FName, optional: true, label: 销售单位名称 }
  FQty: { from: FQty, type: decimal, optional: true, label: 销售数量 }
  FSumOutQty: { from: FSumOutQty, type: decimal, optional: true, label: 累计出库数量 }
  FRemainOutQty: { from: FRemainOutQty, type: decimal, optional: true, label: 未出库数量 }
  FTerminationStatus: { from: FTerminationStatus, length: 36, optional: true, label: 业务终止 }
  FCloseStatus_MX: { from: FCloseStatus_MX, length: 36, optional: true, label: 行关闭状态 }
  FSrcBillNo: { from: FSrcBillNo, length: 100, optional: true, label: 源单编号 }
  FRowType: { from: FRowType, length: 36, optional: true, label: 产品类型 }
indexes: [FDate, FMaterialID_FNumber, FSrcBillNo]
views:
  # A kit counts by its parts. A line's type may be blank.
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND COALESCE(FRowType, '') <> 'Parent'
totals:
  by: [FSaleOrgId_FNumber]
  sums:
    FQty: [FUnitID_FNumber]
