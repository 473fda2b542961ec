-- Saving synthetic baskets.

-- name: write
COPY (SELECT basket_id, 'p' || item AS item FROM bought) TO {baskets} (FORMAT parquet);
COPY (
    SELECT if(height = 0, 'p', 'c') || node AS child, 'c' || nullif(parent, -1) AS parent FROM nodes
) TO {taxonomy} (FORMAT parquet);
