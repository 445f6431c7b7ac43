"""The method `review`: replays a game, has its positions searched, and writes up what each move cost."""

from collections.abc import Generator
from itertools import accumulate, filterfalse
from typing import Any, NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.moves import ARRAY_NOTATIONS, moves_from_clicks, opposite
from taquin.protocol.requests import ReviewParams, VerifyParams
from taquin.protocol.verify import verify
from taquin.solvers.methods.request import SMALL_CELLS, Reply, Request, Steps, call
from taquin.solvers.methods.review_study import finding_of, plan_for, study
from taquin.solvers.model.events import Cancel, Event
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.game import MOVES_A_SLICE, Click, Finding, Game, Positions, after_click, clicks_of
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import NO_SOLUTION, Task
from taquin.solvers.plans.general import needs_for
from taquin.solvers.plans.plan import FunctionPlan, Phase
from taquin.solvers.plans.review import ReviewPlan, Stretch, cut


class _Replayed(NamedTuple):
    verdict: dict[str, Any]
    game: Game
    stretches: list[Stretch]
    needs: Needs


def review(request: Request, params: ReviewParams) -> Steps[Reply]:
    is_small = len(params.moves) + 8 * len(params.board.tiles) <= SMALL_CELLS
    verdict, game, stretches, needs = yield from call(request, "a review", _replay, params, is_small=is_small)
    yield (plan := ReviewPlan(stretches, needs, study))
    if not verdict["solved"] and all(finding.length == NO_SOLUTION for finding in plan.findings.values()):
        end = Board.of_any_tiles(verdict["end"])
        plan.findings[len(game.clicks)] = yield from _first_answer(request, game.puzzle, end)
    task = FunctionTask(function=_write_up, arguments=(game, plan.findings))
    yield (writing := _WritingPlan(task, Phase.SLOW_ANSWER, Needs()))
    if writing.stop != "finished":
        raise request.explain(writing.missing("a review"))
    result = {name: verdict[name] for name in verdict if name not in ("illegal_at", "message")} | writing.outcome
    result["best"].update(elapsed=request.elapsed, stats={"expanded": plan.expanded, "generated": plan.generated})
    result.update(elapsed=request.elapsed, stop="optimal" if result["proven"] else plan.stop)
    result.update(warm=result["proven"] or request.host.is_warm(needs))
    if warnings := request.host.warnings(needs):
        result["warnings"] = warnings
    return Reply(result)


class _WritingPlan(FunctionPlan):
    """A client that cancels gets the review so far, so that does not stop its writing."""

    def apply(self, event: Event, task: Task | None = None) -> None:
        if not (isinstance(event, Cancel) and event.reason == "cancelled"):
            super().apply(event, task)


def _first_answer(request: Request, puzzle: Puzzle, end: Board) -> Steps[Finding]:
    """An unfinished game needs one solution, however little time there was."""
    request.notify = None  # it would be streamed as a solution of the start
    yield (plan := plan_for(puzzle, end, Finding(), 0))
    if plan.state.best is None:
        raise request.explain(plan.missing("a review"))
    return finding_of(plan)


def _replay(params: ReviewParams) -> Generator[None, None, _Replayed]:
    verdict = yield from verify(VerifyParams(params.board, params.goal, params.moves, params.notation, params.metric))
    if verdict["illegal_at"] is not None:
        data = {name: verdict[name] for name in ("illegal_at", "solved_in") if name in verdict}
        raise InvalidParamsError(verdict["message"].replace("do not solve the board", "cannot be reviewed"), **data)
    puzzle = Puzzle(params.board, params.goal, params.notation, params.metric)
    game = Game(puzzle, (yield from _clicks(puzzle, params)))
    return _Replayed(verdict, game, (yield from cut(game, params.time_limit)), _needs(game))


def _clicks(puzzle: Puzzle, params: ReviewParams) -> Generator[None, None, list[Click]]:
    """Each entry of an array counts one, even where two could have been one slide."""
    replay, moves = puzzle.replay(), params.moves
    if isinstance(moves, str):
        return clicks_of(puzzle.board, replay.read(moves, params.notation), puzzle.metric)
    if params.notation == "cells":
        return list(zip(moves[1::2], moves[::2], strict=True))
    clicks: list[Click] = []
    for tile in moves:
        clicks += clicks_of(replay.board, replay.read([tile], params.notation), puzzle.metric)
        if len(clicks) % MOVES_A_SLICE == 0:
            yield
    return clicks


def _needs(game: Game) -> Needs:
    """A solved board has none, and the plain puzzle's other boards all have the same."""
    puzzle, clicks = game
    if not puzzle.goal.is_plain:
        return needs_for(puzzle.goal, puzzle.metric)
    boards = accumulate(clicks, after_click, initial=puzzle.board)
    return plan_for(puzzle, next(filterfalse(puzzle.goal.is_met_by, boards), puzzle.board), Finding(), 0).needs


def _write_up(game: Game, findings: dict[int, Finding]) -> Generator[None, None, dict[str, Any]]:
    puzzle, clicks = game
    positions, everywhere = Positions(puzzle), range(len(clicks) + 1)
    yield from positions.play(clicks)
    yield from positions.learn(findings)
    yield from positions.learn({0: Finding(puzzle.lower_bound)})
    while (best := positions.finding(0)).length < positions.remaining(0):
        yield from positions.learn({0: best})
    remaining, played, mistakes = list(map(positions.remaining, everywhere)), [], []
    for at, click in enumerate(clicks):
        played.append(_written(board := positions.board(at), click, puzzle.notation))
        if cost := 1 + remaining[at + 1] - remaining[at]:
            better = _written(board, move, puzzle.notation) if (move := positions.first_move(at)) else None
            mistakes.append({"at": at, "cost": cost, "better": better})
        if (at + 1) % MOVES_A_SLICE == 0:
            yield
    rules = {"notation": puzzle.notation, "metric": str(puzzle.metric)}
    return {
        "board": puzzle.board.to_rows(),
        "goal": puzzle.goal.to_rows(),
        **rules,
        "played": played,
        "best": rules | (yield from _checked(puzzle, best)),
        "remaining": remaining,
        "mistakes": mistakes,
        "excess": len(clicks) + remaining[-1] - remaining[0],
        "proven": all(map(positions.is_proven, everywhere)),
    }


def _written(board: Board, click: Click, notation: str) -> str | int | list[int]:
    if notation in ARRAY_NOTATIONS:
        return board.tiles[click[1]] if notation == "numbers" else [*reversed(click)]
    letters = moves_from_clicks(board, [click])
    return opposite(letters) if notation == "tile" else letters


def _checked(puzzle: Puzzle, best: Finding) -> Generator[None, None, dict[str, Any]]:
    (solver, heuristic), lower_bound = best.credit, puzzle.round_up(best.lower_bound)
    solved = yield from puzzle.check(best.moves, solver)
    return {
        "moves": puzzle.replay().write(best.moves, puzzle.notation),
        "length": solved.length,
        "counts": solved.counts,
        "lower_bound": lower_bound,
        "optimal": lower_bound == solved.length,
        "solver": solver,
        "heuristic": heuristic,
    }
