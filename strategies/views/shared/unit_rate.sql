-- For a group of lines in one unit: `per` of that unit are `times` of `to_unit`. The first bill's lines decide, if there are any.
COALESCE(IF(MAX(is_first), MAX(IF(is_first AND base_qty IS NOT NULL AND qty <> 0, base_unit, NULL)),
  MAX(IF(base_qty IS NOT NULL AND qty <> 0, base_unit, NULL))), unit) AS to_unit,
COALESCE(IF(MAX(is_first), SUM(IF(is_first AND qty <> 0, ABS(base_qty), NULL)),
  SUM(IF(qty <> 0, ABS(base_qty), NULL))), 1) AS times,
COALESCE(IF(MAX(is_first), SUM(IF(is_first AND base_qty IS NOT NULL AND qty <> 0, ABS(qty), NULL)),
  SUM(IF(base_qty IS NOT NULL AND qty <> 0, ABS(qty), NULL))), 1) AS per
