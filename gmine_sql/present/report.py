"""`report` and `plot`: one HTML page with its data, scripts, styles and libraries inside."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any

from gmine_sql.errors import GmineError
from gmine_sql.present import wording
from gmine_sql.present.report_data import origin, page_data, plot_data
from gmine_sql.present.report_packing import packed
from gmine_sql.present.whole_files import FilePath, checked_path, replacing
from gmine_sql.store.session import Session

MAX_RULES = 300_000
_PAGE = Path(__file__).parent / "page"
_LIBRARIES = {"plotly": "package_data/plotly.min.js", "itables": "html/dt_bundle.js"}
"""The Python packages that ship Plotly and DataTables, and where in them each script lies."""


@dataclass(frozen=True)
class Plots:
    """A run's plots, made by `Run.plot`. A notebook displays them inline.

    Attributes:
        html: The page that draws them. It needs no network, and can be saved as a file.

    `Run.plot` has an example.
    """

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        """A frame keeps the notebook's styles and its formula renderer away from the names."""
        return (
            '<iframe title="Plots of the run" style="width: 100%; height: 900px; border: 0" '
            f'srcdoc="{escape(self.html)}"></iframe>'
        )


def write_report(session: Session, info: Mapping[str, Any], path: FilePath, max_rules: int) -> Path:
    """Write the whole page, and return where it is."""
    target, libraries = checked_path(session, path), _libraries("plotly", "itables")
    page = _page(session, info, "report", libraries, page_data(session, info, max_rules))
    with replacing(target) as draft:
        draft.write_text(page, encoding="utf-8")
    return target


def plots(session: Session, info: Mapping[str, Any], max_rules: int) -> Plots:
    """The same page with only its plots showing, and only their data."""
    libraries = _libraries("plotly")
    return Plots(_page(session, info, "plots", libraries, plot_data(session, info, max_rules)))


def _page(
    session: Session, info: Mapping[str, Any], mode: str, libraries: str, data: Mapping[str, Any]
) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return Template((_PAGE / "report.html").read_text(encoding="utf-8")).substitute(
        mode=mode,
        title=escape(wording.title(info)),
        origin=escape(origin(session, info)),
        style=_joined("*.css"),
        libraries=libraries,
        data=text.replace("<", "\\u003c"),  # So that no name can end the script element.
        script=_joined("*.js"),
    )


def _joined(pattern: str) -> str:
    """The scripts only define things until `start` is called, so any order serves."""
    return "\n".join(file.read_text(encoding="utf-8") for file in sorted(_PAGE.glob(pattern)))


def _libraries(*packages: str) -> str:
    """The scripts of installed packages, packed, as JSON. The packages are not imported."""
    scripts = {}
    for package in packages:
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise GmineError(f'The report and its plots need {package}: pip install ".[report]"')
        scripts[package] = packed((Path(spec.origin).parent / _LIBRARIES[package]).read_bytes())
    return json.dumps(scripts)
