/*
label: { en: Net sales, zh: 销售净额 }
meaning:
  en: One row for each line of a delivery or a sales return. Returns are negative. A sale counts on the day of its delivery, whether or not it is invoiced. Bills made by settlement between organisations are left out, and a kit counts once.
  zh: 销售出库单和销售退货单的每一行各一行，退货为负数。销售按出库日期计，无论是否已开票。不含组织间结算生成的单据，套件只计一次。
key: [form, line_id]
date: date
report:
  columns: [bill_no, date, kind, org, customer, material, qty, amount, base_amount]
  chart: { of: base_amount, by: date }
indexes: [[bill_no], [date], [month], [customer, date], [customer_name], [material, date]]
needs: [bill_no, date, base_qty, base_currency, base_amount, row_type]
fields:
  bill_no: FBillNo
  date: FDate
  org: FSaleOrgId.*
  salesperson: FSalesManID.*
  department: FSaleDeptID.*
  material: FMaterialId.*
  warehouse: FStockId.*
  is_gift: FIsFree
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
  base_cost: FCostAmount_LC
  row_type: FRowType
  row_id: FRowId
  parent_row_id: FParentRowId
sources:
  sales-deliveries:
    fields: { customer: FCustomerID.* }
    constants: { kind: delivery, sign: 1 }
  sales-returns:
    fields: { customer: FRetcustId.* }
    constants: { kind: return, sign: -1 }
columns:
  kind:
    en: Kind of bill
    zh: 单据种类
    codes: { delivery: { en: A delivery, zh: 销售出库 }, return: { en: A return, zh: 销售退货 } }
  form: { en: Kingdee's form, zh: 表单标识 }
  bill_no: { en: Bill number, zh: 单据编号 }
  line_id: { en: Line's internal id, zh: 分录内码, type: id }
  date: { en: Date, zh: 日期, type: date }
  month: { en: Month, zh: 月份, note: { en: As 2026-03, zh: 如 2026-03 } }
  org: { en: Sales organisation, zh: 销售组织编码 }
  org_name: { en: Sales organisation's name, zh: 销售组织名称 }
  customer: { en: Customer, zh: 客户编码 }
  customer_name: { en: Customer's name, zh: 客户名称 }
  customer_id: { en: Customer's internal id, zh: 客户内码, type: id }
  salesperson: { en: Salesperson, zh: 销售员编码 }
  salesperson_name: { en: Salesperson's name, zh: 销售员名称 }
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
  base_cost: { en: Base cost, zh: 成本（本位币）, note: { en: Final only after month-end costing, zh: 月末核算后才是最终值 }, type: decimal, per: base_currency }
*/
SELECT l.kind, l.form, l.bill_id, l.bill_no, l.line_id, l.date, LEFT(l.date, 7) AS month,
  l.org, l.org_name, l.customer, l.customer_name, l.customer_id, l.salesperson, l.salesperson_name, l.department, l.department_name,
  l.material, l.material_name, l.material_id, l.warehouse, l.warehouse_name, l.is_gift,
  l.unit, l.unit_name, l.sign * l.qty AS qty, l.base_unit, l.base_unit_name, l.sign * l.base_qty AS base_qty,
  l.currency, l.currency_name, l.sign * l.amount AS amount, l.sign * l.amount_with_tax AS amount_with_tax,
  l.base_currency, l.base_currency_name, l.sign * l.base_amount AS base_amount, l.sign * l.base_amount_with_tax AS base_amount_with_tax,
  -- Only a kit's parts leave the warehouse, so they have its cost. Without row ids, the bill's first kit takes all.
  l.sign * IF(l.row_type = 'Parent', COALESCE((
    SELECT SUM(part.base_cost) FROM {each} part WHERE part.bill_id = l.bill_id AND part.row_type = 'Son' AND part.amount_with_tax = 0
      AND COALESCE(part.parent_row_id = l.row_id,
        NOT EXISTS (SELECT 1 FROM {each} kit WHERE kit.bill_id = l.bill_id AND kit.row_type = 'Parent' AND kit.line_id < l.line_id))
  ), l.base_cost), l.base_cost) AS base_cost
FROM {each} l
WHERE {shared/kit_once}
