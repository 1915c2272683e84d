/*
label: { en: Net purchases, zh: 采购净额 }
meaning:
  en: One row for each line of a purchase receipt or a return from stock. Returns are negative. A purchase counts on the day of its receipt, whether or not it is invoiced. Bills made by settlement between organisations are left out, and a kit counts once.
  zh: 采购入库单和库存退料的每一行各一行，退料为负数。采购按入库日期计，无论是否已收到发票。不含组织间结算生成的单据，套件只计一次。
key: [form, line_id]
date: date
report:
  columns: [bill_no, date, kind, org, supplier, material, qty, amount, base_amount]
  chart: { of: base_amount, by: date }
indexes: [[bill_no], [date], [month], [supplier, date], [supplier_name], [material, date]]
needs: [bill_no, date, base_qty, base_currency, base_amount, row_type, return_type]
fields:
  bill_no: FBillNo
  date: FDate
  org: FPurchaseOrgId.*
  buyer: FPurchaserId.*
  department: FPurchaseDeptId.*
  material: FMaterialId.*
  warehouse: FStockId.*
  is_gift: FGiveAway
  unit: FUnitID.*
  qty: FRealQty
  base_unit: FBaseUnitID.*
  base_qty: FBaseUnitQty
  currency: FSettleCurrId.*
  amount: FAmount
  amount_with_tax: FAllAmount
  base_currency: FLocalCurrId.*
  base_amount: FAmount_LC
  base_amount_with_tax: FAllAmount_LC
  row_type: FRowType
  row_id: FRowId
  parent_row_id: FParentRowId
sources:
  purchase-receipts:
    fields: { supplier: FSupplierId.* }
    constants: { kind: receipt, sign: 1 }
  purchase-returns:
    fields: { supplier: FSupplierId.*, qty: FRMRealQty, return_type: FMRType }
    constants: { kind: return, sign: -1 }
columns:
  kind:
    en: Kind of bill
    zh: 单据种类
    codes: { receipt: { en: A receipt, zh: 采购入库 }, return: { en: A return, zh: 采购退料 } }
  form: { en: Kingdee's form, zh: 表单标识 }
  bill_no: { en: Bill number, zh: 单据编号 }
  line_id: { en: Line's internal id, zh: 分录内码, type: id }
  date: { en: Date, zh: 日期, type: date }
  month: { en: Month, zh: 月份, note: { en: As 2026-03, zh: 如 2026-03 } }
  org: { en: Purchasing organisation, zh: 采购组织编码 }
  org_name: { en: Purchasing organisation's name, zh: 采购组织名称 }
  supplier: { en: Supplier, zh: 供应商编码 }
  supplier_name: { en: Supplier's name, zh: 供应商名称 }
  supplier_id: { en: Supplier's internal id, zh: 供应商内码, type: id }
  buyer: { en: Buyer, zh: 采购员编码 }
  buyer_name: { en: Buyer's name, zh: 采购员名称 }
  department: { en: Department, zh: 部门编码 }
  department_name: { en: Department's name, zh: 部门名称 }
  material: { en: Material, zh: 物料编码 }
  material_name: { en: Material's name, zh: 物料名称 }
  material_id: { en: Material's internal id, zh: 物料内码, type: id }
  warehouse: { en: Warehouse, zh: 仓库编码 }
  warehouse_name: { en: Warehouse's name, zh: 仓库名称 }
  is_gift: { en: Is a gift, zh: 是否赠品, type: boolean }
  unit: { en: Line's unit, zh: 单位 }
  unit_name: { en: Unit's name, zh: 单位名称 }
  qty: { en: Quantity, zh: 数量, type: decimal, per: unit }
  base_unit: { en: Material's base unit, zh: 基本单位 }
  base_unit_name: { en: Base unit's name, zh: 基本单位名称 }
  base_qty: { en: Quantity in the base unit, zh: 基本单位数量, type: decimal, per: base_unit }
  currency: { en: Bill's currency, zh: 结算币别 }
  currency_name: { en: Currency's name, zh: 币别名称 }
  amount: { en: Amount without tax, zh: 不含税金额, type: decimal, per: currency }
  amount_with_tax: { en: Amount with tax, zh: 价税合计, type: decimal, per: currency }
  base_currency: { en: Base currency, zh: 本位币, note: { en: The organisation's own, zh: 组织的记账本位币 } }
  base_currency_name: { en: Base currency's name, zh: 本位币名称 }
  base_amount: { en: Base amount without tax, zh: 不含税金额（本位币）, type: decimal, per: base_currency }
  base_amount_with_tax: { en: Base amount with tax, zh: 价税合计（本位币）, type: decimal, per: base_currency }
*/
SELECT l.kind, l.form, l.bill_id, l.bill_no, l.line_id, l.date, LEFT(l.date, 7) AS month,
  l.org, l.org_name, l.supplier, l.supplier_name, l.supplier_id, l.buyer, l.buyer_name, l.department, l.department_name,
  l.material, l.material_name, l.material_id, l.warehouse, l.warehouse_name, l.is_gift,
  l.unit, l.unit_name, l.sign * l.qty AS qty, l.base_unit, l.base_unit_name, l.sign * l.base_qty AS base_qty,
  l.currency, l.currency_name, l.sign * l.amount AS amount, l.sign * l.amount_with_tax AS amount_with_tax,
  l.base_currency, l.base_currency_name, l.sign * l.base_amount AS base_amount, l.sign * l.base_amount_with_tax AS base_amount_with_tax
FROM {each} l
-- Goods that went back from inspection were never received.
WHERE (l.return_type = 'A') IS NOT TRUE AND {shared/kit_once}
