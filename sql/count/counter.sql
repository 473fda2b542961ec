-- The counters' queries, in DuckDB's SQL. sqlglot renders them for the engine that holds the
-- baskets. Words are signed, and bit operations fully parenthesised, so that they carry over.

-- name: blocks
-- A row for each g-item and block of baskets in which it occurs.
SELECT item, word // {width} AS block, {words}
FROM (
    SELECT
        lifts.item,
        baskets.basket_no >> 6 AS word,
        bit_or(
            CASE
                WHEN (baskets.basket_no & 63) = 63 THEN -9223372036854775807 - 1
                ELSE CAST(1 AS BIGINT) << CAST(baskets.basket_no & 63 AS INTEGER)
            END
        ) AS bits
    FROM (
        SELECT basket_no, unnest(item_ids) AS item_id
        FROM {baskets}
        WHERE basket_no BETWEEN {first} AND {last}
    ) AS baskets
    JOIN {lifts} AS lifts ON lifts.item_id = baskets.item_id
    GROUP BY 1, 2
) AS words
GROUP BY 1, 2

-- name: block_word
bit_or(CASE WHEN word % {width} = {j} THEN bits ELSE 0 END) AS w{j}

-- name: layout
{rows}

-- name: counts
-- Transaction filtering (§5.6): only blocks with a basket that supports the head go on to the items.
-- The LEFT JOINs pin the join order. Left to choose, DuckDB pairs every block with every other.
SELECT wanted.slot, CAST(coalesce(sum({found}), 0) AS BIGINT) AS baskets
FROM ({filtered}) AS filtered
LEFT JOIN {wanted} AS wanted ON wanted.node = filtered.node
{item_join}
WHERE ({any_basket}) <> 0
GROUP BY wanted.slot

-- name: filtered
-- For each node and block, the baskets that support the head.
SELECT heads.node, blocks.block, {filters}
FROM {heads} AS heads
JOIN {blocks} AS blocks ON blocks.item = heads.item
GROUP BY heads.node, blocks.block
HAVING count(*) = min(heads.members)

-- name: filter_word
bit_and(blocks.w{j}) AS f{j}

-- name: item_join
LEFT JOIN {blocks} AS blocks ON blocks.item = wanted.item AND blocks.block = filtered.block

-- name: found
CAST(bit_count(filtered.f{j} & blocks.w{j}) AS SMALLINT)

-- name: rows
-- Hands baskets over to the memory counter.
SELECT CAST(basket_no - {first} AS {number}) AS basket, held.item_id
FROM {baskets} AS baskets
CROSS JOIN unnest(baskets.item_ids) AS held(item_id)
WHERE basket_no BETWEEN {first} AND {last}

-- name: filtered_rows
-- The same for the baskets of some subtrees: those that hold one of the sold items in `gates`.
SELECT CAST(basket_no - {first} AS {number}) AS basket, held.item_id
FROM (
    SELECT basket_no, item_ids
    FROM {baskets}
    WHERE basket_no BETWEEN {first} AND {last} AND basket_no IN (
        SELECT basket_no
        FROM {baskets} AS baskets
        CROSS JOIN unnest(baskets.item_ids) AS held(item_id)
        JOIN {gates} AS gates ON gates.item_id = held.item_id
        WHERE basket_no BETWEEN {first} AND {last}
    )
) AS baskets
CROSS JOIN unnest(baskets.item_ids) AS held(item_id)

-- name: holding_all
-- The count of one g-itemset, straight from the baskets. `gates` has what is under each member.
SELECT count(*) AS baskets
FROM (
    SELECT basket_no
    FROM {baskets} AS baskets
    CROSS JOIN unnest(baskets.item_ids) AS held(item_id)
    JOIN {gates} AS gates ON gates.item_id = held.item_id
    GROUP BY basket_no
    HAVING count(DISTINCT gates.ancestor_id) = {members}
) AS supporting
