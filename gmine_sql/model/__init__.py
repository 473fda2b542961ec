"""The papers' notions: g-items, g-itemsets, thresholds and constraints. No SQL, no counting."""
