"""The `gmine` command."""
