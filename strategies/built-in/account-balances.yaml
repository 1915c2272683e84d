# 科目余额表 (finance): one row for each top-level account in each period, in one book and one currency.
# Accounts that are idle, forbidden or at zero are included.
# Set your book under `model`. `FBALANCELEVEL: 2` adds sub-accounts, which overlap their parents, so never add both up.
# init: model: { FACCTBOOKID: { FNumber: '001' } }
report: GL_RPT_AccountBalance
table: account_balance
model:
  FACCTBOOKID: { FNumber: '001' }
  FCURRENCY: '1'
  FSTARTYEAR: '{year}'
  FSTARTPERIOD: '{period}'
  FENDYEAR: '{year}'
  FENDPERIOD: '{period}'
  FBALANCELEVEL: '1'
  FDETAILSHOWACCT: true
  FBALANCEZERO: true
  FPERIODNOBALANCE: true
  FYEARNOBALANCE: true
  FFORBIDBALANCE: true
  FNOBUSINESS: false
key: [FBALANCEID, FDETAILNUMBER]
columns:
  period: { from: period, length: 7, label: 会计期间 }
  period_start: { from: period_start, label: 期间首日 }
  row_key: { from: row_key, label: 行标识 }
  FBALANCEID: { from: FBALANCEID, length: 100, label: 科目编码 }
  FBALANCENAME: { from: FBALANCENAME, optional: true, label: 科目名称 }
  FDETAILNUMBER: { from: FDETAILNUMBER, optional: true, label: 核算维度编码 }
  FDETAILNAME: { from: FDETAILNAME, optional: true, label: 核算维度名称 }
  FBEGINDEBIT: { from: FBEGINDEBIT, type: decimal, optional: true, label: 期初余额（借方） }
  FBEGINCREDIT: { from: FBEGINCREDIT, type: decimal, optional: true, label: 期初余额（贷方） }
  FDEBIT: { from: FDEBIT, type: decimal, optional: true, label: 本期发生（借方） }
  FCREDIT: { from: FCREDIT, type: decimal, optional: true, label: 本期发生（贷方） }
  FYTDDEBIT: { from: FYTDDEBIT, type: decimal, optional: true, label: 本年累计（借方） }
  FYTDCREDIT: { from: FYTDCREDIT, type: decimal, optional: true, label: 本年累计（贷方） }
  FENDDEBIT: { from: FENDDEBIT, type: decimal, label: 期末余额（借方） }
  FENDCREDIT: { from: FENDCREDIT, type: decimal, label: 期末余额（贷方） }
indexes: [FBALANCEID]
totals:
  by: [FBALANCEID]
  sums:
    FBEGINDEBIT: [FBALANCEID, FDETAILNUMBER]
    FBEGINCREDIT: [FBALANCEID, FDETAILNUMBER]
    FDEBIT: [FBALANCEID, FDETAILNUMBER]
    FCREDIT: [FBALANCEID, FDETAILNUMBER]
    FYTDDEBIT: [FBALANCEID, FDETAILNUMBER]
    FYTDCREDIT: [FBALANCEID, FDETAILNUMBER]
    FENDDEBIT: [FBALANCEID, FDETAILNUMBER]
    FENDCREDIT: [FBALANCEID, FDETAILNUMBER]
