"""The script of `hint`, and the background searches that shorten hinted lines."""

import time
from typing import Any

from taquin.daemon.scheduling.engine import Engine
from taquin.daemon.scheduling.job import Job, Reply, Script, Work, perform
from taquin.protocol.moves import ARRAY_NOTATIONS, Replay, opposite
from taquin.protocol.requests import HintParams, SolveParams
from taquin.protocol.wire import encode
from taquin.solvers.hints import Effort, HintMemory, Way, surroundings
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.plans.solve import QUICK_MOVES, SolvePlan

IMPROVE_SECONDS = 1.0  # for each background search
SEARCHES_A_LINE = 5
_MAX_BACKGROUND_SEARCHES = 8
_SMALL_CELLS = 400


class Hinting:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lines = HintMemory()
        self._searches = 0

    def hint(self, params: HintParams) -> Script[Reply]:
        puzzle = Puzzle(params.board, params.goal, params.notation)
        is_small = len(puzzle.board.tiles) <= _SMALL_CELLS
        way = yield from self._find(params, puzzle, puzzle.problem.manhattan if is_small else 0)
        self._improve(puzzle, way)
        if puzzle.notation in ARRAY_NOTATIONS:
            chore = FunctionTask(function=Puzzle.check, arguments=(puzzle, way.moves, "hint"))
            encoded = (yield from perform(chore, "a hint", is_small=is_small and len(way.moves) < QUICK_MOVES)).encoded
        else:
            encoded = encode(opposite(way.moves) if puzzle.notation == "tile" else way.moves)
        result: dict[str, Any] = {"move": None, "tile": None}
        if first := way.moves[:1]:
            result["tile"] = Replay(puzzle.board).play(first)[0]
            result["move"] = Replay(puzzle.board).write_one(first, puzzle.notation)
        result.update(remaining=len(way.moves), lower_bound=way.lower_bound, optimal=way.is_optimal)
        return Reply(result, encoded)

    def _find(self, params: HintParams, puzzle: Puzzle, least: int) -> Script[Way]:
        """`least` is a lower bound."""
        lines, board, goal = self._lines, puzzle.board, puzzle.goal
        if params.known is not None:
            chore = FunctionTask(function=Puzzle.read_known, arguments=(puzzle, params.known))
            is_small = 4 * len(board.tiles) + len(params.known) < QUICK_MOVES / 2
            known = yield from perform(chore, "a hint", is_small=is_small)
            way = lines.recall(board, goal, least)
            if way is not None and len(way.moves) <= len(known.moves):
                return way
            return lines.remember(board, goal, Way(known.moves, known.lower_bound, Effort()))
        on_line = lines.recall(board, goal, least)
        if on_line is not None and (on_line.is_followed or on_line.is_optimal):
            return on_line
        way = None
        if lines:
            chore = FunctionTask(function=surroundings, arguments=(board, goal, lines.secret))
            way = lines.way_back((yield from perform(chore, "a hint", is_small=False)), least)
        if way is None or on_line is None:
            plan = _plan_from(puzzle, way, params.time_limit)
            yield Work(plan, params.time_limit, max_workers=2)
            way = _way_of(plan, Effort())
        return lines.remember(board, goal, way)

    def _improve(self, puzzle: Puzzle, way: Way) -> None:
        effort = way.effort
        is_spent = effort.searches >= SEARCHES_A_LINE or self._searches >= _MAX_BACKGROUND_SEARCHES
        if way.is_optimal or effort.is_searching or is_spent:
            return

        def end(job: Job, outcome: object) -> None:
            effort.is_searching = False
            self._searches -= 1

        effort.searches, effort.is_searching = effort.searches + 1, True
        self._searches += 1
        self._engine.submit(Job("hint/improve", self, time.monotonic(), end), self._search_on(puzzle, way))

    def _search_on(self, puzzle: Puzzle, way: Way) -> Script[None]:
        plan = _plan_from(puzzle, way, IMPROVE_SECONDS)

        def remember() -> None:
            if plan.best_length < len(way.moves) or plan.state.is_optimal:
                self._lines.remember(puzzle.board, puzzle.goal, _way_of(plan, way.effort))

        yield Work(plan, IMPROVE_SECONDS, background=True, on_better=remember)
        if plan.state.is_optimal:
            remember()


def _plan_from(puzzle: Puzzle, way: Way | None, time_limit: float) -> SolvePlan:
    plan = SolvePlan(SolveParams(puzzle.board, puzzle.goal, time_limit=time_limit, known=way.moves if way else None))
    plan.state.raise_bound(way.lower_bound if way else 0)
    return plan


def _way_of(plan: SolvePlan, effort: Effort) -> Way:
    if plan.state.best is None:
        raise plan.missing("a hint")
    return Way(plan.state.best.moves, plan.state.lower_bound, effort)
