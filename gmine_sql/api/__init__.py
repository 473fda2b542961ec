"""The methods of `Database`, a file for each family of calls."""
