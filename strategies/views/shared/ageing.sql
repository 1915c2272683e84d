-- An invoice is due by the rows of its plan. One that has no plan is due as a whole, on its header's date.
SELECT IF(l.account_type = '2', 'estimate', l.kind) AS kind, l.form, l.bill_id, l.bill_no, l.line_id, l.date, LEFT(l.date, 7) AS month,
  COALESCE(l.due_date, l.date) AS due_date, l.org, l.org_name, l.party_type, l.party, l.party_name, l.party_id,
  l.currency, l.currency_name, l.base_currency, l.base_currency_name,
  IF(l.account_type = '2', 0, l.sign * l.open_amount) AS open_amount,
  IF(l.account_type = '2', l.open_amount, 0) AS estimated_amount,
  -- At the bill's own rate, whichever way round Kingdee quotes it.
  IF(l.account_type = '2', 0, ROUND(l.sign * l.open_amount * l.base_amount / NULLIF(l.amount, 0), 2)) AS open_base_amount
FROM {each} l
