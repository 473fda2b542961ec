"""The call that asks what goes with what."""

from gmine_sql.api.connected import Connected


class AffinityCalls(Connected):
    pass
