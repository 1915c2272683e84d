-- A kit's own line is among the counted lines only where it alone carries the money. Its parts are then left out.
CASE WHEN l.row_type = 'Son' AND l.amount_with_tax = 0 THEN NOT EXISTS (
  SELECT 1 FROM {each} kit WHERE kit.bill_id = l.bill_id AND kit.row_type = 'Parent' AND (kit.row_id = l.parent_row_id) IS NOT FALSE
) ELSE TRUE END
