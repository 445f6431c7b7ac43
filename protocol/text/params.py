"""A request's board and goal where they are given as text."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from taquin.protocol.board import OPEN, Board, check_size
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TooLargeError
from taquin.protocol.fields import is_whole
from taquin.protocol.limits import MAX_BOARD_LINES, MAX_BOARD_TEXT
from taquin.protocol.text.context import Settings, goal_name
from taquin.protocol.text.moves import is_moves, plain_moves
from taquin.protocol.text.reader import only_board, read_boards
from taquin.protocol.text.rules import goal_rows, read_goal

T = TypeVar("T")


def read_with_text(read: Callable[[Any], T], params: dict[str, Any], *, takes_moves: bool) -> T:
    """What `read` makes of the params, once they have rows for text. A param wins over what the text says."""
    given = {name: value for name, value in params.items() if value is not None}
    board, goal = given.get("board"), given.get("goal")
    for name, value in ("board", board), ("goal", goal):
        if isinstance(value, str) and len(value) > MAX_BOARD_TEXT:
            raise TooLargeError(f"the {name} has {len(value):,} characters, but the limit is {MAX_BOARD_TEXT:,}")
        if isinstance(value, str) and len(value.splitlines()) > MAX_BOARD_LINES:
            raise TooLargeError(f"the {name} has more than the limit of {MAX_BOARD_LINES:,} lines")
    if goal == "":
        raise InvalidParamsError("goal must be a name or a board, and not empty")
    if takes_moves and "moves" not in given and isinstance(board, str) and is_moves(alone := plain_moves(board)):
        given["moves"], board = alone, None
        del given["board"]
    if not isinstance(board, str):
        return read(given | _goal_params(given, Settings(goal=goal)) if isinstance(goal, str) else given)
    text = goal if goal is None or isinstance(goal, str) else _as_text(Board.of_any_tiles(goal, "goal", least=OPEN))
    written = only_board(read_boards([board], Settings(goal=text)))
    stated = written.rules | given | {"board": written.board.to_rows()}
    if isinstance(goal, str):
        stated["goal"] = written.rules["goal"]
    if written.walls and isinstance(given.get("locked"), list | tuple):
        stated["locked"] = [*written.walls, *given["locked"]]
    if takes_moves and "moves" not in given and re.search("[A-Za-z]", written.moves or ""):
        stated["moves"] = plain_moves(str(written.moves))
    try:
        return read(stated)
    except InvalidBoardError as error:
        raise written.place(error) from None


def _goal_params(given: dict[str, Any], settings: Settings) -> dict[str, Any]:
    if name := goal_name(settings.goal):
        return {"goal": name}
    if "board" in given:
        board = Board.of_any_tiles(given["board"])
        return {"goal": goal_rows(board, range(max(board.tiles) + 1), settings)}
    if all(is_whole(given.get(side)) and given[side] > 0 for side in ("rows", "cols")):
        check_size(*(size := (int(given["rows"]), int(given["cols"]))))
        settings = replace(settings, size=size)
    return {"goal": read_goal(settings).board.to_rows()}


def _as_text(goal: Board) -> str:
    return "/".join(" ".join("?" if tile == OPEN else str(tile) for tile in row) for row in goal.to_rows())
