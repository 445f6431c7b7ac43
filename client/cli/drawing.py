"""Boards as text for a file, and as a picture for a terminal."""

import colorsys
import re
from collections.abc import Sequence

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.text import Cell

_RESET = "\x1b[0m"


def grid_text(board: Board, labels: Sequence[Cell]) -> str:
    """As the reader takes it back. A single row or column needs its size, or it could pass for a square."""
    names = [str(label) or "_" for label in labels]
    width = max(map(len, names))
    lines = [" ".join(names[tile].rjust(width) for tile in row) for row in board.to_rows()]
    return "\n".join([f"{board.rows}x{board.cols}", *lines] if 1 in (board.rows, board.cols) else lines)


def tile_colours(goal: Goal) -> list[tuple[float, float, float]]:
    """By tile: a hue for each row of the goal, so that a solved board shows even bands."""
    colours = []
    for home in goal.cells_by_tile():
        row, col = divmod(home, goal.cols)
        hue = 0.02 + 0.68 * row / max(goal.rows - 1, 2)
        colours.append(colorsys.hls_to_rgb(hue, 0.66 + 0.12 * col / goal.cols, 0.72))
    return colours


def picture(
    board: Board,
    goal: Goal,
    labels: Sequence[Cell],
    room: tuple[int, int],
    *,
    colour: bool,
    marked: int | None = None,
    large: bool = False,
) -> list[str] | None:
    """Lines that fit in `room`, which is columns and lines; None if none do. `marked` is a tile to point out."""
    width = max((len(str(label)) for label in labels[1:]), default=1)
    faces = [" " * (width + 2), *(f" {label:>{width}} " for label in labels[1:])]
    if marked:
        faces[marked] = f"[{faces[marked][1:-1]}]"
    if large and board.cols * (width + 7) <= room[0] and board.rows * 3 <= room[1] and colour:
        return _painted(board, goal, [f" {face} " for face in faces], marked, padded=True)
    if board.cols * (width + 3) + 1 > room[0] or board.rows + 2 > room[1]:
        return None
    if colour:
        return _painted(board, goal, faces, marked, padded=False)
    rule = "+" + "-" * (board.cols * (width + 2)) + "+"
    return [rule, *("|" + "".join(faces[tile] for tile in row) + "|" for row in board.to_rows()), rule]


def cell_at(drawn: list[str], board: Board, line: int, column: int) -> int | None:
    """The cell that a `picture` of the board shows there, counted from its top left corner."""
    border = drawn[0].startswith("+")
    height, width = len(drawn) - 2 * border, len(re.sub("\x1b.*?m", "", drawn[0])) - 2 * border
    row, col = (line - border) * board.rows // height, (column - border) * board.cols // width
    return row * board.cols + col if 0 <= row < board.rows and 0 <= col < board.cols else None


def _painted(board: Board, goal: Goal, faces: list[str], marked: int | None, *, padded: bool) -> list[str]:
    # The colour cube of 256-colour terminals, whose steps begin at 95.
    levels = [[max(0, round((255 * part - 55) / 40)) for part in colour] for colour in tile_colours(goal)]
    codes = [
        231 if tile == marked else 16 + 36 * red + 6 * green + blue for tile, (red, green, blue) in enumerate(levels)
    ]

    def line(row: list[int], edge: str | None) -> str:
        pieces = [
            faces[0]
            if not tile
            else f"\x1b[38;5;{codes[tile]}m{edge * len(faces[0])}{_RESET}"
            if edge
            else f"\x1b[1;38;5;16;48;5;{codes[tile]}m{faces[tile]}{_RESET}"
            for tile in row
        ]
        return ("  " if padded else "").join(pieces)

    edges = ("\N{LOWER HALF BLOCK}", None, "\N{UPPER HALF BLOCK}") if padded else (None,)
    return [line(row, edge) for row in board.to_rows() for edge in edges]
