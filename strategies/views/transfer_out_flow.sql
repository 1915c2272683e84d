/*
label: { en: Transfers from requisition to receipt, zh: 调拨执行情况 }
meaning:
  en: One row for each requisition and material, finished or not. A transfer-out is matched by its source bill's number and either side's material code.
  zh: 每张调拨申请单的每种物料一行，无论是否完成。调出单按源单编号和任一方的物料编码匹配。
key: [requisition_no, direction, material, unit]
date: date
report:
  columns: [requisition_no, date, state, from_org, to_org, material, requested_qty, to_send_qty, in_transit_qty, received_qty, last_transfer_out_no]
  chart: { of: requisition_no, by: state }
indexes: [[requisition_no], [last_transfer_out_no], [date], [material]]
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
sources:
  transfer-requisition:
    links: [bill_no]
    fields:
      from_org: FStockOrgId.*
      to_org: FStockOrgInId.*
      bill_closed: FCloseStatus
      line_closed: FBusinessClose
      line_ended: FBusinessEnd
  transfer-out:
    links: [bill_no, source_no]
    fields:
      source_no: FSrcBillNo
      receivers_material: FDestMaterialID.FNumber
      from_org: FStockOrgID.*
      to_org: FStockInOrgID.*
  transfer-in:
    links: [source_no]
    fields: { material: [FSrcMaterialId.FNumber, FMaterialID.FNumber], source_no: FSrcBillNo, lost_qty: FPathLossQty }
columns:
  state:
    en: State
    zh: 状态
    note: { en: The first that fits, zh: 取第一个符合的 }
    codes:
      unmatched: { en: Unmatched, zh: 源单不符, note: { en: The transfer-out does not come from a counted requisition for that material, zh: 调出单的源单不是该物料的有效申请单 } }
      unknown:
        en: Unknown
        zh: 无法判断
        note:
          en: Later bills may be outside a strategy's filter, or lack a field. The doubtful quantity is NULL
          zh: 后续单据可能在策略的过滤条件之外，或缺少字段。无法确定的数量为 NULL
      over_received: { en: Over-received, zh: 超收, note: { en: More was received and lost than was sent, zh: 调入与途损之和多于调出 } }
      over_sent: { en: Over-sent, zh: 超发, note: { en: More was sent than was asked for, zh: 调出多于申请 } }
      shared:
        en: Shared
        zh: 合并调出
        note:
          en: One transfer-out served several requisitions, and only a part has arrived. The receipts do not say which part
          zh: 一张调出单对应多张申请单，且只到达了一部分，无法确定属于哪张申请单
      in_transit: { en: In transit, zh: 在途, note: { en: Some is on the way, zh: 有在途数量 } }
      to_send: { en: To send, zh: 待调出, note: { en: Some is still to be sent, zh: 有待调出数量 } }
      closed: { en: Closed, zh: 已关闭, note: { en: It was closed before all was sent, zh: 未全部调出即已关闭 } }
      done: { en: Done, zh: 已完成, note: { en: 'All was sent, and has arrived or was lost', zh: 已全部调出，且已到达或途损 } }
  requisition_no: { en: Requisition, zh: 申请单编号, billOf: transfer-requisition }
  last_transfer_out_no: { en: Newest transfer-out, zh: 最近的调出单编号, billOf: transfer-out }
  last_transfer_in_no: { en: Newest receipt, zh: 最近的调入单编号, billOf: transfer-in }
  date: { en: Date, zh: 日期, note: { en: 'Of the requisition, or else of the transfer-out', zh: 申请单的日期，没有申请单时为调出单的日期 }, type: date }
  age_days: { en: Days since its date, zh: 已过天数, type: integer, daysSince: date }
  direction:
    en: Direction
    zh: 调拨方向
    codes: { GENERAL: { en: An ordinary transfer, zh: 普通 }, RETURN: { en: A return, zh: 退货 } }
  from_org: { en: Sending organisations, zh: 调出组织编码, type: longtext }
  to_org: { en: Receiving organisations, zh: 调入组织编码, type: longtext }
  material: { en: Material, zh: 物料编码 }
  material_name: { en: Material's name, zh: 物料名称 }
  unit: { en: Unit, zh: 单位 }
  requested_qty: { en: Asked for, zh: 申请数量, type: decimal, per: unit }
  to_send_qty: { en: Still to send, zh: 待调出数量, note: { en: Apart from what is closed or terminated, zh: 不含已关闭或已终止的数量 }, type: decimal, per: unit }
  sent_qty: { en: Sent, zh: 调出数量, type: decimal, per: unit }
  received_qty: { en: Received, zh: 调入数量, type: decimal, per: unit }
  lost_qty: { en: Lost on the way, zh: 途损数量, type: decimal, per: unit }
  in_transit_qty: { en: In transit, zh: 在途数量, type: decimal, per: unit }
  shared_qty: { en: Sent together with other requisitions' goods, zh: 无法分摊的数量, type: decimal, per: unit }
*/
SELECT IF(q.line_id IS NULL, o.form, q.form) AS form, COALESCE(q.bill_id, o.bill_id) AS bill_id,
  CASE
    WHEN q.line_id IS NULL THEN 'unmatched'
    WHEN t.unsent > 0 AND NOT {transfer-out covers q.from_org, q.date} THEN 'unknown'
    WHEN t.in_transit > 0 AND NOT {transfer-in covers o.to_org, o.date} THEN 'unknown'
    WHEN t.excess > 0 THEN 'over_received'
    WHEN t.unsent < 0 THEN 'over_sent'
    WHEN t.shared > 0 THEN 'shared'
    WHEN t.in_transit > 0 THEN 'in_transit'
    WHEN LEAST(t.unsent, t.still_open) > 0 THEN 'to_send'
    WHEN t.unsent > 0 THEN 'closed'
    ELSE 'done'
  END AS state,
  t.requisition_no, o.bill_no AS last_transfer_out_no, i.bill_no AS last_transfer_in_no,
  IF(q.line_id IS NULL, o.date, q.date) AS date, t.direction,
  -- Where a row has several lines, those of the material on its bill.
  IF(q.line_id IS NULL, o.from_org, (SELECT GROUP_CONCAT(DISTINCT s.from_org ORDER BY s.from_org SEPARATOR ', ') FROM {transfer-requisition} s
    WHERE s.bill_id = q.bill_id AND s.material = q.material AND s.line_id BETWEEN t.first_asked AND t.last_asked)) AS from_org,
  IF(q.line_id IS NULL, o.to_org, (SELECT GROUP_CONCAT(DISTINCT s.to_org ORDER BY s.to_org SEPARATOR ', ') FROM {transfer-requisition} s
    WHERE s.bill_id = q.bill_id AND s.material = q.material AND s.line_id BETWEEN t.first_asked AND t.last_asked)) AS to_org,
  t.material, IF(q.line_id IS NULL, o.material_name, q.material_name) AS material_name, t.unit,
  t.requested AS requested_qty,
  IF(t.unsent > 0 AND NOT {transfer-out covers q.from_org, q.date}, NULL, GREATEST(LEAST(t.unsent, t.still_open), 0)) AS to_send_qty,
  t.sent AS sent_qty, t.received AS received_qty, t.lost AS lost_qty,
  IF(t.in_transit > 0 AND NOT {transfer-in covers o.to_org, o.date}, NULL, t.in_transit) AS in_transit_qty,
  t.shared AS shared_qty
