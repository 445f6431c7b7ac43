"""The parameters of each method, and the one place that validates them."""

import math
from array import array
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from taquin.protocol import games, limits
from taquin.protocol.board import OPEN, Board, check_size
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TooLargeError, UnknownMethodError, describe
from taquin.protocol.fields import Fields, is_whole
from taquin.protocol.goal import GOALS, Goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import ARRAY_NOTATIONS, NOTATIONS, Moves
from taquin.protocol.names import (
    HEURISTICS,
    HINT_SECONDS,
    METRICS,
    OPTIONS_BY_SOLVER,
    PRIORITIES,
    REVIEW_SECONDS,
    SCRAMBLE_SECONDS,
    SOLVE_SECONDS,
    SOLVERS,
    TEXTBOOK_HEURISTICS,
    TIERS,
)
from taquin.protocol.rules import OTHER_RULES, notation_for, read_puzzle, read_sized_goal


@dataclass(frozen=True, slots=True)
class Options:
    """A solver's settings. None leaves the choice to it."""

    heuristic: str | None = None
    weights: tuple[float, ...] | None = None  # falling
    width: int | None = None
    function: Callable[[Any, Any], float] | None = None  # the caller's own heuristic, in its own process

    @property
    def is_textbook(self) -> bool:
        """Whether the heuristic is one that only the textbook form of each search takes."""
        return self.function is not None or self.heuristic in TEXTBOOK_HEURISTICS


@dataclass(slots=True)
class SolveParams:
    board: Board
    goal: Goal
    solver: str = "auto"
    options: Options = Options()
    time_limit: float = SOLVE_SECONDS  # infinite where there is none
    optimal: bool = False
    target_length: int | None = None
    known: Moves | None = None  # well formed, but not yet replayed
    max_workers: int | None = 2  # None for all
    priority: str = "interactive"
    notation: str = "blank"
    stream: bool = False
    all_solutions: int | None = None
    metric: Metric = Metric.SINGLE


@dataclass(slots=True)
class HintParams:
    board: Board
    goal: Goal
    notation: str
    time_limit: float
    known: Moves | None
    metric: Metric = Metric.SINGLE


@dataclass(slots=True)
class ScrambleParams:
    goal: Goal
    seed: int | None
    distance: int | tuple[int, int] | None  # or the least and the most
    time_limit: float
    stream: bool
    metric: Metric = Metric.SINGLE


@dataclass(slots=True)
class VerifyParams:
    board: Board
    goal: Goal
    moves: Moves  # letters may come with counts, and are not yet checked
    notation: str
    metric: Metric = Metric.SINGLE


@dataclass(slots=True)
class ReviewParams:
    board: Board
    goal: Goal
    moves: Moves  # well formed and without counts, but not yet replayed
    notation: str
    time_limit: float
    stream: bool
    metric: Metric = Metric.SINGLE


@dataclass(slots=True)
class PrepareParams:
    goal: Goal
    tier: str
    stream: bool
    metric: Metric = Metric.SINGLE
    solver: str | None = None  # without one, all are prepared
    options: Options = Options()


Params: TypeAlias = SolveParams | HintParams | ScrambleParams | VerifyParams | ReviewParams | PrepareParams | None


def read_params(method: str, params: Any) -> Params:
    """Validate a request's parameters. Methods that take none give None."""
    if method in _READERS:
        if isinstance(params, dict) and has_text(params):
            from taquin.protocol.text.params import read_with_text  # most processes never need the reader

            return read_with_text(_READERS[method], params, takes_moves=method in ("verify", "review"))
        return _READERS[method](params)
    if method not in METHODS:
        raise UnknownMethodError(f"there is no method {describe(method)}: the methods are {', '.join(METHODS)}")
    if method != "initialize":
        Fields(params, (), method)
    return None


