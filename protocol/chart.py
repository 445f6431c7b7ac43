"""A review's moves remaining, as an SVG chart."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import count

_WIDTH, _HEIGHT = 720, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 696, 56, 268
_MOST_TICKS = 7
_INK, _RULE, _LINE, _WASTE = "#c3c8dc", "#363c55", "#7fb2ff", "#ff7a70"


def draw_chart(remaining: Sequence[int], notes: Mapping[int, str], caption: str, unit: str) -> str:
    """`notes` has a tooltip for each move that wasted any, by its index."""
    length, highest = max(len(remaining) - 1, 1), max(*remaining, 1)

    def x(moves: int) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * moves / length:.1f}"

    def y(moves: int) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * moves / highest:.1f}"

    points, par = [f"{x(at)},{y(left)}" for at, left in enumerate(remaining)], remaining[0]
    perfect = min(par, length)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}"'
            f' height="{_HEIGHT}" role="img" font-family="system-ui,Segoe UI,Helvetica,Arial,sans-serif"'
            f' font-size="12" fill="{_INK}" stroke-linejoin="round" stroke-linecap="round">',
            f"<title>{escape(caption)}</title>",
            f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="18" fill="#1c2030"/>',
            f'<text x="{_LEFT}" y="32" font-size="15">{escape(caption)}</text>',
            *(
                f'<path d="M{_LEFT} {y(tick)}H{_RIGHT}" stroke="{_RULE}"/>'
                f'<text x="{_LEFT - 8}" y="{y(tick)}" dy=".35em" text-anchor="end">{tick}</text>'
                for tick in _ticks(highest)
            ),
            *(f'<text x="{x(tick)}" y="{_BOTTOM + 18}" text-anchor="middle">{tick}</text>' for tick in _ticks(length)),
            f'<text transform="translate(18 {(_TOP + _BOTTOM) // 2}) rotate(-90)" text-anchor="middle">'
            f"{unit}s remaining</text>",
            f'<text x="{_LEFT}" y="{_HEIGHT - 12}">{unit}s played</text>',
            f'<text x="{_RIGHT}" y="{_HEIGHT - 12}" text-anchor="end">dashed: perfect play,'
            f' <tspan fill="{_WASTE}">red: a mistake</tspan></text>',
            f'<path d="M{points[0]} {x(perfect)},{y(par - perfect)}" stroke="{_INK}" stroke-dasharray="3 5"/>',
            f'<polyline points="{" ".join(points)}" fill="none" stroke="{_LINE}" stroke-width="2"/>',
            f'<g stroke="{_WASTE}" stroke-width="3">',
            *(f'<path d="M{points[at]} {points[at + 1]}"><title>{escape(notes[at])}</title></path>' for at in notes),
            "</g>",
            "</svg>\n",
        ]
    )


def _ticks(most: int) -> range:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return range(0, most + 1, next(step for step in steps if most // step < _MOST_TICKS))
