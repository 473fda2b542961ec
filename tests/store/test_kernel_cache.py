"""Numba's cache saves time, and nothing that happens to it fails a run."""

import errno

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from gmine_sql.kernels import jit


@pytest.fixture
def compile_afresh(tmp_path, monkeypatch):
    """Compiles and runs a kernel as a new process would. Returns whether the cache served it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def run():
        def twice(x):
            return 2 * x

        kernel = jit.compiled(twice)
        assert kernel(21) == 42
        return bool(kernel.stats.cache_hits)

    return run


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:40], lambda _: bytes(99)])
def test_a_damaged_file_is_replaced(compile_afresh, tmp_path, ending, damage):
    assert not compile_afresh()
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert not compile_afresh()
    assert compile_afresh()


def test_a_full_disk(compile_afresh, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert not compile_afresh()
    assert not compile_afresh()
