"""Repeats the choice of the best tier's tables, by a sampled estimate of nodes on shuffled boards.

The candidates are the partitions into connected groups that keep the most pairs of touching tiles together. Their
tables are built in a folder of their own inside the cache. The seeds are not those of any other benchmark.
"""

import argparse
import math
import os
import random
import statistics
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from pathlib import Path

import numpy as np

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.locations import cache_dir
from taquin.protocol.pausing import complete
from taquin.solvers.idastar.choice import cheapest, cost
from taquin.solvers.idastar.sampling import Sample, Sampler
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.runtime.builder import build
from taquin.solvers.tables.catalog import PooledTableSet, TableSet, table_sets, view_of
from taquin.solvers.tables.grid import beside, cells_of, grid_of
from taquin.solvers.tables.partitions import Partition, groups_of, partitions_into, reflection
from taquin.solvers.tables.store import MappedTables, TableStore

_FOUR, _FIVE = Shape(4, 4), Shape(5, 5)
_POOL = 60  # tables. All 111 would save about a twentieth of the cost.
_DIVES = 2


def candidates(shape: Shape, sizes: Sequence[int], least_pairs: int) -> list[Partition]:
    """Of a partition and its reflection, only one."""
    grid = grid_of(shape.rows, shape.cols)
    masks, groups = {0}, list[tuple[int, ...]]()
    for size in range(1, max(sizes) + 1):
        masks = {mask | 1 << cell for mask in masks for cell in cells_of(beside(grid, mask) & ~mask or grid.cells)}
        groups += map(cells_of, masks) if size in sizes else ()

    def pairs(partition: Partition) -> int:
        return sum(shape.distance(*pair) == 1 for homes in groups_of(partition) for pair in combinations(homes, 2))

    return sorted(
        {min(one, reflection(shape, one)) for one in partitions_into(shape, groups) if pairs(one) >= least_pairs}
    )


def shuffled(shape: Shape) -> Iterator[Problem]:
    rng, goal = random.Random("partitions"), Goal(shape.rows, shape.cols, tuple(range(shape.cells)))
    for _ in count():
        board = Board(shape.rows, shape.cols, tuple(rng.sample(goal.tiles, shape.cells)))
        if goal.is_reachable_from(board):
            yield Problem(shape, board.tiles)


def mapped(table_set: TableSet, folder: Path) -> MappedTables:
    build(table_set, folder, os.cpu_count() or 1, cap=2**40)
    return TableStore(folder).map(table_set)


def samples(tables: MappedTables, boards: int, beyond: int) -> list[Sample]:
    """Of the trees of the first partition and its reflection, so many moves beyond their estimate."""
    problems = shuffled(tables.table_set.shape)
    samplers = (Sampler(next(problems), tables.views) for _ in range(boards))
    return [complete(each.sample([0, 1], int(each.estimates[:2].max()) + beyond, _DIVES)) for each in samplers]


def second_partition(folder: Path) -> None:
    """The candidate that leaves the fewest nodes beside the first partition."""
    others = candidates(_FOUR, (8, 7), least_pairs=16)
    tables = mapped(TableSet(_FOUR, "best", (table_sets(_FOUR, "best")[-1].partitions[0], *others)), folder)
    trees, number = samples(tables, boards=1000, beyond=8), tables.table_set.views.index

    def nodes_left(partition: Partition) -> float:
        views = [number(view_of(_FOUR, each)) for each in (partition, reflection(_FOUR, partition))]
        return statistics.geometric_mean(tree.nodes(views) / tree.nodes([0]) for tree in trees)

    for share, partition in sorted((nodes_left(each), each) for each in others):
        print(" ".join(partition[row : row + 4] for row in range(0, 16, 4)), f"leaves {share:.3f} of the nodes")


def pool(folder: Path) -> None:
    """Let each board choose its views, drop the tables that the fewest chose, and so on until the pool is small.

    The samples are of what the standard views leave, so the costs are those of views that come on top of them.
    """
    kept = sorted({group.table for one in candidates(_FIVE, (6,), least_pairs=23) for group in view_of(_FIVE, one)})
    every = PooledTableSet(_FIVE, "best", table_sets(_FIVE, "standard")[-1].partitions, tuple(kept))
    tables, needs = mapped(every, folder), [{group.table for group in view} for view in every.views]
    trees = samples(tables, boards=300, beyond=14)
    while True:
        (views,) = np.nonzero([need.issubset(kept) for need in needs])
        has_group, uses, costs = tables.views.has_group[views], dict.fromkeys(kept, 0.0), []
        for tree in trees:
            among = Sample(tree.weight, tree.survivors[views])
            chosen = cheapest(among, has_group, [])
            costs.append(cost(among, has_group, chosen) / cost(among, has_group, [0, 1]))
            for table in set().union(*(needs[view] for view in views[chosen])):
                uses[table] += 1
        share = statistics.geometric_mean(costs)
        print(f"{len(kept)} tables, {len(views)} views: {share:.3f} of the standard tier's cost")
        if len(kept) == _POOL:
            break
        uses |= dict.fromkeys(needs[0], math.inf)
        kept = sorted(sorted(kept, key=uses.__getitem__)[min(len(kept) // 16, len(kept) - _POOL) :])
    print(*(f"{'.'.join(map(str, table.homes))}/{table.blank}" for table in kept))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.partitions", description=__doc__)
    parser.add_argument("shape", choices=["4x4", "5x5"], help="each takes 3 GB of disk and a few minutes of CPU")
    choose = {"4x4": second_partition, "5x5": pool}[parser.parse_args().shape]
    choose(Path(cache_dir(), "benchmarks-partitions"))


if __name__ == "__main__":
    main()
