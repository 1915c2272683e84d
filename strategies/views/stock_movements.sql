/*
label: { en: Stock movements, zh: 库存收发明细 }
meaning:
  en: One row for each movement into or out of a warehouse. What goes out is negative. A transfer has a row for each side, and goods on the way have the status in transit. Assembly, conversion and subcontracting bills are not included.
  zh: 仓库的每笔收入或发出一行，发出为负数。调拨的两方各有一行，在途物资的库存状态为在途。不含组装拆卸、形态转换、状态转换和委外单据。
key: [form, line_id, side]
date: date
report:
  columns: [bill_no, date, kind, org, warehouse, material, base_qty]
  chart: { of: base_qty, by: date }
indexes: [[bill_no], [date], [month], [material, date], [warehouse, date]]
needs:
  [bill_no, date, material, warehouse, base_qty, row_type, is_stocked, return_type, direction, other_warehouse, other_material, transit_owner, lost_qty, qty]
fields:
  bill_no: FBillNo
  date: FDate
  org: FStockOrgId.*
  warehouse: FStockId.*
  material: FMaterialId.*
  status: FStockStatusId.*
  owner_type: FOwnerTypeId
  owner: FOwnerId.*
  lot: FLot.FNumber
  base_unit: FBaseUnitId.*
sources:
  opening-stock:
    fields: { base_qty: FBaseQty }
    constants: { kind: opening, sign: 1 }
  purchase-receipts:
    fields: { base_qty: FBaseUnitQty, row_type: FRowType, is_stocked: FMaterialId.FIsInventory }
    constants: { kind: purchase_receipt, sign: 1 }
  purchase-returns:
    fields: { base_qty: FBaseUnitQty, row_type: FRowType, is_stocked: FMaterialId.FIsInventory, return_type: FMRType }
    constants: { kind: purchase_return, sign: -1 }
  sales-deliveries:
    fields: { base_qty: FBaseUnitQty, row_type: FRowType, is_stocked: FMaterialId.FIsInventory }
    constants: { kind: sales_delivery, sign: -1 }
  sales-returns:
    fields: { base_qty: FBaseUnitQty, row_type: FRowType, is_stocked: FMaterialId.FIsInventory }
    constants: { kind: sales_return, sign: 1 }
  other-stock-in:
    fields: { base_qty: FBaseQty, direction: FStockDirect }
    constants: { kind: other_in, sign: 1 }
  other-stock-out:
    fields: { base_qty: FBaseQty, direction: FStockDirect }
    constants: { kind: other_out, sign: -1 }
  stock-gains:
    fields: { base_qty: FBaseGainQty }
    constants: { kind: count_gain, sign: 1 }
  stock-losses:
    fields: { base_qty: FBaseLossQty }
    constants: { kind: count_loss, sign: -1 }
  production-receipts:
    fields: { base_qty: FBaseRealQty }
    constants: { kind: production_receipt, sign: 1 }
  production-receipt-returns:
    fields: { base_qty: FBaseRealQty }
    constants: { kind: production_receipt_return, sign: -1 }
  production-picks:
    fields: { base_qty: FBaseActualQty }
    constants: { kind: production_pick, sign: -1 }
  production-extra-picks:
    fields: { base_qty: FBaseActualQty }
    constants: { kind: production_extra_pick, sign: -1 }
  production-returns:
    fields: { base_qty: FBaseQty }
    constants: { kind: production_return, sign: 1 }
  direct-transfers:
    fields:
      org: FStockOutOrgId.*
      warehouse: FSrcStockId.*
      status: FSrcStockStatusID.*
      owner_type: FOwnerTypeOutId
      owner: FOwnerOutId.*
      other_org: FStockOrgId.*
      other_warehouse: FDestStockId.*
      other_material: FDestMaterialId.*
      other_status: FDestStockStatusID.*
      other_owner_type: FOwnerTypeId
      other_owner: FOwnerId.*
      other_lot: FDestLot.FNumber
      base_qty: FBaseQty
    constants: { kind: direct_transfer, sign: -1, sides: 2 }
  transfer-out:
    links: [bill_no]
    fields:
      warehouse: FSrcStockID.*
      status: FSrcStockStatusID.*
      owner_type: FOwnerTypeIdHead
      owner: FOwnerIdHead.*
      other_org: FStockInOrgID.*
      other_warehouse: FDestStockID.*
      other_material: FDestMaterialID.*
      other_owner_type: FOwnerTypeInIdHead
      other_owner: FOwnerInIdHead.*
      other_lot: FLot.FNumber
      base_qty: FBaseQty
      qty: FQty
      unit: FUnitID.FNumber
      transit_owner: FVESTONWAY
    constants: { kind: transfer_out, sign: -1, sides: 2, other_party: B }
  transfer-in:
    links: [source_no]
    fields:
      warehouse: FDestStockID.*
      status: FDestStockStatusID.*
      owner_type: FOwnerTypeIdHead
      other_org: FStockOutOrgID.*
      other_warehouse: FSrcStockID.*
      other_material: FSrcMaterialId.*
      other_owner_type: FOwnerTypeOutIdHead
      other_owner: FOwnerOutID.*
      other_lot: FLot.FNumber
      base_qty: FBaseQty
      qty: FQty
      lost_qty: FPathLossQty
      unit: FUnitID.FNumber
      source_no: FSrcBillNo
      transit_owner: FVESTONWAY
    constants: { kind: transfer_in, sign: 1, sides: 2, other_party: A }
columns:
  kind:
    en: Kind of bill
    zh: 单据种类
    codes:
      opening: { en: Opening stock, zh: 初始库存 }
      purchase_receipt: { en: A purchase receipt, zh: 采购入库 }
      purchase_return: { en: A purchase return, zh: 采购退料 }
      sales_delivery: { en: A delivery, zh: 销售出库 }
      sales_return: { en: A sales return, zh: 销售退货 }
      other_in: { en: Another receipt, zh: 其他入库 }
      other_out: { en: Another issue, zh: 其他出库 }
      count_gain: { en: A gain in a count, zh: 盘盈 }
      count_loss: { en: A loss in a count, zh: 盘亏 }
      production_receipt: { en: A receipt from production, zh: 生产入库 }
      production_receipt_return: { en: A product sent back to production, zh: 生产退库 }
      production_pick: { en: Material issued to production, zh: 生产领料 }
      production_extra_pick: { en: More material issued to production, zh: 生产补料 }
      production_return: { en: Material back from production, zh: 生产退料 }
      direct_transfer: { en: A direct transfer, zh: 直接调拨 }
      transfer_out: { en: A transfer-out, zh: 分步式调出 }
      transfer_in: { en: A transfer-in, zh: 分步式调入 }
  form: { en: Kingdee's form, zh: 表单标识 }
  bill_no: { en: Bill number, zh: 单据编号 }
  line_id: { en: Line's internal id, zh: 分录内码, type: id }
  side: { en: Side, zh: 调拨行次, note: { en: '2 for the second row of a transfer, else 1', zh: 调拨的第二行为 2，其余为 1 }, type: integer }
  date: { en: Date, zh: 日期, type: date }
  month: { en: Month, zh: 月份, note: { en: As 2026-03, zh: 如 2026-03 } }
  org: { en: Stock organisation, zh: 库存组织编码, from: [other_org] }
  org_name: { en: Stock organisation's name, zh: 库存组织名称, from: [other_org_name] }
  warehouse: { en: Warehouse, zh: 仓库编码, from: [other_warehouse] }
  warehouse_name: { en: Warehouse's name, zh: 仓库名称, from: [other_warehouse_name] }
  material: { en: Material, zh: 物料编码, from: [other_material] }
  material_name: { en: Material's name, zh: 物料名称, from: [other_material_name] }
  lot: { en: Lot, zh: 批号, from: [other_lot] }
  status:
    en: Stock status
    zh: 库存状态编码
    from: [other_status]
    codes:
      KCZT01_SYS: { en: Available, zh: 可用 }
      KCZT02_SYS: { en: Awaiting inspection, zh: 待检 }
      KCZT03_SYS: { en: Frozen, zh: 冻结 }
      KCZT04_SYS: { en: Frozen on return, zh: 退回冻结 }
      KCZT05_SYS: { en: In transit, zh: 在途 }
      KCZT06_SYS: { en: Frozen on receipt, zh: 收货冻结 }
      KCZT07_SYS: { en: Scrap, zh: 废品 }
      KCZT08_SYS: { en: Defective, zh: 不良 }
  status_name: { en: Stock status's name, zh: 库存状态名称, from: [other_status_name] }
  owner_type:
    en: Kind of owner
    zh: 货主类型
    from: [other_owner_type]
    codes:
      BD_OwnerOrg: { en: An organisation, zh: 业务组织 }
      BD_Supplier: { en: A supplier, zh: 供应商 }
      BD_Customer: { en: A customer, zh: 客户 }
  owner: { en: Owner, zh: 货主编码, from: [other_owner] }
  owner_name: { en: Owner's name, zh: 货主名称, from: [other_owner_name] }
  base_unit: { en: Material's base unit, zh: 基本单位 }
  base_unit_name: { en: Base unit's name, zh: 基本单位名称 }
  base_qty: { en: Quantity in the base unit, zh: 基本单位数量, type: decimal, per: base_unit }
*/
SELECT m.kind, m.form, m.bill_id, m.bill_no, m.line_id, m.side, m.date, LEFT(m.date, 7) AS month,
  IF(m.is_other, m.other_org, m.org) AS org, IF(m.is_other, m.other_org_name, m.org_name) AS org_name,
  IF(m.is_other, m.other_warehouse, m.warehouse) AS warehouse, IF(m.is_other, m.other_warehouse_name, m.warehouse_name) AS warehouse_name,
  IF(m.is_other, m.other_material, m.material) AS material, IF(m.is_other, m.other_material_name, m.material_name) AS material_name,
  IF(m.is_other, m.other_lot, m.lot) AS lot, IF(m.is_other, m.other_owner_type, m.owner_type) AS owner_type,
  IF(m.is_other, m.other_owner, m.owner) AS owner, IF(m.is_other, m.other_owner_name, m.owner_name) AS owner_name,
  IF(m.is_transit, 'KCZT05_SYS', IF(m.is_other, m.other_status, m.status)) AS status,
  IF(m.is_transit, '在途', IF(m.is_other, m.other_status_name, m.status_name)) AS status_name,
  m.base_unit, m.base_unit_name, m.moved AS base_qty
