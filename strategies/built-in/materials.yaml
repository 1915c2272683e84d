# 物料 (stock): one row for each material in each organisation that uses it.
# init: orgs: all
form: BD_MATERIAL
table: material_all
billKey: FMATERIALID
billNumber: FNumber
changeDates: [FModifyDate, FApproveDate, FCreateDate, FForbidDate]
orgField: FUseOrgId.FNumber
requireOrgs: true
sinceField: FCreateDate
schedule: '*/10 * * * *'
reconcile:
  all: nightly # enabling a forbidden material again may move no date
columns:
  FMATERIALID: { from: FMATERIALID, type: id, label: 物料内码 }
  # The master id and the code both repeat across organisations.
  FMasterId: { from: FMasterId, type: id, label: 主数据内码 }
  FNumber: { from: FNumber, length: 100, label: 编码 }
  FName: { from: FName, label: 名称 }
  FSpecification: { from: FSpecification, type: longtext, label: 规格型号 }
  FDescription: { from: FDescription, type: longtext, label: 描述 }
  FMnemonicCode: { from: FMnemonicCode, length: 100, label: 助记码 }
  FOldNumber: { from: FOldNumber, length: 100, label: 旧物料编码 }
  FBARCODE: { from: FBARCODE, length: 100, label: 条码 }
  FCreateOrgId_FNumber: { from: FCreateOrgId.FNumber, length: 100, label: 创建组织编码 }
  FCreateOrgId_FName: { from: FCreateOrgId.FName, label: 创建组织名称 }
  FUseOrgId_FNumber: { from: FUseOrgId.FNumber, length: 100, label: 使用组织编码 }
  FUseOrgId_FName: { from: FUseOrgId.FName, label: 使用组织名称 }
  FMaterialGroup_FNumber: { from: FMaterialGroup.FNumber, length: 100, label: 物料分组编码 }
  FMaterialGroup_FName: { from: FMaterialGroup.FName, optional: true, label: 物料分组名称 }
  FCategoryID_FNumber: { from: FCategoryID.FNumber, length: 100, label: 存货类别编码 }
  FCategoryID_FName: { from: FCategoryID.FName, label: 存货类别名称 }
  FBaseUnitId_FNumber: { from: FBaseUnitId.FNumber, length: 100, label: 基本单位编码 }
  FBaseUnitId_FName: { from: FBaseUnitId.FName, label: 基本单位名称 }
  FErpClsID: { from: FErpClsID, length: 36, label: 物料属性 }
  FIsPurchase: { from: FIsPurchase, type: boolean, label: 允许采购 }
  FIsSale: { from: FIsSale, type: boolean, label: 允许销售 }
  FIsInventory: { from: FIsInventory, type: boolean, label: 允许库存 }
  FIsProduce: { from: FIsProduce, type: boolean, label: 允许生产 }
  FIsSubContract: { from: FIsSubContract, type: boolean, optional: true, label: 允许委外 }
  FIsAsset: { from: FIsAsset, type: boolean, optional: true, label: 允许资产 }
  FIsBatchManage: { from: FIsBatchManage, type: boolean, label: 启用批号管理 }
  FIsKFPeriod: { from: FIsKFPeriod, type: boolean, label: 启用保质期管理 }
  FExpPeriod: { from: FExpPeriod, type: integer, label: 保质期 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, label: 数据状态 }
  FForbidStatus: { from: FForbidStatus, length: 36, label: 禁用状态 }
  FCreateDate: { from: FCreateDate, type: datetime, label: 创建日期 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FApproveDate: { from: FApproveDate, type: datetime, optional: true, label: 审核日期 }
  FForbidDate: { from: FForbidDate, type: datetime, optional: true, label: 禁用日期 }
indexes: [FMasterId, FNumber]
views:
  # Forbidden materials must not flow downstream, but old transfer lines still join to the table.
  material: FForbidStatus <> 'B'
