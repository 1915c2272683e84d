# 生产订单 (production): one row for each line, with the header repeated.
# `FStatus` is 1 planned, 2 confirmed, 3 released, 4 started, 5 done, 6 closed or 7 costed. Orders below 6 are read again hourly.
form: PRD_MO
table: production_order
billKey: FID
lineKey: FTreeEntity_FEntryID
changeDates: [FModifyDate, FApproveDate, FCreateDate, FCancelDate]
orgField: FPrdOrgId.FNumber
businessDate: FDate
billTypeField: FBillType.FNumber
schedule: '5-59/10 * * * *'
watch: [FDocumentStatus, FCancelStatus, FStatus]
open: FStatus not in ('6', '7') and (FCancelStatus is null or FCancelStatus = 'A')
fields:
  FID: id 单据内码
  FBillNo: code 单据编号
  FBillType: bill-type 单据类型
  FDate: datetime 单据日期
  FDocumentStatus: status 单据状态
  FCancelStatus: status 作废状态
  FPrdOrgId: reference 生产组织
  changes: shared
lineFields:
  FTreeEntity_FEntryID: id 分录内码
  FTreeEntity_FSeq: integer 序号
  FMaterialId: material 物料
  FBomId: numbered BOM版本
  FWorkShopID: reference 生产车间
  FStockId: reference 仓库
  FUnitId: reference 单位
  FQty: decimal 数量
  FPlanStartDate: datetime 计划开工时间
  FPlanFinishDate: datetime 计划完工时间
  FSaleOrderNo: code 需求单据
  FStatus: status 业务状态
  FStockInQuaAuxQty: decimal 合格品入库数量
indexes: [FDate, FMaterialId_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FPrdOrgId_FNumber, FStockId_FNumber]
  sums:
    FQty: [FUnitId_FNumber]
