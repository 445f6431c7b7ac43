"""The boards to measure on, and the replay of their solutions."""

import csv
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal, standard_goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, Moves, Replay, after, opposite
from taquin.protocol.rules import with_rules
from taquin.protocol.scramble import uniform

_LAST = "blank-last"
_KINDS = {
    "korf100": (4, "blank-first"),
    "korf100-slides": (4, "blank-first"),
    "hardest15": (4, _LAST),
    "korf50": (5, "blank-first"),
    "deepcubea35": (6, _LAST),
    "deepcubea48": (7, _LAST),
}
_BOARDS_A_SEED = 1_000_000


class WrongAnswerError(Exception):
    """A solution does not replay, or a claim about it is false."""


@dataclass(frozen=True)
class Case:
    """A board to solve, and what is known of it."""

    board: Board
    goal_name: str = _LAST
    id: str = ""
    optimal: int | None = None
    published: int | None = None
    metric: Metric = Metric.SINGLE  # that it is solved in, and that those two count in
    alike: Sequence[Sequence[int]] | None = None
    locked: Sequence[int] | None = None

    @property
    def goal(self) -> Goal:
        plain = standard_goal(self.goal_name, self.board.rows, self.board.cols)
        return with_rules(plain, self.board, self.alike, self.locked)

    @property
    def params(self) -> dict[str, Any]:
        metric = {} if self.metric is Metric.SINGLE else {"metric": self.metric.value}
        rules = {name: tiles for name, tiles in (("alike", self.alike), ("locked", self.locked)) if tiles}
        return {"board": self.board.to_rows(), "goal": self.goal_name, **metric, **rules}

    @property
    def manhattan(self) -> int:
        homes, cols = self.goal.homes, self.board.cols
        pairs = [(cell, homes[tile]) for cell, tile in enumerate(self.board.tiles) if tile]
        return sum(abs(cell // cols - home // cols) + abs(cell % cols - home % cols) for cell, home in pairs)

    def check(self, moves: Moves, lower_bound: int = 0) -> int:
        """The length of moves that solve the board: the blank's letters, or tiles."""
        replay = Replay(self.board, self.metric, self.goal.walls)
        replay.read(moves, "blank")
        length = replay.length
        if not self.goal.is_met_by(replay.board):
            raise WrongAnswerError(f"{length} moves do not solve {self.params}")
        if not lower_bound <= (self.optimal or length) <= length:
            raise WrongAnswerError(f"{length} moves and the bound {lower_bound} cannot be true of {self}")
        return length


@dataclass(frozen=True)
class BoardSet:
    name: str
    cases: Sequence[Case]

    def __str__(self) -> str:
        return f"{self.name}, {len(self.cases)} board{'s' * (len(self.cases) != 1)}"

    def in_slides(self) -> "BoardSet":
        """The same boards, to be solved in the metric `multi`. Known lengths hold only if the name ends in -slides."""
        if self.name.endswith("-slides"):
            return BoardSet(self.name, [replace(case, metric=Metric.MULTI) for case in self.cases])
        cases = [Case(case.board, case.goal_name, case.id, metric=Metric.MULTI) for case in self.cases]
        return BoardSet(f"{self.name} in slides", cases)

    def reference(self) -> tuple[str, list[int]]:
        """The best yardstick that every board has: its name, and the lengths."""
        for name in ("optimal", "published"):
            if None not in (lengths := [getattr(case, name) for case in self.cases]):
                return name, lengths
        return "Manhattan distance", [case.manhattan for case in self.cases]


def read_file(path: Path, count: int | None = None) -> BoardSet:
    """Tab-separated, with the columns id, rows, cols, tiles and goal, and where known optimal and published."""
    with path.open(newline="") as file:
        lines = list(csv.DictReader(file, delimiter="\t"))[:count]
    return BoardSet(path.stem, [_read_case(line) for line in lines])


def _read_case(line: dict[str, str]) -> Case:
    board = Board(int(line["rows"]), int(line["cols"]), tuple(map(int, line["tiles"].split())))
    optimal, published = (int(line[name]) if line.get(name) else None for name in ("optimal", "published"))
    return Case(board, line["goal"], line["id"], optimal, published)


@dataclass(frozen=True)
class Boards:
    """Gives sets of boards. `most` replaces the count that each measurement asks for."""

    folder: Path | None
    seed: int
    most: int | None = None

    def named(self, name: str, count: int) -> BoardSet:
        """The start of a published set, or without a folder, shuffled boards of its size and goal."""
        if self.folder:
            return read_file(self.folder / f"{name}.tsv", self.most or count)
        side, goal_name = _KINDS[name]
        return self.shuffled(side, side, count, goal_name)

    def shuffled(self, rows: int, cols: int, count: int, goal_name: str = _LAST) -> BoardSet:
        goal, first = standard_goal(goal_name, rows, cols), self.seed * _BOARDS_A_SEED
        cases = [Case(uniform(goal, first + number), goal_name, str(number)) for number in range(self.most or count)]
        return BoardSet(f"shuffled {rows}x{cols}" + ", snail goal" * (goal_name == "snail"), cases)

    def walked(self, side: int, moves: int, count: int) -> BoardSet:
        """Ends of random walks from the goal that never take back their last move."""
        rng, cases = random.Random(self.seed), []
        for number in range(self.most or count):
            board: Board = standard_goal(_LAST, side, side)
            last = ""
            for _ in range(moves):
                board, last = random_move(board, rng, other_than=opposite(last))
            cases.append(Case(board, id=str(number)))
        return BoardSet(f"{side}x{side} after a {moves}-move random walk", cases)


def random_move(board: Board, rng: random.Random, other_than: str) -> tuple[Board, str]:
    """The board after a legal move, and that move."""
    while True:
        letter = rng.choice("UDLR".replace(other_than, ""))
        try:
            return after(board, letter), letter
        except IllegalMoveError:
            continue
