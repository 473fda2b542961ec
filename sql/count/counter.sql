-- The counters' queries, in DuckDB's SQL. sqlglot renders them for the engine that holds the
-- baskets. Words are signed, and bit operations fully parenthesised, so that they carry over.
--
-- Braces hold a table, a value or another query's name. {each_word:found +} repeats the query `found`
-- for each word j of a block, with + between, or commas if no operator is given.

-- name: layout
-- The table `blocks`: a row for each g-item and block of baskets in which it occurs. The baskets go
-- to their items' nearest g-items, and only whole blocks go on up the taxonomy.
WITH held AS (
    SELECT basket_no >> 6 AS word, {bit} AS bits, unnest(item_ids) AS item_id
    FROM {baskets} AS baskets
    WHERE basket_no BETWEEN {first} AND {last}
),
words AS (
    SELECT nearest_items.item, word, bit_or(bits) AS bits
    FROM held
    JOIN {nearest_items} AS nearest_items ON nearest_items.item_id = held.item_id
    GROUP BY nearest_items.item, word
),
nearest AS (
    SELECT item, word // {width} AS block,
        {each_word:block_word}
    FROM words
    GROUP BY item, word // {width}
),
ancestry AS (
    {ancestry}
)
SELECT ancestry.ancestor AS item, block,
    {each_word:united_word}
FROM nearest
JOIN ancestry ON ancestry.item = nearest.item
GROUP BY ancestry.ancestor, block

-- name: ancestry
-- Each g-item with itself and its ancestors, as the engine took them from the stored closure.
SELECT item, ancestor FROM {lineage}

-- name: bit
CASE
    WHEN (baskets.basket_no & 63) = 63 THEN -9223372036854775807 - 1
    ELSE CAST(1 AS BIGINT) << CAST(baskets.basket_no & 63 AS INTEGER)
END

-- name: block_word
bit_or(CASE WHEN word % {width} = {j} THEN bits ELSE 0 END) AS w{j}

-- name: united_word
bit_or(w{j}) AS w{j}

-- name: counts
-- Transaction filtering (§5.6): a count takes only the blocks with a basket that supports its head.
-- The LEFT JOINs pin the join order. Left to choose, DuckDB pairs every block with every other. In
-- this order, the large intermediate result is never the side that a hash table is built on.
WITH head_bitmaps AS (
    {filtering}
),
filtered AS (
    SELECT *
    FROM head_bitmaps
    WHERE (
        {each_word:filter |}
    ) <> 0
),
scanned AS (
    {each_scan:some_blocks UNION ALL}
),
wanted_blocks AS (
    SELECT * FROM scanned WHERE item IN (SELECT item FROM {wanted})
)
SELECT
    wanted.slot,
    CAST(coalesce(sum(
        {each_word:found +}
    ), 0) AS BIGINT) AS baskets
FROM {wanted} AS wanted
LEFT JOIN wanted_blocks AS blocks ON blocks.item = wanted.item
LEFT JOIN filtered ON filtered.node = wanted.node AND filtered.block = blocks.block
GROUP BY wanted.slot

-- name: some_blocks
-- DuckDB gives a small table to one thread, but each part of a union to its own.
SELECT * FROM {blocks} WHERE block % {scans} = {i}

-- name: filtered
-- For each node and block, the baskets that support the head.
SELECT
    heads.node,
    blocks.block,
    {each_word:filter_word}
FROM (SELECT node, members, unnest(list_value(*COLUMNS('^h'))) AS item FROM {heads}) AS heads
JOIN {blocks} AS blocks ON blocks.item = heads.item
GROUP BY heads.node, blocks.block
HAVING count(*) = min(heads.members)

-- name: filtered_by_long_heads
{filtered}

-- name: filter_word
bit_and(blocks.w{j}) AS f{j}

-- name: filter
f{j}

-- name: found
CAST(bit_count(filtered.f{j} & blocks.w{j}) AS SMALLINT)

-- name: held
-- A row for each basket and sold item.
(SELECT basket_no, unnest(item_ids) AS item_id FROM {baskets} AS baskets)

-- name: frequent_pairs
-- The pair screen. `heads` gives each g-item a place, which is negative if its pairs are wanted.
WITH ancestry AS (
    {ancestry}
),
placed AS (
    SELECT {once} held.basket_no, heads.place
    FROM {held} AS held
    JOIN {nearest_items} AS nearest_items ON nearest_items.item_id = held.item_id
    JOIN ancestry ON ancestry.item = nearest_items.item
    JOIN {heads} AS heads ON heads.item = ancestry.ancestor
)
SELECT one.place AS one_place, other.place AS other_place, count(*) AS baskets
FROM placed AS one
JOIN placed AS other ON other.basket_no = one.basket_no AND other.place >= one.place
WHERE one.place < 0
GROUP BY one.place, other.place
HAVING count(*) >= {floor}
LIMIT {most}

-- name: slab
-- Hands baskets over to the memory counter.
SELECT array_length(item_ids) AS items, item_ids FROM {baskets} AS baskets WHERE basket_no BETWEEN {first} AND {last}

-- name: filtered_slab
-- The same for the baskets of some subtrees: those that hold one of the sold items in `required_sold`.
{slab} AND basket_no IN (
    SELECT basket_no
    FROM {held} AS held
    JOIN {required_sold} AS required_sold ON required_sold.item_id = held.item_id
    WHERE basket_no BETWEEN {first} AND {last}
)

-- name: holding_all
-- The count of one g-itemset, straight from the baskets. `required_sold` has what is under each member.
SELECT count(*) AS baskets
FROM (
    SELECT basket_no
    FROM {held} AS held
    JOIN {required_sold} AS required_sold ON required_sold.item_id = held.item_id
    GROUP BY basket_no
    HAVING count(DISTINCT required_sold.ancestor_id) = {members}
) AS supporting
