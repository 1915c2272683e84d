/** The cells that many forms take from a bill. */
import { CARTON, materialCopyId } from '../../base-data.js';
import { idAt } from '../../fields.js';
import { DAY, type Cell } from '../../values.js';
import { decimalCell } from '../amounts.js';
import { firstDay } from '../calendar.js';
import type { Holding, Line } from '../model.js';
import type { State } from '../state.js';
import { orgOf, SERVICE } from '../structure.js';

/** A key may be several, with spaces between them. A form takes those that it has. */
export type Cells = Record<string, Cell>;

/** A row of one of a form's entries. */
export interface Row {
  /** Where two have a key, the later one holds. */
  cells: Cells[];
  line?: Line;
}

export interface Contents {
  header: Cells;
  /** In the order of the form's entries. */
  entries: Row[][];
}

export const orgId = (org: number): Cell => idAt('org', org);
export const materialId = (index: number, org: number): Cell => materialCopyId(index, org);
export const warehouseId = (holding?: Pick<Holding, 'warehouse'>): Cell =>
  holding ? idAt('stock', holding.warehouse) : 0;
export const statusId = (holding?: Holding): Cell => idAt('stockStatus', holding?.status ?? 0);
export const binId = ({ material: index }: Holding): Cell => (index % 2 ? 0 : idAt('location', index >> 1));
export const ownerType = ({ owner }: Holding): string => (typeof owner === 'number' ? 'BD_OwnerOrg' : 'BD_Supplier');
export const ownerId = (holding: Holding): Cell =>
  typeof holding.owner === 'number' ? orgId(holding.owner) : (holding.owner.ids[orgOf(holding)] ?? 0);
export const baseUnitId = (index: number): Cell => idAt('unit', index);
export const unitId = (line: Line): Cell => (line.pack > 1n ? CARTON.id : baseUnitId(line.material));

/** A quantity of the line's goods, in the line's own unit. */
export const inUnit = ({ pack }: Line, quantity: bigint): string => decimalCell(quantity / pack);

export function holdingCells(state: State, holding: Holding): Cells {
  const made = holding.lot ? firstDay(state.firstPeriod) - (30 + (holding.lot % 60)) * DAY : null;
  return {
    FStockId: warehouseId(holding),
    FStockLocId: binId(holding),
    FStockStatusId: statusId(holding),
    FOwnerTypeId: ownerType(holding),
    FOwnerId: ownerId(holding),
    FAuxPropId: holding.properties,
    FLot: holding.lot,
    FProduceDate: made,
    FExpiryDate: made && made + 365 * DAY,
  };
}

const rowId = ({ bill, id }: Line): string => `${bill.id}-${id}`;

function rowType(line: Line): string {
  if (line.kit || line.parent) return line.kit ? 'Parent' : 'Son';
  return line.material === SERVICE ? 'Service' : line.material % 7 === 3 ? ' ' : 'Standard';
}

export function goodsCells(state: State, line: Line): Cells[] {
  const { bill, quantity, parent, source } = line;
  const holding = line.from ?? line.to;
  const measure = state.tenant.table(bill.form).form.entries[0]?.measure ?? 'FQty';
  const cells = {
    FMaterialId: materialId(line.material, bill.org),
    'FUnitId FPriceUnitId': unitId(line),
    'FBaseQty FBaseUnitQty': decimalCell(quantity),
    FRowType: rowType(line),
    FRowId: line.kit || parent ? rowId(line) : ' ',
    FParentRowId: parent ? rowId(parent) : ' ',
    FSrcBillNo: source?.bill.number ?? ' ',
  };
  return [cells, { [measure]: inUnit(line, quantity) }, holding ? holdingCells(state, holding) : {}];
}
