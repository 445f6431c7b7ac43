"""Boards as people write them.

Lines become rows and headings (`scan`, with `source`, `cells`, `brackets`, `columns`, `moves` and `context`), rows are
grouped into boards (`layout`), a group gets its shape (`grids`) and its tiles (`tiles`), and each board its goal and
its rules (`reader`, with `rules`). Text that could change a board or its goal is either understood or refused.
"""

from taquin.protocol.text.cells import MAX_TEXT_CHARACTERS, Cell, read_cell
from taquin.protocol.text.context import Settings, Size, goal_name, read_size
from taquin.protocol.text.grids import WrittenBoard
from taquin.protocol.text.moves import is_moves, plain_moves
from taquin.protocol.text.reader import Document, read_boards, read_document
from taquin.protocol.text.rules import goal_rows, read_goal, tile_rules
from taquin.protocol.text.scan import Comment
from taquin.protocol.text.source import Span

__all__ = [
    *("MAX_TEXT_CHARACTERS", "Cell", "Comment", "Document", "Settings", "Size", "Span", "WrittenBoard", "goal_name"),
    *("goal_rows", "is_moves", "plain_moves", "read_boards", "read_cell", "read_document", "read_goal", "read_size"),
    "tile_rules",
]
