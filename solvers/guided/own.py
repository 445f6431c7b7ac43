"""The caller's own function, as one that a kernel can call."""

import ctypes
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from taquin.protocol.errors import InvalidParamsError
from taquin.solvers.guided.guide import Question, new_question
from taquin.solvers.guided.task import OwnHeuristic

_TILES = numba.types.CPointer(numba.int64)
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)


class Asker:
    """No exception can pass through a kernel, so the function answers NaN instead, and `check` raises."""

    def __init__(self, name: str, own: OwnHeuristic, tiles: Sequence[int]) -> None:
        """`tiles` are the search's names for `own.board`."""
        self._name, self._function = name, own.function
        self._fault: BaseException | None = None
        try:
            self._callback = _compiled(own.function).ctypes if _is_native(own.function) else _CALLBACK(self._answer)
        except NumbaError as fault:
            self._fail("does not compile as a function of two arrays of int64 that returns a number", fault)
        address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self.question: Question = new_question(address, own.board, own.goal, own.images, tiles)

    def check(self) -> None:
        if not self.question.has_failed[0]:
            return
        if _is_native(self._function):
            self._answer()  # from Python, its exception gets through
        if self._fault is not None and not isinstance(self._fault, Exception):
            raise self._fault  # such as Ctrl-C
        what = "returned NaN" if self._fault is None else f"failed with {self._fault!r}"
        self._fail(f"{what} on the board {self.question.board.tolist()}", self._fault)

    def _answer(self, *addresses: object) -> float:
        try:
            answer = self._function(np.copy(self.question.board), np.copy(self.question.goal))
            return math.ldexp(answer, 0)  # unlike `float`, it takes no text for a number
        except BaseException as fault:
            self._fault = fault
            return math.nan

    def _fail(self, what: str, cause: BaseException | None) -> NoReturn:
        raise InvalidParamsError(f"the heuristic {self._name} {what}") from cause


def compile_ahead(function: Any) -> None:
    """So that a search's time does not go to the compiler. The search reports what is wrong with the function."""
    if _is_native(function):
        with suppress(NumbaError):
            _compiled(function)


def _is_native(function: Any) -> bool:
    """One that Numba runs in object mode can only be called from Python."""
    return bool(is_jitted(function)) and not function.targetoptions.get("forceobj")


@lru_cache(maxsize=32)
def _compiled(function: Any) -> Any:
    def answer(board: Any, goal: Any, cells: int) -> Any:
        try:
            return function(numba.carray(board, cells), numba.carray(goal, cells))
        except Exception:
            return math.nan

    return numba.cfunc(numba.float64(_TILES, _TILES, numba.int64))(answer)
