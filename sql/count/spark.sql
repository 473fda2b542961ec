-- Where Spark's counting differs from counter.sql, which explains the tables and the fields.
-- sqlglot renders these queries too, and passes
-- on the functions that only Spark has. `get` counts places from 0. A session can forbid
-- grouping by a position or an alias, so these queries group by columns alone.
--
-- Joining the blocks by item would shuffle a row for each count and block. So here a block is one
-- row, with all g-items' words in an array. A batch is broadcast, and only its sums are shuffled.

-- name: layout
-- The table `blocks`, in which place i of `words` holds the words of g-item i. It takes all slabs
-- at once, since Spark bounds its memory by partitions.
WITH held AS (
    SELECT basket_no, unnest(item_ids) AS item_id FROM {baskets}
),
basket_bits AS (
    SELECT /*+ BROADCAST(nearest_items, lineage) */
        lineage.ancestor AS item,
        (baskets.basket_no >> 6) // {width} AS block,
        baskets.basket_no >> 6 AS word,
        {bit} AS bits
    FROM held AS baskets
    JOIN {nearest_items} AS nearest_items ON nearest_items.item_id = baskets.item_id
    JOIN {lineage} AS lineage ON lineage.item = nearest_items.item
),
sparse AS (
    SELECT item, block, {block_words}
    FROM basket_bits
    GROUP BY item, block
),
collected AS (
    SELECT collect_list(item) AS items, collect_list(named_struct('item', item, {present_words})) AS present
    FROM sparse
    GROUP BY block
)
SELECT sort_array(flatten([
    present,
    list_transform(array_except(sequence(0, {items} - 1), items), item -> named_struct('item', item, {absent_words}))
])) AS words
FROM collected

-- name: present_word
'w{j}', coalesce(w{j}, 0)

-- name: absent_word
-- Place 0 pads the heads, so it has every bit set.
'w{j}', CAST(CASE WHEN item = 0 THEN -1 ELSE 0 END AS BIGINT)

-- name: counts
-- {filtered} is `filtered` or `filtered_by_long_heads`, and {sum_of_found} adds up `found`.
-- The filter is part of the join's key. As a WHERE, Spark would push it down and compute it twice.
WITH filtered AS ({filtered})
SELECT /*+ BROADCAST(wanted) */ wanted.slot, sum({sum_of_found}) AS baskets
FROM filtered
JOIN {wanted} AS wanted ON wanted.node = CASE WHEN filtered.any_basket <> 0 THEN filtered.node END
GROUP BY wanted.slot

-- name: filtered
-- The filter of word j is `member_word` for each member k of the head, with & between. {filter_words}
-- calls these f0, f1 and so on, and {any_filter} puts | between them.
-- Since each filter stands here twice, Spark generates a method for it. One method for them all
-- would be too long for the JVM to compile.
SELECT /*+ BROADCAST(heads) */ heads.node, blocks.words, {filter_words}, ({any_filter}) AS any_basket
FROM {blocks} AS blocks
CROSS JOIN {heads} AS heads

-- name: member_word
get(blocks.words, heads.h{k}).w{j}

-- name: filtered_by_long_heads
-- A loop over the members is slower than `filtered`, but its plan does not grow with them.
SELECT /*+ BROADCAST(heads) */ heads.node, blocks.words, {looped_words}, 1 AS any_basket
FROM {blocks} AS blocks
CROSS JOIN (SELECT node, array_remove([{head_columns}], 0) AS head FROM {heads}) AS heads

-- name: looped_word
aggregate(heads.head, CAST(-1 AS BIGINT), (bits, item) -> (bits & get(blocks.words, item).w{j})) AS f{j}

-- name: found
bit_count(filtered.f{j} & get(filtered.words, wanted.item).w{j})
