"""Hatchling, except that building a wheel first installs what the package needs to run.

The hook in `hook.py` runs the package to compile it. Listing those needs under `[build-system]`
would make an editable install, which compiles nothing, wait for them too.
"""

import tomllib
from pathlib import Path

from hatchling import build
from hatchling.build import *  # noqa: F403


def get_requires_for_build_wheel(config_settings=None):
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [*build.get_requires_for_build_wheel(config_settings), *project["dependencies"]]
