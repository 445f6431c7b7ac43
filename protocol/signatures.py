"""The signature of each method, written once for both clients and `Solver`. None leaves a parameter to its default."""

import inspect
from collections.abc import AsyncIterable, Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import Any, Concatenate, Generic, Literal, ParamSpec, Protocol, Self, TypeAlias, TypeVar

import msgpack

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError, TaquinError, describe
from taquin.protocol.limits import check_length
from taquin.protocol.results import Hint, Progress, Review, Scramble, Solution, Verdict

T = TypeVar("T")
P = ParamSpec("P")
Owner = TypeVar("Owner")
Work = TypeVar("Work")
Method = TypeVar("Method", bound=Callable[..., Any])


class Array(Protocol):
    """Such as NumPy's."""

    def tolist(self) -> Any: ...


Map: TypeAlias = dict[str, Any]
Outcome: TypeAlias = Map | TaquinError
Rows: TypeAlias = Sequence[Sequence[int]] | Array | str  # a string is read as the command line reads a board
Tiles: TypeAlias = Collection[int] | Array
Groups: TypeAlias = Collection[Tiles] | Array
Moves: TypeAlias = str | Sequence[int] | Array
Metric: TypeAlias = Literal["single", "multi"]
Notation: TypeAlias = Literal["blank", "tile", "numbers", "cells"]
Priority: TypeAlias = Literal["interactive", "background"]
OnProgress: TypeAlias = Callable[[Progress], object]


class Request(Generic[T]):
    """A method to call, and how to read what comes of it."""

    def __init__(self, method: str, params: Map | None, read: Callable[[Map], T]) -> None:
        self.method, self._read = method, read
        self.params = given(params or {})
        self.on_progress: OnProgress | None = self.params.pop("on_progress", None)
        if self.on_progress:
            self.params["stream"] = True

    def read(self, wire: Map) -> T:
        result = self._read(wire)
        if isinstance(result, Solution | Scramble):
            object.__setattr__(result, "_params", self.params)
        elif isinstance(result, Review):
            object.__setattr__(result.best, "_params", self.params | {"board": result.board, "goal": result.goal})
        return result


class Batch(Generic[T]):
    """Solves to make, the params that each item stands for, and how to read a result."""

    def __init__(
        self, items: Iterable[Any] | AsyncIterable[Any], params_for: Callable[[Any], Outcome], read: Callable[[Map], T]
    ) -> None:
        self.items, self.params_for, self._read = items, params_for, read

    def read(self, outcome: Outcome) -> T | TaquinError:
        return outcome if isinstance(outcome, TaquinError) else self._read(outcome)


