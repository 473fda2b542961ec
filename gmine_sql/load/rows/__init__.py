"""Step 3: one step of SQL turns the chosen columns into a row for each basket and item.

Start at `basket_rows.py`. A new way for a row to hold its items takes three edits:

1. In `columns/chosen_columns.py`, name it in `Shape` and say when it is chosen. If a column's type
   shows it, that is a line in `_shape_of_cells`.
2. In `sql/load/shapes.sql`, write the SQL for the list of one row's items. To refuse a cell, see
   `opening/cell_faults.py`.
3. In `shapes.py`, write the function that fills that SQL in, and add it to `_STEPS`.
"""
