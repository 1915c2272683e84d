/** 存货收发存汇总表, worked out from the company's movements. It covers the goods that an accounting organisation owns. */
import type { BaseKind } from '../base-data.js';
import { share } from '../company/amounts.js';
import { periodOf as periodOfDay } from '../company/calendar.js';
import { baseUnitId, binId, materialId, orgId, ownerId, statusId, warehouseId } from '../company/forms/cells.js';
import type { Book, Holding } from '../company/model.js';
import type { State } from '../company/state.js';
import { bookHolding, costOf, crossesBooks, isReceipt, movesOf } from '../company/stock.js';
import { BOOKS, orgOf } from '../company/structure.js';
import { idAt } from '../fields.js';
import type { Cell } from '../values.js';
import { isOn, NO_ROWS, numberIn, periodOf, sumOf, type Report, type ReportRow } from './display.js';

const STAGES = ['FINIT', 'FRECEIVE', 'FSEND', 'FEND'];
const SUMMED = STAGES.flatMap((stage) => [`${stage}Qty`, `${stage}Amount`]);
const DIMENSIONS = [
  ...[
    'FMATERIALBASEID',
    'FMATERIALNAME',
    'FMODEL',
    'FMATERIALGROUP',
    'FLOTNO',
    'FSTOCKSTATUSNAME',
    'FUNITNAME',
    'FSTOCKId',
  ],
  ...['FOWNERNAME', 'FSTOCKORGNAME', 'FSTOCKPLACENAME', 'FASSIPROPNAME', 'FBOMNO', 'FPLANNO', 'FACCTGRANGEID'],
] as const;

function dimensionsOf({ tenant }: State, holding: Holding): ReportRow {
  const text = (kind: BaseKind, id: Cell, key = 'fname'): string =>
    ((tenant.attribute(kind, id, key) ?? '') as string).trim();
  const material = materialId(holding.material, 0);
  const property = (kind: BaseKind, key: string): string =>
    text(kind, tenant.attribute('properties', holding.properties, key));
  return {
    FMATERIALBASEID: text('material', material, 'fnumber'),
    FMATERIALNAME: text('material', material),
    FMODEL: text('material', material, 'fspecification'),
    FMATERIALGROUP: text('materialGroup', idAt('materialGroup', holding.material)),
    FLOTNO: text('lot', holding.lot, 'fnumber'),
    FSTOCKSTATUSNAME: text('stockStatus', statusId(holding)),
    FUNITNAME: text('unit', baseUnitId(holding.material)),
    FSTOCKId: text('stock', warehouseId(holding)),
    FOWNERNAME: text('org', ownerId(holding)),
    FSTOCKORGNAME: text('org', orgId(orgOf(holding))),
    FSTOCKPLACENAME: text('bin', tenant.attribute('location', binId(holding), 'ff100004')),
    FASSIPROPNAME: [property('colour', 'ff100001'), property('size', 'ff100002')].filter(Boolean).join(';'),
    ...{ FBOMNO: '', FPLANNO: '', FACCTGRANGEID: '默认核算范围' },
  };
}

type Figures = Record<string, bigint>;

/** Without the transfers inside the book, a row's opening and closing are still what it held. */
function figuresOf(state: State, book: Book, period: string, withoutInner: boolean): Map<Holding, Figures> {
  const rows = new Map<Holding, Figures>();
  for (const bill of state.counted()) {
    const when = periodOfDay(bill.day);
    for (const move of when <= period ? movesOf(bill) : []) {
      if (bookHolding(move.holding) !== book) continue;
      const figures = rows.get(move.holding) ?? Object.fromEntries(SUMMED.map((key) => [key, 0n]));
      rows.set(move.holding, figures);
      const add = (stage: string, sign: bigint): void => {
        figures[`${stage}Qty`]! += sign * move.quantity;
        figures[`${stage}Amount`]! += sign * costOf(move);
      };
      add('FEND', 1n);
      if (when < period) add('FINIT', 1n);
      else if (withoutInner && bill.kind === 'transfer' && !crossesBooks(move.line)) continue;
      else if (isReceipt(move)) add('FRECEIVE', 1n);
      else add('FSEND', -1n);
    }
  }
  return rows;
}

function withPrices(figures: Figures): ReportRow {
  const price = (stage: string): bigint | string => {
    const [quantity, amount = 0n] = [figures[`${stage}Qty`], figures[`${stage}Amount`]];
    return quantity ? share(amount, 100n, quantity) : '';
  };
  return { ...figures, ...Object.fromEntries(STAGES.map((stage) => [`${stage}Price`, price(stage)])) };
}

export function stockSummary(state: State | undefined): Report {
  return {
    // The last two are taken, and stay empty.
    columns: [...DIMENSIONS, ...SUMMED, ...STAGES.map((stage) => `${stage}Price`), 'FMaterialId', 'FStockName'],
    trimsZeros: true,
    run(model) {
      const period = periodOf(model.fyear, model.fperiod);
      const book = BOOKS.find(
        ({ org }) => state?.tenant.attribute('org', orgId(org), 'fnumber') === numberIn(model.facctgorgid),
      );
      const rules = [model.facctgsystemid, model.facctpolicyid].map(numberIn);
      if (!state || !book || String(rules) !== 'KJHSTX01_SYS,KJZC01_SYS' || period < state.firstPeriod) return NO_ROWS;
      const real = [...figuresOf(state, book, period, isOn(model.fchxnocostallot))]
        .filter(([, figures]) => Object.values(figures).some(Boolean))
        .sort(([a], [b]) => a.material - b.material)
        .map(([holding, figures]) => ({ ...dimensionsOf(state, holding), ...withPrices(figures) }));
      const total = (rows: ReportRow[], FMATERIALBASEID = ''): ReportRow => ({
        FMATERIALBASEID,
        FSTOCKSTATUSNAME: '',
        ...sumOf(rows, SUMMED),
      });
      if (String(model.fcombototaltype) === '3') return { real, laidOut: [...real, total(real)] };
      const withSubtotals = [...new Set(real.map((row) => row.FMATERIALBASEID as string))].flatMap((material) => {
        const rows = real.filter((row) => row.FMATERIALBASEID === material);
        return [...rows, total(rows, material)];
      });
      return { real, laidOut: [...withSubtotals, total(real)] };
    },
  };
}
