"""The calls that draw a run: as a page of its own, or in a notebook."""

from pathlib import Path

from gmine_sql.api.open_run import OpenRun
from gmine_sql.options import positive
from gmine_sql.present.files import FilePath
from gmine_sql.present.report import MAX_RULES, write_report


class ReportCalls(OpenRun):
    def report(self, path: FilePath, *, max_rules: int = MAX_RULES) -> Path:
        """Write the findings and up to `max_rules` rules as one HTML file that needs no network."""
        with self._reading() as session:
            return write_report(session, self.info, path, positive("max_rules", max_rules))
