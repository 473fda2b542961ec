"""From a run's rules to offers for new baskets."""
