"""Step 1: any source, whatever its format, becomes a table that SQL can read."""
