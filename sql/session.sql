-- What a session asks of its connection, to keep each operation whole.

-- name: state
-- The transaction's id, the two settings that would change answers, and whether the connection
-- parses SQL as DuckDB does by default.
SELECT
    txid_current(),
    current_setting('default_order'),
    current_setting('default_collation'),
    NOT current_setting('integer_division')
        AND current_setting('preserve_identifier_case')::VARCHAR IN ('preserve_case', 'true')

-- name: transaction_id
SELECT txid_current()

-- name: database_files
SELECT path FROM duckdb_databases() WHERE path IS NOT NULL

-- name: size_of
SELECT count(*) FROM {table}

-- name: create_scratch
CREATE OR REPLACE TEMP TABLE {table} AS {rows}

-- name: drop_scratch
DROP TABLE IF EXISTS temp.main.{table}

-- name: rehearse
-- Hashing makes DuckDB compute every cell, and so meet every error that the query can give.
SELECT max(hash(COLUMNS(*))) FROM ({rows})

-- name: headroom
-- A result that holds some of DuckDB's memory for as long as it stays unread.
SELECT repeat('x', 128) || range FROM range(4096)

-- name: abort
-- A failed statement aborts the transaction, so that it can only be rolled back.
SELECT error('half-done write')
