/*
label: { en: Stock on hand, zh: 即时库存 }
meaning:
  en: One row for each material, warehouse, owner and status that has stock, with its lots added up. It includes goods in transit, and goods that others own.
  zh: 每种有库存的物料、仓库、货主和库存状态一行，各批号合计。包含在途物资和他人所有的物资。
key: [org, warehouse, material, status, owner_type, owner]
report:
  columns: [material, org, warehouse, status, owner, base_qty]
  chart: { of: base_qty, by: warehouse }
indexes: [[material], [warehouse]]
needs: [material, warehouse, base_qty]
sources:
  inventory:
    links: [material]
    fields:
      org: FStockOrgId.*
      warehouse: FStockId.*
      material: FMaterialId.*
      status: FStockStatusId.*
      owner_type: FOwnerTypeId
      owner: FOwnerId.*
      base_unit: FBaseUnitId.*
      base_qty: FBaseQty
columns:
  org: { en: Stock organisation, zh: 库存组织编码 }
  org_name: { en: Stock organisation's name, zh: 库存组织名称 }
  warehouse: { en: Warehouse, zh: 仓库编码 }
  warehouse_name: { en: Warehouse's name, zh: 仓库名称 }
  material: { en: Material, zh: 物料编码 }
  material_name: { en: Material's name, zh: 物料名称 }
  status:
    en: Stock status
    zh: 库存状态编码
    codes:
      KCZT01_SYS: { en: Available, zh: 可用 }
      KCZT02_SYS: { en: Awaiting inspection, zh: 待检 }
      KCZT03_SYS: { en: Frozen, zh: 冻结 }
      KCZT04_SYS: { en: Frozen on return, zh: 退回冻结 }
      KCZT05_SYS: { en: In transit, zh: 在途 }
      KCZT06_SYS: { en: Frozen on receipt, zh: 收货冻结 }
      KCZT07_SYS: { en: Scrap, zh: 废品 }
      KCZT08_SYS: { en: Defective, zh: 不良 }
  status_name: { en: Stock status's name, zh: 库存状态名称 }
  owner_type:
    en: Kind of owner
    zh: 货主类型
    codes:
      BD_OwnerOrg: { en: An organisation, zh: 业务组织 }
      BD_Supplier: { en: A supplier, zh: 供应商 }
      BD_Customer: { en: A customer, zh: 客户 }
  owner: { en: Owner, zh: 货主编码 }
  owner_name: { en: Owner's name, zh: 货主名称 }
  base_unit: { en: Material's base unit, zh: 基本单位 }
  base_unit_name: { en: Base unit's name, zh: 基本单位名称 }
  base_qty: { en: Quantity in the base unit, zh: 基本单位数量, type: decimal, per: base_unit }
*/
SELECT MIN(l.form) AS form, MIN(l.bill_id) AS bill_id, l.org, MAX(l.org_name) AS org_name,
  l.warehouse, MAX(l.warehouse_name) AS warehouse_name, l.material, MAX(l.material_name) AS material_name,
  l.status, MAX(l.status_name) AS status_name, l.owner_type, l.owner, MAX(l.owner_name) AS owner_name,
  l.base_unit, MAX(l.base_unit_name) AS base_unit_name, SUM(l.base_qty) AS base_qty
FROM {inventory} l
GROUP BY l.material, l.org, l.warehouse, l.status, l.owner_type, l.owner, l.base_unit
HAVING (SUM(l.base_qty) <> 0) IS NOT FALSE
