"""Step 4: the rows are checked against what is stored, and then written."""
