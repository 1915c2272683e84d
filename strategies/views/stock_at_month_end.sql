/*
label: { en: Stock at month end, zh: 月末库存 }
meaning:
  en: One row for each past month, material, warehouse, owner and status, with its lots added up. A month is kept for good, even when its source no longer has it. Always choose a month, since the months overlap.
  zh: 每个已结束的月份、物料、仓库、货主和库存状态一行，各批号合计。已取得的月份永久保留，即使来源中已不存在。查询时务必指定月份，各月不能相加。
key: [month, org, org_name, warehouse, warehouse_name, material, status_name, owner, owner_name, base_unit_name, base_currency]
date: month
report:
  columns: [material, org, warehouse, status_name, owner, method, base_qty, base_amount]
  chart: { of: base_qty, by: warehouse }
indexes: [[month], [material, month], [warehouse, month]]
isHistory: true
needs: [period, material, base_qty]
sources:
  stock-summary:
    optional: true
    links: [period]
    fields:
      period: period
      org: FSTOCKORGNAME_code
      org_name: FSTOCKORGNAME
      warehouse: FSTOCKId_code
      warehouse_name: FSTOCKId
      material: FMATERIALBASEID
      material_name: FMATERIALNAME
      status_name: FSTOCKSTATUSNAME
      owner: FOWNERNAME_code
      owner_name: FOWNERNAME
      base_unit_name: FUNITNAME
      base_qty: FENDQty
      base_currency: currency_code
      base_currency_name: currency_name
      base_amount: FENDAmount
  inventory:
    optional: true
    fields:
      org: FStockOrgId.*
      warehouse: FStockId.*
      material: FMaterialId.*
      status_name: FStockStatusId.FName
      owner: FOwnerId.*
      base_unit: FBaseUnitId.*
      base_qty: FBaseQty
columns:
  month: { en: Month, zh: 月份, note: { en: As 2026-03, zh: 如 2026-03 } }
  method:
    en: How the month was taken
    zh: 取数方式
    codes:
      report:
        en: Kingdee's report
        zh: 收发存汇总表
        note:
          en: From Kingdee's stock summary. It goes by the bills' dates, follows later corrections, and has only the goods that your organisations own
          zh: 取自金蝶的存货收发存汇总表。按单据日期计算，随事后的更正而更新，只含本企业各组织所有的物资
      snapshot:
        en: Snapshot
        zh: 即时库存快照
        note:
          en: The stock on hand at the sync nearest to the month's end, within three days. Bills entered later are not in it, and it has no amounts
          zh: 最接近月末（前后三天内）的一次同步所见的即时库存。不含此后补录的单据，也没有金额
  taken_at: { en: When it was taken, zh: 取数时间, type: datetime }
  org: { en: Stock organisation, zh: 库存组织编码 }
  org_name: { en: Stock organisation's name, zh: 库存组织名称 }
  warehouse: { en: Warehouse, zh: 仓库编码 }
  warehouse_name: { en: Warehouse's name, zh: 仓库名称 }
  material: { en: Material, zh: 物料编码 }
  material_name: { en: Material's name, zh: 物料名称 }
  status_name: { en: Stock status's name, zh: 库存状态名称 }
  owner: { en: Owner, zh: 货主编码 }
  owner_name: { en: Owner's name, zh: 货主名称 }
  base_unit_name: { en: Base unit's name, zh: 基本单位名称 }
  base_qty: { en: Quantity in the base unit, zh: 基本单位数量, type: decimal, per: base_unit_name, apart: [month] }
  base_currency: { en: Base currency, zh: 本位币, note: { en: The organisation's own, zh: 组织的记账本位币 } }
  base_currency_name: { en: Base currency's name, zh: 本位币名称 }
  base_amount: { en: Value, zh: 金额（本位币）, note: { en: Final only after month-end costing, zh: 月末核算后才是最终值 }, type: decimal, per: base_currency, apart: [month] }
*/
-- The report is better than any snapshot, once it has been read after the month's end.
SELECT l.period AS month, 'report' AS method, {read_at} AS taken_at, -1 AS distance,
  l.org, l.org_name, l.warehouse, l.warehouse_name, l.material, MAX(l.material_name) AS material_name, l.status_name,
  l.owner, l.owner_name, l.base_unit_name, SUM(l.base_qty) AS base_qty,
  l.base_currency, MAX(l.base_currency_name) AS base_currency_name, SUM(l.base_amount) AS base_amount
FROM {stock-summary} l
WHERE l.period < LEFT({read_at}, 7)
GROUP BY l.period, l.material, l.org, l.org_name, l.warehouse, l.warehouse_name, l.status_name, l.owner, l.owner_name, l.base_unit_name, l.base_currency
HAVING SUM(l.base_qty) <> 0 OR SUM(l.base_amount) <> 0;

SELECT LEFT({read_at} - INTERVAL 15 DAY, 7) AS month, 'snapshot' AS method, {read_at} AS taken_at,
  ABS(TIMESTAMPDIFF(SECOND, {read_at}, LAST_DAY({read_at} - INTERVAL 15 DAY) + INTERVAL 1 DAY)) AS distance,
  l.org, MAX(l.org_name) AS org_name, l.warehouse, MAX(l.warehouse_name) AS warehouse_name,
  l.material, MAX(l.material_name) AS material_name, l.status_name, l.owner, l.owner_name,
  l.base_unit_name, SUM(l.base_qty) AS base_qty, NULL AS base_currency, NULL AS base_currency_name, NULL AS base_amount
FROM {inventory} l
WHERE MONTH({read_at} - INTERVAL 3 DAY) <> MONTH({read_at} + INTERVAL 3 DAY)
GROUP BY l.material, l.org, l.warehouse, l.status_name, l.owner, l.owner_name, l.base_unit_name
HAVING SUM(l.base_qty) <> 0
