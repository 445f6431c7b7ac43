"""Runs the daemon's plans and solvers on a Dask cluster. Only `connection` needs Dask to import."""
