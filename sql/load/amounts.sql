-- The amounts that `value=` names, from a source's cells to `basket_rows.item_values`.

-- name: finite
CASE
    WHEN isinf({number}) THEN error(json_object('cell_fault', 'infinite_amount', 'cell', ({number})::VARCHAR))
    WHEN NOT isnan({number}) THEN {number}
END

-- name: written
-- Each distinct text, taken apart. `digits` is empty unless the text is shaped like an amount.
WITH texts AS (
    SELECT DISTINCT amount AS text FROM {rows}
    WHERE {keyed} AND lower(amount) NOT IN ('na', 'n/a', '#n/a', 'nan', 'null', 'none', '\n')
),
parts AS (
    SELECT text, unnest(regexp_extract(
        regexp_replace(replace(text, '−', '-'), '[\p{{Z}}’]', ' ', 'g'),
        '^([-+(]?) *(\p{{Sc}}?) *([-(]?)([.,]?\d(?:[\d., '']*\d)?\.?(?:[eE][-+]?\d\d?)?) *(\p{{Sc}}?)([-)]?)$',
        ['opening', 'currency_before', 'inner_sign', 'digits', 'currency_after', 'closing']
    ))
    FROM texts
),
signed AS (
    SELECT
        text,
        digits,
        nullif(currency_before || currency_after, '') AS currency,
        CASE
            WHEN opening || inner_sign || closing IN ('', '+') THEN 1
            WHEN opening || inner_sign || closing IN ('-', '()') THEN -1
        END AS sign
    FROM parts
)
SELECT
    text,
    currency,
    CASE WHEN regexp_full_match(digits, '(\d*|[1-9]\d?\d?((,\d\d)*(,\d\d\d)+|([ '']\d\d\d)+))(\.\d*)?([eE].*)?')
        THEN sign * TRY_CAST(translate(digits, ', ''', '') AS DOUBLE)
    END AS with_point,
    CASE WHEN regexp_full_match(digits, '(\d*|[1-9]\d?\d?([. '']\d\d\d)+)(,\d+)?([eE].*)?')
        THEN sign * TRY_CAST(translate(digits, ',. ''', '.') AS DOUBLE)
    END AS with_comma
FROM signed

-- name: examples
-- The fields of `AmountExamples` in load/storing/amounts.py.
SELECT
    min(text) FILTER (with_point IS NULL AND with_comma IS NULL),
    min(text) FILTER (with_comma IS NULL),
    min(text) FILTER (with_point IS NULL),
    min(text) FILTER (contains(text, ',')),
    list(DISTINCT currency) FILTER (currency IS NOT NULL)
FROM {written}

-- name: as_numbers
(
    SELECT source.* REPLACE (written.{reading} AS amount)
    FROM {rows} AS source LEFT JOIN {written} AS written ON written.text = source.amount
)

-- name: changed
-- An item of a stored basket that comes again with another amount, beyond the rounding of a sum.
WITH arriving AS (
    SELECT {key_text} AS basket, item_id, fsum(amount) AS amount
    FROM {rows} AS source
    JOIN {spellings} AS spellings USING (raw)
    JOIN {g}.item_names USING (item)
    WHERE {keyed}
    GROUP BY {keys}, item_id
),
stored AS (
    SELECT basket, unnest(item_ids) AS item_id, unnest(item_values) AS amount
    FROM {g}.basket_rows SEMI JOIN arriving USING (basket)
)
SELECT basket, item, stored.amount, arriving.amount
FROM stored JOIN arriving USING (basket, item_id) JOIN {g}.item_names USING (item_id)
WHERE abs(stored.amount - arriving.amount) > 1e-9 + 1e-12 * abs(stored.amount)
ORDER BY basket ASC, item ASC
LIMIT 1

-- name: differ
-- Whether two baskets with the same items, `stored` and `again`, differ in an amount, by the same measure.
list_bool_or(list_transform(
    list_zip(stored.item_values, list_transform(stored.item_ids, lambda id: again.item_values[list_position(again.item_ids, id)])),
    lambda pair: coalesce(abs(pair[1] - pair[2]) > 1e-9 + 1e-12 * abs(pair[1]), pair[1] IS DISTINCT FROM pair[2])
))

-- name: grouped
-- A row for each basket, with each item once.
WITH summed AS (
    SELECT {keys}, item_id, fsum(amount) AS amount
    FROM {rows} AS source
    LEFT JOIN ({dictionary}) USING (raw)
    WHERE {keyed}
    GROUP BY {keys}, item_id
),
listed AS (
    SELECT
        {key_text} AS basket,
        coalesce(list(struct_pack(item_id, amount)) FILTER (item_id IS NOT NULL), []) AS lines
    FROM summed
    GROUP BY {keys}
)
SELECT
    basket,
    list_transform(lines, lambda line: line.item_id) AS item_ids,
    list_transform(lines, lambda line: line.amount) AS item_values
FROM listed

-- name: fill
-- After an append, each item that has no amount yet takes the source's.
WITH filled AS (
    SELECT
        basket_no,
        list_transform(
            known.item_ids,
            lambda id, place: coalesce(known.item_values[place], again.item_values[list_position(again.item_ids, id)])
        ) AS item_values
    FROM {g}.basket_rows AS known JOIN {grouped} AS again USING (basket)
)
UPDATE {g}.basket_rows AS stored SET item_values = filled.item_values
FROM filled
WHERE stored.basket_no = filled.basket_no AND stored.item_values IS DISTINCT FROM filled.item_values
