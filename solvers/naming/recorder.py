"""Makes the moves that were found for named tiles on the board as it really is."""

import re
from collections.abc import Generator, Iterable
from itertools import accumulate, islice

from taquin.protocol.classes import ANYTHING, BLANK, WALL, ClassedBoard
from taquin.protocol.metric import SELECTOR

_MOVES_A_SLICE = 2000
_SELECTED = re.compile("([^UDLR])([UDLR]+)")


class Recorder:
    """It drops the moves of spare blanks that were taken for tiles, moves that undo the last, and all past the goal."""

    def __init__(self, board: ClassedBoard) -> None:
        self._board, self._tiles = board, list(board.tiles)
        self._steps = {"L": -1, "R": 1, "U": -board.cols, "D": board.cols}
        self._letters = {step: letter for letter, step in self._steps.items()}
        self._wanted = [wanted or board.like_blank for wanted in board.wanted]
        self._unmet = sum(
            wanted not in (ANYTHING, WALL, tile or board.like_blank)
            for wanted, tile in zip(self._wanted, board.tiles, strict=True)
        )
        self._has_several_blanks = board.tiles.count(BLANK) > 1
        self._selected = -1 if self._has_several_blanks else board.tiles.index(BLANK)
        self._moves: list[str] = []

    @property
    def board(self) -> ClassedBoard:
        return self._board._replace(tiles=tuple(self._tiles))

    @property
    def is_solved(self) -> bool:
        return not self._unmet

    @property
    def moves(self) -> str:
        return "".join(self._moves)

    def play(self, blank: int, moves: str) -> Generator[None, None, int]:
        """Move the blank that is on this cell, or those that the moves select, and return its cell then."""
        for selector, letters in [("", moves)] if moves.isascii() else _SELECTED.findall(moves):
            start = ord(selector) - SELECTOR if selector else blank
            blank = yield from self.follow(accumulate(map(self._steps.__getitem__, letters), initial=start))
        return blank

    def follow(self, path: Iterable[int]) -> Generator[None, None, int]:
        """Take the blank on the first of these cells along the others, and return its cell then."""
        blank = next(cells := iter(path))
        while self._unmet and (stretch := list(islice(cells, _MOVES_A_SLICE))):
            blank = self._walk(blank, stretch)
            yield None
        return blank

    def _walk(self, blank: int, cells: list[int]) -> int:
        tiles, wanted, letters, moves = self._tiles, self._wanted, self._letters, self._moves
        hole, unmet, selected = self._board.like_blank, self._unmet, self._selected
        for cell in cells:
            if not unmet:
                break
            if tile := tiles[cell]:
                tiles[blank], tiles[cell] = tile, BLANK
                here, there = wanted[blank], wanted[cell]
                unmet += (here == hole) - (here == tile) + (there == tile) - (there == hole)
                if blank != selected:
                    moves.append(chr(SELECTOR + blank))
                selected = cell
                if not moves or moves[-1] != letters[blank - cell]:
                    moves.append(letters[cell - blank])
                elif moves.pop() and moves and not moves[-1].isascii():
                    selected = -1
                    moves.pop()
            blank = cell
        self._unmet, self._selected = unmet, selected
        return blank
