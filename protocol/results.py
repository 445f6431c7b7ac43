"""What the daemon answers, as the Python clients return it."""

from dataclasses import dataclass, field
from typing import Any, Self


class _Result:
    __slots__ = ("_params",)  # of its request, for a picture. As a slot it stays out of `vars` and `asdict`.
    __dataclass_fields__: dict[str, Any]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> Self:
        """Skips the fields of a newer daemon."""
        return cls(**{name: value for name, value in wire.items() if name in cls.__dataclass_fields__})


@dataclass(frozen=True, kw_only=True)
class Solution(_Result):
    """Moves that solve the board. The fields from `stop` on are set only in the reply."""

    moves: Any  # a str of letters or, in the notations `numbers` and `cells`, a list[int]
    notation: str
    length: int
    lower_bound: int
    optimal: bool
    solver: str
    elapsed: float
    metric: str = "single"
    counts: dict[str, int] = field(default_factory=dict, compare=False)
    weight: float | None = None
    heuristic: str | None = None
    stats: dict[str, int] | Any = None  # always set, except in a stream from an older daemon
    stop: str | None = None
    goal: list[list[int]] | None = None
    warm: bool | None = None  # false while `prepare` would make this shape's searches stronger
    warnings: list[str] = field(default_factory=list)
    solutions: list[Any] | None = None
    count: int | None = None
    first_moves: list[Any] | None = None

    def _repr_svg_(self) -> str | None:
        from taquin.protocol.grid import solution_picture

        moves = {"moves": self.moves, "notation": self.notation, "metric": self.metric}
        unit = "slide" if self.metric == "multi" else "move"
        quality = "optimal" if self.optimal else f"lower bound {self.lower_bound}"
        caption = f"{self.length} {unit}{'s' * (self.length != 1)}, {quality}"
        return solution_picture(getattr(self, "_params", {}) | moves, caption)


@dataclass(frozen=True, kw_only=True)
class Progress(_Result):
    """How far long work has come. `eta` is in seconds."""

    phase: str
    lower_bound: int | None = None
    fraction: float | None = None
    eta: float | None = None


@dataclass(frozen=True, kw_only=True)
class Hint(_Result):
    """The next move, or None on a solved board. `remaining` and `moves` include it."""

    move: Any
    tile: int | None
    remaining: int
    moves: Any
    lower_bound: int
    optimal: bool
    warm: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Scramble(_Result):
    """A board, and the seed that gives it again."""

    board: list[list[int]]
    seed: int
    distance: int | None = None  # if a range was asked for

    def _repr_svg_(self) -> str | None:
        from taquin.protocol.grid import scramble_picture

        return scramble_picture(self.board, getattr(self, "_params", {}))


@dataclass(frozen=True, kw_only=True)
class Verdict(_Result):
    """Whether moves solve a board. `illegal_at` counts from 0, and `message` says it in words."""

    solved: bool
    length: int
    illegal_at: int | None
    message: str
    solved_in: str | None = None  # the other letter notation, if only that one solves the board
    counts: dict[str, int] = field(default_factory=dict, compare=False)  # or a verdict could not be hashed
    end: list[list[int]] = field(default_factory=list, compare=False)  # the board after the legal moves


@dataclass(frozen=True, kw_only=True)
class Mistake(_Result):
    """The move at index `at` left the goal `cost` moves further off than `better` would have."""

    at: int
    cost: int
    better: str | int | list[int] | None  # None if the board was solved already


@dataclass(frozen=True, kw_only=True)
class Review(_Result):
    """Where a game wasted moves. `remaining[n]` is the shortest known solution after the first n of `played`."""

    board: list[list[int]]
    end: list[list[int]]
    goal: list[list[int]]
    solved: bool
    length: int
    counts: dict[str, int]
    played: list[str] | list[int] | list[list[int]]
    notation: str
    metric: str
    best: Solution
    remaining: list[int]
    mistakes: list[Mistake]
    excess: int
    proven: bool
    stop: str
    elapsed: float
    warm: bool
    solved_in: str | None = None  # the other letter notation, if only that one solves the board
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> Self:
        parts = {"best": Solution.from_wire(wire["best"]), "mistakes": list(map(Mistake.from_wire, wire["mistakes"]))}
        return super().from_wire(wire | parts)

    def _repr_svg_(self) -> str:
        from taquin.protocol.chart import draw_chart
        from taquin.protocol.metric import Metric

        notes = {mistake.at: f"{mistake.at + 1}. wasted {mistake.cost}" for mistake in self.mistakes}
        par = f"{'' if self.best.optimal else 'at most '}{self.best.length}"
        caption = f"{self.length} played, par {par}, {self.excess} wasted{'' if self.proven else ' (not all proven)'}"
        return draw_chart(self.remaining, notes, caption, Metric(self.metric).unit)
