"""The calls that draw a run: as a page of its own, or in a notebook."""

from __future__ import annotations

from pathlib import Path

from gmine_sql.api.open_run import OpenRun
from gmine_sql.declarations import checked
from gmine_sql.option_kinds import (
    PositiveInt,
)
from gmine_sql.present.report import MAX_RULES, Plots, plots, write_report
from gmine_sql.present.whole_files import FilePath


class ReportCalls(OpenRun):
    @checked
    def report(self, path: FilePath, *, max_rules: PositiveInt = MAX_RULES) -> Path:
        """Write the run as one HTML file that needs no network, to read, search and send on.

        Args:
            path: The file to write. It replaces an earlier one, whole or not at all.
            max_rules: The most rules that the page holds, and the most itemsets. Of a larger run
                it keeps a fair share for every g-item, and each answer says how many it lacks
                and gives the query for them.

        Returns:
            The file's absolute path.

        Raises:
            OptionError: `path` is the database or in no folder, or `max_rules` is not positive.
            GmineError: The `report` extra is not installed, or the file cannot be written.

        Example:
            >>> import gmine_sql, tempfile
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "milk"], ["tea", "milk"], ["jam"]])
            >>> run = db.mine(min_count=2, min_confidence=0.9)
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     run.report(f"{folder}/tea.html").name
            'tea.html'
        """
        with self._reading() as session:
            return write_report(session, self.info, path, max_rules)

    @checked
    def plot(self, *, max_rules: PositiveInt = MAX_RULES) -> Plots:
        """The report's plots for a notebook: the findings' graph, the taxonomy and the rules.

        Args:
            max_rules: The most rules to plot, chosen as for `report`.

        Returns:
            An object that a notebook displays inline, with no network.

        Raises:
            OptionError: `max_rules` is not positive.
            GmineError: The `report` extra is not installed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "milk"], ["tea", "milk"], ["jam"]])
            >>> db.mine(min_count=2, min_confidence=0.9).plot()
            Plots()
        """
        with self._reading() as session:
            return plots(session, self.info, max_rules)
