-- The SQL counter's queries. They are written in DuckDB's SQL, and sqlglot renders them for the
-- engine that holds the baskets. Words are signed, and bit operations fully parenthesised, so that
-- they carry over. gmine_sql/count/block_queries.py fills in `layout` and `counts`.
--
-- A *word* is a BIGINT with a bit for each of 64 baskets. A *block* is {width} words side by side,
-- in the columns w0, w1 and so on. A field such as {block_words} is the part `block_word`, repeated
-- for each word j of a block.
--
-- The tables:
--   {baskets}        basket_no, item_ids: the sold items of each basket
--   {nearest_items}  item_id, item: the run's nearest g-items that each sold item is or is under
--   {lineage}        item, ancestor: each g-item with itself and its ancestors
--   {blocks}         item, block, w0, w1, ...: what `layout` makes
--   {heads}          node, members, h0, h1, ...: the g-itemset that each node of a batch extends
--   {wanted}         slot, node, item: a count to make, of a node's head and one more g-item.
--                    `slot` is the count's place in the answer.

-- name: layout
-- The table `blocks`: a row for each g-item and block of baskets in which it occurs. The baskets go
-- to their items' nearest g-items, and only whole blocks go on up the taxonomy.
WITH held AS (
    SELECT
        basket_no >> 6 AS word,
        {bit} AS bits,
        unnest(item_ids) AS item_id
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
        {block_words}
    FROM words
    GROUP BY item, word // {width}
),
ancestry AS (
    SELECT item, ancestor FROM {lineage}
)
SELECT ancestry.ancestor AS item, block,
        {united_words}
FROM nearest
JOIN ancestry ON ancestry.item = nearest.item
GROUP BY ancestry.ancestor, block

-- name: bit
-- A basket's bit in its word. The highest is the sign bit, to which DuckDB refuses to shift.
        CASE
            WHEN (baskets.basket_no & 63) = 63 THEN -9223372036854775807 - 1
            ELSE CAST(1 AS BIGINT) << CAST(baskets.basket_no & 63 AS INTEGER)
        END

-- name: block_word
bit_or(CASE WHEN word % {width} = {j} THEN bits ELSE 0 END) AS w{j}

-- name: united_word
bit_or(w{j}) AS w{j}

-- name: counts
-- {any_filter} is f0 | f1 | ..., {scans} is a union of `some_blocks`, and {sum_of_found} adds up `found`.
-- Transaction filtering (§5.6): a count takes only the blocks with a basket that supports its head.
-- The LEFT JOINs pin the join order. Left to choose, DuckDB pairs every block with every other. In
-- this order, the large intermediate result is never the side that a hash table is built on.
WITH head_members AS (
    SELECT node, members, unnest(list_value(*COLUMNS('^h'))) AS item FROM {heads}
),
head_bitmaps AS (
    SELECT heads.node, blocks.block,
        {filter_words}
    FROM head_members AS heads
    JOIN {blocks} AS blocks ON blocks.item = heads.item
    GROUP BY heads.node, blocks.block
    HAVING count(*) = min(heads.members)
),
filtered AS (
    SELECT *
    FROM head_bitmaps
    WHERE (
        {any_filter}
    ) <> 0
),
scanned AS (
        {scans}
),
wanted_blocks AS (
    SELECT * FROM scanned WHERE item IN (SELECT item FROM {wanted})
)
SELECT
    wanted.slot,
    CAST(coalesce(sum(
        {sum_of_found}
    ), 0) AS BIGINT) AS baskets
FROM {wanted} AS wanted
LEFT JOIN wanted_blocks AS blocks ON blocks.item = wanted.item
LEFT JOIN filtered ON filtered.node = wanted.node AND filtered.block = blocks.block
GROUP BY wanted.slot

-- name: some_blocks
-- DuckDB gives a small table to one thread, but each part of a union to its own.
SELECT * FROM {blocks} WHERE block % {scans} = {scan}

-- name: filter_word
-- The baskets of word j that hold all members of the head.
bit_and(blocks.w{j}) AS f{j}

-- name: found
-- How many of those also hold the wanted g-item.
CAST(bit_count(filtered.f{j} & blocks.w{j}) AS SMALLINT)

-- name: frequent_pairs
-- The pair screen. Here `heads` gives each g-item a place, which is negative if its pairs are wanted.
-- {distinct} is DISTINCT where a basket can hold a g-item through several sold items.
WITH held AS (
    SELECT basket_no, unnest(item_ids) AS item_id FROM {baskets} AS baskets
),
placed AS (
    SELECT {distinct} held.basket_no, heads.place
    FROM held
    JOIN {nearest_items} AS nearest_items ON nearest_items.item_id = held.item_id
    JOIN {lineage} AS ancestry ON ancestry.item = nearest_items.item
    JOIN {heads} AS heads ON heads.item = ancestry.ancestor
)
SELECT one.place AS one_place, other.place AS other_place, count(*) AS baskets
FROM placed AS one
JOIN placed AS other ON other.basket_no = one.basket_no AND other.place >= one.place
WHERE one.place < 0
GROUP BY one.place, other.place
HAVING count(*) >= {min_count}
LIMIT {most_rows}

-- name: slab
-- Hands a range of baskets over to the memory counter.
SELECT array_length(item_ids) AS items, item_ids
FROM {baskets} AS baskets
WHERE basket_no BETWEEN {first} AND {last}

-- name: filtered_slab
-- The same for the baskets of some subtrees: those that hold one of the sold items in `required_sold`.
WITH held AS (
    SELECT basket_no, unnest(item_ids) AS item_id
    FROM {baskets} AS baskets
    WHERE basket_no BETWEEN {first} AND {last}
),
chosen AS (
    SELECT basket_no
    FROM held
    JOIN {required_sold} AS required_sold ON required_sold.item_id = held.item_id
)
SELECT array_length(item_ids) AS items, item_ids
FROM {baskets} AS baskets
WHERE basket_no BETWEEN {first} AND {last} AND basket_no IN (SELECT basket_no FROM chosen)

-- name: holding_all
-- The count of one g-itemset, straight from the baskets. `required_sold` has what is under each member.
WITH held AS (
    SELECT basket_no, unnest(item_ids) AS item_id FROM {baskets} AS baskets
),
supporting AS (
    SELECT basket_no
    FROM held
    JOIN {required_sold} AS required_sold ON required_sold.item_id = held.item_id
    GROUP BY basket_no
    HAVING count(DISTINCT required_sold.ancestor_id) = {members}
)
SELECT count(*) AS baskets FROM supporting
