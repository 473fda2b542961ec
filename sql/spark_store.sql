-- What DuckDB keeps of baskets that stay in Spark.

-- name: spellings
SELECT position AS raw, {item} AS item, keyed_rows, all_rows FROM {spelled}

-- name: provisional
SELECT raw, min(raw) OVER (PARTITION BY item) AS item_id FROM {spellings} WHERE item IS NOT NULL

-- name: known
SELECT raw, item_id FROM ({ids}) WHERE item_id IS NOT NULL

-- name: add_sold
-- An item's rows are an upper bound on its baskets, which is all that a run needs.
INSERT INTO {g}.sold_items (item_id, baskets)
SELECT item_id, least(sum(keyed_rows), {baskets})
FROM {spellings} JOIN ({ids}) USING (raw)
WHERE item_id IS NOT NULL AND keyed_rows > 0
GROUP BY item_id

-- name: set_mark
-- The mark is rolled back with its load, and the next load replaces the table.
COMMENT ON TABLE {g}.basket_attributes IS {mark}

-- name: mark
SELECT comment FROM duckdb_tables()
WHERE database_name = $catalog AND lower(schema_name) = lower($schema) AND table_name = 'basket_attributes'
