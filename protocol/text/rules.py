"""A goal, locked tiles and look-alike tiles, from text in a board's own names to the wire's numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from taquin.protocol.board import OPEN, Board
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TaquinError, describe
from taquin.protocol.goal import GOALS, standard_goal
from taquin.protocol.names import METRICS
from taquin.protocol.text.cells import Cell, read_cell
from taquin.protocol.text.context import Context, Settings, Size, goal_name
from taquin.protocol.text.grids import WrittenBoard
from taquin.protocol.text.layout import Layout, Reading
from taquin.protocol.text.scan import Scanner
from taquin.protocol.text.tiles import wall_cells

_TILES_NAMED = re.compile(r"\b(tiles? |order: )([0-9]+(?:, [0-9]+)*)")
_OPEN_MARKS = ("?", OPEN)


class WrittenGoal(NamedTuple):
    written: WrittenBoard
    is_plain: bool  # it has each tile once

    @property
    def board(self) -> Board:
        """In its own numbers, with OPEN where anything may end."""
        board, marks = self.written.board, () if self.is_plain else _OPEN_MARKS
        tiles = (OPEN if cell in marks else tile for cell, tile in zip(self.written.cells, board.tiles, strict=True))
        return replace(board, tiles=tuple(tiles))


def read_rules(written: WrittenBoard) -> dict[str, Any]:
    context, board = written.context, written.board
    settings = context.settings
    if not (settings.goal or settings.metric or settings.wall or settings.locked or settings.alike):
        return {}
    try:
        rules = tile_rules(written.labels, settings, written.walls)
        if settings.goal:
            name = "--goal" if context.flags.goal else "the goal"
            rules["goal"] = goal_name(settings.goal) or goal_rows(board, written.labels, settings, name)
    except InvalidParamsError as error:
        if not context.flags.goal:  # else the error has its place in the goal's own text
            error.data = (context.directive if context.directive and not context.record else written.span)._asdict()
        raise
    return rules


def tile_rules(labels: Sequence[Cell], settings: Settings, walls: Sequence[int] = ()) -> dict[str, Any]:
    """The wire's `metric`, `locked` and `alike`, where they are set."""
    tile_of = _tiles_by_label(labels) if settings.locked or settings.alike else {}

    def tiles(text: str, name: str) -> list[int]:
        names = [str(read_cell(word)).lower() for word in re.findall(r"[^\s,;\[\]]+", text)]
        if unknown := [each for each in names if each not in tile_of and each != "0"]:
            raise InvalidParamsError(f"{name} has tile {describe(read_cell(unknown[0]))}, which is not on the board")
        return [tile_of.get(each, 0) for each in names]

    locked = [*walls, *tiles((settings.locked or "").replace("/", " "), "locked")]
    alike = [group for text in re.split(r"[/;|\]]", settings.alike or "") if (group := tiles(text, "alike"))]
    if (metric := (settings.metric or "").strip(" .").lower()) and metric not in METRICS:
        raise InvalidParamsError(f"the metric must be {' or '.join(METRICS)}, not {describe(settings.metric)}")
    return {key: value for key, value in (("metric", metric), ("locked", locked), ("alike", alike)) if value}


def in_own_names(message: str, labels: Sequence[Cell]) -> str:
    """A message about the rules, with the tiles that it gives by the wire's numbers named as they were written."""

    def name(number: re.Match[str]) -> str:
        return str(labels[int(number[0])]) if int(number[0]) < len(labels) else number[0]

    return _TILES_NAMED.sub(lambda tiles: tiles[1] + re.sub("[0-9]+", name, tiles[2]), message)


def goal_rows(board: Board, labels: Sequence[Cell], settings: Settings, name: str = "the goal") -> list[list[int]]:
    """A goal that is written as a board, in the numbers of a board with these labels."""
    written, is_plain = read_goal(replace(settings, size=(board.rows, board.cols)), name)
    if is_plain:
        if _tiles_by_label(written.labels[1:]) != _tiles_by_label(labels[1:]):
            runs = (f"{each[1 % len(each)]} to {each[-1]}" for each in (written.labels, labels))
            raise InvalidBoardError("{} has the tiles {}, but the board has {}".format(name, *runs))
        return written.board.to_rows()
    tile_of, walls, tiles = _tiles_by_label(labels), set(wall_cells(written.cells, settings)), []
    for cell, (label, own) in enumerate(zip(written.cells, written.board.tiles, strict=True)):
        tile = OPEN if label in _OPEN_MARKS else tile_of.get(str(label).lower(), None if own else 0)
        if (tile := board.tiles[cell] if cell in walls else tile) is None:
            raise InvalidBoardError(f"{name} has tile {describe(label)}, which is not on the board")
        tiles.append(tile)
    return replace(board, tiles=tuple(tiles)).to_rows()


def read_goal(settings: Settings, name: str = "the goal") -> WrittenGoal:
    """One that is written as a board. Messages call it `name`."""
    goal = _read_goal(str(settings.goal), settings.size, settings.blank, settings.wall)
    if goal is None:
        raise InvalidParamsError(f"{name} must be {', '.join(GOALS)}, a board or a file, not {describe(settings.goal)}")
    if isinstance(goal, TaquinError):
        raise type(goal)(f"in {name}, {goal.message.replace('its --size', 'the size wanted')}", **goal.data)
    return goal


def count_goal_cells(settings: Settings) -> int | None:
    text = str(settings.goal)
    goal = None if goal_name(text) else _read_goal(text, settings.size, settings.blank, settings.wall)
    return len(goal.written.board.tiles) if isinstance(goal, WrittenGoal) and not goal.is_plain else None


def is_default_goal(text: str, written: WrittenBoard) -> bool:
    size = written.board.rows, written.board.cols
    if name := goal_name(text):
        return standard_goal(name, *size) == standard_goal(GOALS[0], *size)
    goal = _read_goal(text, size, written.context.settings.blank, None)
    return isinstance(goal, WrittenGoal) and goal.board == standard_goal(GOALS[0], *size)


@lru_cache(maxsize=16)
def _read_goal(text: str, size: Size | None, blank: str | None, wall: str | None) -> WrittenGoal | TaquinError | None:
    """None unless the text is one board, good or bad."""
    settings = Settings(size, blank if blank in re.split(r"[^\w.#*?-]+", text) else None, wall, goal=text)
    for goal_cells in (None, 0):
        context = Context(settings, lambda _, cells=goal_cells: cells, settings)  # type: ignore[misc]
        found = Layout(Scanner([text], context).items()).readings()
        readings = list(islice((each for each in found if isinstance(each, Reading)), 2))
        written = readings[0].result if len(readings) == 1 and not readings[0].unexplained else None
        if isinstance(written, WrittenBoard) and (goal_cells == 0 or blank == "?" or "?" not in written.cells):
            return WrittenGoal(written, is_plain=goal_cells is None)
        if goal_cells is None and len(readings) == 2 and all(each.is_board for each in readings) and "?" not in text:
            return None
    return written if isinstance(written, TaquinError) and re.search(r"[\s,/;]", text.strip()) else None


def _tiles_by_label(labels: Sequence[Cell]) -> dict[str, int]:
    return {str(label).lower(): tile for tile, label in enumerate(labels)}
