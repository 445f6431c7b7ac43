import math
import struct
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from support.puzzles import CACHE_DIR
from support.tables import group_distances
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.catalog import TableSpec
from taquin.solvers.tables.layout import HEADER, LOW_AT, low_cells, row_words
from taquin.solvers.tables.store import TableStore

SPECS = [
    TableSpec(2, 2, (0,), 3),
    TableSpec(2, 3, (0, 1, 2, 3, 4), 5),
    TableSpec(2, 4, (1, 2, 3, 4, 5, 6), 0),
    TableSpec(5, 2, (0, 3, 4, 7), 9),
    TableSpec(3, 3, (0, 1, 3, 5, 7), 4),
    TableSpec(2, 4, (0, 2, 3, 4, 5, 6, 7), 1),
    TableSpec(4, 4, (1, 4, 15), 0),
    TableSpec(6, 6, (29, 34), 35),
    TableSpec(2, 18, (17, 34), 0),
]


def ensure(spec, store, threads=1, progress=lambda fraction: None):
    kernels.load("taquin.solvers.tables.build", CACHE_DIR).ensure(spec, store, threads, progress)
    return (store.folder / spec.filename).read_bytes()


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.filename)
def test_every_entry_is_that_of_plain_breadth_first_search(spec, tmp_path):
    """Reads the file as `layout` describes it, with none of the product's lookups."""
    data = ensure(spec, TableStore(tmp_path))
    index, rows = data[HEADER.size :], data[HEADER.unpack_from(data)[1] :]
    shape, tiles = Shape(spec.rows, spec.cols, spec.blank), range(len(spec.homes))
    ranks, half = {order: rank for rank, order in enumerate(permutations(tiles))}, low_cells(shape.cells)
    entries = {}
    for (cells, blank), distance in group_distances(shape, spec.homes).items():
        high, low = divmod(sum(1 << cell for cell in cells), 1 << half)
        place = sum(struct.unpack_from("I", index, LOW_AT + 4 * part)[0] for part in (low, (1 << half) + high))
        first, regions = struct.unpack_from("II", index, place)
        node, rank = first + index[regions + blank], ranks[tuple(sorted(tiles, key=cells.__getitem__))]
        bit = 64 * row_words(len(tiles)) * node + rank
        assert entries.setdefault(bit, distance) == distance
        assert rows[bit // 8] >> bit % 8 & 1 == distance >> 1 & 1
    assert int.from_bytes(rows, "little").bit_count() == sum(distance >> 1 & 1 for distance in entries.values())


def test_threads_change_nothing_and_progress_rises_to_one(tmp_path):
    spec, fractions = TableSpec(4, 4, (1, 2, 3, 5, 6, 7), 0), []
    data = ensure(spec, TableStore(tmp_path / "three"), 3, fractions.append)
    assert data == ensure(spec, TableStore(tmp_path / "one"))
    assert fractions == sorted(fractions) and fractions[0] < 0.01 and fractions[-1] == 1
    assert math.isclose(spec.size, len(data), rel_tol=0.1)


def test_many_who_ask_at_once_get_one_build(tmp_path):
    spec, reports = TableSpec(4, 4, (1, 2, 3, 5, 6), 0), [[] for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        files = set(pool.map(lambda report: ensure(spec, TableStore(tmp_path), 1, report.append), reports))
    assert len(files) == 1
    assert reports.count([1.0]) == 3
