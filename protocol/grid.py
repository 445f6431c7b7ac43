"""A board for a caller to play moves on, and the pictures that a notebook shows."""

from typing import Self

from taquin.protocol import signatures, svg
from taquin.protocol.errors import InvalidParamsError, TaquinError
from taquin.protocol.goal import Goal
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.moves import Replay
from taquin.protocol.pausing import complete
from taquin.protocol.requests import ScrambleParams, VerifyParams, read_params
from taquin.protocol.signatures import Groups, Map, Metric, Moves, Notation, Rows, Tiles
from taquin.protocol.verify import verify

_SHOWN = "board", "goal", "alike", "locked", "moves", "notation", "metric"
_NUMBERS = range(MAX_SIDE**2)


class Grid(list[list[int]]):
    """A board's rows, with its goal and rules. It is a list, so it goes wherever a board does, and they go with it."""

    def __init__(
        self,
        board: str | Rows,
        *,
        goal: str | Rows | None = None,
        alike: Groups | None = None,
        locked: Tiles | None = None,
    ) -> None:
        params = _read({"board": board, "goal": goal, "alike": alike, "locked": locked})
        self._rules = _rules_of(params.goal)
        super().__init__(params.board.to_rows())

    @property
    def is_solved(self) -> bool:
        params = _read({"board": self, **self._rules})
        return params.goal.is_met_by(params.board)

    def play(self, moves: Moves, *, notation: Notation | None = None, metric: Metric | None = None) -> Self:
        """The board after the moves, which are read as `verify` reads them. This one does not change."""
        params = _read({"board": self, **self._rules, "moves": moves, "notation": notation, "metric": metric})
        verdict = complete(verify(params))
        if verdict["illegal_at"] is not None:
            raise InvalidParamsError(verdict["message"].partition(": ")[2], illegal_at=verdict["illegal_at"])
        return type(self)(verdict["end"], **self._rules)

    def _repr_svg_(self) -> str:
        params = _read({"board": self, **self._rules})
        return svg.draw(params.board, params.goal, _NUMBERS)


def scramble_picture(board: list[list[int]], given: Map) -> str | None:
    """`given` are its request's params. None if they have since been changed."""
    try:
        params = read_params("scramble", signatures.as_on_the_wire(given, "scramble"))
        assert isinstance(params, ScrambleParams)
        return Grid(board, **_rules_of(params.goal))._repr_svg_()
    except TaquinError:
        return None


def solution_picture(given: Map, caption: str) -> str | None:
    """Of the moves and the board in a request's params. None if they have since been changed."""
    try:
        params = _read({name: given.get(name) for name in _SHOWN})
    except TaquinError:
        return None
    if not complete(verify(params))["solved"]:
        return None
    moves = Replay(params.board, params.metric, params.goal.walls).read(params.moves, params.notation)
    return svg.animate(params.board, params.goal, _NUMBERS, params.metric.pieces(moves), None, caption)


def _rules_of(goal: Goal) -> Map:
    """As numbers, since text may name the tiles otherwise, and may itself state rules."""
    rules = {"goal": goal.to_rows(), "alike": goal.alike, "locked": goal.locked}
    return {name: rule for name, rule in rules.items() if rule}


def _read(given: Map) -> VerifyParams:
    moves = "" if given.get("moves") is None else given["moves"]
    params = read_params("verify", signatures.as_on_the_wire(given | {"moves": moves}, "a board"))
    assert isinstance(params, VerifyParams)
    return params
