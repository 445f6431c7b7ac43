"""Boards as people write them. Text that could change a board or its goal is either understood or refused.

Lines become rows and headings (`scan`, `prose`), rows are grouped into boards (`layout`), a group gets its shape
(`grids`) and its tiles (`tiles`), and each board its moves, its goal and its rules (`reader`).
"""

from taquin.protocol.text.cells import Cell, read_cell
from taquin.protocol.text.context import Settings, Size, read_size
from taquin.protocol.text.grids import WrittenBoard
from taquin.protocol.text.reader import read_boards
from taquin.protocol.text.source import Span

__all__ = ["Cell", "Settings", "Size", "Span", "WrittenBoard", "read_boards", "read_cell", "read_size"]
