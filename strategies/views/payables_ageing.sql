/*
label: { en: Payables by age, zh: 应付账龄 }
meaning:
  en: One row for each amount that is unsettled today, by its due date. Money that was paid and not yet matched is negative, so a party's rows add up to what it is owed. Estimates are apart. Your own organisations count as parties too.
  zh: 今天尚未核销的每笔金额一行，按到期日列示。已付出但未核销的款项为负数，因此一个往来单位各行之和就是应付给它的金额。暂估单独列示。内部组织也算作往来单位。
key: [form, bill_no, line_id]
date: date
report:
  columns: [bill_no, kind, date, due_date, days_overdue, org, party, open_amount, estimated_amount, open_base_amount]
  chart: { of: open_base_amount, by: days_overdue }
indexes: [[bill_no], [date], [month], [due_date], [party], [party_name]]
needs: [bill_no, date, due_date, party, account_type, currency, open_amount]
fields:
  bill_no: FBillNo
  date: FDate
  org: FSettleOrgId.*
  party: FContactUnit.*
  party_type: FContactUnitType
  currency: FCurrencyID.*
  base_currency: FMainBookStdCurrId.*
  open_amount: FNotVerificateAmount
sources:
  payables:
    fields:
      party: FSupplierID.*
      party_type: null
      account_type: FSetAccountType
      due_date: FEndDate_H
      open_amount: FNoReceiveAmount
      amount: FAllAmountFor_D
      base_amount: FAllAmount_D
    constants: { kind: invoice, sign: 1, party_type: BD_Supplier, needs_no_plan: 1 }
  payable-plans:
    fields:
      party: FSupplierID.*
      party_type: null
      account_type: FSetAccountType
      due_date: FEndDate
      amount: FPayAmountFor
      base_amount: FPayAmount
    constants: { kind: invoice, sign: 1, party_type: BD_Supplier }
  other-payables:
    fields: { due_date: FEndDate_H, open_amount: FNotWrittenOffAmountFor, amount: FTotalAmountFor, base_amount: FTotalAmount }
    constants: { kind: other, sign: 1 }
  payments:
    fields: { base_currency: FMainBookId.*, amount: FPayTotalAmountFor, base_amount: FPayTotalAmount }
    constants: { kind: payment, sign: -1 }
  payment-refunds:
    fields: { base_currency: FMainBookCurrId.*, amount: FRefundAmountFor, base_amount: FRefundAmount }
    constants: { kind: refund, sign: 1 }
columns:
  kind:
    en: Kind of amount
    zh: 款项种类
    codes:
      invoice: { en: A payable, zh: 应付单, note: { en: One instalment of it. A red-letter one is negative, zh: 其中的一期付款计划，红字为负数 } }
      estimate: { en: An estimated payable, zh: 暂估应付 }
      other: { en: Another payable, zh: 其他应付 }
      payment: { en: Money paid and not yet matched, zh: 未核销的付款 }
      refund: { en: Money got back and not yet matched, zh: 未核销的付款退款 }
  form: { en: Kingdee's form, zh: 表单标识 }
  bill_no: { en: Bill number, zh: 单据编号 }
  line_id: { en: Line's internal id, zh: 分录内码, type: id }
  date: { en: Date, zh: 日期, type: date }
  month: { en: Month, zh: 月份, note: { en: As 2026-03, zh: 如 2026-03 } }
  due_date: { en: Due date, zh: 到期日, type: date }
  days_overdue: { en: Days overdue, zh: 逾期天数, note: { en: Negative before it is due, zh: 未到期为负数 }, type: integer, daysSince: due_date }
  org: { en: Settling organisation, zh: 结算组织编码 }
  org_name: { en: Settling organisation's name, zh: 结算组织名称 }
  party_type:
    en: Kind of party
    zh: 往来单位类型
    codes:
      BD_Customer: { en: A customer, zh: 客户 }
      BD_Supplier: { en: A supplier, zh: 供应商 }
      BD_Empinfo: { en: An employee, zh: 员工 }
      BD_Department: { en: A department, zh: 部门 }
      FIN_OTHERS: { en: Another party, zh: 其他往来单位 }
  party: { en: Party, zh: 往来单位编码 }
  party_name: { en: Party's name, zh: 往来单位名称 }
  party_id: { en: Party's internal id, zh: 往来单位内码, type: id }
  currency: { en: Bill's currency, zh: 币别 }
  currency_name: { en: Currency's name, zh: 币别名称 }
  open_amount: { en: Unsettled amount, zh: 未核销金额, note: { en: 0 for an estimate, zh: 暂估为 0 }, type: decimal, per: currency }
  estimated_amount: { en: Unsettled estimate, zh: 未核销暂估金额, type: decimal, per: currency, from: [open_amount] }
  base_currency: { en: Base currency, zh: 本位币, note: { en: The organisation's own, zh: 组织的记账本位币 } }
  base_currency_name: { en: Base currency's name, zh: 本位币名称 }
  open_base_amount: { en: Unsettled base amount, zh: 未核销金额（本位币）, note: { en: At its bill's rate, zh: 按单据汇率 }, type: decimal, per: base_currency, from: [open_amount, amount, base_amount] }
*/
{shared/ageing}
WHERE (l.open_amount <> 0) IS NOT FALSE
  AND (l.needs_no_plan IS NULL OR NOT EXISTS (SELECT 1 FROM {payable-plans} p WHERE p.bill_id = l.bill_id))
