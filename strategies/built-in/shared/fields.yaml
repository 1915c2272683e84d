# What the built-ins have in common. They write each field as `KEY: KIND LABEL`, and a group as `NAME: shared`.

# The columns that each kind makes. KEY and LABEL stand for the field's own.
kinds:
  id: { KEY: { type: id, label: LABEL } }
  integer: { KEY: { type: integer, label: LABEL } }
  decimal: { KEY: { type: decimal, label: LABEL } }
  boolean: { KEY: { type: boolean, label: LABEL } }
  datetime: { KEY: { type: datetime, label: LABEL } }
  status: { KEY: { length: 36, label: LABEL } }
  code: { KEY: { length: 100, label: LABEL } }
  text: { KEY: { label: LABEL } }
  longtext: { KEY: { type: longtext, label: LABEL } }
  reference: &reference
    KEY: { type: id, label: LABEL内码 }
    KEY.FNumber: { length: 100, label: LABEL编码 }
    KEY.FName: { label: LABEL名称 }
  material:
    <<: *reference
    KEY.FSpecification: { type: longtext, label: 规格型号 }
  # A bill type's id is not a number.
  bill-type:
    <<: *reference
    KEY: { length: 100, label: LABEL内码 }
  # A lot or a BOM has a number and no name.
  numbered:
    KEY: { type: id, label: LABEL内码 }
    KEY.FNumber: { length: 100, label: LABEL }
  # A user is not known to have a number.
  user:
    KEY: { type: id, label: LABEL内码 }
    KEY.FName: { label: LABEL名称 }

groups:
  bill:
    FID: id 单据内码
    FBillNo: code 单据编号
    FBillTypeID: bill-type 单据类型
    FDate: datetime 日期
    FDocumentStatus: status 单据状态
    FCancelStatus: status 作废状态
  people:
    FCreatorId: user 创建人
    FModifierId: user 最后修改人
    FApproverId: user 审核人
  changes:
    FModifyDate: datetime 最后修改日期
    FApproveDate: datetime 审核日期
    FCreateDate: datetime 创建日期
    FCancelDate: datetime 作废日期
    people: shared
  kit:
    FRowType: status 产品类型
    FRowId: code 行标识
    FParentRowId: code 父行标识
  owner:
    FOwnerTypeId: status 货主类型
    FOwnerId: reference 货主
  period:
    period: { from: period, length: 7, label: 会计期间 }
    period_start: { from: period_start, label: 期间首日 }
    row_key: text 行标识
  # kdflow adds these to a report that it reads for each organisation.
  organisation:
    org_id: id 组织内码
    org_code: code 组织编码
    org_name: text 组织名称
    currency_code: code 本位币编码
    currency_name: text 本位币名称
  stock:
    FMaterialId: material 物料
    FStockId: reference 仓库
    FLot: numbered 批号
    FStockStatusId: reference 库存状态
    owner: shared

# Added to the counted view of a built-in that has `kitAmount`.
# A kit's own line counts only where it alone carries the money. A line's type may be blank.
kitCondition: >-
  (COALESCE(FRowType, '') <> 'Parent' OR AMOUNT <> 0 AND NOT EXISTS (SELECT 1 FROM `{table}` part
  WHERE part.FID = `{table}`.FID AND part.FRowType = 'Son' AND part.AMOUNT <> 0
  AND (part.FParentRowId = `{table}`.FRowId) IS NOT FALSE))
