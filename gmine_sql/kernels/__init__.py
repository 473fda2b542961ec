"""The inner loops, and the only code that Numba compiles."""
