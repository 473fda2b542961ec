"""The algorithms that find g-itemsets and rules. They ask a counter, and know no SQL.

A *g-item* is an item or a category, and a *g-itemset* is a set of them in which none is an ancestor
of another. Read `example.py` first, whose five baskets all examples here use. Then:

1. `nodes.py` has the nodes of the search tree, and `walk.py` visits them in batches.
2. `classification.py` finds g-itemsets in that tree.
3. `rules.py` finds rules, with one such search above each antecedent.
4. `measures.py` adds the measures that need further counts.

`apriori.py`, `prutax.py` and `lattice_search.py` are the baselines.
"""
