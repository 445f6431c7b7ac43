import os
import signal

import pytest

from support.daemons import Daemon
from support.puzzles import CACHE_DIR
from support.system import IS_WINDOWS
from taquin.solvers import Solver

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The tests start hundreds of processes, each of which would otherwise compile taquin's source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    for item in items if IS_WINDOWS else ():
        if item.get_closest_marker("unix"):
            item.add_marker(pytest.mark.skip(reason="needs Unix"))


@pytest.fixture(scope="session")
def daemon():
    """One daemon for the tests that do it no harm, prepared for the common shapes."""
    shared = Daemon()
    connection = shared.connect()
    for request in [connection.send("prepare", rows=side, cols=side) for side in (3, 4, 5)]:
        connection.result(request)
    yield shared
    shared.close()


@pytest.fixture(scope="session")
def solver():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAQUIN_CACHE_DIR", str(CACHE_DIR))
        return Solver()


@pytest.fixture
def start_daemon():
    """Starts daemons of the test's own: `start_daemon(*flags, cache=None)`."""
    started = []

    def start(*flags, **settings):
        started.append(Daemon(*flags, **settings))
        return started[-1]

    yield start
    for one in started:
        one.close()
