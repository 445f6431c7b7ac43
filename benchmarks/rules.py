"""Lengths and proofs under other rules: walls, partial goals, look-alike tiles and several blanks.

The daemon is warm, with two workers, and gets one request at a time. Tables for a board are built within its time.
"""

import csv
import random
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from benchmarks.boards import WrongAnswerError
from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows, spread
from benchmarks.daemons import Timed, main_cache, running
from taquin.client import Client
from taquin.protocol.board import OPEN, Board
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import Replay
from taquin.protocol.rules import goal_for, read_puzzle, read_sized_goal
from taquin.protocol.scramble import uniform

_MIDDLE = (6, 7, 8, 11, 12, 13, 16, 17, 18)
_TOP_ROW, _LEFT_COLUMN = range(5), range(0, 25, 5)
_PROOF_SECONDS = 60


class Puzzle(NamedTuple):
    board: Board
    goal: Goal
    published: int | None = None

    @property
    def rules(self) -> dict[str, Any]:
        return {"goal": self.goal.to_rows(), "alike": self.goal.alike or None, "locked": self.goal.locked or None}


Deal = Callable[[random.Random], Puzzle]


def _shuffled(goal: Goal, rng: random.Random) -> Puzzle:
    return Puzzle(uniform(goal, rng.getrandbits(32)), goal)


