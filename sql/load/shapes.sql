-- The items of one row, for each shape that a table may have.

-- name: json
if(json_type({cell}) = 'ARRAY', json_extract({cell}, '$[*]'), [{cell}])

-- name: filled
list_filter([{cells}], lambda item: item IS NOT NULL)

-- name: unless
nullif({text}, {word})

-- name: has_added_decimals
bool_and(regexp_full_match({text}, '-?\d+\.0')) FILTER ({text} NOT IN ({no_value}))

-- name: words
-- The words for no value that occur in some columns, with '' for a blank cell.
SELECT DISTINCT coalesce(trim(cell), '') AS word FROM ({distinct}) AS cells(cell) WHERE word IN ('', {no_value})

-- name: repeats
SELECT true FROM {source} WHERE len(list_filter([{texts}], lambda cell: cell = {word})) > 1 LIMIT 1

-- name: boolean
if({cell}, {name}, NULL)

-- name: flag
CASE
    WHEN {cell} = 1 THEN {name}
    WHEN {cell} <> 0 AND NOT isnan({cell}) THEN error(
        'The column ' || {name} || ' holds ' || {text} || ', and not 1 or 0. For a pivot of quantities, pass format="onehot". If this column is the key, name it with basket=. Name one column of items with item=, several with items=, and columns of answers with attributes=.'
    )
END

-- name: quantity
-- A negative quantity, such as a return, gives a blank item, which the summary counts as left out.
CASE WHEN {cell} = 0 THEN NULL WHEN {cell} < 0 THEN '' WHEN NOT isnan({cell}) THEN {name} END

-- name: written_quantity
-- Whatever a comma or a point means in a number, the sign is the same.
CASE
    WHEN {cell}::VARCHAR = '0' THEN NULL
    WHEN {cell}::VARCHAR = '1' THEN {name}
    WHEN {cell}::VARCHAR IN ('', '0.0', 'False', 'false', 'FALSE') THEN NULL
    WHEN lower({text}) IN ('true', 'yes') THEN {name}
    WHEN {text} IS NULL OR lower({text}) IN ('false', 'no') OR {text} IN ({no_value}) THEN NULL
    ELSE CASE sign(try_cast(translate({text}, ',. ', '') AS DOUBLE))
        WHEN 1 THEN {name}
        WHEN 0 THEN NULL
        WHEN -1 THEN ''
        ELSE error(
            'The one-hot column ' || {name} || ' holds ' || {text} || '. Only true, false and numbers belong there. If this column is the key, name it with basket=, and if it describes the basket, with keep= or attributes=. Or name just the columns that are items with items=.'
        )
    END
END
