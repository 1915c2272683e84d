# 应收款汇总表 (finance): one row for each customer and currency, in each settling organisation and period.
# It counts audited bills, also those of internal customers, and no estimates. `orgs` selects organisations.
# Amounts that end in `FOR` are in the row's currency, and the others in the organisation's own.
report: AR_SumReport
table: receivable_summary
model:
  FCONTACTUNITTYPE: BD_Customer
  FSettleOrgLst: '{orgId}'
  FUSEDATE: true
  FBeginDate: '{firstDay}'
  FEndDate: '{lastDay}'
  FOutSettle: true
  FInSettle: true
  FNOAUDIT: false
  FShowLocal: true
  FIncludePayEvaluate: false
  FIncludePayEvaluate_New: false
key: [FCONTACTUNITNUMBER, FCURRENCYFORNAME]
blankInTotals: [FCONTACTUNITNAME]
addsUp: [] # how its total rows treat several currencies is not known
fields:
  period: shared
  organisation: shared
  FCONTACTUNITNUMBER: code 往来单位编码
  FCONTACTUNITNAME: text 往来单位名称
  FCURRENCYFORNAME: code 币别
  FINITAMOUNTFOR: decimal 期初余额
  FAMOUNTFOR: decimal 本期应收
  FREALAMOUNTFOR: decimal 本期收款
  FOFFAMOUNTFOR: decimal 本期冲销额
  FLEFTAMOUNTFOR: decimal 期末余额
  FINITAMOUNT: decimal 期初余额（本位币）
  FAMOUNT: decimal 本期应收（本位币）
  FREALAMOUNT: decimal 本期收款（本位币）
  FOFFAMOUNT: decimal 本期冲销额（本位币）
  FLEFTAMOUNT: decimal 期末余额（本位币）
required: [FCONTACTUNITNUMBER, FCONTACTUNITNAME, FCURRENCYFORNAME, FLEFTAMOUNTFOR]
indexes: [FCONTACTUNITNUMBER]
totals:
  by: [org_code]
  sums:
    FINITAMOUNTFOR: [FCURRENCYFORNAME]
    FAMOUNTFOR: [FCURRENCYFORNAME]
    FREALAMOUNTFOR: [FCURRENCYFORNAME]
    FOFFAMOUNTFOR: [FCURRENCYFORNAME]
    FLEFTAMOUNTFOR: [FCURRENCYFORNAME]
