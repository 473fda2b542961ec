"""The calls that score given rules, and compare two segments."""

from gmine_sql.api.connected import Connected


class ScoreCalls(Connected):
    pass
