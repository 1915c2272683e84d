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
header:
  [FBillType, FDate, FDocumentStatus, FCancelStatus, FPrdOrgId, FModifyDate, FApproveDate, FCreateDate, FCancelDate]
columns:
  FID: { from: FID, type: id, label: 单据内码 }
  FBillNo: { from: FBillNo, length: 100, label: 单据编号 }
  FBillType_FNumber: { from: FBillType.FNumber, length: 100, optional: true, label: 单据类型编码 }
  FBillType_FName: { from: FBillType.FName, optional: true, label: 单据类型名称 }
  FDate: { from: FDate, type: datetime, optional: true, label: 单据日期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 单据状态 }
  FCancelStatus: { from: FCancelStatus, length: 36, optional: true, label: 作废状态 }
  FPrdOrgId_FNumber: { from: FPrdOrgId.FNumber, length: 100, optional: true, label: 生产组织编码 }
  FPrdOrgId_FName: { from: FPrdOrgId.FName, optional: true, label: 生产组织名称 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FCancelDate: { from: FCancelDate, type: datetime, optional: true, label: 作废日期 }
  # The line.
  FTreeEntity_FEntryID: { from: FTreeEntity_FEntryID, type: id, label: 分录内码 }
  FTreeEntity_FSeq: { from: FTreeEntity_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 物料名称 }
  FMaterialId_FSpecification: { from: FMaterialId.FSpecification, type: longtext, optional: true, label: 规格型号 }
  FBomId_FNumber: { from: FBomId.FNumber, length: 100, optional: true, label: BOM版本 }
  FWorkShopID_FNumber: { from: FWorkShopID.FNumber, length: 100, optional: true, label: 生产车间编码 }
  FWorkShopID_FName: { from: FWorkShopID.FName, optional: true, label: 生产车间名称 }
  FStockId_FNumber: { from: FStockId.FNumber, length: 100, optional: true, label: 仓库编码 }
  FStockId_FName: { from: FStockId.FName, optional: true, label: 仓库名称 }
  FUnitId_FNumber: { from: FUnitId.FNumber, length: 100, optional: true, label: 单位编码 }
  FUnitId_FName: { from: FUnitId.FName, optional: true, label: 单位名称 }
  FQty: { from: FQty, type: decimal, optional: true, label: 数量 }
  FPlanStartDate: { from: FPlanStartDate, type: datetime, optional: true, label: 计划开工时间 }
  FPlanFinishDate: { from: FPlanFinishDate, type: datetime, optional: true, label: 计划完工时间 }
  FSaleOrderNo: { from: FSaleOrderNo, length: 100, optional: true, label: 需求单据 }
  FStatus: { from: FStatus, length: 36, optional: true, label: 业务状态 }
  FStockInQuaAuxQty: { from: FStockInQuaAuxQty, type: decimal, optional: true, label: 合格品入库数量 }
indexes: [FDate, FMaterialId_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FCancelStatus <> 'B'
totals:
  by: [FPrdOrgId_FNumber, FStockId_FNumber]
  sums:
    FQty: [FUnitId_FNumber]
