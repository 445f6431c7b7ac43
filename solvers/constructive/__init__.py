"""Solvers that place one tile after another, with no search. They need neither Numba nor NumPy."""
