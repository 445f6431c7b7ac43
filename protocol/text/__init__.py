"""Boards as people write them.

Lines become rows and headings (`scan`, with `cells`, `brackets` and `columns`), rows are grouped into boards
(`layout`, with `lookahead` and `readings`), a group gets its shape (`grids`),
and its cells become tiles (`tiles`).
"""

from collections.abc import Iterable, Iterator

from taquin.protocol.errors import TaquinError
from taquin.protocol.text.cells import MAX_TEXT_CHARACTERS, Cell, Size, read_cell, read_size
from taquin.protocol.text.layout import TextLayout
from taquin.protocol.text.scan import scan
from taquin.protocol.text.tiles import WrittenBoard

__all__ = ["MAX_TEXT_CHARACTERS", "Cell", "Size", "WrittenBoard", "read_boards", "read_cell", "read_size"]


def read_boards(
    lines: Iterable[str], size: Size | None = None, blank: str | None = None
) -> Iterator[WrittenBoard | TaquinError]:
    """Each board in order, or what is wrong with it, and at least one of either. Reads only a few boards ahead.

    `size` and `blank` are the flags of those names. An error about one board has its first line in `data["line"]`.
    """
    return TextLayout(scan(lines, blank), size, None if blank is None else read_cell(blank)).boards()
