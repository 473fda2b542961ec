"""MFGI_class and EGR_class as Kunkle, Zhang and Cooperman print them, in plain Python.

Section and figure numbers are those of their paper. `docs/published.md` says where the print needs
care, and what is done there.
"""
