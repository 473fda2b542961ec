"""The same steps for a taxonomy: its columns become edges, and those are stored as a closure."""
