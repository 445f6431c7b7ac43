"""A solution as an animated picture. It needs no script, so it also plays in an <img> and on a code host's page."""

import math
from html import escape

from taquin.client.cli.drawing import tile_colours
from taquin.client.cli.inputs import Puzzle
from taquin.protocol.moves import Replay

_CELL, _GAP, _MARGIN, _FOOTER = 64, 5, 14, 46
_LEAST_WIDTH, _MOST_PIXELS = 280, 1200
_SECONDS_A_MOVE, _MOST_SECONDS, _PAUSE_SECONDS = 0.17, 90.0, 1.6
# These bound the file: past them, one step of the animation is several moves.
_MOST_STEPS, _MOST_GLIDES = 1500, 30_000


def animate(puzzle: Puzzle, moves: list[str], caption: str) -> str:
    """`moves` are the blank's letters for each move, whose tiles glide together."""
    board = puzzle.board
    steps = _steps(puzzle, moves)
    playing = min(len(moves) * _SECONDS_A_MOVE, _MOST_SECONDS)
    seconds = playing + 2 * _PAUSE_SECONDS
    times = [(_PAUSE_SECONDS + playing * step / max(len(steps), 1)) / seconds for step in range(len(steps) + 1)]
    inner_width, inner_height = board.cols * _CELL - _GAP, board.rows * _CELL - _GAP
    width, height = max(inner_width + 2 * _MARGIN, _LEAST_WIDTH), inner_height + 2 * _MARGIN + _FOOTER
    scale = min(1, _MOST_PIXELS / max(width, height))
    longest = max((len(str(label)) for label in puzzle.labels[1:]), default=1)
    bar = f'x="{_MARGIN}" y="{height - _FOOTER}" height="4" rx="2"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width * scale:.0f}"'
            f' height="{height * scale:.0f}" role="img" font-family="system-ui,Segoe UI,Helvetica,Arial,sans-serif"'
            ' text-anchor="middle">',
            f"<title>{escape(puzzle.title or f'A {board.rows}x{board.cols} puzzle')}: {escape(caption)}</title>",
            f'<defs><g id="tile"><rect y="3" width="{_CELL - _GAP}" height="{_CELL - _GAP - 3}" rx="10" opacity=".55"/>'
            f'<rect width="{_CELL - _GAP}" height="{_CELL - _GAP - 3}" rx="10"/></g></defs>',
            f'<rect width="{width}" height="{height}" rx="18" fill="#1c2030"/>',
            f'<g transform="translate({(width - inner_width) / 2:g} {_MARGIN})" font-size="{min(26, 68 // longest)}"'
            ' font-weight="700" fill="#1c2030">',
            *_tiles(puzzle, steps, times, seconds),
            "</g>",
            f'<rect {bar} width="{width - 2 * _MARGIN}" fill="#363c55"/>',
            f'<rect {bar} width="0" fill="#e8eaf2"><animate attributeName="width" dur="{seconds:.2f}s"'
            f' repeatCount="indefinite" values="0;0;{width - 2 * _MARGIN};{width - 2 * _MARGIN}"'
            f' keyTimes="0;{times[0]:.5f};{times[-1]:.5f};1"/></rect>',
            f'<text x="{width / 2:g}" y="{height - 16}" font-size="15" fill="#c3c8dc">{escape(caption)}</text>',
            "</svg>\n",
        ]
    )


def _steps(puzzle: Puzzle, moves: list[str]) -> list[dict[int, int]]:
    """For each step of the animation, the new cell of each tile that moves in it."""
    cells = len(puzzle.labels)
    most = _MOST_STEPS if sum(map(len, moves)) <= _MOST_GLIDES else min(_MOST_STEPS, _MOST_GLIDES // cells)
    stride = max(1, math.ceil(len(moves) / most))
    replay, steps = Replay(puzzle.board), []
    for start in range(0, len(moves), stride):
        slid = set(replay.play("".join(moves[start : start + stride])))
        steps.append({tile: cell for cell, tile in enumerate(replay.board.tiles) if tile in slid})
    return steps


def _tiles(puzzle: Puzzle, steps: list[dict[int, int]], times: list[float], seconds: float) -> list[str]:
    def place(cell: int) -> str:
        return f"{cell % puzzle.board.cols * _CELL} {cell // puzzle.board.cols * _CELL}"

    paths = [[(0.0, cell)] for cell in puzzle.board.cells_by_tile()]
    for number, step in enumerate(steps):
        for tile, cell in step.items():
            paths[tile] += [(times[number], paths[tile][-1][1]), (times[number + 1], cell)]
    drawn = []
    for path, label, colour in list(zip(paths, puzzle.labels, tile_colours(puzzle.goal), strict=True))[1:]:
        path.append((1, path[-1][1]))
        fill = bytes(round(255 * part) for part in colour).hex()
        motion = (
            f'<animateTransform attributeName="transform" type="translate" dur="{seconds:.2f}s"'
            f' repeatCount="indefinite" values="{";".join(place(cell) for _, cell in path)}"'
            f' keyTimes="{";".join(f"{round(time, 5):g}" for time, _ in path)}"/>'
        )
        drawn.append(
            f'<g transform="translate({place(path[0][1])})"><use href="#tile" fill="#{fill}"/>'
            f'<text x="{(_CELL - _GAP) / 2:g}" y="28" dy=".35em">{escape(str(label))}</text>'
            f"{motion if len(path) > 2 else ''}</g>"
        )
    return drawn
