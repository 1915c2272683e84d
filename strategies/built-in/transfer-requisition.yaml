# 调拨申请单 (stock): one row for each line, with the header repeated.
# The table is spelled as existing reports know it.
form: STK_TRANSFERAPPLY
table: tp_jd_transpferapply
billKey: FID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FAPPORGID.FNumber
schedule: '*/8 * * * *'
fields:
  id: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FEntryID: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  bill: shared
  FCreateDate: datetime 创建日期
  FModifyDate: datetime 最后修改日期
  FApproveDate: datetime 审核日期
  FCancelDate: datetime 作废日期
  FTransferDirect: status 调拨方向
  FTRANSTYPE: status 调拨类型
  FBusinessType: status 业务类型
  FCloseStatus: status 关闭状态
  FAPPORGID: reference 申请组织
  FRemarks: longtext 备注
  people: shared
lineFields:
  # FStockOrgId and FStockId send; FStockOrgInId and FStockInId receive.
  FEntity_FSeq: integer 序号
  FMATERIALID: material 物料
  FUNITID: reference 单位
  FQty: decimal 申请数量
  FBaseUnitID: reference 基本单位
  FBaseQty: decimal 基本单位数量
  FStockOrgId: reference 调出组织
  FStockOrgInId: reference 调入组织
  FStockId: reference 调出仓库
  FStockInId: reference 调入仓库
  FLot: numbered 批号
  FBusinessClose: status 业务关闭
  FBusinessEnd: status 业务终止
  FNote: longtext 行备注
required:
  [
    FBillTypeID.FNumber,
    FDate,
    FDocumentStatus,
    FApproveDate,
    FTransferDirect,
    FTRANSTYPE,
    FAPPORGID.FNumber,
    FAPPORGID.FName,
    FMATERIALID,
    FMATERIALID.FNumber,
    FMATERIALID.FName,
    FMATERIALID.FSpecification,
    FUNITID.FNumber,
    FUNITID.FName,
    FQty,
    FStockOrgId.FNumber,
    FStockOrgId.FName,
    FStockOrgInId.FNumber,
    FStockOrgInId.FName,
    FStockId.FNumber,
    FStockId.FName,
    FStockInId.FNumber,
    FStockInId.FName,
  ]
indexes: [FDate, FMATERIALID_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FAPPORGID_FNumber, FStockInId_FNumber]
  sums:
    FQty: [FUNITID_FNumber, FTransferDirect]
