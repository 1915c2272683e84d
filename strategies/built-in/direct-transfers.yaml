# 直接调拨单 (stock): one row for each line, with the header repeated.
# `FStockOutOrgId` sends, and `FStockOrgId`, which `orgs` selects on, receives.
form: STK_TransferDirect
table: direct_transfer
billKey: FID
lineKey: FBillEntry_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FStockOrgId.FNumber
businessDate: FDate
schedule: '9-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus]
fields:
  bill: shared
  FTransferDirect: status 调拨方向
  FTransferBizType: status 调拨类型
  FBizType: status 业务类型
  FStockOutOrgId: reference 调出库存组织
  FStockOrgId: reference 调入库存组织
  FIsGenForIOS: boolean 跨组织结算生成
  FNote: longtext 备注
  changes: shared
lineFields:
  FBillEntry_FEntryID: id 分录内码
  FBillEntry_FSeq: integer 序号
  FMaterialId: material 物料
  FDestMaterialId: reference 调入物料
  FSrcStockId: reference 调出仓库
  FDestStockId: reference 调入仓库
  FLot: numbered 调出批号
  FDestLot: numbered 调入批号
  FUnitID: reference 单位
  FQty: decimal 调拨数量
  FBaseUnitId: reference 基本单位
  FBaseQty: decimal 基本单位数量
  FSrcBillNo: code 源单编号
  FRowType: status 产品类型
  FSrcStockStatusID: reference 调出库存状态
  FDestStockStatusID: reference 调入库存状态
  FOwnerTypeOutId: status 调出货主类型
  FOwnerOutId: reference 调出货主
  FOwnerTypeId: status 调入货主类型
  FOwnerId: reference 调入货主
indexes: [FDate, FMaterialId_FNumber]
views:
  # A kit counts by its parts. A line's type may be blank.
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B' AND FIsGenForIOS = 0 AND COALESCE(FRowType, '') <> 'Parent'
totals:
  by: [FStockOrgId_FNumber, FDestStockId_FNumber]
  sums:
    FQty: [FUnitID_FNumber, FTransferDirect]
