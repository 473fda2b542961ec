"""The machine code that ships in the wheel, so that a first job compiles nothing.

Numba's own cache fits one model of processor, and a container's image often runs on another. So
the wheel holds each kernel for a few families of processors, and a process takes the best that it
can run. `gmine_sql.precompile` writes the files. Importing this module loads Numba.
"""

import pickle
import platform
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

FOLDER = Path(__file__).with_name("machine_code")


class Target(NamedTuple):
    """A family of processors, in LLVM's names."""

    processor: str
    features: str
    """All that the code may use, with commas between."""


_V2 = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"
_V3 = f"{_V2},+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"
_V4 = f"{_V3},+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl,+avx512vpopcntdq"
TARGETS = (
    (Target("x86-64-v4", _V4), Target("x86-64-v3", _V3), Target("x86-64-v2", _V2))
    if platform.machine().lower() in ("x86_64", "amd64")
    else (Target("generic", ""),)
)
"""The fastest first. AVX-512 is worth its own code only where it can count bits."""


def best_target(features: str) -> Target | None:
    """The fastest target that a processor with these features can run, if there is one.

    >>> best_target(TARGETS[-1].features) == TARGETS[-1]
    True
    """
    present = {"", *features.split(",")}
    return next((each for each in TARGETS if present >= set(each.features.split(","))), None)


def load(function: Callable[..., Any], signature: Any, context: Any) -> Any:
    """The compiled kernel for these argument types, or None if the wheel has none that fits.

    Unlike Numba's cache, this does not import all that Numba can compile, and SciPy with it.
    """
    target = best_target(context.codegen().magic_tuple()[2])
    file = _file(FOLDER, function)
    if target is None or not file.exists():
        return None
    if (found := pickle.loads(file.read_bytes()).get(tuple(signature))) is None:
        return None
    name, objects, bitcode, description = found
    rtsys.initialize(context)
    library = name, "object", (objects[target.processor], bitcode)
    return CompileResult._rebuild(context, library, *description)


def save(folder: Path, function: Callable[..., Any], results: Iterable[Any]) -> None:
    """Write what Numba compiled of one kernel, with machine code for every target.

    Only the last step, from LLVM's portable bitcode to machine code, is repeated for each.
    """
    by_signature = {}
    for result in results:
        (name, _, (_, bitcode)), *description, environments = result._reduce()
        # Each function that was linked in has an environment, which only matters if it holds Python
        # objects. Unpickling one imports its module, and Numba's own modules are slow to import.
        description.append([each for each in environments if each.consts])
        whole = result.library._final_module.as_bitcode()
        objects = {target.processor: _machine_code(whole, target) for target in TARGETS}
        by_signature[tuple(result.signature.args)] = name, objects, bitcode, description
    file = _file(folder, function)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(dumps(by_signature))


def _machine_code(bitcode: bytes, target: Target) -> bytes:
    """With the settings that Numba gives LLVM for its own code."""
    family = llvm.Target.from_triple(llvm.get_process_triple())
    machine = family.create_target_machine(
        cpu=target.processor,
        features=target.features,
        opt=3,
        reloc={"x86": "static", "ppc": "pic"}.get(family.name[:3], "default"),
        codemodel="jitdefault",
        jit=True,
    )
    return bytes(machine.emit_object(llvm.parse_bitcode(bitcode)))


def _file(folder: Path, function: Callable[..., Any]) -> Path:
    """Named after all that the code depends on. A kernel's own name holds its source's checksum."""
    python = f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')}"
    toolchain = f"{python}-numba-{numba.__version__}-{sys.platform}-{platform.machine()}"
    module = function.__module__.rpartition(".")[2]
    return folder / toolchain / f"{module}.{function.__qualname__}.pickle"