FROM (
  -- Each requisition's materials, with the transfer-outs that name it and their share of the receipts.
  SELECT SQL_BIG_RESULT requisition_no, direction, material, to_unit AS unit,
    CAST(SUM(requested * times / per) AS DECIMAL(38,10)) AS requested,
    CAST(SUM(still_open * times / per) AS DECIMAL(38,10)) AS still_open,
    CAST(SUM(sent * times / per) AS DECIMAL(38,10)) AS sent,
    CAST(SUM((requested - sent) * times / per) AS DECIMAL(38,10)) AS unsent,
    CAST(SUM(received * times / per) AS DECIMAL(38,10)) AS received,
    CAST(SUM(lost * times / per) AS DECIMAL(38,10)) AS lost,
    CAST(SUM(in_transit * times / per) AS DECIMAL(38,10)) AS in_transit,
    CAST(SUM(excess * times / per) AS DECIMAL(38,10)) AS excess,
    CAST(SUM(shared * times / per) AS DECIMAL(38,10)) AS shared,
    MIN(first_asked) AS first_asked, MAX(last_asked) AS last_asked, MAX(last_out) AS last_out, MAX(last_in) AS last_in
  FROM (
    SELECT SQL_BIG_RESULT requisition_no, direction, material,
      COALESCE(SUM(requested), 0) AS requested, COALESCE(SUM(still_open), 0) AS still_open, COALESCE(SUM(sent), 0) AS sent,
      COALESCE(SUM(received * share / whole), 0) AS received, COALESCE(SUM(lost * share / whole), 0) AS lost,
      COALESCE(SUM(GREATEST(rest, 0) * share / whole), 0) AS in_transit, COALESCE(SUM(GREATEST(-rest, 0) * share / whole), 0) AS excess,
      COALESCE(SUM(sent - share), 0) AS shared,
      MIN(asked_id) AS first_asked, MAX(asked_id) AS last_asked, MAX(out_id) AS last_out, MAX(in_id) AS last_in,
      {shared/unit_rate}
    FROM (
      SELECT l.bill_no AS requisition_no, l.direction, l.material,
        l.qty AS requested, IF('B' IN (l.bill_closed, l.line_closed, l.line_ended), 0, l.qty) AS still_open,
        0 AS sent, 0 AS share, NULL AS whole, 0 AS received, 0 AS lost, 0 AS rest,
        l.line_id AS asked_id, NULL AS out_id, NULL AS in_id,
        1 AS is_first, l.unit, l.base_unit, l.qty, IF(l.base_unit IS NULL, NULL, NULLIF(l.base_qty, 0)) AS base_qty
      FROM {transfer-requisition} l
      UNION ALL
      SELECT l.source_no, l.direction, COALESCE(by_sender.material, by_receiver.material, l.material), 0, 0, l.qty,
        -- A receipt names the transfer-out, not its line. So it cannot be divided between two requisitions for one material.
        IF(t.has_several_sources AND NOT (t.received + t.lost = 0 OR t.rest = 0 AND t.received * t.lost = 0), 0, l.qty),
        NULLIF(t.sent, 0), t.received, t.lost, t.rest, NULL, l.line_id, t.last_in,
        0, l.unit, l.base_unit, l.qty, IF(l.base_unit IS NULL, NULL, NULLIF(l.base_qty, 0))
      FROM {transfer-out} l
      -- The texts are compared inside IS TRUE, which keeps them out of the index that MySQL makes for the join.
      LEFT JOIN ({shared/transfer_receipts}) t ON t.slot = CRC32(CONCAT_WS(' ', l.bill_no, l.material))
        AND (t.out_no <=> l.bill_no AND t.direction <=> l.direction AND t.material <=> l.material AND t.lone_bill IN (0, -l.bill_id)
          AND t.unit <=> IF(l.base_unit IS NOT NULL AND l.base_qty <> 0, l.base_unit, l.unit)) IS TRUE
      -- A requisition may have the material under the receiver's code.
      LEFT JOIN (SELECT DISTINCT CRC32(CONCAT_WS(' ', a.bill_no, a.material)) AS slot, a.bill_no, a.material FROM {transfer-requisition} a) by_sender
        ON l.receivers_material <> l.material AND by_sender.slot = CRC32(CONCAT_WS(' ', l.source_no, l.material))
        AND (by_sender.bill_no = l.source_no AND by_sender.material = l.material) IS TRUE
      LEFT JOIN (SELECT DISTINCT CRC32(CONCAT_WS(' ', a.bill_no, a.material)) AS slot, a.bill_no, a.material FROM {transfer-requisition} a) by_receiver
        ON l.receivers_material <> l.material AND by_receiver.slot = CRC32(CONCAT_WS(' ', l.source_no, l.receivers_material))
        AND (by_receiver.bill_no = l.source_no AND by_receiver.material = l.receivers_material) IS TRUE
      WHERE l.source_no IS NOT NULL
    ) each_line
    GROUP BY requisition_no, direction, material, unit
  ) each_unit
  GROUP BY requisition_no, direction, material, to_unit
) t
LEFT JOIN {transfer-requisition} q ON q.line_id = t.first_asked
LEFT JOIN {transfer-out} o ON o.line_id = t.last_out
LEFT JOIN {transfer-in} i ON i.line_id = t.last_in
