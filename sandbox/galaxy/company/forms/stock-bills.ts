/** How transfers and the other bills of stock appear in their forms. */
import { decimalCell, total } from '../amounts.js';
import { descendants } from '../lines.js';
import { counts, type Line, type StockBill } from '../model.js';
import type { State } from '../state.js';
import { lineCost } from '../stock.js';
import { bookOf } from '../structure.js';
import { goodsCells, inUnit, materialId, orgId, statusId, warehouseId, type Cells, type Contents } from './cells.js';

/** One key means the sender on one form, and the receiver on another. */
function transferSides(form: string, from: number, to: number, line?: Line): Cells {
  const [sender, receiver] = [orgId(from), orgId(to)];
  const [sent, received] = [materialId(line?.material ?? 0, from), materialId(line?.material ?? 0, to)];
  switch (form) {
    case 'STK_TRANSFERAPPLY':
      return line
        ? {
            FStockOrgId: sender,
            FStockOrgInId: receiver,
            FOwnerId: sender,
            FOwnerInId: receiver,
            FStockInId: warehouseId(line.to),
            FStockStatusInId: statusId(line.to),
          }
        : { FAppOrgId: receiver };
    case 'STK_TRANSFEROUT':
      return line
        ? {
            FDestMaterialId: received,
            FOwnerId: sender,
            FOwnerInId: receiver,
            FSrcBillTypeId: line.source?.bill.form ?? ' ',
          }
        : { FStockOrgId: sender, FStockInOrgId: receiver, FOwnerIdHead: sender, FOwnerInIdHead: receiver };
    case 'STK_TRANSFERIN':
      return line
        ? { FMaterialId: received, FSrcMaterialId: sent, FOwnerOutId: sender, FOwnerId: receiver }
        : { FStockOutOrgId: sender, FStockOrgId: receiver, FOwnerOutIdHead: sender };
    default:
      return line
        ? { FDestMaterialId: received, FOwnerOutId: sender, FOwnerId: receiver }
        : { FStockOutOrgId: sender, FStockOrgId: receiver };
  }
}

/** Both bills of a two-step transfer name the two ends of the whole way, wherever the goods are in between. */
function transferCells(line: Line, { form, org }: StockBill, toOrg: number): Cells {
  const { from, to, quantity, lost = 0n } = line;
  return {
    FSrcStockId: warehouseId(form === 'STK_TRANSFERIN' ? line.source?.from : from),
    FDestStockId: warehouseId(line.destination ?? to),
    FSrcStockStatusId: statusId(from),
    FDestStockStatusId: statusId(to),
    FDestLot: to?.lot ?? 0,
    FPlanTransferQty: inUnit(line, quantity + lost),
    FPathLossQty: inUnit(line, lost),
    FPathLossRespParty: lost ? 'A' : ' ',
    ...transferSides(form, org, toOrg, line),
  };
}

function otherCells(line: Line): Cells {
  const made = total(descendants(line, counts), ({ bill, quantity }) => (bill.reversed ? -quantity : quantity));
  let order = line.bill.source;
  while (order?.source) order = order.source;
  return {
    FAmount: decimalCell(lineCost(line)),
    FStockInQuaAuxQty: decimalCell(made),
    FMoBillNo: order?.number ?? ' ',
  };
}

export function stockContents(state: State, bill: StockBill): Contents {
  const { form, org, toOrg } = bill;
  const direction = bill.reversed ? 'RETURN' : 'GENERAL';
  const transferType = org === toOrg ? 'InnerOrgTransfer' : 'OverOrgTransfer';
  const header: Cells =
    toOrg === undefined
      ? {
          FStockOrgId: orgId(org),
          FPrdOrgId: orgId(org),
          FStockDirect: direction,
          FBaseCurrId: bookOf(org).currency,
          FSupplierId: 0,
          FCustId: 0,
        }
      : {
          ...{ FTransferDirect: direction, FTransferBizType: transferType, FTransType: transferType },
          ...{ FVestOnWay: bill.transitAtReceiver ? 'B' : 'A', ...transferSides(form, org, toOrg) },
        };
  const rows = bill.lines.map((line) => ({
    line,
    cells: [...goodsCells(state, line), toOrg === undefined ? otherCells(line) : transferCells(line, bill, toOrg)],
  }));
  return { header, entries: [rows] };
}
