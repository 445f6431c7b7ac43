"""The pieces of a proof, and what comes back from them.

A *path* is a string of the digits 0 to 3, the blank's directions in the order of `LETTERS`. In slides a digit is
the line that the blank goes to, and the digits go on past 9. A search visits paths in alphabetical order, so whatever
it has left undone lies between two of them, whichever heuristic goes on from there.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from taquin.protocol.metric import Metric
from taquin.solvers.model.task import Task


@dataclass(frozen=True, order=True)
class Span:
    """The paths from `start` up to, but without, `stop`."""

    start: str
    stop: str
    nodes: float = field(default=0.0, compare=False)  # how many it holds, at a guess

    def __contains__(self, path: str) -> bool:
        return self.start <= path < self.stop


WHOLE = Span("", "\xff")


class Listing(NamedTuple):
    """Asks for all solutions to be counted, and the first `keep` to be kept, with `letters` as the alphabet.

    They travel as *keys*, in which each move is its letter's place in that alphabet, so that they sort as they are.
    """

    keep: int
    letters: str
    before: str = WHOLE.stop  # no key from this one on is wanted, as enough earlier ones are known

    def key(self, moves: str) -> str:
        return moves.translate(str.maketrans(self.letters, "0123"))

    def moves(self, key: str) -> str:
        return key.translate(str.maketrans("0123", self.letters))


class Deepen(Task):
    """Search a span for solutions of length `bound`. It must be proven that none is shorter.

    Once it has exhausted the WHOLE of a bound it goes on to the next, unless it has a `listing`.
    """

    solver = "idastar"

    bound: int
    span: Span = WHOLE
    nodes_before: int = 0  # what the proof has expanded so far, which tells a hard one
    pieces: int = 1  # how many spans to cut the undone part into, at most
    listing: Listing | None = None


class DeepenWithTables(Deepen):
    module = "taquin.solvers.idastar.batched"


class DeepenWithoutTables(Deepen):
    module = "taquin.solvers.idastar.plain"

    linear_conflict: bool = True

    @property
    def heuristic_name(self) -> str:
        return "linear-conflict" if self.linear_conflict else "manhattan"


class Tighten(DeepenWithoutTables):
    """Raise the bound without a search, and then by one from the goal. Its spans fit no other task's."""


class DeepenSlidesWithTables(Deepen):
    module = "taquin.solvers.idastar.slides.batched"


class DeepenSlidesWithoutTables(Deepen):
    module = "taquin.solvers.idastar.slides.plain"
    heuristic = "slide-bound"


_ByMetric: TypeAlias = dict[Metric, type[Deepen]]
WITH_TABLES: _ByMetric = {Metric.SINGLE: DeepenWithTables, Metric.MULTI: DeepenSlidesWithTables}
WITHOUT_TABLES: _ByMetric = {Metric.SINGLE: DeepenWithoutTables, Metric.MULTI: DeepenSlidesWithoutTables}


@dataclass
class Deepened:
    """A task's outcome."""

    bound: int  # the last that it reached: no solution is shorter
    left: tuple[Span, ...] = ()  # what remains of its span, or of the whole of a bound that it has gone on to
    nodes: dict[int, int] = field(default_factory=dict)  # expanded, by bound
    seconds: float = 0.0  # of CPU
    count: int = 0  # this and the rest answer a `Listing`
    first_moves: set[str] = field(default_factory=set)
    keys: list[str] = field(default_factory=list)  # up to twice as many as asked for
