-- Counting by group of baskets, on every engine. counter.sql explains words and blocks.
-- {grouped} is the query `grouped_baskets`, and {members}(item_id, item) has the g-items that a
-- basket holds by having a sold item.

-- name: stratum
-- The stratum of a basket with {size} items. Each stratum is wider than the last by the factor {step}.
CASE WHEN {size} < 1 THEN 0 ELSE 1 + CAST(floor(ln({size}) / ln({step})) AS INTEGER) END

-- name: join_uncounted
-- How many of each basket's items are in {uncounted}, and so add nothing to its size.
LEFT JOIN (
    SELECT basket_no, count(*) AS items
    FROM (SELECT basket_no, unnest(item_ids) AS item_id FROM {baskets} AS baskets) AS held
    JOIN {uncounted} AS ids ON ids.item_id = held.item_id
    GROUP BY basket_no
) AS uncounted ON uncounted.basket_no = baskets.basket_no

-- name: join_key
JOIN {table} AS {name} ON {name}.basket_no = baskets.basket_no

-- name: grouped_baskets
SELECT baskets.basket_no, baskets.item_ids, {code} AS group_code
FROM {baskets} AS baskets
{joins}

-- name: sizes
SELECT group_code, count(*) AS baskets
FROM ({grouped}) AS grouped
GROUP BY group_code
ORDER BY group_code

-- name: slab
-- Hands baskets over to the memory counter.
SELECT group_code, array_length(item_ids) AS items, item_ids
FROM ({grouped}) AS grouped
WHERE basket_no BETWEEN {first} AND {last}

-- name: layout
-- The table `group_blocks`: a row for each g-item and block in which it occurs. A block holds
-- baskets of one group and one page. A page is a slab, or in Spark a bucket, which a task can sort.
WITH renumbered AS (
    SELECT
        group_code,
        item_ids,
        {first} + (grouped.basket_no >> 32) AS page,
        row_number() OVER (PARTITION BY group_code, grouped.basket_no >> 32 ORDER BY grouped.basket_no) - 1 AS basket_no
    FROM ({grouped}) AS grouped
    WHERE grouped.basket_no BETWEEN {first} AND {last}
),
basket_bits AS (
    SELECT group_code, page, basket_no >> 6 AS word,
        {bit} AS bits,
        unnest(item_ids) AS item_id
    FROM renumbered AS baskets
),
words AS (
    SELECT members.item, group_code, page, word, bit_or(bits) AS bits
    FROM basket_bits
    JOIN {members} AS members ON members.item_id = basket_bits.item_id
    GROUP BY members.item, group_code, page, word
)
SELECT item, group_code, page, word // {width} AS block,
        {block_words}
FROM words
GROUP BY item, group_code, page, word // {width}

-- name: counts
-- `group_sets` has a row for each member of each g-itemset.
WITH supporting AS (
    SELECT sets.node, blocks.group_code,
        {sum_of_common_bits} AS baskets
    FROM {group_sets} AS sets
    JOIN {group_blocks} AS blocks ON blocks.item = sets.item
    GROUP BY sets.node, blocks.group_code, blocks.page, blocks.block
    HAVING count(*) = min(sets.members)
)
SELECT node, group_code, CAST(sum(baskets) AS BIGINT) AS baskets
FROM supporting
WHERE baskets > 0
GROUP BY node, group_code
ORDER BY node, group_code

-- name: common_bits
CAST(bit_count(bit_and(blocks.w{j})) AS INTEGER)
