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
fields:
  bill: shared
  FCloseStatus: status 关闭状态
  FSaleOrgId: reference 销售组织
  FCustomerID: reference 客户
  changes: shared
  FCloseDate: datetime 关闭日期
lineFields:
  FEntity_FEntryID: id 分录内码
  FEntity_FSeq: integer 序号
  FMaterialID: material 物料
  FUnitID: reference 销售单位
  FQty: decimal 销售数量
  FSumOutQty: decimal 累计出库数量
  FRemainOutQty: decimal 未出库数量
  FTerminationStatus: status 业务终止
  FCloseStatus_MX: status 行关闭状态
  FSrcBillNo: code 源单编号
  FRowType: status 产品类型
indexes: [FDate, FMaterialID_FNumber, FSrcBillNo]
views:
  # A kit counts by its parts. A line's type may be blank.
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND COALESCE(FRowType, '') <> 'Parent'
totals:
  by: [FSaleOrgId_FNumber]
  sums:
    FQty: [FUnitID_FNumber]
