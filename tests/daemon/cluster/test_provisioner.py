import re
import shutil

import pytest

from support.faulty_daemon import wait_until
from support.puzzles import CACHE_DIR
from taquin.client import DaemonError
from taquin.daemon.cluster.provisioner import ThreadProvisioner
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Needs
from taquin.solvers.tables import partitions
from taquin.solvers.tables.catalog import table_sets

SHAPE = Shape(2, 5, 2)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """With no tables, and tiers so small that the best one builds at once."""
    (CACHE_DIR / "kernels").mkdir(parents=True, exist_ok=True)
    shutil.copytree(CACHE_DIR / "kernels", tmp_path / "kernels")
    monkeypatch.setenv("TAQUIN_CACHE_DIR", str(tmp_path))
    monkeypatch.setitem(partitions._CHOSEN, SHAPE, {"standard": [["aa.bb accbb"]], "best": [["aa.bb aaabb"]]})
    table_sets.cache_clear()
    yield tmp_path
    table_sets.cache_clear()


def tier_used(provisioner, tier, command):
    wait_until(lambda: provisioner.provide(Needs((), SHAPE, tier), command) is None, 150)
    return provisioner.loader.resources.tables[SHAPE].tier


def test_a_machine_builds_once_and_each_command_gets_the_best_that_it_has(cache):
    one, other = ThreadProvisioner(), ThreadProvisioner()
    assert tier_used(one, "standard", "first") == "standard"
    files = {path: path.stat().st_ino for path in cache.glob("tables/*")}
    assert tier_used(other, "standard", "first") == "standard"
    assert {path: path.stat().st_ino for path in cache.glob("tables/*")} == files
    assert tier_used(other, "best", "second") == "best"
    assert tier_used(one, "standard", "third") == "best"


def test_a_cache_that_cannot_be_filled_is_named(cache):
    (cache / "tables").write_text("in the way")
    with pytest.raises(DaemonError, match=re.escape(f"cannot fill its cache {cache}")):
        tier_used(ThreadProvisioner(), "standard", "first")
