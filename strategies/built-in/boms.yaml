# 物料清单 (production): one row for each child material, in each organisation that uses the list.
form: ENG_BOM
table: bom
billKey: FID
lineKey: FTreeEntity_FEntryID
billNumber: FNumber
changeDates: [FModifyDate, FApproveDate, FCreateDate, FForbidDate]
orgField: FUseOrgId.FNumber
billTypeField: FBillType.FNumber
sinceField: FCreateDate
schedule: hourly
watch: [FDocumentStatus, FForbidStatus]
header:
  [
    FMasterId,
    FBillType,
    FDocumentStatus,
    FForbidStatus,
    FUseOrgId,
    FMaterialId,
    FBOMUse,
    FModifyDate,
    FApproveDate,
    FCreateDate,
    FForbidDate,
  ]
columns:
  FID: { from: FID, type: id, label: 内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FMasterId: { from: FMasterId, type: id, optional: true, label: 主数据内码 }
  FBillType_FNumber: { from: FBillType.FNumber, length: 100, optional: true, label: 单据类型编码 }
  FBillType_FName: { from: FBillType.FName, optional: true, label: 单据类型名称 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 数据状态 }
  FForbidStatus: { from: FForbidStatus, length: 36, optional: true, label: 禁用状态 }
  FUseOrgId_FNumber: { from: FUseOrgId.FNumber, length: 100, optional: true, label: 使用组织编码 }
  FUseOrgId_FName: { from: FUseOrgId.FName, optional: true, label: 使用组织名称 }
  FMaterialId: { from: FMaterialId, type: id, optional: true, label: 父项物料内码 }
  FMaterialId_FNumber: { from: FMaterialId.FNumber, length: 100, optional: true, label: 父项物料编码 }
  FMaterialId_FName: { from: FMaterialId.FName, optional: true, label: 父项物料名称 }
  FBOMUse: { from: FBOMUse, length: 36, optional: true, label: BOM用途 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  FForbidDate: { from: FForbidDate, type: datetime, optional: true, label: 禁用日期 }
  # The line.
  FTreeEntity_FEntryID: { from: FTreeEntity_FEntryID, type: id, label: 分录内码 }
  FTreeEntity_FSeq: { from: FTreeEntity_FSeq, type: integer, optional: true, label: 序号 }
  FMaterialIdChild: { from: FMaterialIdChild, type: id, optional: true, label: 子项物料内码 }
  FMaterialIdChild_FNumber: { from: FMaterialIdChild.FNumber, length: 100, optional: true, label: 子项物料编码 }
  FMaterialIdChild_FName: { from: FMaterialIdChild.FName, optional: true, label: 子项物料名称 }
  FNumerator: { from: FNumerator, type: decimal, optional: true, label: 用量分子 }
  FDenominator: { from: FDenominator, type: decimal, optional: true, label: 用量分母 }
  FIssueType: { from: FIssueType, length: 36, optional: true, label: 发料方式 }
indexes: [FMaterialId_FNumber, FMaterialIdChild_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
