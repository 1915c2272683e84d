/*
label: { en: Trial balance, zh: 试算平衡表 }
meaning:
  en: One row for each book, period and leaf account, from posted vouchers, in the book's own currency. A credit balance is negative, so a book's balances add up to 0. Adjustment periods are left out.
  zh: 每个账簿、期间和明细科目一行，来自已过账凭证，以账簿的本位币计。贷方余额为负数，因此一个账簿的余额合计为 0。不含调整期。
key: [book, period, account]
date: period
report:
  columns: [account, book, opening, debit, credit, closing]
  chart: { of: closing, by: account }
indexes: [[period], [account, period], [book]]
needs: [book_id, book, year, period_no, account, opening, debit, credit, closing]
sources:
  gl-balances:
    # Whether an account is a leaf can depend on the other accounts of its book.
    links: [book_id]
    fields:
      book: FAccountBookID.*
      year: FYear
      period_no: FPeriod
      account: FAccountID.*
      opening: FBeginBalance
      debit: FDebit
      credit: FCredit
      closing: FEndBalance
      year_debit: FYtdDebit
      year_credit: FYtdCredit
  account-books:
    lookup: true
    fields: { currency: FCurrencyID.* }
columns:
  book: { en: Book, zh: 账簿编码 }
  book_name: { en: Book's name, zh: 账簿名称 }
  period: { en: Period, zh: 会计期间, note: { en: As 2026-03, zh: 如 2026-03 } }
  account: { en: Account, zh: 科目编码 }
  account_name: { en: Account's name, zh: 科目名称 }
  currency: { en: Book's own currency, zh: 记账本位币 }
  currency_name: { en: Currency's name, zh: 币别名称 }
  opening: { en: Opening balance, zh: 期初余额, type: decimal, per: currency, apart: [book, period] }
  debit: { en: Debits, zh: 本期借方, type: decimal, per: currency, apart: [book] }
  credit: { en: Credits, zh: 本期贷方, type: decimal, per: currency, apart: [book] }
  closing: { en: Closing balance, zh: 期末余额, type: decimal, per: currency, apart: [book, period] }
  year_debit: { en: Debits of the year so far, zh: 本年累计借方, type: decimal, per: currency, apart: [book, period] }
  year_credit: { en: Credits of the year so far, zh: 本年累计贷方, type: decimal, per: currency, apart: [book, period] }
*/
SELECT MIN(l.form) AS form, MIN(l.bill_id) AS bill_id, l.book, MAX(l.book_name) AS book_name,
  CONCAT(l.year, '-', LPAD(l.period_no, 2, '0')) AS period, l.account, MAX(l.account_name) AS account_name,
  MAX(b.currency) AS currency, MAX(b.currency_name) AS currency_name,
  SUM(l.opening) AS opening, SUM(l.debit) AS debit, SUM(l.credit) AS credit, SUM(l.closing) AS closing,
  SUM(l.year_debit) AS year_debit, SUM(l.year_credit) AS year_credit
FROM {gl-balances} l
LEFT JOIN {account-books} b ON b.bill_id = l.book_id
GROUP BY l.book_id, l.book, l.year, l.period_no, l.account
