"""Boards as text for a file, and as a picture for a terminal."""

import re
from collections.abc import Sequence

from taquin.protocol.board import OPEN, Board
from taquin.protocol.colours import tile_colours
from taquin.protocol.goal import Goal
from taquin.protocol.text import Cell

_RESET = "\x1b[0m"


def grid_text(board: Board, labels: Sequence[Cell]) -> str:
    """As the reader takes it back. A single row or column needs its size, or it could pass for a square."""
    names = {tile: str(labels[tile]) or "_" for tile in board.tiles}
    width = max(map(len, names.values()))
    lines = [" ".join(names[tile].rjust(width) for tile in row) for row in board.to_rows()]
    return "\n".join([f"{board.rows}x{board.cols}", *lines] if 1 in (board.rows, board.cols) else lines)


def picture(
    board: Board,
    goal: Goal,
    labels: Sequence[Cell],
    room: tuple[int, int],
    *,
    colour: bool,
    marked: Sequence[int] = (),
    large: bool = False,
) -> list[str] | None:
    """Lines that fit in `room`, which is columns and lines; None if none do. `marked` are cells to point out."""
    width = max((len(str(labels[tile])) for tile in goal.tiles if tile), default=1)
    names = {OPEN: "?", 0: ""}
    faces = [f" {names[tile] if tile in names else labels[tile]:>{width}} " for tile in board.tiles]
    for cell in goal.walls:
        faces[cell] = "#" * (width + 2)
    for cell in marked:
        faces[cell] = f"[{faces[cell][1:-1]}]"
    if large and board.cols * (width + 7) <= room[0] and board.rows * 3 <= room[1] and colour:
        return _painted(board, goal, [f" {face} " for face in faces], marked, padded=True)
    if board.cols * (width + 3) + 1 > room[0] or board.rows + 2 > room[1]:
        return None
    if colour:
        return _painted(board, goal, faces, marked, padded=False)
    rule = "+" + "-" * (board.cols * (width + 2)) + "+"
    return [rule, *(f"|{''.join(faces[cell] for cell in row)}|" for row in _rows_of_cells(board)), rule]


def goal_picture(goal: Goal, labels: Sequence[Cell], room: tuple[int, int], *, colour: bool) -> list[str] | None:
    wanted = Board(goal.rows, goal.cols, tuple(tile for row in goal.to_rows() for tile in row))
    return picture(wanted, goal, labels, room, colour=colour)


def visible_width(line: str) -> int:
    return len(re.sub("\x1b.*?m", "", line))


def cell_at(drawn: list[str], board: Board, line: int, column: int) -> int | None:
    """The cell that a `picture` of the board shows there, counted from its top left corner."""
    border = drawn[0].startswith("+")
    height, width = len(drawn) - 2 * border, visible_width(drawn[0]) - 2 * border
    row, col = (line - border) * board.rows // height, (column - border) * board.cols // width
    return row * board.cols + col if 0 <= row < board.rows and 0 <= col < board.cols else None


def _rows_of_cells(board: Board) -> list[range]:
    return [range(start, start + board.cols) for start in range(0, len(board.tiles), board.cols)]


def _painted(board: Board, goal: Goal, faces: list[str], marked: Sequence[int], *, padded: bool) -> list[str]:
    colours = tile_colours(goal)

    def piece(cell: int, edge: str | None) -> str:
        if (tile := board.tiles[cell]) <= 0:
            return " " * len(faces[cell]) if edge else faces[cell]
        # The colour cube of 256-colour terminals, whose steps begin at 95.
        red, green, blue = (max(0, round((255 * part - 55) / 40)) for part in colours[tile])
        code = 231 if cell in marked else 16 + 36 * red + 6 * green + blue
        if edge:
            return f"\x1b[38;5;{code}m{edge * len(faces[cell])}{_RESET}"
        return f"\x1b[1;38;5;16;48;5;{code}m{faces[cell]}{_RESET}"

    gap, edges = ("  ", ("\N{LOWER HALF BLOCK}", None, "\N{UPPER HALF BLOCK}")) if padded else ("", (None,))
    return [gap.join(piece(cell, edge) for cell in row) for row in _rows_of_cells(board) for edge in edges]
