"""A board as a picture, and a solution as an animated one. It needs no script, so it also plays in an <img>."""

import math
from collections.abc import Sequence
from html import escape

from taquin.protocol.board import Board
from taquin.protocol.colours import Colour, tile_colours
from taquin.protocol.goal import Goal
from taquin.protocol.moves import Replay
from taquin.protocol.text import Cell

_CELL, _GAP, _MARGIN, _FOOTER = 64, 5, 14, 46
_LEAST_WIDTH, _MOST_PIXELS = 280, 1200
_SECONDS_A_MOVE, _MOST_SECONDS, _PAUSE_SECONDS = 0.17, 90.0, 1.6
# These bound the file: past them, one step of the animation is several moves.
_MOST_STEPS, _MOST_GLIDES = 1500, 30_000


def draw(board: Board, goal: Goal, labels: Sequence[Cell]) -> str:
    return _picture(board, goal, labels, _tiles(board, goal, labels, [], [], 0), f"A {board.rows}x{board.cols} puzzle")


def animate(board: Board, goal: Goal, labels: Sequence[Cell], moves: list[str], title: str | None, caption: str) -> str:
    """`moves` are the blank's letters for each move, whose tiles glide together."""
    steps = _steps(board, moves)
    playing = min(len(moves) * _SECONDS_A_MOVE, _MOST_SECONDS)
    seconds = playing + 2 * _PAUSE_SECONDS
    times = [(_PAUSE_SECONDS + playing * step / max(len(steps), 1)) / seconds for step in range(len(steps) + 1)]
    width, height = _size(board, has_footer=True)
    bar = f'x="{_MARGIN}" y="{height - _FOOTER}" height="4" rx="2"'
    return _picture(
        board,
        goal,
        labels,
        _tiles(board, goal, labels, steps, times, seconds),
        f"{title or f'A {board.rows}x{board.cols} puzzle'}: {caption}",
        f'<rect {bar} width="{width - 2 * _MARGIN}" fill="#363c55"/>',
        f'<rect {bar} width="0" fill="#e8eaf2"><animate attributeName="width" dur="{seconds:.2f}s"'
        f' repeatCount="indefinite" values="0;0;{width - 2 * _MARGIN};{width - 2 * _MARGIN}"'
        f' keyTimes="0;{times[0]:.5f};{times[-1]:.5f};1"/></rect>',
        f'<text x="{width / 2:g}" y="{height - 16}" font-size="15" fill="#c3c8dc">{escape(caption)}</text>',
    )


def _size(board: Board, *, has_footer: bool) -> tuple[int, int]:
    width, height = (side * _CELL - _GAP + 2 * _MARGIN for side in (board.cols, board.rows))
    return (max(width, _LEAST_WIDTH), height + _FOOTER) if has_footer else (width, height)


def _picture(board: Board, goal: Goal, labels: Sequence[Cell], tiles: list[str], title: str, *footer: str) -> str:
    width, height = _size(board, has_footer=bool(footer))
    scale, left = min(1, _MOST_PIXELS / max(width, height)), (width - board.cols * _CELL + _GAP) / 2
    longest = max((len(str(labels[tile])) for tile in board.tiles if tile), default=1)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width * scale:.0f}"'
            f' height="{height * scale:.0f}" role="img" font-family="system-ui,Segoe UI,Helvetica,Arial,sans-serif"'
            ' text-anchor="middle">',
            f"<title>{escape(title)}</title>",
            f'<defs><g id="tile"><rect y="3" width="{_CELL - _GAP}" height="{_CELL - _GAP - 3}" rx="10" opacity=".55"/>'
            f'<rect width="{_CELL - _GAP}" height="{_CELL - _GAP - 3}" rx="10"/></g></defs>',
            f'<rect width="{width}" height="{height}" rx="18" fill="#1c2030"/>',
            f'<g transform="translate({left:g} {_MARGIN})" font-size="{min(26, 68 // longest)}"'
            ' font-weight="700" fill="#1c2030">',
            *_floor(goal),
            *tiles,
            "</g>",
            *footer,
            "</svg>\n",
        ]
    )


def _steps(board: Board, moves: list[str]) -> list[dict[int, int]]:
    """For each step of the animation, the new cell of each tile that moves in it. A tile is known by its first cell."""
    cells = len(board.tiles)
    most = _MOST_STEPS if sum(map(len, moves)) <= _MOST_GLIDES else min(_MOST_STEPS, _MOST_GLIDES // cells)
    stride = max(1, math.ceil(len(moves) / most))
    numbered = Board(board.rows, board.cols, tuple(tile and number for number, tile in enumerate(board.tiles, 1)))
    replay, steps = Replay(numbered), []
    for start in range(0, len(moves), stride):
        slid = set(replay.play("".join(moves[start : start + stride])))
        steps.append({number - 1: cell for cell, number in enumerate(replay.board.tiles) if number in slid})
    return steps


def _place(cell: int, cols: int) -> str:
    return f"{cell % cols * _CELL} {cell // cols * _CELL}"


def _fill(colour: Colour) -> str:
    return f'fill="#{bytes(round(255 * part) for part in colour).hex()}"'


def _floor(goal: Goal) -> list[str]:
    """The walls and, if only some cells count, the colour that each of those wants, which shows round its tile."""
    counted = {cell for cell, tile in enumerate(goal.tiles) if tile} - goal.open_cells if goal.open_cells else set()
    colours = tile_colours(goal)
    return [
        f'<rect transform="translate({_place(cell, goal.cols)})" x="{-_GAP / 2}" y="{-_GAP / 2}" width="{_CELL}"'
        f' height="{_CELL}" {_fill(colours[goal.tiles[cell]])} opacity="{1 if cell in goal.walls else 0.5}"/>'
        for cell in sorted(counted | goal.walls)
    ]


def _tiles(
    board: Board, goal: Goal, labels: Sequence[Cell], steps: list[dict[int, int]], times: list[float], seconds: float
) -> list[str]:
    paths = {cell: [(0.0, cell)] for cell, tile in enumerate(board.tiles) if tile and cell not in goal.walls}
    for number, step in enumerate(steps):
        for start, cell in step.items():
            paths[start] += [(times[number], paths[start][-1][1]), (times[number + 1], cell)]
    drawn, colours = [], tile_colours(goal)
    for start in sorted(paths, key=board.tiles.__getitem__):
        tile, path = board.tiles[start], [*paths[start], (1, paths[start][-1][1])]
        motion = (
            f'<animateTransform attributeName="transform" type="translate" dur="{seconds:.2f}s"'
            f' repeatCount="indefinite" values="{";".join(_place(cell, board.cols) for _, cell in path)}"'
            f' keyTimes="{";".join(f"{round(time, 5):g}" for time, _ in path)}"/>'
        )
        drawn.append(
            f'<g transform="translate({_place(start, board.cols)})"><use href="#tile" {_fill(colours[tile])}/>'
            f'<text x="{(_CELL - _GAP) / 2:g}" y="28" dy=".35em">{escape(str(labels[tile]))}</text>'
            f"{motion if len(path) > 2 else ''}</g>"
        )
    return drawn
