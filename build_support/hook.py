"""Puts the kernels' machine code into the wheel. A build that cannot compile goes on without it."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MAX_SECONDS = 600
FIND_NUMBA = """
import llvmlite, numba, numpy
print(numba.__version__, *(each.__path__[0] for each in (llvmlite, numba, numpy)), sep="\\n")
"""


class PrecompileHook(BuildHookInterface):
    """Set GMINE_SQL_PRECOMPILE=0 for a quick build without machine code."""

    scratch = None

    def initialize(self, version, build_data):
        if version == "editable" or os.environ.get("GMINE_SQL_PRECOMPILE") == "0":
            return
        self.scratch = tempfile.TemporaryDirectory()
        code = Path(self.scratch.name, "machine_code")
        code.mkdir()
        numbas = numbas_in_sight()
        if not numbas:
            self.warn("Numba cannot be imported.")
        with ThreadPoolExecutor() as threads:
            list(threads.map(lambda numba: self.precompile(code, *numba), numbas.items()))
        build_data["force_include"][str(code)] = "gmine_sql/kernels/machine_code"

    def finalize(self, version, build_data, artifact_path):
        if self.scratch is not None:
            self.scratch.cleanup()

    def precompile(self, code, version, packages):
        """With one Numba, whose packages are linked into a folder at the front of the path."""
        links = Path(self.scratch.name, version)
        links.mkdir()
        path = [self.root, str(links), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = {key: value for key, value in os.environ.items() if key[:6] != "NUMBA_"}
        try:
            if packages != find_numba()[1:]:
                for package in map(Path, packages):
                    (links / package.name).symlink_to(package, target_is_directory=True)
            subprocess.run(
                [sys.executable, "-m", "gmine_sql.precompile", code],
                cwd=self.root,
                env={**environment, "PYTHONPATH": os.pathsep.join(path)},
                timeout=MAX_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError) as error:
            self.warn(f"Compiling with Numba {version} failed: {error}")

    def warn(self, cause):
        self.app.display_warning(f"{cause} What is not compiled now is compiled at first use.")


def numbas_in_sight():
    """The folders of each Numba that may run the wheel, by version.

    Machine code fits one version. An isolated build has the newest, which a new environment gets
    too. But pip keeps one that is installed already, and hides it from the build by PYTHONPATH,
    which `-I` ignores.
    """
    return {found[0]: found[1:] for found in (find_numba("-I"), find_numba()) if found}


def find_numba(*flags):
    """Numba's version and then its packages' folders, or nothing if it cannot be imported."""
    done = subprocess.run(
        [sys.executable, *flags, "-c", FIND_NUMBA], capture_output=True, text=True
    )
    return done.stdout.splitlines() if done.returncode == 0 else []