def _with_walls(rng: random.Random) -> Puzzle:
    while True:
        rows, cols = rng.randint(3, 6), rng.randint(3, 6)
        locked = rng.sample(range(1, rows * cols), rng.randint(1, rows * cols // 6))
        if rows * cols - 1 not in locked:  # or the blank might be shut in
            return _shuffled(read_sized_goal(rows, cols, "blank-last", None, locked), rng)


def _partial_goal(cells: Iterable[int], rng: random.Random) -> Puzzle:
    wanted = Board(5, 5, tuple(cell + 1 if cell in cells else OPEN for cell in range(25)))
    board = Board(5, 5, tuple(rng.sample(range(25), 25)))
    return Puzzle(board, goal_for(board, wanted))


def _rubiks_race(rng: random.Random) -> Puzzle:
    colours = [*range(1, 7)] * 4
    middle = dict(zip(_MIDDLE, rng.sample(colours, len(_MIDDLE)), strict=True))
    board = Board(5, 5, tuple(rng.sample([0, *colours], 25)))
    return Puzzle(board, goal_for(board, Board(5, 5, tuple(middle.get(cell, OPEN) for cell in range(25)))))


def _alike(side: int, tiles: int, rng: random.Random) -> Puzzle:
    return _shuffled(read_sized_goal(side, side, "blank-last", [rng.sample(range(1, side * side), tiles)]), rng)


def _two_blanks(rng: random.Random) -> Puzzle:
    return _shuffled(read_sized_goal(5, 5, Board(5, 5, (*range(1, 24), 0, 0)).to_rows()), rng)


def _dealt(bench: Bench, deal: Deal, count: int) -> list[Puzzle]:
    rng = random.Random(bench.boards.seed)
    return [deal(rng) for _ in range(bench.boards.most or count)]


def _devquiz(bench: Bench) -> list[Puzzle]:
    assert bench.boards.folder
    puzzles = []
    with (bench.boards.folder / "devquiz500.tsv").open(newline="", encoding="utf-8") as file:
        for line in csv.DictReader(file, delimiter="\t"):
            if locked := [*map(int, line["locked"].split())]:
                rows = Board(int(line["rows"]), int(line["cols"]), tuple(map(int, line["tiles"].split()))).to_rows()
                puzzles.append(Puzzle(*read_puzzle(rows, line["goal"], None, locked), int(line["published"])))
    return puzzles[: bench.boards.most]


def _solve_all(puzzles: Sequence[Puzzle], metric: Metric = Metric.SINGLE, **params: Any) -> list[Timed]:
    """On a new daemon, since an earlier run of the same boards would have left their tables in its workers."""
    with running(main_cache()) as daemon:
        return [_solve(daemon.client, puzzle, metric, params) for puzzle in puzzles]


def _solve(client: Client, puzzle: Puzzle, metric: Metric, params: dict[str, Any]) -> Timed:
    """One request, timed at the client, and replayed afterwards."""
    (board, goal, _), rules = puzzle, {**puzzle.rules, "metric": metric.value}
    client.prepare(board.rows, board.cols, board=board.to_rows(), **rules)
    began = time.perf_counter()
    solution = client.solve(board.to_rows(), **rules, **params)
    seconds, replay = time.perf_counter() - began, Replay(board, metric, goal.walls)
    replay.read(solution.moves, solution.notation)
    if not goal.is_met_by(replay.board) or not solution.lower_bound <= solution.length == replay.length:
        raise WrongAnswerError(f"{solution} is not true of {board} and {rules}")
    return Timed(solution, seconds)


def _summary(results: Sequence[Timed], reference: str, lengths: Sequence[int]) -> str:
    found, times = [result.solution for result in results], [result.seconds for result in results]
    if any(solution.lower_bound > length for solution, length in zip(found, lengths, strict=True)):
        raise WrongAnswerError(f"a lower bound is above {reference}")
    total = sum(solution.length for solution in found)
    facts = [f"**{total / sum(lengths):.4f}** of {reference}", f"mean {total / len(found):,.2f} moves", "none unsolved"]
    counts = {
        "shorter": sum(solution.length < length for solution, length in zip(found, lengths, strict=True)),
        "proven": sum(solution.optimal for solution in found),
        "left with the first answer": sum(solution.solver == "fringe" and not solution.optimal for solution in found),
    }
    facts += [f"{count} {name}" for name, count in counts.items() if count]
    return "; ".join([*facts, f"replies in {duration(statistics.mean(times))}, at worst {duration(max(times))}"])


def _against_long_search(what: str, deal: Deal, count: int, seconds: float, long: float, bench: Bench) -> Figures:
    puzzles = _dealt(bench, deal, count)
    quick = _solve_all(puzzles, time_limit=seconds)
    unproven = [puzzle for puzzle, result in zip(puzzles, quick, strict=True) if not result.solution.optimal]
    slow = iter(_solve_all(unproven, time_limit=bench.args.long or long))
    best = [result.solution if result.solution.optimal else next(slow).solution for result in quick]
    lengths = [min(one.length, result.solution.length) for one, result in zip(best, quick, strict=True)]
    reference = f"the best in {duration(bench.args.long or long)} ({sum(one.optimal for one in best)} of them proven)"
    yield f"{what}, {len(puzzles)} boards, {duration(seconds)}", _summary(quick, reference, lengths)


def _walls(seconds: float, bench: Bench) -> Figures:
    if not bench.boards.folder:
        yield from _against_long_search("shuffled, with walls", _with_walls, 20, seconds, 5, bench)
        return
    puzzles = _devquiz(bench)
    results, lengths = _solve_all(puzzles, time_limit=seconds), [puzzle.published or 0 for puzzle in puzzles]
    yield f"devquiz500, {len(puzzles)} boards with walls, {duration(seconds)}", _summary(results, "published", lengths)


def _proofs(what: str, deal: Deal, count: int, metric: Metric, bench: Bench) -> Figures:
    results = _solve_all(_dealt(bench, deal, count), metric, optimal=True, time_limit=_PROOF_SECONDS)
    times, proven = [result.seconds for result in results], sum(result.solution.optimal for result in results)
    moves = statistics.mean(result.solution.length for result in results)
    facts = (
        f"mean {duration(statistics.mean(times))}, {spread(times)}; {proven} proven; mean {moves:.1f} {metric.unit}s"
    )
    yield f"{what}, proven", facts


_FRINGE = {*_TOP_ROW, *_LEFT_COLUMN}
ROWS = [
    Row("walls-1s", 300, partial(_walls, 1)),
    Row("walls-0.1s", 40, partial(_walls, 0.1)),
    Row("top-row", 20, partial(_against_long_search, "a 5x5's top row", partial(_partial_goal, _TOP_ROW), 20, 1, 60)),
    Row(
        "top-and-left",
        300,
        partial(_against_long_search, "a 5x5's top row and left column", partial(_partial_goal, _FRINGE), 5, 1, 60),
    ),
    Row("rubiks-race", 20, partial(_proofs, "Rubik's Race", _rubiks_race, 100, Metric.SINGLE)),
    Row("rubiks-race-slides", 20, partial(_proofs, "Rubik's Race in slides", _rubiks_race, 20, Metric.MULTI)),
    Row("alike-4x4", 10, partial(_proofs, "4x4, three look-alike tiles", partial(_alike, 4, 3), 100, Metric.SINGLE)),
    Row(
        "alike-5x5", 120, partial(_against_long_search, "5x5, four look-alike tiles", partial(_alike, 5, 4), 8, 0.1, 15)
    ),
    Row("two-blanks", 120, partial(_against_long_search, "5x5, two blanks", _two_blanks, 8, 0.1, 15)),
]


def main() -> None:
    parser = parser_for_rows("rules", __doc__, ROWS)
    parser.add_argument("--long", type=float, metavar="SECONDS", help="for each reference (default: the row's own)")
    print_rows(parser, ROWS)


if __name__ == "__main__":
    main()
