"""Runs a task with any of the heuristics."""

import pytest

from support.puzzles import run_task
from support.tables import mapped
from taquin.solvers.tables.catalog import TableSet, table_sets

every_heuristic = pytest.mark.parametrize("heuristic", ("manhattan", "linear-conflict", "pattern-db"))


def small_tables(shape):
    """Groups of three tiles, which are built at once and leave the search some work on even the smallest boards."""
    letters = [chr(ord("a") + tile // 3) for tile in range(shape.cells - 1)]
    letters.insert(shape.home, ".")
    return mapped(TableSet(shape, "standard", ("".join(letters),)))


def first_tables(shape):
    return mapped(table_sets(shape, "standard")[0])


def run_guided(task, problem, **context_fields):
    if task.heuristic == "pattern-db" and "tables" not in context_fields:
        context_fields["tables"] = small_tables(problem.shape)
    return run_task(task, problem, **context_fields)
