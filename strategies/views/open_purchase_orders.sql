/*
label: { en: Purchases not yet received, zh: 未入库采购订单 }
meaning:
  en: One row for each line of a purchase order that is still to be received into stock. Closed orders, and closed or terminated lines, are left out. A frozen line is shown and marked. A kit counts once.
  zh: 每个尚未全部入库的采购订单行一行。不含已关闭的订单，以及已业务关闭或业务终止的行。冻结的行会列出并标记。套件只计一次。
key: [line_id]
date: date
report:
  columns: [bill_no, date, due_date, days_overdue, org, supplier, material, open_qty, open_amount, open_base_amount]
  chart: { of: open_base_amount, by: days_overdue }
indexes: [[bill_no], [date], [month], [due_date], [supplier], [supplier_name], [material]]
needs: [bill_no, qty, open_qty, bill_closed, line_closed, line_ended, row_type]
fields:
  bill_no: FBillNo
  date: FDate
  due_date: FDeliveryDate
  org: FPurchaseOrgId.*
  supplier: FSupplierId.*
  buyer: FPurchaserId.*
  department: FPurchaseDeptId.*
  material: FMaterialId.*
  is_gift: FGiveAway
  bill_closed: FCloseStatus
  line_closed: FMrpCloseStatus
  line_ended: FMrpTerminateStatus
  frozen: FMrpFreezeStatus
  unit: FUnitId.*
  qty: FQty
  open_qty: FRemainStockInQty
  base_unit: FBaseUnitId.*
  base_qty: FBaseUnitQty
  currency: FSettleCurrId.*
  amount: FEntryAmount
  amount_with_tax: FAllAmount
  base_currency: FLocalCurrId.*
  base_amount: FAmount_LC
  row_type: FRowType
  row_id: FRowId
  parent_row_id: FParentRowId
sources:
  purchase-orders: {}
columns:
  form: { en: Kingdee's form, zh: 表单标识 }
  bill_no: { en: Bill number, zh: 单据编号 }
  line_id: { en: Line's internal id, zh: 分录内码, type: id }
  date: { en: Date, zh: 日期, type: date }
  month: { en: Month, zh: 月份, note: { en: As 2026-03, zh: 如 2026-03 } }
  due_date: { en: Due date, zh: 交货日期, type: date }
  days_overdue: { en: Days overdue, zh: 逾期天数, note: { en: Negative before it is due, zh: 未到期为负数 }, type: integer, daysSince: due_date }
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
  is_gift: { en: Is a gift, zh: 是否赠品, type: boolean }
  is_frozen: { en: Is frozen, zh: 是否冻结, type: boolean, from: [frozen] }
  unit: { en: Line's unit, zh: 单位 }
  unit_name: { en: Unit's name, zh: 单位名称 }
  qty: { en: Ordered, zh: 订单数量, type: decimal, per: unit }
  open_qty: { en: Still to come, zh: 未完成数量, type: decimal, per: unit }
  base_unit: { en: Material's base unit, zh: 基本单位 }
  base_unit_name: { en: Base unit's name, zh: 基本单位名称 }
  open_base_qty: { en: Still to come in the base unit, zh: 未完成基本单位数量, type: decimal, per: base_unit, from: [base_qty, open_qty] }
  currency: { en: Bill's currency, zh: 结算币别 }
  currency_name: { en: Currency's name, zh: 币别名称 }
  open_amount: { en: Open amount without tax, zh: 未完成不含税金额, type: decimal, per: currency, from: [amount, open_qty] }
  open_amount_with_tax: { en: Open amount with tax, zh: 未完成价税合计, type: decimal, per: currency, from: [amount_with_tax, open_qty] }
  base_currency: { en: Base currency, zh: 本位币, note: { en: The organisation's own, zh: 组织的记账本位币 } }
  base_currency_name: { en: Base currency's name, zh: 本位币名称 }
  open_base_amount: { en: Open base amount without tax, zh: 未完成不含税金额（本位币）, type: decimal, per: base_currency, from: [base_amount, open_qty] }
*/
SELECT l.form, l.bill_id, l.bill_no, l.line_id, l.date, LEFT(l.date, 7) AS month, l.due_date,
  l.org, l.org_name, l.supplier, l.supplier_name, l.supplier_id, l.buyer, l.buyer_name, l.department, l.department_name,
  l.material, l.material_name, l.material_id, l.is_gift, (l.frozen = 'B') IS TRUE AS is_frozen,
  l.unit, l.unit_name, l.qty, l.open_qty, l.base_unit, l.base_unit_name, ROUND(l.base_qty * l.open_qty / NULLIF(l.qty, 0), 10) AS open_base_qty,
  l.currency, l.currency_name, ROUND(l.amount * l.open_qty / NULLIF(l.qty, 0), 2) AS open_amount,
  ROUND(l.amount_with_tax * l.open_qty / NULLIF(l.qty, 0), 2) AS open_amount_with_tax,
  l.base_currency, l.base_currency_name, ROUND(l.base_amount * l.open_qty / NULLIF(l.qty, 0), 2) AS open_base_amount
FROM {each} l
-- A test on a waived field lets the line pass.
WHERE (l.bill_closed = 'A' AND l.line_closed = 'A' AND l.line_ended = 'A' AND l.open_qty > 0) IS NOT FALSE
  AND {shared/kit_once}
