# 存货收发存汇总表 (stock): one row for each material, lot, stock status, warehouse and further dimension, in each accounting organisation and period.
# `orgs` selects accounting organisations. Amounts are in each one's own currency.
# The report shows warehouses, stock organisations and owners by name. A `_code` column has the code, where the name belongs to only one warehouse or organisation.
report: HS_INOUTSTOCKSUMMARYRPT
table: stock_summary
model:
  FACCTGSYSTEMID: { FNumber: KJHSTX01_SYS }
  FACCTGORGID: { FNumber: '{org}' }
  FACCTPOLICYID: { FNumber: '{policy}' }
  FYear: '{year}'
  FPeriod: '{period}'
  FENDYEAR: '{year}'
  FEndPeriod: '{period}'
  FCOMBOTotalType: '3'
key: [FMATERIALBASEID, FLOTNO, FSTOCKSTATUSNAME, FSTOCKId]
dimensions: [FSTOCKORGNAME, FOWNERNAME, FSTOCKPLACENAME, FASSIPROPNAME, FBOMNO, FPLANNO, FACCTGRANGEID]
codes: { FSTOCKORGNAME: organisation, FOWNERNAME: organisation, FSTOCKId: warehouse }
blankInTotals: [FSTOCKSTATUSNAME]
fields:
  period: shared
  organisation: shared
  FMATERIALBASEID: code 物料编码
  FMATERIALNAME: text 物料名称
  FMODEL: longtext 规格型号
  FMATERIALGROUP: text 物料分组
  FLOTNO: text 批号
  FSTOCKSTATUSNAME: code 库存状态
  FSTOCKId: text 仓库
  FSTOCKId_code: code 仓库编码
  FSTOCKORGNAME: text 库存组织
  FSTOCKORGNAME_code: code 库存组织编码
  FOWNERNAME: text 货主
  FOWNERNAME_code: code 货主编码
  FSTOCKPLACENAME: text 仓位
  FASSIPROPNAME: text 辅助属性
  FBOMNO: text BOM版本
  FPLANNO: text 计划跟踪号
  FACCTGRANGEID: text 核算范围
  FUNITNAME: code 基本单位
  FINITQty: decimal 期初数量
  FINITPrice: decimal 期初单价
  FINITAmount: decimal 期初金额
  FRECEIVEQty: decimal 本期收入数量
  FRECEIVEPrice: decimal 本期收入单价
  FRECEIVEAmount: decimal 本期收入金额
  FSENDQty: decimal 本期发出数量
  FSENDPrice: decimal 本期发出单价
  FSENDAmount: decimal 本期发出金额
  FENDQty: decimal 期末数量
  FENDPrice: decimal 期末单价
  FENDAmount: decimal 期末金额
required: [FMATERIALBASEID, FSTOCKSTATUSNAME, FUNITNAME, FENDQty]
indexes: [FMATERIALBASEID]
totals:
  by: [org_code, FSTOCKId]
  sums:
    FINITQty: [FUNITNAME]
    FINITAmount: [org_code]
    FRECEIVEQty: [FUNITNAME]
    FRECEIVEAmount: [org_code]
    FSENDQty: [FUNITNAME]
    FSENDAmount: [org_code]
    FENDQty: [FUNITNAME]
    FENDAmount: [org_code]
ifNamed:
  model: { FACCTPOLICYID: { FNumber: KJZC01_SYS } }
