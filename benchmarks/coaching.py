"""Reviews of games, and sets of levels."""

import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice

from benchmarks.boards import Case, WrongAnswerError, random_move
from benchmarks.command import Bench, Figures, Row, parser_for_rows, print_rows, spread
from benchmarks.daemons import Daemon, compile_bytecode, python
from taquin.client import Review
from taquin.protocol.board import Board
from taquin.protocol.moves import after, opposite
from taquin.protocol.scramble import uniform

_SLIPS = 0.1  # the chance that a move of the fallible player is a random one
_LOST_MOVES = 98  # and then about 52 to the goal

Player = Callable[[Daemon, Case, random.Random], str]


def _fallible(daemon: Daemon, case: Case, rng: random.Random) -> str:
    """Solves a row and a column at a time, as people do, and after each slip thinks again."""
    board, played = case.board, ""
    while intended := str(daemon.client.solve(board.to_rows(), solver="fringe").moves):
        followed = next(moves for moves in count() if rng.random() < _SLIPS)
        board, played = after(board, intended[:followed]), played + intended[:followed]
        if followed < len(intended):
            board, slip = random_move(board, rng, other_than=intended[followed])
            played += slip
    return played


def _lost(daemon: Daemon, case: Case, rng: random.Random) -> str:
    """Moves at random, and then finds a shortest way. So most positions are as deep as the first."""
    board, played = case.board, ""
    for _ in range(_LOST_MOVES):
        board, move = random_move(board, rng, other_than=opposite(played[-1:]))
        played += move
    return played + str(daemon.client.solve(board.to_rows(), optimal=True).moves)


def _games(bench: Bench, side: int, length: int, player: Player) -> Iterator[tuple[Daemon, Case, str]]:
    """On shuffled boards. Only games of just that length are kept."""
    boards = bench.boards.shuffled(side, side, 1)
    daemon, rng = bench.warm(boards), random.Random(bench.args.seed)
    while True:
        case = Case(uniform(boards.cases[0].goal, rng.getrandbits(31)))
        if len(moves := player(daemon, case, rng)) == length:
            yield daemon, case, moves


def _review(daemon: Daemon, case: Case, moves: str) -> tuple[Review, float]:
    began = time.perf_counter()
    review = daemon.client.review(case.board.to_rows(), moves, time_limit=2)
    seconds = time.perf_counter() - began
    if case.check(review.best.moves, review.best.lower_bound) != review.remaining[0]:
        raise WrongAnswerError(f"the par of {case.params} is not the length of its best solution")
    return review, seconds


def _review_4x4(bench: Bench) -> Figures:
    for name, player in ("fallible", _fallible), ("lost", _lost):
        games = list(islice(_games(bench, 4, 150, player), bench.args.count or 30))
        reviews, times = zip(*(_review(*game) for game in games), strict=True)
        proven = sum(review.proven for review in reviews)
        yield f"review of a {name} player's 150 moves on a 4x4", f"{spread(times)}, {proven} of them all proven"


def _review_5x5(bench: Bench) -> Figures:
    remaining, references = [], []
    for daemon, case, moves in islice(_games(bench, 5, 300, _fallible), bench.args.count or 3):
        review, _ = _review(daemon, case, moves)
        positions = range(len(moves) + 1)
        for at in random.Random(bench.args.seed).sample(positions, min(bench.args.positions, len(positions))):
            remaining.append(review.remaining[at])
            references.append(daemon.solve(replace(case, board=after(case.board, moves[:at])), time_limit=1).solution)
    mean, reference = statistics.mean(remaining), statistics.mean(solution.length for solution in references)
    yield (
        "review of 300 moves on a 5x5 at 2 s: mean `remaining` over that of 1 s solves",
        f"{mean / reference:.4f} ({mean:.2f} over {reference:.2f}, of {len(remaining):,} positions)",
    )


def _levels(bench: Bench) -> Figures:
    daemon, times = bench.warm(bench.boards.shuffled(4, 4, 1)), []
    compile_bytecode()
    for number in range(bench.args.count or 20):
        flags = f"scramble 4x4 --levels 30 --distance 5..55 --format json --seed {1000 * (bench.args.seed + number)}"
        began = time.perf_counter()
        printed = subprocess.check_output(
            [python(), "-P", "-m", "taquin.client.cli", *flags.split()], env=daemon.place.environment
        )
        times.append(time.perf_counter() - began)
        for level in map(json.loads, printed.splitlines()):
            if daemon.solve(Case(Board.from_rows(level["board"])), optimal=True).solution.length != level["par"]:
                raise WrongAnswerError(f"the par of {level} is wrong")
    yield "`taquin scramble 4x4 --levels 30 --distance 5..55`, whole process", spread(times)


ROWS = [Row("review-4x4", 40, _review_4x4), Row("review-5x5", 600, _review_5x5), Row("levels", 10, _levels)]

if __name__ == "__main__":
    parser = parser_for_rows("coaching", __doc__, ROWS)
    about = "solve only so many random positions of each 5x5 game for the reference (default: all)"
    parser.add_argument("--positions", type=int, default=1000, metavar="N", help=about)
    print_rows(parser, ROWS)
