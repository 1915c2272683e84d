/** 存货收发存汇总表, worked out from movements. */
import { cycle, type Random } from '../random.js';
import { NO_ROWS, numberIn, periodOf, sumOf, type Report, type ReportRow } from './display.js';

export interface Movement {
  period: string;
  /** Says which material, lot and warehouse. */
  item: number;
  /** In hundredths. Negative for an issue. */
  quantity: bigint;
}

const ITEMS = 24;
const STAGES = ['FINIT', 'FRECEIVE', 'FSEND', 'FEND'];
const SUMMED = STAGES.flatMap((stage) => [`${stage}Qty`, `${stage}Amount`]);

function itemOf(item: number): ReportRow {
  const material = item >> 1;
  return {
    FMATERIALBASEID: `1.01.${String(material + 1).padStart(4, '0')}`,
    FMATERIALNAME: `${cycle(['绿茶', '红茶', '乌龙茶', '茶具'], material)} ${material + 1} 号`,
    FMODEL: material % 2 ? '' : '250g/罐',
    FMATERIALGROUP: '成品',
    FLOTNO: material % 3 ? '' : `L${2000 + item}`,
    FSTOCKSTATUSNAME: '可用',
    FUNITNAME: cycle(['罐', '箱'], material),
    FSTOCKId: cycle(['成品仓', '门店仓'], item),
  };
}

export function seedMovements(periods: string[], random: Random): Movement[] {
  return periods.flatMap((period) =>
    Array.from({ length: ITEMS }, (_, item) => [
      { period, item, quantity: BigInt(random.between(0, 3000) * 100) },
      { period, item, quantity: BigInt(random.between(0, 2000) * -100) },
    ]).flat(),
  );
}

export function stockSummary(movements: Movement[]): Report {
  function rowOf(item: number, period: string): ReportRow {
    const price = BigInt(1250 + 10 * item);
    const sum = (keep: (movement: Movement) => boolean): bigint =>
      movements.filter((one) => one.item === item && keep(one)).reduce((total, { quantity }) => total + quantity, 0n);
    const quantities = [
      sum((one) => one.period < period),
      sum((one) => one.period === period && one.quantity > 0n),
      -sum((one) => one.period === period && one.quantity < 0n),
      sum((one) => one.period <= period),
    ];
    const row = itemOf(item);
    for (const [index, quantity] of quantities.entries()) {
      const stage = STAGES[index]!;
      Object.assign(row, {
        [`${stage}Qty`]: quantity,
        [`${stage}Price`]: quantity ? price : '',
        [`${stage}Amount`]: (quantity * price) / 100n,
      });
    }
    return row;
  }

  return {
    // The last two are taken, and stay empty.
    columns: [...Object.keys(rowOf(0, '')), 'FMaterialId', 'FStockName'],
    trimsZeros: true,
    run(model) {
      const period = periodOf(model.fyear, model.fperiod);
      const books = [model.facctgsystemid, model.facctgorgid, model.facctpolicyid].map(numberIn);
      const items = [...new Set(movements.filter((one) => one.period <= period).map(({ item }) => item))];
      if (String(books) !== 'KJHSTX01_SYS,100,KJZC01_SYS' || items.length === 0) return NO_ROWS;
      const real = items.map((item) => rowOf(item, period));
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
