"""Step 3: one step of SQL turns the chosen columns into a row for each basket and item.

`basket_rows.py` leads the way. A new input form is a name in `columns/chosen_columns.py`, and a
function with a line in `shapes.py`.
"""
