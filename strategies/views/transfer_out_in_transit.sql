/*
label: { en: Goods in transit, zh: 在途物资 }
meaning:
  en: One row for each transfer-out and material that is not settled. A receipt is matched by its source bill's number and the sender's material code.
  zh: 每张未结清的分步式调出单的每种物料一行。调入单按源单编号和调出方的物料编码匹配。
key: [transfer_out_no, last_transfer_in_no, direction, material, unit]
date: date
report:
  columns: [transfer_out_no, date, age_days, state, from_org, to_org, material, sent_qty, received_qty, lost_qty, in_transit_qty, excess_qty, last_transfer_in_no]
  chart: { of: transfer_out_no, by: age_days }
indexes: [[transfer_out_no], [date], [material], [from_org], [to_org]]
namedAfter: transfer-out
showsDoubt: true
needs: [bill_no, date, direction, material, unit, qty, source_no, lost_qty]
fields:
  bill_no: FBillNo
  date: FDate
  direction: FTransferDirect
  material: FMaterialID.*
  unit: FUnitID.FNumber
  qty: FQty
  base_unit: FBaseUnitID.FNumber
  base_qty: FBaseQty
  owner: FVESTONWAY
  from_warehouse: [FSrcStockID.FName, FSrcStockID.FNumber]
  to_warehouse: [FDestStockID.FName, FDestStockID.FNumber]
sources:
  transfer-out:
    links: [bill_no]
    fields: { from_org: FStockOrgID.*, to_org: FStockInOrgID.* }
  transfer-in:
    links: [source_no]
    fields:
      # The sender's code, which need not be the receiver's.
      material: [FSrcMaterialId.FNumber, FMaterialID.FNumber]
      material_name: FMaterialID.FName
      source_no: FSrcBillNo
      lost_qty: FPathLossQty
      from_org: FStockOutOrgID.*
      to_org: FStockOrgID.*
columns:
  state:
    en: State
    zh: 状态
    codes:
      in_transit: { en: In transit, zh: 在途, note: { en: Some or all of it has not arrived, zh: 部分或全部尚未到达 } }
      returning: { en: Returning, zh: 退货在途, note: { en: A return is not subtracted from the original transfer, zh: 退货不冲减原调拨 } }
      over_received: { en: Over-received, zh: 超收, note: { en: More was received and lost than was sent, zh: 调入与途损之和多于调出 } }
      unmatched:
        en: Unmatched
        zh: 源单不符
        note:
          en: No counted transfer-out line has the receipt's material, direction and unit. It may be un-audited, or outside your filter
          zh: 没有物料、方向和单位都相符的有效调出行。调出单可能已反审核，或在过滤条件之外
      no_source: { en: No source, zh: 无源单, note: { en: The receipt names no transfer-out, zh: 调入单没有源单 } }
      unknown: { en: Unknown, zh: 无法判断, note: { en: 'The transfer-in strategy may not have its receipts, or their status', zh: 调入单的策略可能缺少对应的单据或其状态 } }
  transfer_out_no: { en: Transfer-out, zh: 调出单编号, billOf: transfer-out }
  last_transfer_in_no: { en: Newest receipt, zh: 最近的调入单编号, billOf: transfer-in }
  date: { en: Date, zh: 日期, note: { en: 'Of the transfer-out, or else of the receipt', zh: 调出单的日期，没有调出单时为调入单的日期 }, type: date }
  age_days: { en: Days in transit, zh: 在途天数, type: integer, daysSince: date }
  direction:
    en: Direction
    zh: 调拨方向
    codes: { GENERAL: { en: An ordinary transfer, zh: 普通 }, RETURN: { en: A return, zh: 退货 } }
  owner:
    en: Who owns the goods on the way
    zh: 在途归属
    codes: { A: { en: The sender, zh: 调出方 }, B: { en: The receiver, zh: 调入方 } }
  from_org: { en: Sending organisation, zh: 调出组织编码 }
  from_org_name: { en: Sending organisation's name, zh: 调出组织名称 }
  to_org: { en: Receiving organisation, zh: 调入组织编码 }
  to_org_name: { en: Receiving organisation's name, zh: 调入组织名称 }
  from_warehouse: { en: Names of the sending warehouses, zh: 调出仓库, type: longtext }
  to_warehouse: { en: Names of the receiving warehouses, zh: 调入仓库, type: longtext }
  material: { en: Sender's material, zh: 物料编码 }
  material_name: { en: Material's name, zh: 物料名称 }
  unit: { en: Unit, zh: 单位 }
  sent_qty: { en: Sent, zh: 调出数量, type: decimal, per: unit }
  received_qty: { en: Received, zh: 调入数量, type: decimal, per: unit }
  lost_qty: { en: Lost on the way, zh: 途损数量, type: decimal, per: unit }
  in_transit_qty: { en: In transit, zh: 在途数量, type: decimal, per: unit }
  excess_qty: { en: Received or lost beyond what was sent, zh: 超收数量, type: decimal, per: unit }
*/
SELECT IF(o.line_id IS NULL, i.form, o.form) AS form, COALESCE(o.bill_id, i.bill_id) AS bill_id,
  CASE
    WHEN o.line_id IS NULL AND t.out_no IS NULL THEN 'no_source'
    WHEN o.line_id IS NULL THEN 'unmatched'
    WHEN t.rest < 0 THEN 'over_received'
    WHEN NOT {transfer-in covers o.to_org, o.date} THEN 'unknown'
    WHEN t.direction = 'RETURN' THEN 'returning'
    ELSE 'in_transit'
  END AS state,
  t.out_no AS transfer_out_no, i.bill_no AS last_transfer_in_no,
  IF(o.line_id IS NULL, i.date, o.date) AS date, t.direction,
  IF(o.line_id IS NULL, i.owner, o.owner) AS owner,
  IF(o.line_id IS NULL, i.from_org, o.from_org) AS from_org,
  IF(o.line_id IS NULL, i.from_org_name, o.from_org_name) AS from_org_name,
  IF(o.line_id IS NULL, i.to_org, o.to_org) AS to_org,
  IF(o.line_id IS NULL, i.to_org_name, o.to_org_name) AS to_org_name,
  -- Where a row has several lines, those of the material on its bill.
  CASE
    WHEN t.first_out = t.last_out THEN o.from_warehouse
    WHEN o.line_id IS NOT NULL THEN (SELECT GROUP_CONCAT(DISTINCT s.from_warehouse ORDER BY s.from_warehouse SEPARATOR ', ')
      FROM {transfer-out} s WHERE s.bill_id = o.bill_id AND s.material = o.material AND s.line_id BETWEEN t.first_out AND t.last_out)
    ELSE (SELECT GROUP_CONCAT(DISTINCT s.from_warehouse ORDER BY s.from_warehouse SEPARATOR ', ')
      FROM {transfer-in} s WHERE s.bill_id = i.bill_id AND s.material = i.material AND s.line_id BETWEEN t.first_in AND t.last_in)
  END AS from_warehouse,
  CASE
    WHEN t.first_out = t.last_out THEN o.to_warehouse
    WHEN o.line_id IS NOT NULL THEN (SELECT GROUP_CONCAT(DISTINCT s.to_warehouse ORDER BY s.to_warehouse SEPARATOR ', ')
      FROM {transfer-out} s WHERE s.bill_id = o.bill_id AND s.material = o.material AND s.line_id BETWEEN t.first_out AND t.last_out)
    ELSE (SELECT GROUP_CONCAT(DISTINCT s.to_warehouse ORDER BY s.to_warehouse SEPARATOR ', ')
      FROM {transfer-in} s WHERE s.bill_id = i.bill_id AND s.material = i.material AND s.line_id BETWEEN t.first_in AND t.last_in)
  END AS to_warehouse,
  t.material, IF(o.line_id IS NULL, i.material_name, o.material_name) AS material_name, t.unit,
  t.sent AS sent_qty, t.received AS received_qty, t.lost AS lost_qty,
  IF(t.rest > 0 AND NOT {transfer-in covers o.to_org, o.date}, NULL, GREATEST(t.rest, 0)) AS in_transit_qty,
  GREATEST(-t.rest, 0) AS excess_qty
FROM ({shared/transfer_receipts}) t
LEFT JOIN {transfer-out} o ON o.line_id = t.first_out
LEFT JOIN {transfer-in} i ON i.line_id = t.last_in
WHERE t.rest <> 0
