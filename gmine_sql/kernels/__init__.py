"""The inner loops, and the only code that Numba compiles.

A kernel works on the arrays of `arrays.py`, and makes no decision about the search. Each module
says which driver calls it, and `jit.py` says when a kernel is compiled.

Three habits recur, all for speed:

- A loop writes an entry whether or not it is wanted, and then adds the condition to its counter:
  `kept[size] = item; size += is_wanted`. The processor then has no branch to guess wrongly.
- An index is cast to an unsigned type, so that Numba leaves out its test for negative indices.
- A working array is not cleared between rows. Its entries say which row wrote them.
"""
