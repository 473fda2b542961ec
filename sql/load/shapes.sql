-- The items of one row, for each shape that a table may have.

-- name: json
if(json_type({cell}) = 'ARRAY', json_extract({cell}, '$[*]'), [{cell}])

-- name: filled
list_filter([{cells}], lambda item: item IS NOT NULL)

-- name: has_added_decimals
bool_and(regexp_full_match({text}, '-?\d+\.0')) FILTER ({text} NOT IN ({no_value}))

-- name: no_values
-- The ways in which a column writes a blank or a word for no value. Most cells fail the first test.
SELECT {cell}::VARCHAR, {text}
FROM (
    SELECT DISTINCT {cell} FROM {source}
    WHERE strlen({cell}::VARCHAR) <= 6 OR {cell}::VARCHAR NOT BETWEEN '!' AND '~' OR suffix({cell}::VARCHAR, ' ')
)
WHERE coalesce({text}, '') IN ('', {no_value})

-- name: footer
-- In a text file a blank cell is '', and only one that a short line lacks is NULL.
SELECT c0 FROM {source}
WHERE c1 IS NULL AND EXISTS (FROM {source} WHERE {last} IN ('', 'NA')) LIMIT 1

-- name: has_blanks
SELECT true FROM {source} WHERE list_count([{texts}]) < len([{texts}]) LIMIT 1

-- name: repeats
SELECT true FROM {source} WHERE len(list_filter([{texts}], lambda cell: cell = {word})) > 1 LIMIT 1

-- name: flag
-- This and the next give the sign of a one-hot cell's quantity.
CASE
    WHEN {cell} = 0 OR isnan({cell}) THEN 0
    WHEN {cell} = 1 THEN 1
    WHEN {cell} IS NOT NULL THEN error(json_object('cell_fault', 'not_a_flag', 'column', {name}, 'cell', {text}))
END

-- name: written_quantity
-- Whatever a comma or a point means in a number, the sign is the same.
CASE
    WHEN {cell}::VARCHAR = '0' THEN 0
    WHEN {cell}::VARCHAR BETWEEN '1' AND '9' AND strlen({cell}::VARCHAR) = 1 THEN 1
    WHEN {cell}::VARCHAR IN ('', '0.0', 'False', 'false', 'FALSE') THEN 0
    WHEN lower({text}) IN ('true', 'yes') THEN 1
    WHEN {text} IS NULL OR lower({text}) IN ('false', 'no') OR {text} IN ({no_value}) THEN 0
    ELSE coalesce(sign(try_cast(regexp_replace({text}, '[,.\pZ]', '', 'g') AS DOUBLE)), error(json_object('cell_fault', 'not_a_quantity', 'column', {name}, 'cell', {text})))
END
