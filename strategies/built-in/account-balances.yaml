# 科目余额表 (finance): one row for each top-level account in each book and period.
# Amounts are in the book's own currency, and cover the postings in every currency. Accounts that are idle, forbidden or at zero are included.
# `orgs` selects books. In `model`, `FBALANCELEVEL: 2` adds sub-accounts, which overlap their parents, so never add both up.
# A `model` that names one book under `FACCTBOOKID` reads only the currency whose id is under `FCURRENCY`, 1 by default.
report: GL_RPT_AccountBalance
table: account_balance
model:
  FACCTBOOKID: { FNumber: '{book}' }
  FCURRENCY: '0' # all currencies, which fills the LOCAL columns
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
fields:
  period: shared
  book_id: id 账簿内码
  book_code: code 账簿编码
  book_name: text 账簿名称
  currency_code: code 本位币编码
  FBALANCEID: code 科目编码
  FBALANCENAME: text 科目名称
  FDETAILNUMBER: text 核算维度编码
  FDETAILNAME: text 核算维度名称
  FBEGINDEBIT: { from: FBEGINDEBITLOCAL, type: decimal, label: 期初余额（借方） }
  FBEGINCREDIT: { from: FBEGINCREDITLOCAL, type: decimal, label: 期初余额（贷方） }
  FDEBIT: { from: FDEBITLOCAL, type: decimal, label: 本期发生（借方） }
  FCREDIT: { from: FCREDITLOCAL, type: decimal, label: 本期发生（贷方） }
  FYTDDEBIT: { from: FYTDDEBITLOCAL, type: decimal, label: 本年累计（借方） }
  FYTDCREDIT: { from: FYTDCREDITLOCAL, type: decimal, label: 本年累计（贷方） }
  FENDDEBIT: { from: FENDDEBITLOCAL, type: decimal, label: 期末余额（借方） }
  FENDCREDIT: { from: FENDCREDITLOCAL, type: decimal, label: 期末余额（贷方） }
required: [FBALANCEID, FENDDEBITLOCAL, FENDCREDITLOCAL]
indexes: [FBALANCEID]
totals:
  by: [book_code, FBALANCEID]
  sums:
    FBEGINDEBIT: [book_code, FBALANCEID, FDETAILNUMBER]
    FBEGINCREDIT: [book_code, FBALANCEID, FDETAILNUMBER]
    FDEBIT: [book_code, FBALANCEID, FDETAILNUMBER]
    FCREDIT: [book_code, FBALANCEID, FDETAILNUMBER]
    FYTDDEBIT: [book_code, FBALANCEID, FDETAILNUMBER]
    FYTDCREDIT: [book_code, FBALANCEID, FDETAILNUMBER]
    FENDDEBIT: [book_code, FBALANCEID, FDETAILNUMBER]
    FENDCREDIT: [book_code, FBALANCEID, FDETAILNUMBER]
ifNamed:
  model: { FCURRENCY: '1' }
  columns:
    FBEGINDEBIT: { from: FBEGINDEBIT, type: decimal, optional: true, label: 期初余额（借方） }
    FBEGINCREDIT: { from: FBEGINCREDIT, type: decimal, optional: true, label: 期初余额（贷方） }
    FDEBIT: { from: FDEBIT, type: decimal, optional: true, label: 本期发生（借方） }
    FCREDIT: { from: FCREDIT, type: decimal, optional: true, label: 本期发生（贷方） }
    FYTDDEBIT: { from: FYTDDEBIT, type: decimal, optional: true, label: 本年累计（借方） }
    FYTDCREDIT: { from: FYTDCREDIT, type: decimal, optional: true, label: 本年累计（贷方） }
    FENDDEBIT: { from: FENDDEBIT, type: decimal, label: 期末余额（借方） }
    FENDCREDIT: { from: FENDCREDIT, type: decimal, label: 期末余额（贷方） }
