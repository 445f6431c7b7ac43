"""Boards as people write them. Text that could change a board or its goal is either understood or refused.

1. `scan` turns lines into rows of cells and headings. It asks `comments`, `columns`, `moves`, `brackets` and `prose`,
   in that order, what a line is. What the text says of the boards below goes with each row, as its `context`.
2. `layout` groups rows into boards. `headers` knows the sizes, titles and column names above them.
3. `grids` gives several rows their shape, and `margins` one line. `tiles` finds the blank and numbers the tiles.
4. `reader` gives each board its moves and its `rules`, and refuses one that the text around it contradicts.
"""

from taquin.protocol.text.cells import Cell, read_cell
from taquin.protocol.text.context import Settings, Size, read_size
from taquin.protocol.text.grids import WrittenBoard
from taquin.protocol.text.reader import read_boards
from taquin.protocol.text.source import Span

__all__ = ["Cell", "Settings", "Size", "Span", "WrittenBoard", "read_boards", "read_cell", "read_size"]
