-- From a DataFrame to numbered baskets, in Spark's own SQL. The counting is in `count/`.

-- name: rows
-- The checksums add up to a number that changes with any row. Their 32 bits leave room for the sum.
(
    SELECT *, shiftright(xxhash64({keys}, raw, raw IS NULL{kept}), 32) AS checksum
    FROM (SELECT {cells}, {raw} AS raw FROM {source})
)

-- name: keyless
-- A key for each row, from its content. Equal rows may swap theirs, which changes nothing.
(
    SELECT *, row_number() OVER (PARTITION BY k0 ORDER BY {used}) AS k1
    FROM (SELECT *, xxhash64({used}) AS k0 FROM {source})
)

-- name: uncollated
-- Under a collation such as UTF8_LCASE, different texts would be one key or one item.
({value} COLLATE UTF8_BINARY)

-- name: text_key
-- As `load/cells.trimmed` and `load/rows.key` have it: a blank key is none, and 17.0 is 17.
CASE
    WHEN ascii({value}) BETWEEN 33 AND 126 AND ascii(right({value}, 1)) BETWEEN 33 AND 126 AND NOT endswith({value}, '.0')
    THEN {value}
    ELSE nullif(regexp_replace(
        regexp_replace({value}, r'^[\s\p{{Z}}\x{{200B}}\x{{FEFF}}]+|[\s\p{{Z}}\x{{200B}}\x{{FEFF}}]+$', ''),
        r'^(-?\d+)\.0$', '$1'
    ), '')
END

-- name: spellings
SELECT raw, count_if({keyed}) AS keyed_rows, count(*) AS all_rows, sum(if({keyed}, checksum, 0)) AS checksum
FROM {rows}
GROUP BY raw

-- name: grouped
(
    SELECT /*+ BROADCAST(dictionary) */ {keys}, collect_set(item_id) AS item_ids, sum(checksum) AS checksum{extremes}
    FROM {rows} AS source
    LEFT JOIN {dictionary} AS dictionary USING (raw)
    WHERE {keyed}
    GROUP BY {keys}
)

-- name: extremes
, min(a{i}) AS a{i}, max(a{i}) AS high{i}

-- name: varying
-- A basket in which a kept column has several values, or NULL.
, min(if(a{i} <> high{i}, {key_text}, NULL))

-- name: totals
SELECT count(*), sum(size(item_ids)), sum(checksum){varying} FROM {grouped}

-- name: itemless
SELECT DISTINCT {key_text} AS basket
FROM {rows} AS source ANTI JOIN {ids} USING (raw)
WHERE {keyed}
ORDER BY basket
LIMIT 3

-- name: cores
-- A range has a partition for each core of the cluster. Spark Connect has no other way to ask.
SELECT spark_partition_id() + 1 AS cores FROM range(100000) ORDER BY cores DESC LIMIT 1

-- name: numbered
-- The chosen baskets come first in their bucket, so that a segment's bitmaps have no gaps.
SELECT
    shiftleft(bucket, 32) + row_number() OVER (PARTITION BY bucket ORDER BY chosen DESC, {keys}) - 1 AS basket_no,
    item_ids,
    chosen,
    checksum{kept}
FROM (SELECT /*+ REPARTITION({partitions}, bucket) */ *, pmod(xxhash64({keys}), {buckets}) AS bucket FROM {grouped})

-- name: chosen
SELECT basket_no, item_ids FROM {numbered} WHERE chosen

-- name: chosen_with_kept
SELECT * FROM {numbered} WHERE chosen

-- name: key_numbers
-- A window over all rows runs in one task, so it ranks only the distinct keys.
WITH numbers AS (
    SELECT {keys}, if({all_null}, 0, dense_rank() OVER (ORDER BY {order})) AS key_no
    FROM (SELECT DISTINCT {keys} FROM {evaluated})
)
SELECT evaluated.basket_no, numbers.*
FROM {evaluated} AS evaluated
JOIN numbers ON {same_keys}

-- name: key_range
SELECT max(key_no) + 1 FROM {table}

-- name: check
SELECT
    count_if(chosen) AS baskets,
    min(if(chosen, basket_no, NULL)) AS first_basket,
    max(if(chosen, basket_no, NULL)) AS last_basket,
    sum(if(chosen, checksum, 0)) AS checksum,
    count(*) AS all_baskets,
    sum(checksum) AS whole_checksum
FROM {numbered}
