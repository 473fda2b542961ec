-- Writing patterns to files. `rows` is a query, and `path` a literal.

-- name: csv
COPY (SELECT {cells} FROM ({rows})) TO {path} (FORMAT csv, HEADER)

-- name: csv_list
-- A JSON array is unambiguous, and its bracket keeps a spreadsheet from seeing a formula.
CAST(to_json({column}) AS VARCHAR)

-- name: csv_text
regexp_replace({column}, '^([=+\-@\t\r''])', '''\1')

-- name: parquet
COPY ({rows}) TO {path} (FORMAT parquet, COMPRESSION zstd)

-- name: json
COPY (SELECT {cells} FROM ({rows})) TO {path} (FORMAT json, ARRAY true)

-- name: jsonl
COPY (SELECT {cells} FROM ({rows})) TO {path} (FORMAT json)

-- name: json_number
-- JSON has no infinity.
if(isfinite({column}), {column}, NULL)

-- name: in_order
FROM {g}.{table} WHERE run_id = {run} ORDER BY {key}

-- name: mlxtend_itemsets
SELECT support, {items} AS itemsets FROM ({rows})

-- name: mlxtend_rules
SELECT
    {antecedent} AS antecedents,
    {consequent} AS consequents,
    antecedent_support AS "antecedent support",
    consequent_support AS "consequent support",
    support,
    confidence,
    lift,
    1::DOUBLE AS representativity,
    leverage,
    conviction,
    zhangs_metric,
    jaccard,
    certainty,
    kulczynski
FROM ({rows})
