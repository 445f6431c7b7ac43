"""The boards of a text, where each stands, and what is wrong with them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from taquin.client.stdio._searches import Search
from taquin.protocol.board import Board
from taquin.protocol.errors import TaquinError
from taquin.protocol.requests import read_solve
from taquin.protocol.text import Span, WrittenBoard, read_boards

Faults: TypeAlias = dict[Span, TaquinError]  # a wrong line of rules is one fault, however many boards it spoils
Puzzles: TypeAlias = MutableMapping[tuple[Board, str], "Puzzle"]


class Puzzle:
    """A board under its rules, wherever it is written. An edit elsewhere costs it neither its check nor its search."""

    def __init__(self, written: WrittenBoard) -> None:
        self.search = Search(written.params())
        self.fault: TaquinError | None = None
        try:
            read_solve(self.search.params)
        except TaquinError as fault:
            self.fault = fault.with_traceback(None)


@dataclass
class Entry:
    """A board that could be read."""

    written: WrittenBoard
    puzzle: Puzzle

    @cached_property
    def span(self) -> Span:
        return self.written.span

    def span_of(self, fault: TaquinError) -> Span:
        if "col" not in fault.data:
            return self.span
        cell: int = fault.data["row"] * self.written.board.cols + fault.data["col"]
        return self.written.tile_spans()[cell]


class Reading:
    """It is complete once `steps` has ended."""

    def __init__(self, lines: list[str], puzzles: Puzzles) -> None:
        self.lines, self.puzzles = lines, puzzles
        self.entries: list[Entry] = []
        self.faults: Faults = {}
        self.count = 0  # of the boards, good or bad

    def steps(self) -> Iterator[None]:
        for written in read_boards(self.lines):
            self.count += 1
            if isinstance(written, WrittenBoard):
                self._add(written)
            elif "line" in written.data or not self._is_empty():
                self.faults.setdefault(Span.of(written), written)
            yield

    def indices(self, first_line: int, last_line: int) -> tuple[int, int]:
        """Where the entries on these lines start and end."""
        start = bisect_left(self.entries, first_line, key=lambda entry: entry.span.end_line)
        return start, bisect_right(self.entries, last_line, key=lambda entry: entry.span.line)

    def between(self, first_line: int, last_line: int) -> list[Entry]:
        return self.entries[slice(*self.indices(first_line, last_line))]

    def _add(self, written: WrittenBoard) -> None:
        if (puzzle := self.puzzles.get(key := (written.board, repr(written.rules)))) is None:
            puzzle = self.puzzles[key] = Puzzle(written)
        self.entries.append(entry := Entry(written, puzzle))
        if puzzle.fault:
            self.faults[entry.span_of(puzzle.fault)] = puzzle.fault

    def _is_empty(self) -> bool:
        """A new file has no board yet, and that is no fault."""
        return all(line.lstrip().startswith(("#", "//")) for line in self.lines if line.strip())
