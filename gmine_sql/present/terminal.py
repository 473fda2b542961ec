"""Keeps users' text from steering a terminal."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(line: str) -> str:
    """The line, with control characters and changes of writing direction spelled as escapes."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], line)