FROM (
  SELECT l.*, s.side, s.side = 2 AND l.other_party IS NOT NULL AS is_transit,
    -- Goods on the way lie with whoever owns them meanwhile.
    s.side = 2 AND (l.other_party IS NULL OR l.other_party <=> l.transit_owner) AS is_other,
    IF(s.side = 2, -1, 1) * IF(l.direction = 'RETURN', -1, 1) * l.sign * (l.base_qty +
      -- What was lost on the way leaves the transit stock too. Where nothing arrived, only the transfer-out has the unit's rate.
      IF(s.side = 2 AND l.lost_qty <> 0, ROUND(COALESCE(l.lost_qty * l.base_qty / NULLIF(l.qty, 0), IF(l.unit = l.base_unit, l.lost_qty, (
        SELECT l.lost_qty * SUM(o.base_qty) / NULLIF(SUM(o.qty), 0) FROM {transfer-out} o
        WHERE o.bill_no = l.source_no AND o.material = l.other_material AND o.unit = l.unit
      ))), 10), 0)) AS moved
  FROM {each} l
  JOIN (SELECT 1 AS side UNION ALL SELECT 2) s ON s.side <= COALESCE(l.sides, 1)
  -- A kit moves by its parts. Goods that went back from inspection were never in stock.
  WHERE (l.row_type IN ('Parent', 'Service') OR l.is_stocked = 0 OR l.return_type = 'A') IS NOT TRUE AND l.warehouse IS NOT NULL
) m
WHERE (m.moved <> 0) IS NOT FALSE
