from collections import deque

import pytest

from support.puzzles import CACHE_DIR
from taquin.protocol.classes import WALL, ClassedBoard
from taquin.protocol.pausing import complete
from taquin.solvers.compiled import kernels
from taquin.solvers.general.graph import CellGraph
from taquin.solvers.general.task import KERNEL
from taquin.solvers.model.task import Pace

TILES = (1, 2, 3, 4, 5, WALL, 6, 7, 8, 9, 10, 0, 11, WALL, WALL, 12)  # a ring, a square and two dead ends
GRAPH = CellGraph(ClassedBoard(4, 4, TILES, TILES))


@pytest.fixture(scope="module")
def tables():
    kernels.load(KERNEL, CACHE_DIR)
    from taquin.solvers.general import tables

    return tables


def moves(state, spec):
    """Each next state, and its cost."""
    if not spec.blank_homes:
        for token, cell in enumerate(state):
            yield from (((*state[:token], to, *state[token + 1 :]), 1) for to in set(GRAPH.neighbours[cell]) - {*state})
        return
    for direction in range(4):
        *tokens, blank = state
        for _ in range(max(spec.reach, 1)):
            to = GRAPH.neighbours[blank][direction]
            cost, tokens, blank = bool(spec.reach or to in tokens), [blank if one == to else one for one in tokens], to
            yield (*tokens, blank), cost


@pytest.mark.parametrize(("blank_homes", "reach"), [((10,), 0), ((), 0), ((2, 10), 1), ((2, 10), 3)])
def test_entries_are_the_least_costs_however_the_building_is_sliced(tables, blank_homes, reach):
    spec = tables.TableSpec(GRAPH.layout, (0, 4, 11), blank_homes, reach)
    costs, queue = {}, deque([((*spec.homes, blank), 0) for blank in blank_homes] or [(spec.homes, 0)])
    while queue:
        state, cost = queue.popleft()
        if state not in costs:
            costs[state] = cost
            for child, more in moves(state, spec):
                (queue.append if more else queue.appendleft)((child, cost + more))
    table = complete(tables.TableCache(2**20).get(spec, Pace(3))).reshape([len(GRAPH)] * len(state))
    assert {state: table[state] for state in costs} == costs
    assert (table != tables.UNREACHABLE).sum() == len(costs)


def test_the_tables_that_were_used_last_are_kept_within_the_cap(tables):
    first, second, third = (tables.TableSpec(GRAPH.layout, (0, 1, cell), (10,)) for cell in (2, 3, 4))
    cap = int(2.5 * first.entries)
    cache = tables.TableCache(cap)
    built = [complete(cache.get(spec, Pace(1000))) for spec in (first, second, first, third)]
    assert built[0] is built[2]
    assert [spec in cache for spec in (first, second, third)] == [True, False, True]
    assert cache.size <= cap
    assert cache.has_any_like(second)
