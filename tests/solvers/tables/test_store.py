import os
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from support.system import IS_WINDOWS
from support.tables import build
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.catalog import TableSet
from taquin.solvers.tables.store import DamagedTableError, TableStore

SET = TableSet(Shape(3, 3), "standard", (".aabbbbbc",))
OTHER = TableSet(Shape(2, 3), "standard", (".aaaaa",))

# Stores a table of zeros. Its arguments are the cache, whether there are nameless files, and what happens midway.
WRITER = """
import os, pathlib, sys
from taquin.solvers.tables.catalog import TableSpec
from taquin.solvers.tables.store import TableStore
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
def build():
    if sys.argv[3] == "killed":
        os._exit(9)
    if sys.argv[3] == "full":
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    return memoryview(bytes(64)), memoryview(bytes(10**5))
try:
    TableStore(pathlib.Path(sys.argv[1])).add(TableSpec(2, 2, (0,), 1), build)
except OSError:
    sys.exit(7)
"""


@pytest.fixture
def store(tmp_path):
    build(SET, store := TableStore(tmp_path))
    return store


def path_of(store, number=0):
    return store.folder / SET.tables[number].filename


def flip(path, place):
    with path.open("r+b") as file:
        file.seek(place, os.SEEK_END if place < 0 else os.SEEK_SET)
        byte = file.read(1)[0]
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([byte ^ 1]))


DAMAGE = {
    "moved away": lambda path: path.rename(path.with_name("elsewhere")),
    "emptied": lambda path: os.truncate(path, 0),
    "cut in its header": lambda path: os.truncate(path, 10),
    "cut": lambda path: os.truncate(path, path.stat().st_size - 1),
    "checksum": lambda path: flip(path, 0),
    "header": lambda path: flip(path, 32),
    "index": lambda path: flip(path, 100),
    "rows": lambda path: flip(path, -1),
    "another table": lambda path: path.with_name(SET.tables[1].filename).replace(path),
}
FLIPS_AND_MOVES = ("moved away", "checksum", "header", "index", "rows")


# Windows lets nobody cut a mapped file short, or put another in its place.
@pytest.mark.parametrize("damage", [name for name in DAMAGE if not IS_WINDOWS or name in FLIPS_AND_MOVES])
def test_damage_is_noticed_and_the_table_is_built_again(store, damage):
    whole = path_of(store).read_bytes()
    os.utime(path_of(store), (1, 1))  # the clock may not tick between the build and the damage
    tables = store.map(SET)
    DAMAGE[damage](path_of(store))
    assert not tables.is_current()
    with pytest.raises(DamagedTableError):
        store.map(SET)
    assert not store.has(SET.tables[0])
    build(SET, store)
    assert path_of(store).read_bytes() == whole
    assert store.map(SET).is_current() and not tables.is_current()


def test_the_least_recently_used_go_first_unless_kept(store):
    build(OTHER, store)
    tables = store.map(SET)
    for table_set, hours_ago in (OTHER, 1), (SET, 2):
        for path in (store.folder / spec.filename for spec in table_set.tables):
            os.utime(path, ns=(time.time_ns() - hours_ago * 3600 * 10**9, path.stat().st_mtime_ns))
    if IS_WINDOWS and store.entries()[0].last_use > time.time() - 600:
        pytest.skip("Wine does not keep an access time that is set")
    store.touch(SET)
    assert tables.is_current()
    total = sum(entry.bytes for entry in store.entries())
    store.trim(total, ())
    assert [entry.shape for entry in store.entries()] == ["2x3", "3x3", "3x3", "3x3"]
    store.trim(total - 1, ())
    assert [entry.shape for entry in store.entries()] == ["3x3", "3x3", "3x3"]
    store.trim(0, SET.tables[:1])
    assert [entry.name for entry in store.entries()] == [SET.tables[0].filename]
    store.clear()
    assert store.entries() == []


def test_mapped_tables_are_cleared_and_built_again_and_their_space_comes_back(store):
    tables = store.map(SET)
    store.clear()
    assert store.entries() == [] and not tables.is_current()
    build(SET, store)
    assert store.map(SET).is_current()
    del tables
    store.clear()
    assert list(store.folder.iterdir()) == []


def test_an_absent_cache_is_an_empty_one(tmp_path):
    store = TableStore(tmp_path / "absent")
    store.touch(SET)
    store.clear()
    assert store.entries() == [] and not store.has(SET.tables[0])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("files", ["nameless", "named"])
@pytest.mark.parametrize(
    ("fate", "status"), [("stored", 0), pytest.param("full", 7, marks=pytest.mark.unix), ("killed", 9)]
)
def test_a_table_is_stored_whole_or_leaves_nothing(tmp_path, files, fate, status):
    assert subprocess.run([sys.executable, "-c", WRITER, tmp_path, files, fate]).returncode == status
    store = TableStore(tmp_path)
    if fate == "killed":
        store.sweep()
    assert [path.stat().st_size for path in store.folder.iterdir()] == ([10**5 + 128] if fate == "stored" else [])


def test_sweeping_spares_a_build_that_is_running(store, tmp_path):
    (draft := store.folder / "some.table.draft").touch()
    with FileLock(tmp_path / "locks" / "some.table"):
        store.sweep()
    assert draft.exists()
    store.sweep()
    assert not draft.exists()


def test_a_cache_that_cannot_be_written_raises(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError):
        build(SET, TableStore(tmp_path / "file"))
