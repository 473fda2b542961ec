-- Applies a run's rules to new baskets. Baskets go in blocks of 63, with one BIGINT for each g-item
-- that has a bit for each basket, so that a few ANDs try a rule on a whole block.

-- name: longest_antecedent
SELECT coalesce(max(len(antecedent_nos)), 1) FROM {g}.rule_rows WHERE run_id = $run

-- name: slots
-- The g-items that rules mention, numbered afresh to keep each block's list of words short.
SELECT item_no, row_number() OVER (ORDER BY item_no)::INTEGER AS slot
FROM (SELECT DISTINCT unnest(antecedent_nos || consequent_nos) AS item_no FROM {g}.rule_rows WHERE run_id = $run)

-- name: slot_count
SELECT count(*) FROM {slots}

-- name: offers
-- A row for each rule and g-item of its consequent. The lower its `place`, the better the offer.
WITH slot_list AS (
    SELECT list(slot ORDER BY item_no) AS slots
    FROM {g}.run_items LEFT JOIN {slots} USING (item_no)
    WHERE run_id = $run
),
members AS (
    SELECT rule_id, item_no, slots[item_no] AS offered, {needs}
    FROM (SELECT rule_id, antecedent_nos, unnest(consequent_nos) AS item_no FROM {g}.rule_rows WHERE run_id = $run), slot_list
)
SELECT members.*, row_number() OVER (ORDER BY {by} DESC, confidence DESC, count DESC, rule_id, item_no) AS place
FROM members JOIN (FROM {g}.rules WHERE run_id = $run) USING (rule_id)

-- name: need
-- A shorter antecedent repeats its first g-item.
slots[coalesce(antecedent_nos[{i}], antecedent_nos[1])] AS need_{i}

-- name: recommend
WITH bought AS MATERIALIZED (
    SELECT {key_text} AS basket, raw FROM {rows} WHERE {keyed}
),
baskets AS MATERIALIZED (
    SELECT basket, row_number() OVER (ORDER BY TRY_CAST(basket AS BIGINT), basket) - 1 AS basket_no
    FROM (SELECT DISTINCT basket FROM bought)
),
spellings AS (
    SELECT raw, {item_text} AS item FROM (SELECT DISTINCT raw FROM bought)
),
frequent AS (
    SELECT item, label, item_no, ancestor_nos || [item_no] AS within FROM {g}.run_items WHERE run_id = {run}
),
-- The run knows the ancestry of its own g-items. Other products reach them by today's taxonomy.
known AS (
    SELECT raw, within
    FROM spellings JOIN (SELECT unnest([item, label]) AS item, within FROM frequent) USING (item)
),
others AS (
    SELECT raw, within
    FROM (FROM spellings ANTI JOIN known USING (raw))
    JOIN {g}.item_names AS below USING (item)
    JOIN {g}.lineage USING (item_id)
    JOIN {g}.item_names AS above ON above.item_id = ancestor_id
    JOIN frequent ON frequent.item = above.item
),
meanings AS (
    SELECT DISTINCT raw, slot
    FROM (SELECT raw, unnest(within) AS item_no FROM (FROM known UNION ALL FROM others))
    JOIN {slots} USING (item_no)
),
words AS (
    SELECT basket_no // 63 AS block, slot, bit_or(1::BIGINT << (basket_no % 63)) AS word
    FROM bought JOIN baskets USING (basket) JOIN meanings USING (raw)
    GROUP BY ALL
),
blocks AS MATERIALIZED (
    SELECT block, list(coalesce(word, 0) ORDER BY slot) AS words
    FROM (SELECT DISTINCT block FROM words) CROSS JOIN {slots} LEFT JOIN words USING (block, slot)
    GROUP BY block
),
-- Unnesting a list of none drops the pair, and most pairs that are left have a single basket.
matches AS (
    SELECT block, item_no, place, unnest(CASE
        WHEN hits = 0 THEN NULL
        WHEN bit_count(hits) = 1 THEN [bit_count(hits - 1)::BIGINT]
        ELSE list_filter(range(63), lambda i: (hits >> i) & 1 = 1)
    END) AS position
    FROM (SELECT block, item_no, place, {has_antecedent} & (~words[offered]) AS hits FROM {offers}, blocks)
),
best AS (
    SELECT basket_no, unnest(places) AS place, generate_subscripts(places, 1) AS rank
    FROM (
        SELECT basket_no, min(place, {n}) AS places
        FROM (SELECT block * 63 + position AS basket_no, min(place) AS place FROM matches GROUP BY basket_no, item_no)
        GROUP BY basket_no
    )
)
SELECT basket, rank, item, label, rule_id, antecedent, consequent, {measures}
FROM best
JOIN baskets USING (basket_no)
JOIN {offers} USING (place)
JOIN frequent USING (item_no)
JOIN (FROM {g}.rules WHERE run_id = {run}) USING (rule_id)
ORDER BY basket_no, rank
