-- Where Spark's counting differs from counter.sql. sqlglot renders these queries too, and passes
-- on the functions that only Spark has. `get` counts places from 0. A session can forbid
-- grouping by a position or an alias, so these queries group by columns alone.
--
-- Joining the blocks by item would shuffle a row for each count and block. So here a block is one
-- row, with all g-items' words in an array. A batch is broadcast, and only its sums are shuffled.

-- name: sparse_blocks
-- All slabs at once, since Spark bounds its memory by partitions.
SELECT item, block, {each_word:block_word}
FROM (
    SELECT /*+ BROADCAST(nearest_items, lineage) */
        lineage.ancestor AS item,
        (baskets.basket_no >> 6) // {width} AS block,
        baskets.basket_no >> 6 AS word,
        {bit} AS bits
    FROM (SELECT basket_no, unnest(item_ids) AS item_id FROM {baskets}) AS baskets
    JOIN {nearest_items} AS nearest_items ON nearest_items.item_id = baskets.item_id
    JOIN {lineage} AS lineage ON lineage.item = nearest_items.item
) AS words
GROUP BY item, block

-- name: layout
-- Place i holds the words of g-item i.
SELECT sort_array(flatten([present, list_transform(array_except(sequence(0, {items} - 1), items), item -> {absent})])) AS words
FROM (
    SELECT collect_list(item) AS items, collect_list(named_struct('item', item, {each_word:present_word})) AS present
    FROM ({sparse_blocks}) AS sparse
    GROUP BY block
) AS blocks

-- name: present_word
'w{j}', coalesce(w{j}, 0)

-- name: absent
named_struct('item', item, {each_word:absent_word})

-- name: absent_word
-- Place 0 pads the heads, so it has every bit set.
'w{j}', CAST(CASE WHEN item = 0 THEN -1 ELSE 0 END AS BIGINT)

-- name: counts
-- The filter is part of the join's key. As a WHERE, Spark would push it down and compute it twice.
WITH filtered AS ({filtering})
SELECT /*+ BROADCAST(wanted) */ wanted.slot, sum({each_word:found +}) AS baskets
FROM filtered
JOIN {wanted} AS wanted ON wanted.node = CASE WHEN filtered.any_basket <> 0 THEN filtered.node END
GROUP BY wanted.slot

-- name: filtered
-- Since each filter stands here twice, Spark generates a method for it. One method for them all
-- would be too long for the JVM to compile.
SELECT /*+ BROADCAST(heads) */ heads.node, blocks.words, {each_word:filter_word}, ({each_word:filter |}) AS any_basket
FROM {blocks} AS blocks
CROSS JOIN {heads} AS heads

-- name: filter_word
{filter} AS f{j}

-- name: filter
({each_member:member_word &})

-- name: member_word
get(blocks.words, heads.h{k}).w{j}

-- name: filtered_by_long_heads
-- A loop over the members is slower than `filtered`, but its plan does not grow with them.
SELECT /*+ BROADCAST(heads) */ heads.node, blocks.words, {each_word:looped_word}, 1 AS any_basket
FROM {blocks} AS blocks
CROSS JOIN (SELECT node, array_remove([{each_member:member}], 0) AS head FROM {heads}) AS heads

-- name: member
h{k}

-- name: looped_word
aggregate(heads.head, CAST(-1 AS BIGINT), (bits, item) -> (bits & get(blocks.words, item).w{j})) AS f{j}

-- name: found
bit_count(filtered.f{j} & get(filtered.words, wanted.item).w{j})
