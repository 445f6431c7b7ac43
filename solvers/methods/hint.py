"""The method `hint`, and the background searches that shorten hinted lines."""

from collections.abc import Callable, Generator
from typing import Any

from taquin.protocol.names import SOLUTION
from taquin.protocol.requests import HintParams, SolveParams
from taquin.solvers.methods.hint_keys import Position, locate, surroundings
from taquin.solvers.methods.hint_memory import Effort, HintMemory, Way
from taquin.solvers.methods.request import SMALL_CELLS, Reply, Request, Steps, call
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.plans.solve import QUICK_MOVES, SolvePlan

IMPROVE_SECONDS = 1.0  # for each background search
SEARCHES_A_LINE = 5
_MAX_BACKGROUND_SEARCHES = 8


class Hinter:
    def __init__(self, submit: Callable[[Request, Callable[[Request], None]], None] | None) -> None:
        """`submit` has a request run in the background, and calls back when it is over. Without it, none is."""
        self._submit = submit
        self._memory = HintMemory()
        self._searches = 0

    def hint(self, request: Request, params: HintParams) -> Steps[Reply]:
        puzzle = Puzzle(params.board, params.goal, params.notation, params.metric)
        is_small = len(puzzle.board.tiles) <= SMALL_CELLS
        position = yield from call(request, "a hint", locate, puzzle, self._memory.secret, is_small=is_small)
        way = yield from self._find(request, params, puzzle, position)
        if not position.lower_bound:  # where several boards are solved, a line may lead on from one to another
            way = Way("", 0, 0, way.effort)
        self._memory.note_hinted(position)
        self._improve(request, puzzle, position, way)
        is_small = is_small and len(way.moves) < QUICK_MOVES
        reply: Reply = yield from call(request, "a hint", _replayed, puzzle, way.moves, is_small=is_small)
        is_warm = way.is_optimal or request.host.is_warm(_plan_from(puzzle, None, params.time_limit).needs)
        reply.result.update(lower_bound=way.lower_bound, optimal=way.is_optimal, warm=is_warm)
        return reply

    def _find(self, request: Request, params: HintParams, puzzle: Puzzle, position: Position) -> Steps[Way]:
        memory = self._memory
        if params.known is not None:
            most_letters = len(params.known) * puzzle.metric.reach(max(puzzle.board.rows, puzzle.board.cols))
            is_small = 4 * len(puzzle.board.tiles) + most_letters < QUICK_MOVES / 2
            known = yield from call(request, "a hint", Puzzle.read_known, puzzle, params.known, is_small=is_small)
            way = memory.recall(position)
            if way is not None and way.length <= known.length:
                return way
            return memory.remember(position, Way(known.moves, known.length, known.lower_bound, Effort()))
        on_line = memory.recall(position)
        if on_line is not None and (on_line.is_followed or on_line.is_optimal):
            return on_line
        way = None
        if memory:
            trails = memory.trails(position)
            near = yield from call(request, "a hint", surroundings, position, trails, memory.secret, is_small=False)
            way = memory.way_back(position, near)
            del near  # a megabyte or more, which each hint of a crowd would hold while it waits for its search
        if way is None or on_line is None:
            yield (plan := _plan_from(puzzle, way, params.time_limit))
            if plan.state.best is None:
                raise request.explain(plan.missing("a hint"))
            way = Way(plan.state.best.moves, plan.best_length, plan.state.lower_bound, Effort())
        return memory.remember(position, way)

    def _improve(self, hint: Request, puzzle: Puzzle, position: Position, way: Way) -> None:
        effort = way.effort
        is_spent = effort.searches >= SEARCHES_A_LINE or self._searches >= _MAX_BACKGROUND_SEARCHES
        if way.is_optimal or effort.is_searching or is_spent or self._submit is None:
            return
        plan, request = _plan_from(puzzle, way, IMPROVE_SECONDS), Request("hint/improve", hint.host)

        def remember(notification: str, *_: object) -> None:
            best = plan.state.best
            if notification == SOLUTION and best and (best.length < way.length or plan.state.is_optimal):
                self._memory.remember(position, Way(best.moves, best.length, plan.state.lower_bound, effort))

        def search() -> Steps[None]:
            yield plan
            if plan.state.is_optimal:
                remember(SOLUTION)

        def end(_: Request) -> None:
            effort.is_searching = False
            self._searches -= 1

        effort.searches, effort.is_searching = effort.searches + 1, True
        self._searches += 1
        request.client, request.notify = self, remember
        request.start(search(), IMPROVE_SECONDS, "background")
        self._submit(request, end)


def _replayed(puzzle: Puzzle, moves: str) -> Generator[None, None, Reply]:
    """The part of a hint that is read off its moves, once they are seen to solve the board."""
    solved = yield from puzzle.check(moves, "hint")
    result: dict[str, Any] = {"move": None, "tile": None, "remaining": solved.length}
    if first := puzzle.metric.first(moves):
        result["tile"] = puzzle.replay().play(first)[-1]
        result["move"] = puzzle.replay().write_one(first, puzzle.notation)
    return Reply(result, solved.encoded)


def _plan_from(puzzle: Puzzle, way: Way | None, time_limit: float) -> SolvePlan:
    known = way.moves if way else None
    plan = SolvePlan(SolveParams(puzzle.board, puzzle.goal, time_limit=time_limit, known=known, metric=puzzle.metric))
    plan.state.raise_bound(way.lower_bound if way else 0)
    return plan
