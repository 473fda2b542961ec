"""Step 2: the caller's options, or the headers, say which columns hold keys and items."""
