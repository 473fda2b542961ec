"""Makes the report's data and libraries small. `page/unpack.js` reads them back."""

import base64
import gzip
from typing import Any

import numpy as np
from numpy.typing import NDArray


def packed(content: bytes) -> str:
    """Gzip in base64, which has no character that means anything to HTML."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode("ascii")


def packed_column(numbers: NDArray[Any]) -> dict[str, str]:
    """A column of numbers, without loss, under the name of the JavaScript array that holds it.

    The first bytes of all numbers come first, then all second bytes, and so on. Like bytes then
    lie together, which gzip rewards.
    """
    is_small = numbers.dtype.kind in "iu" and numbers.max(initial=0) < 2**32
    array, layout = ("Uint32Array", "<u4") if is_small else ("Float64Array", "<f8")
    stored = numbers.astype(layout)
    planes = stored.view(np.uint8).reshape(-1, stored.itemsize).T
    return {"array": array, "bytes": packed(planes.tobytes())}