def read_solve(params: Any) -> SolveParams:
    given = Fields(params, _SOLVE_NAMES, "solve")
    board, goal = _board_and_goal(given)
    solver = given.choice("solver", SOLVERS) or "auto"
    options = _options(given.get("options"), solver, board)
    all_solutions = given.integer("all_solutions", 1, limits.MAX_LISTED_SOLUTIONS)
    if not goal.is_plain:
        _refuse_under_other_rules(goal, solver, options, all_solutions)
    optimal = given.flag("optimal") or all_solutions is not None
    if optimal:
        _require_prover("optimal" if all_solutions is None else "all_solutions", solver, options)
    notation = _notation(given, goal)
    solve = SolveParams(
        board,
        goal,
        solver,
        options,
        time_limit=given.seconds("time_limit", math.inf if optimal or solver in _EXACT else SOLVE_SECONDS),
        optimal=optimal,
        target_length=given.integer("target_length", 0),
        known=_known(given.get("known"), notation),
        max_workers=given.integer("max_workers", 1) or (None if optimal else 2),
        priority=given.choice("priority", PRIORITIES) or "interactive",
        notation=notation,
        stream=given.flag("stream"),
        all_solutions=all_solutions,
        metric=_metric(given),
    )
    goal.require_reachable_from(board)
    return solve


def _read_hint(params: Any) -> HintParams:
    given = Fields(params, _names(HintParams), "hint")
    board, goal = _board_and_goal(given)
    notation = _notation(given, goal)
    hint = HintParams(
        board,
        goal,
        notation,
        given.seconds("time_limit", HINT_SECONDS),
        _known(given.get("known"), notation),
        _metric(given),
    )
    goal.require_reachable_from(board)
    return hint


def _read_scramble(params: Any) -> ScrambleParams:
    given = Fields(params, ("rows", "cols", "board", *_names(ScrambleParams)), "scramble")
    return ScrambleParams(
        _sized_goal(given),
        given.integer("seed", 0, limits.MAX_SEED),
        _distance(given),
        given.seconds("time_limit", SCRAMBLE_SECONDS),
        given.flag("stream"),
        _metric(given),
    )


def _distance(given: Fields) -> int | tuple[int, int] | None:
    if not isinstance(span := given.get("distance"), list):
        return given.integer("distance", 0, limits.MAX_DISTANCE)
    if len(span) != 2 or not all(map(is_whole, span)) or not 0 <= span[0] <= span[1] <= limits.MAX_DISTANCE:
        raise InvalidParamsError(
            f"a range for distance must be [least, most]: two whole numbers from 0 to {limits.MAX_DISTANCE}, in order"
        )
    return int(span[0]), int(span[1])


def _read_verify(params: Any) -> VerifyParams:
    given = Fields(params, _names(VerifyParams), "verify")
    board, goal = _board_and_goal(given)
    notation = _notation(given, goal)
    return VerifyParams(board, goal, _moves(given.required("moves"), notation, "moves"), notation, _metric(given))


def _read_review(params: Any) -> ReviewParams:
    given = Fields(params, _names(ReviewParams), "review")
    time_limit, stream, metric = given.seconds("time_limit", REVIEW_SECONDS), given.flag("stream"), _metric(given)
    if given.get("board") is None:
        goal, moves = _game_without_board(given)
        board = games.start_of(goal, moves, _notation(given, goal), metric)
    else:
        board, goal = _board_and_goal(given)
        games.check_size(goal.rows, goal.cols)
        moves = _played(given, _notation(given, goal))
        goal.require_reachable_from(board)
    return ReviewParams(board, goal, moves, _notation(given, goal), time_limit, stream, metric)


def _game_without_board(given: Fields) -> tuple[Goal, Moves]:
    goal, alike, locked = _rules(given)
    if isinstance(goal, str):
        moves = _played(given, notation := given.choice("notation", NOTATIONS) or "blank")
        return read_sized_goal(*games.smallest_size(goal, moves, notation), goal, alike, locked), moves
    wanted = Board.of_any_tiles(goal, "goal", least=OPEN)
    games.check_size(wanted.rows, wanted.cols)
    solved = read_sized_goal(wanted.rows, wanted.cols, goal, alike, locked)
    return solved, _played(given, _notation(given, solved))


