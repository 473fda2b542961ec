"""Findings: the associations that basket size, chance and the taxonomy do not explain."""
