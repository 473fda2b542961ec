"""The drivers: they decide what to count, and know no SQL."""
