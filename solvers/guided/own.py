"""Runs a guided search, with the caller's own function as one that a kernel can call."""

import ctypes
import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn, TypeVar

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from taquin.protocol.errors import InvalidParamsError
from taquin.solvers.guided.guide import NO_QUESTION, Guide, Question, new_question
from taquin.solvers.guided.task import Guided, OwnHeuristic
from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.model.task import Bound, Context, Search

Outcome = TypeVar("Outcome")

_TILES = numba.types.CPointer(numba.int64)
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)


def run_guided(
    search: Callable[[Guide, Guided, Context], Search[Outcome]], task: Guided, context: Context
) -> Search[None]:
    shape, own = context.problem.shape, task.own
    asker = own and _Asker(task.heuristic, own)
    counts_misplaced = asker is None and task.heuristic == "misplaced"
    guide = Guide(geometry_of(shape), shape.reach, counts_misplaced, asker.question if asker else NO_QUESTION)
    for event in search(guide, task, context):
        if asker:
            asker.check()
        yield None if asker and isinstance(event, Bound) else event  # nothing is known of the caller's function
    if asker:
        asker.check()


class _Asker:
    """No exception can pass through a kernel, so the function answers NaN instead, and `check` raises."""

    def __init__(self, name: str, own: OwnHeuristic) -> None:
        self._name, self._function = name, own.function
        self._fault: BaseException | None = None
        try:
            self._callback = _compiled(own.function).ctypes if is_jitted(own.function) else _CALLBACK(self._answer)
        except NumbaError as fault:
            self._fail("does not compile as a function of two arrays of int64 that returns a number", fault)
        address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self.question: Question = new_question(address, own.goal, own.images)

    def check(self) -> None:
        if not self.question.has_failed[0]:
            return
        if is_jitted(self._function):
            self._answer()  # from Python, its exception gets through
        if self._fault is not None and not isinstance(self._fault, Exception):
            raise self._fault  # such as Ctrl-C
        what = "returned NaN" if self._fault is None else f"failed with {self._fault!r}"
        self._fail(f"{what} on the board {self.question.board.tolist()}", self._fault)

    def _answer(self, *addresses: object) -> float:
        try:
            return float(self._function(np.copy(self.question.board), np.copy(self.question.goal)))
        except BaseException as fault:
            self._fault = fault
            return math.nan

    def _fail(self, what: str, cause: BaseException | None) -> NoReturn:
        raise InvalidParamsError(f"the heuristic {self._name} {what}") from cause


def compile_ahead(function: Any) -> None:
    """So that a search's time does not go to the compiler. The search reports what is wrong with the function."""
    if is_jitted(function):
        with suppress(NumbaError):
            _compiled(function)


@lru_cache(maxsize=32)
def _compiled(function: Any) -> Any:
    def answer(board: Any, goal: Any, cells: int) -> Any:
        try:
            return function(numba.carray(board, cells), numba.carray(goal, cells))
        except Exception:
            return math.nan

    return numba.cfunc(numba.float64(_TILES, _TILES, numba.int64))(answer)