class Closing:
    """`with` closes it."""

    close: Callable[[], None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def solve(
    board: Rows,
    *,
    goal: Rows | None = None,
    metric: Metric | None = None,
    alike: Groups | None = None,
    locked: Tiles | None = None,
    solver: str | None = None,
    options: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    optimal: bool | None = None,
    all_solutions: int | None = None,
    target_length: int | None = None,
    known: Moves | None = None,
    max_workers: int | None = None,
    priority: Priority | None = None,
    notation: Notation | None = None,
    on_progress: OnProgress | None = None,
) -> Request[Solution]:
    """The shortest solution found within `time_limit` seconds, 2 by default."""
    return Request("solve", locals(), Solution.from_wire)


def solve_many(
    boards: Iterable[Rows] | AsyncIterable[Rows],
    *,
    goal: Rows | None = None,
    metric: Metric | None = None,
    alike: Groups | None = None,
    locked: Tiles | None = None,
    solver: str | None = None,
    options: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    optimal: bool | None = None,
    all_solutions: int | None = None,
    target_length: int | None = None,
    max_workers: int | None = None,
    priority: Priority = "background",
    notation: Notation | None = None,
) -> Batch[Solution]:
    """Each board's solution, or its error, in order. Boards are read only as they are needed."""
    params = dict(locals())
    return Batch(params.pop("boards"), lambda board: {"board": board, **params}, Solution.from_wire)


def hint(
    board: Rows,
    *,
    goal: Rows | None = None,
    metric: Metric | None = None,
    alike: Groups | None = None,
    locked: Tiles | None = None,
    notation: Notation | None = None,
    time_limit: float | None = None,
    known: Moves | None = None,
) -> Request[Hint]:
    """The next move. Hints keep to one line, so following them ends."""
    return Request("hint", locals(), Hint.from_wire)


def scramble(
    rows: int,
    cols: int,
    *,
    goal: Rows | None = None,
    metric: Metric | None = None,
    alike: Groups | None = None,
    locked: Tiles | None = None,
    board: Rows | None = None,
    seed: int | None = None,
    distance: int | Sequence[int] | None = None,
    time_limit: float | None = None,
    on_progress: OnProgress | None = None,
) -> Request[Scramble]:
    """A uniformly random solvable board, or one exactly `distance` from the goal. That may be a (least, most) pair."""
    return Request("scramble", locals(), Scramble.from_wire)


def verify(
    board: Rows,
    moves: Moves,
    *,
    goal: Rows | None = None,
    metric: Metric | None = None,
    alike: Groups | None = None,
    locked: Tiles | None = None,
    notation: Notation | None = None,
) -> Request[Verdict]:
    """Whether the moves are legal and solve the board."""
    return Request("verify", locals(), Verdict.from_wire)


def review(
    board: Rows | None = None,
    moves: Moves | None = None,
    *,
    goal: Rows | None = None,
    metric: Metric | None = None,
    alike: Groups | None = None,
    locked: Tiles | None = None,
    notation: Notation | None = None,
    time_limit: float | None = None,
    on_progress: OnProgress | None = None,
) -> Request[Review]:
    """Which moves of a game wasted any, and what was better. Without `board`, the game is taken to end at the goal."""
    return Request("review", locals(), Review.from_wire)


def prepare(
    rows: int,
    cols: int,
    *,
    goal: Rows | None = None,
    metric: Metric | None = None,
    alike: Groups | None = None,
    locked: Tiles | None = None,
    board: Rows | None = None,
    tier: Literal["standard", "best"] | None = None,
    on_progress: OnProgress | None = None,
) -> Request[Map]:
    """Wait until the tables and kernels for boards of this size are ready."""
    return Request("prepare", locals(), dict)


def status() -> Request[Map]:
    """The daemon's workers, jobs, tables, memory and counters."""
    return Request("status", None, dict)


def ping() -> Request[Map]:
    """Make a round trip to the daemon. The reply's `instance` changes when it restarts."""
    return Request("ping", None, dict)


def request(method: str, params: Map | None = None, on_progress: OnProgress | None = None) -> Request[Map]:
    """Any method of the protocol, with its params and its result as plain maps."""
    return Request(method, {**(params or {}), "on_progress": on_progress}, dict)


def request_solves(requests: Iterable[Outcome] | AsyncIterable[Outcome]) -> Batch[Map]:
    """`solve_many` with plain maps, and params for each board. An error among them is passed on in its place."""
    return Batch(requests, lambda params: params, dict)


def given(params: Map) -> Map:
    """Those that are not None. A set has no order, so it may stand only for the tiles of a rule."""
    present = {name: value for name, value in params.items() if value is not None}
    if isinstance(rules := getattr(present.get("board"), "_rules", None), dict):  # a `Grid` brings its own
        present = rules | present
    for name in "alike", "locked":
        if isinstance(value := present.get(name), list | tuple | Set):
            present[name] = [list(each) if isinstance(each, Set) else each for each in value]
    return present


def encode(message: Map, method: str) -> bytes:
    try:
        frame: bytes = msgpack.packb(message, default=_plain)
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidParamsError(f"the parameters of {method} cannot be sent: {error}") from None
    check_length(len(frame))
    return frame


def as_on_the_wire(params: Map, method: str) -> Map:
    """With arrays and tuples as lists, so that they mean in this process what they would to a daemon."""
    plain: Map = msgpack.unpackb(encode(given(params), method), strict_map_key=False)
    return plain


def _plain(value: Any) -> Any:
    """Makes NumPy's arrays and numbers sendable, without importing it."""
    if isinstance(value, Board):
        return value.to_rows()
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if callable(value):
        raise TypeError("they hold a function, which only taquin.solvers.Solver takes, as a heuristic")
    raise TypeError(f"they hold {describe(value) if isinstance(value, int) else f'a {type(value).__name__}'}")


def method_of(
    template: Callable[P, Work], run: Callable[[Owner, Work], T], name: str | None = None
) -> Callable[Concatenate[Owner, P], T]:
    """A client's method that takes the template's parameters, and runs what it gives. A stream has its own `name`."""

    def method(self: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run(self, template(*args, **kwargs))

    return with_signature(method, template, name)


def with_signature(method: Method, template: Callable[..., Any], name: str | None = None) -> Method:
    """Show `help` and `inspect` the template's parameters on a method that passes its own on."""
    this = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    parameters = inspect.signature(template).parameters.values()
    method.__signature__ = inspect.Signature([this, *parameters])  # type: ignore[attr-defined]
    method.__name__ = method.__qualname__ = name or template.__name__
    method.__doc__ = _STREAM_DOC if name else template.__doc__
    return method


_STREAM_DOC = "Each shorter solution as it is found, and last the reply. Leaving the loop cancels the search."
