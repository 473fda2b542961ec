"""From users' files and frames to the stored baskets and taxonomy.

A source goes one way, through four folders: `opening`, `columns`, `rows` and `storing`.
`transactions.py` takes it through them, and `hierarchy` does the like for a taxonomy.
"""