def _played(given: Fields, notation: str) -> Moves:
    return games.written_out(_moves(given.required("moves"), notation, "moves"), notation)


def _read_prepare(params: Any) -> PrepareParams:
    given = Fields(params, ("rows", "cols", "board", *_names(PrepareParams)), "prepare")
    goal, solver = _sized_goal(given), given.choice("solver", SOLVERS)
    if solver is None and given.get("options") is not None:
        raise InvalidParamsError("options need a solver")
    options = _options(given.get("options"), solver or "auto", goal)
    if not goal.is_plain:
        _refuse_under_other_rules(goal, solver, options, None)
    tier = given.choice("tier", TIERS) or "standard"
    return PrepareParams(goal, tier, given.flag("stream"), _metric(given), solver, options)


def _names(params_class: type) -> tuple[str, ...]:
    """The rules come with the goal."""
    return (*(field.name for field in fields(params_class)), "alike", "locked")


def has_text(params: dict[str, Any]) -> bool:
    return isinstance(params.get("board"), str) or (isinstance(goal := params.get("goal"), str) and goal not in GOALS)


def _rules(given: Fields) -> tuple[Any, Any, Any]:
    goal = given.get("goal")
    return "blank-last" if goal is None else goal, given.get("alike"), given.get("locked")


def _board_and_goal(given: Fields) -> tuple[Board, Goal]:
    return read_puzzle(given.required("board"), *_rules(given))


def _sized_goal(given: Fields) -> Goal:
    """A `board` only says which tiles there are, which a goal with open cells does not."""
    rows, cols = (given.integer(name, 1) or given.required(name) for name in ("rows", "cols"))
    check_size(rows, cols)
    if given.get("board") is None:
        return read_sized_goal(rows, cols, *_rules(given))
    board, goal = _board_and_goal(given)
    if (board.rows, board.cols) != (rows, cols):
        raise InvalidBoardError(f"the board is {board.rows}x{board.cols}, but rows and cols say {rows}x{cols}")
    return goal


def _notation(given: Fields, goal: Goal) -> str:
    return notation_for(goal, given.choice("notation", NOTATIONS))


def _metric(given: Fields) -> Metric:
    return _METRICS[given.choice("metric", METRICS) or "single"]


def _options(value: Any, solver: str, board: Board) -> Options:
    if value is None:
        return _NO_OPTIONS
    given = Fields(value, OPTIONS_BY_SOLVER[solver], f"the solver {solver}", "option")
    function = given.get("heuristic") if callable(given.get("heuristic")) else None
    heuristics = (*HEURISTICS, "learned") if solver == "beam" else HEURISTICS
    heuristic = None if function is not None else given.choice("heuristic", heuristics)
    if heuristic == "pattern-db" and len(board.tiles) > limits.MAX_TABLE_CELLS:
        raise InvalidParamsError(
            f"the heuristic pattern-db takes boards of up to {limits.MAX_TABLE_CELLS} cells,"
            f" and this one has {len(board.tiles)}"
        )
    return Options(heuristic, _weights(given.get("weights")), given.integer("width", 1, limits.MAX_WIDTH), function)


def _weights(value: Any) -> tuple[float, ...] | None:
    if value is None:
        return None
    if not isinstance(value, list) or not 1 <= len(value) <= limits.MAX_RUNGS:
        raise InvalidParamsError(f"weights must be an array of 1 to {limits.MAX_RUNGS} numbers")
    for weight in value:
        if type(weight) not in (int, float) or not 1 <= weight <= limits.MAX_WEIGHT:
            raise InvalidParamsError(f"weights must each be from 1 to {limits.MAX_WEIGHT}, not {describe(weight)}")
    return tuple(sorted(set(map(float, value)), reverse=True))


