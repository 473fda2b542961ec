"""Counters: they turn a batch into numbers of baskets, and know no trees."""
