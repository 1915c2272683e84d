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
fields:
  FID: id 内码
  FNumber: code 编码
  FMasterId: id 主数据内码
  FBillType: bill-type 单据类型
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
  FUseOrgId: reference 使用组织
  FMaterialId: reference 父项物料
  FBOMUse: status BOM用途
  FModifyDate: datetime 最后修改日期
  FApproveDate: datetime 审核日期
  FCreateDate: datetime 创建日期
  FForbidDate: datetime 禁用日期
  people: shared
lineFields:
  FTreeEntity_FEntryID: id 分录内码
  FTreeEntity_FSeq: integer 序号
  FMaterialIdChild: reference 子项物料
  FNumerator: decimal 用量分子
  FDenominator: decimal 用量分母
  FIssueType: status 发料方式
indexes: [FMaterialId_FNumber, FMaterialIdChild_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FForbidStatus <> 'B'
