-- Each transfer-out's materials, with what was received and lost of them.
--
-- Lines are added up in their own units first, and then converted to the base unit at the transfer-out's rate. So a
-- rounded rate leaves no remainder, and a receipt needs no base quantity unless it is in another unit.
-- SQL_BIG_RESULT sorts, which beats a temporary table of groups.
SELECT SQL_BIG_RESULT out_no, lone_bill, direction, material, to_unit AS unit,
  -- A number to join by. MySQL will not index long texts in a derived table, and then compares every pair of rows.
  CRC32(CONCAT_WS(' ', out_no, material)) AS slot,
  CAST(SUM(sent * times / per) AS DECIMAL(38,10)) AS sent,
  CAST(SUM(received * times / per) AS DECIMAL(38,10)) AS received,
  CAST(SUM(lost * times / per) AS DECIMAL(38,10)) AS lost,
  CAST(SUM((sent - received - lost) * times / per) AS DECIMAL(38,10)) AS rest,
  MIN(first_out) AS first_out, MAX(last_out) AS last_out, MIN(first_in) AS first_in, MAX(last_in) AS last_in,
  MIN(first_source) <> MAX(last_source) AS has_several_sources
FROM (
  SELECT SQL_BIG_RESULT out_no, lone_bill, direction, material,
    COALESCE(SUM(sent), 0) AS sent, COALESCE(SUM(received), 0) AS received, COALESCE(SUM(lost), 0) AS lost,
    MIN(out_id) AS first_out, MAX(out_id) AS last_out, MIN(in_id) AS first_in, MAX(in_id) AS last_in,
    MIN(source) AS first_source, MAX(source) AS last_source,
    {shared/unit_rate}
  FROM (
    -- A bill that has no number to be matched by stays apart from all others.
    SELECT l.bill_no AS out_no, IF(l.bill_no IS NULL, -l.bill_id, 0) AS lone_bill, l.direction, l.material,
      l.qty AS sent, 0 AS received, 0 AS lost, l.line_id AS out_id, NULL AS in_id, COALESCE(l.source_no, '') AS source,
      1 AS is_first, l.unit, l.base_unit, l.qty, IF(l.base_unit IS NULL, NULL, NULLIF(l.base_qty, 0)) AS base_qty
    FROM {transfer-out} l
    UNION ALL
    SELECT l.source_no, IF(l.source_no IS NULL, l.bill_id, 0), l.direction, l.material,
      0, l.qty, l.lost_qty, NULL, l.line_id, NULL,
      0, l.unit, l.base_unit, l.qty, IF(l.base_unit IS NULL, NULL, NULLIF(l.base_qty, 0))
    FROM {transfer-in} l
  ) each_line
  GROUP BY out_no, lone_bill, direction, material, unit
) each_unit
GROUP BY out_no, lone_bill, direction, material, to_unit
