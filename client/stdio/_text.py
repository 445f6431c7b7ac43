"""The text of an open file. LSP counts columns in UTF-16 code units, and Python in code points."""

import re
from typing import NamedTuple

from taquin.protocol.signatures import Map

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")  # `splitlines` knows more line ends than LSP does


class Position(NamedTuple):
    """As LSP gives it."""

    line: int
    character: int


class Text:
    """It never changes, so what was read from it can still be placed after an edit."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines  # with their ends. The last has none, and may be empty

    @staticmethod
    def of(text: str) -> "Text":
        lines = _LINE.findall(text)
        return Text(lines if not text or text[-1] in "\r\n" else lines[:-1])

    @property
    def line_end(self) -> str:
        return self.lines[0][len(self.line(0)) :] or "\n"

    def line(self, number: int) -> str:
        return self.lines[number].rstrip("\r\n")

    def edited(self, start: Position, end: Position, new: str) -> "Text":
        (first, start_column), (last, end_column) = sorted((self.locate(start), self.locate(end)))
        top = max(first - 1, 0)  # a CR that ends the line above may be joined by an LF
        before = "".join(self.lines[top:first]) + self.lines[first][:start_column]
        middle, below = Text.of(before + new + self.lines[last][end_column:]).lines, self.lines[last + 1 :]
        return Text(self.lines[:top] + (middle[:-1] if below else middle) + below)

    def position(self, line: int, column: int | None = None) -> Map:
        """LSP's position of a column, or else of the line's end."""
        before = self.line(line)[:column]
        return {"line": line, "character": len(before) if before.isascii() else len(_utf16(before)) // 2}

    def locate(self, position: Position) -> tuple[int, int]:
        """A position past the end of its line, or of the text, means that end."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        before = _utf16(self.line(position.line))[: 2 * position.character]
        return position.line, len(before.decode("utf-16-le", "surrogatepass"))


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")
