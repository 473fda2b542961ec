"""Step 3: one step of SQL turns the chosen columns into a row for each basket and item."""
