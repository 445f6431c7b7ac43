"""Compiles Numba kernels, and keeps them in the cache."""
