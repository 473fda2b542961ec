"""From a stored run to findings: rankings, recommendations, files and reports."""
