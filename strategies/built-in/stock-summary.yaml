# 存货收发存汇总表 (stock): one row for each material, lot, stock status and warehouse in each period.
# Set your accounting organisation under `model`. If its stock has more dimensions, add their columns to `key`.
# init: model: { FACCTGORGID: { FNumber: '100' } }
report: HS_INOUTSTOCKSUMMARYRPT
table: stock_summary
model:
  FACCTGSYSTEMID: { FNumber: KJHSTX01_SYS }
  FACCTGORGID: { FNumber: '100' }
  FACCTPOLICYID: { FNumber: KJZC01_SYS }
  FYear: '{year}'
  FPeriod: '{period}'
  FENDYEAR: '{year}'
  FEndPeriod: '{period}'
  FCOMBOTotalType: '3'
key: [FMATERIALBASEID, FLOTNO, FSTOCKSTATUSNAME, FSTOCKId]
blankInTotals: [FSTOCKSTATUSNAME]
columns:
  period: { from: period, length: 7, label: 会计期间 }
  period_start: { from: period_start, label: 期间首日 }
  row_key: { from: row_key, label: 行标识 }
  FMATERIALBASEID: { from: FMATERIALBASEID, length: 100, label: 物料编码 }
  FMATERIALNAME: { from: FMATERIALNAME, optional: true, label: 物料名称 }
  FMODEL: { from: FMODEL, type: longtext, optional: true, label: 规格型号 }
  FMATERIALGROUP: { from: FMATERIALGROUP, optional: true, label: 物料分组 }
  FLOTNO: { from: FLOTNO, optional: true, label: 批号 }
  FSTOCKSTATUSNAME: { from: FSTOCKSTATUSNAME, length: 100, label: 库存状态 }
  FSTOCKId: { from: FSTOCKId, optional: true, label: 仓库 }
  FUNITNAME: { from: FUNITNAME, length: 100, label: 基本单位 }
  FINITQty: { from: FINITQty, type: decimal, optional: true, label: 期初数量 }
  FINITPrice: { from: FINITPrice, type: decimal, optional: true, label: 期初单价 }
  FINITAmount: { from: FINITAmount, type: decimal, optional: true, label: 期初金额 }
  FRECEIVEQty: { from: FRECEIVEQty, type: decimal, optional: true, label: 本期收入数量 }
  FRECEIVEPrice: { from: FRECEIVEPrice, type: decimal, optional: true, label: 本期收入单价 }
  FRECEIVEAmount: { from: FRECEIVEAmount, type: decimal, optional: true, label: 本期收入金额 }
  FSENDQty: { from: FSENDQty, type: decimal, optional: true, label: 本期发出数量 }
  FSENDPrice: { from: FSENDPrice, type: decimal, optional: true, label: 本期发出单价 }
  FSENDAmount: { from: FSENDAmount, type: decimal, optional: true, label: 本期发出金额 }
  FENDQty: { from: FENDQty, type: decimal, label: 期末数量 }
  FENDPrice: { from: FENDPrice, type: decimal, optional: true, label: 期末单价 }
  FENDAmount: { from: FENDAmount, type: decimal, optional: true, label: 期末金额 }
indexes: [FMATERIALBASEID]
totals:
  by: [FSTOCKId]
  sums:
    FINITQty: [FUNITNAME]
    FINITAmount: []
    FRECEIVEQty: [FUNITNAME]
    FRECEIVEAmount: []
    FSENDQty: [FUNITNAME]
    FSENDAmount: []
    FENDQty: [FUNITNAME]
    FENDAmount: []
