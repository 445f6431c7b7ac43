import pytest

from support.clusters import DaskCluster
from support.puzzles import CACHE_DIR
from taquin.solvers.runtime.builder import build
from taquin.solvers.tables.catalog import TableSet


@pytest.fixture(scope="session")
def dask_cluster(daemon, tmp_path_factory):
    """Two workers, the first with two threads. The daemon has compiled the kernels that they copy."""
    daemon.connect().call("prepare", rows=9, cols=9)
    daemon.connect().call("prepare", rows=3, cols=3, metric="multi")
    daemon.connect().call("prepare", rows=3, cols=3, locked=[5])
    build(TableSet.builder, CACHE_DIR)  # which the daemon skips if it has its tables
    cluster = DaskCluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.add_worker(threads=2)
        cluster.add_worker()
        cluster.await_workers()
        yield cluster
    finally:
        cluster.close()
