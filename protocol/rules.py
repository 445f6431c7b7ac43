"""Checks an untrusted board, goal and rules against each other. The `Goal` that comes of it carries the rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any

from taquin.protocol.board import OPEN, Board, fault_at, place
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, describe
from taquin.protocol.fields import is_whole
from taquin.protocol.goal import Goal, read_goal
from taquin.protocol.limits import check_walled_size

OTHER_RULES = "with walls, look-alike tiles, open cells or several blanks"


def read_puzzle(board: Any, goal: Any, alike: Any = None, locked: Any = None) -> tuple[Board, Goal]:
    if isinstance(goal, str):
        start = Board.from_rows(board)
        return start, with_rules(read_goal(goal, start.rows, start.cols), start, alike, locked)
    start = Board.of_any_tiles(board)
    return start, goal_for(start, Board.of_any_tiles(goal, "goal", least=OPEN), alike, locked)


def read_sized_goal(rows: int, cols: int, goal: Any, alike: Any = None, locked: Any = None) -> Goal:
    """For a request that has no board."""
    if isinstance(goal, str):
        solved = read_goal(goal, rows, cols)
        return with_rules(solved, solved, alike, locked)
    wanted = Board.of_any_tiles(goal, "goal", least=OPEN)
    require_size(wanted, rows, cols)
    return goal_for(filled(wanted), wanted, alike, locked)


def filled(wanted: Board) -> Board:
    """A solved board. The open cells get the least numbers that the goal lacks, the last a blank if it has none."""
    named = set(wanted.tiles)
    blanks = [0] * (0 not in named)
    unused = (tile for tile in count(1) if tile not in named)
    return _fill(wanted, [*islice(unused, max(wanted.tiles.count(OPEN) - len(blanks), 0)), *blanks])


def goal_for(board: Board, wanted: Board, alike: Any = None, locked: Any = None) -> Goal:
    """`wanted` is the goal as it was written, with OPEN where anything may end."""
    require_size(wanted, board.rows, board.cols)
    if 0 not in board.tiles:
        raise InvalidBoardError("the board has no blank (0)")
    if sorted(board.tiles) == sorted(wanted.tiles):
        return with_rules(Goal.of(wanted), board, alike, locked)
    spare = Counter(board.tiles)
    spare.subtract(tile for tile in wanted.tiles if tile != OPEN)
    if min(spare.values()) < 0:
        raise _mismatch(board, wanted, spare)
    open_cells = frozenset(cell for cell, tile in enumerate(wanted.tiles) if tile == OPEN)
    fixed, tiles = _read_tiles(locked, "locked", board), list(wanted.tiles)
    for cell in open_cells:  # a wall may stand on an open cell
        if (tile := board.tiles[cell]) in fixed and spare[tile]:
            tiles[cell], spare[tile] = tile, spare[tile] - 1
    solved = _fill(replace(wanted, tiles=tuple(tiles)), sorted(spare.elements(), key=lambda tile: (not tile, tile)))
    return with_rules(Goal(board.rows, board.cols, solved.tiles, open_cells), board, alike, locked)


def with_rules(goal: Goal, board: Board, alike: Any, locked: Any) -> Goal:
    if alike is None and locked is None:
        return goal
    fixed = _read_tiles(locked, "locked", board)
    if 0 in fixed:
        raise InvalidParamsError("locked has 0, but the blank cannot be locked")
    walls = [cell for cell, tile in enumerate(board.tiles) if tile in fixed]
    if walls:
        check_walled_size(board.rows, board.cols)
    for cell in walls:
        if (tile := board.tiles[cell]) != goal.tiles[cell]:
            home = next(home for home, wanted in enumerate(goal.tiles) if wanted == tile != board.tiles[home])
            raise fault_at(
                cell,
                board.cols,
                f"tile {tile} is locked at {place(cell, board.cols)}, away from its goal cell at"
                f" {place(home, board.cols)}: a locked tile must stand on its goal cell",
            )
    groups = (sorted(group - fixed) for group in _read_groups(alike, board))
    return replace(goal, alike=tuple(sorted(tuple(group) for group in groups if group[1:])), walls=frozenset(walls))


def notation_for(goal: Goal, asked: str | None) -> str:
    """The notation, once it is seen to say without doubt what moves."""
    if goal.is_plain:
        return asked or "blank"
    if goal.has_several_blanks:
        if asked not in (None, "cells"):
            raise InvalidParamsError(
                f"the notation {asked} cannot say which of several blanks a tile goes to: use cells"
            )
        return "cells"
    if asked == "numbers" and goal.has_repeats:
        tile = Counter(goal.tiles).most_common(1)[0][0]
        raise InvalidParamsError(f"the notation numbers cannot say which tile {tile} moves: use blank, tile or cells")
    return asked or "blank"


def require_size(goal: Board, rows: int, cols: int) -> None:
    if (goal.rows, goal.cols) != (rows, cols):
        raise InvalidBoardError(f"the goal is {goal.rows}x{goal.cols}, but the board is {rows}x{cols}")


def _fill(wanted: Board, spare: Sequence[int]) -> Board:
    left = iter(spare)
    return Board(wanted.rows, wanted.cols, tuple(next(left) if tile == OPEN else tile for tile in wanted.tiles))


def _mismatch(board: Board, wanted: Board, spare: Counter[int]) -> InvalidBoardError:
    def counted(tile: int) -> str:
        here, there = (_times(each.tiles.count(tile)) for each in (board, wanted))
        return f"{f'tile {tile}' if tile else 'the blank (0)'} appears {here} in the board but {there} in the goal"

    faults = [counted(min(tile for tile in spare if spare[tile] < 0))]
    if OPEN not in wanted.tiles:
        faults.append(counted(min(tile for tile in spare if spare[tile] > 0)))
    return InvalidBoardError(f"the goal's numbers do not match the board's: {', and '.join(faults)}")


def _times(number: int) -> str:
    return {0: "nowhere", 1: "once", 2: "twice"}.get(number, f"{number} times")


def _read_groups(alike: Any, board: Board) -> list[set[int]]:
    if alike is None:
        return []
    if not isinstance(alike, list | tuple) or not all(isinstance(group, list | tuple) for group in alike):
        raise InvalidParamsError("alike must be an array of groups, each an array of tiles, as in [[1, 2, 3]]")
    if len(alike) > len(board.tiles):
        raise InvalidParamsError(f"alike has {len(alike):,} groups, but the board has only {len(board.tiles):,} cells")
    present, owners = set(board.tiles), dict[int, int]()
    groups = []
    for number, value in enumerate(alike, 1):
        groups.append(_read_tiles(value, f"group {number} of alike", board, present))
        for tile in sorted(groups[-1]):
            if (owner := owners.setdefault(tile, number)) != number:
                raise InvalidParamsError(
                    f"tile {tile} is in groups {owner} and {number} of alike, but groups must not overlap"
                )
    return groups


def _read_tiles(value: Any, name: str, board: Board, present: set[int] | None = None) -> set[int]:
    if value is None:
        return set()
    if not isinstance(value, list | tuple):
        raise InvalidParamsError(f"{name} must be an array of tiles, not {describe(value)}")
    if len(value) > 2 * len(board.tiles):
        raise InvalidParamsError(f"{name} has {len(value):,} tiles, but the board has only {len(board.tiles):,} cells")
    present = present or set(board.tiles)
    for tile in value:
        if not is_whole(tile):
            raise InvalidParamsError(f"{name} must have only tiles' numbers, not {describe(tile)}")
        if tile not in present:
            raise InvalidParamsError(f"{name} has tile {describe(tile)}, which is not on the board")
    return set(map(int, value))
