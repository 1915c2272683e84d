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
fields:
  FMATERIALID: id 物料内码
  # The master id and the code both repeat across organisations.
  FMasterId: id 主数据内码
  FNumber: code 编码
  FName: text 名称
  FSpecification: longtext 规格型号
  FDescription: longtext 描述
  FMnemonicCode: code 助记码
  FOldNumber: code 旧物料编码
  FBARCODE: code 条码
  FCreateOrgId: reference 创建组织
  FUseOrgId: reference 使用组织
  FMaterialGroup: reference 物料分组
  FCategoryID: reference 存货类别
  FBaseUnitId: reference 基本单位
  FErpClsID: status 物料属性
  FIsPurchase: boolean 允许采购
  FIsSale: boolean 允许销售
  FIsInventory: boolean 允许库存
  FIsProduce: boolean 允许生产
  FIsSubContract: boolean 允许委外
  FIsAsset: boolean 允许资产
  FIsBatchManage: boolean 启用批号管理
  FIsKFPeriod: boolean 启用保质期管理
  FExpPeriod: integer 保质期
  FDocumentStatus: status 数据状态
  FForbidStatus: status 禁用状态
  FCreateDate: datetime 创建日期
  FModifyDate: datetime 最后修改日期
  FApproveDate: datetime 审核日期
  FForbidDate: datetime 禁用日期
required:
  [
    FMasterId,
    FName,
    FSpecification,
    FDescription,
    FMnemonicCode,
    FOldNumber,
    FBARCODE,
    FCreateOrgId.FNumber,
    FCreateOrgId.FName,
    FUseOrgId.FNumber,
    FUseOrgId.FName,
    FMaterialGroup.FNumber,
    FCategoryID.FNumber,
    FCategoryID.FName,
    FBaseUnitId.FNumber,
    FBaseUnitId.FName,
    FErpClsID,
    FIsPurchase,
    FIsSale,
    FIsInventory,
    FIsProduce,
    FIsBatchManage,
    FIsKFPeriod,
    FExpPeriod,
    FDocumentStatus,
    FForbidStatus,
    FCreateDate,
  ]
indexes: [FMasterId, FNumber]
views:
  # Forbidden materials must not flow downstream, but old transfer lines still join to the table.
  material: FForbidStatus <> 'B'