def _require_prover(parameter: str, solver: str, options: Options) -> None:
    if solver in ("rows", "fringe", "beam"):
        raise InvalidParamsError(
            f"{parameter} needs a proof, which the solver {solver} cannot give: use auto, astar or idastar"
        )
    if options.function is not None:
        raise InvalidParamsError(f"{parameter} needs a proof, and none can rest on a heuristic of your own")
    if options.weights and options.weights[-1] != 1:
        raise InvalidParamsError(f"{parameter} needs a proof, which weighted-astar gives only if its weights end at 1")


def _refuse_under_other_rules(goal: Goal, solver: str | None, options: Options, all_solutions: int | None) -> None:
    if all_solutions:
        raise InvalidParamsError(f"all_solutions does not count for boards {OTHER_RULES}: optimal gives one shortest")
    if options.is_textbook and not goal.has_several_blanks:
        return
    if solver == "weighted-astar":
        raise InvalidParamsError(f"{solver} does not solve boards {OTHER_RULES}: use auto, beam, astar or idastar")
    if options.is_textbook or options.heuristic not in (None, "pattern-db"):
        raise InvalidParamsError(
            f"boards {OTHER_RULES} take only the heuristic pattern-db or, with one blank, zero, misplaced and your own"
        )


def _known(value: Any, notation: str) -> Moves | None:
    if value is None:
        return None
    moves = _moves(value, notation, "known")
    if isinstance(moves, str) and (rest := moves.lstrip("UDLR")):
        raise InvalidParamsError(
            f"known must have only the letters U, D, L and R, but has {describe(rest[0])}"
            f" at position {len(moves) - len(rest)}"
        )
    return moves


def _moves(value: Any, notation: str, name: str) -> Moves:
    form = list if notation in ARRAY_NOTATIONS else str
    if value in ("", []):
        value = form()
    if not isinstance(value, form):
        wanted = {"numbers": "an array of tiles", "cells": "an array of cells"}.get(notation, "a string of letters")
        raise InvalidParamsError(f"in the notation {notation}, {name} must be {wanted}, not {describe(value)}")
    moves: Any = value
    entries_a_move = 2 if notation == "cells" else 1
    if (length := len(moves) // entries_a_move) > limits.MAX_MOVES:
        raise TooLargeError(f"{name} has {length:,} moves, but the limit is {limits.MAX_MOVES:,}")
    if isinstance(moves, str):
        return moves
    if not set(map(type, moves)) <= {int}:
        wanted = "two cells' numbers, in one flat array" if notation == "cells" else "a tile's number"
        for index, entry in enumerate(moves):
            if not is_whole(entry):
                raise InvalidParamsError(
                    f"move {index // entries_a_move} of {name} must be {wanted}, not {describe(entry)}"
                )
        moves = list(map(int, moves))
    if len(moves) % entries_a_move:
        raise InvalidParamsError(
            f"in the notation cells, {name} must have two numbers a move, the cell clicked and the blank's,"
            f" but it has {len(moves):,}"
        )
    try:
        return array("H", moves)
    except OverflowError:
        return array("H", [entry if 0 <= entry < _ON_NO_BOARD else _ON_NO_BOARD for entry in moves])


_ON_NO_BOARD = 2**16 - 1  # as a tile or as a cell
_EXACT = ("astar", "idastar")
_METRICS = {name: Metric(name) for name in METRICS}  # calling an enum is slow
_NO_OPTIONS = Options()
_SOLVE_NAMES = _names(SolveParams)
_READERS: dict[str, Callable[[Any], Params]] = {
    "solve": read_solve,
    "hint": _read_hint,
    "scramble": _read_scramble,
    "verify": _read_verify,
    "review": _read_review,
    "prepare": _read_prepare,
}
METHODS = ("initialize", *_READERS, "status", "ping", "daemon/keep", "daemon/stop")
