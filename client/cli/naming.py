"""Between the wire's tile numbers and the names that the user gave the tiles."""

import re
from collections.abc import Sequence
from typing import Any

from taquin.client.cli.inputs import Puzzle
from taquin.protocol.board import OPEN
from taquin.protocol.errors import InvalidParamsError, describe
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.rules import notation_for
from taquin.protocol.text import Cell, read_cell
from taquin.protocol.text.moves import is_moves

_TILE_FIELDS = ("tile", "goal", "board", "end")
_MOVE_FIELDS = ("moves", "move", "solutions", "first_moves", "played", "better")
_SEPARATORS = re.compile(r"""[\s,;>\[\]"']+""")


def renamed(result: dict[str, Any], puzzle: Puzzle, notation: str | None = None) -> dict[str, Any]:
    """A result of the wire, with its tiles as the user wrote them. `notation` is for one that does not say its own."""
    if not puzzle.is_relabelled:
        return result
    names = _TILE_FIELDS + _MOVE_FIELDS * (result.get("notation", notation) == "numbers")
    return result | {name: _renamed(result[name], puzzle.labels) for name in names if name in result}


def renamed_review(review: dict[str, Any], puzzle: Puzzle) -> dict[str, Any]:
    mistakes = [renamed(mistake, puzzle, review["notation"]) for mistake in review["mistakes"]]
    return renamed(review, puzzle) | {"best": renamed(review["best"], puzzle), "mistakes": mistakes}


def _renamed(value: Any, labels: Sequence[Cell]) -> Any:
    if isinstance(value, list):
        return [_renamed(inner, labels) for inner in value]
    if value == OPEN:
        return "?"
    return labels[value] if isinstance(value, int) else value


def with_walls(puzzle: Puzzle, mark: str | None) -> list[Cell]:
    """Its labels, with the mark of `--wall` for each locked tile."""
    walls = puzzle.goal.locked
    return [mark if mark and tile in walls else label for tile, label in enumerate(puzzle.labels)]


def moves_text(moves: Cell | Sequence[Any]) -> str:
    """One move or many, in any notation."""
    if isinstance(moves, str | int):
        return str(moves)
    return " ".join(map(moves_text if moves and isinstance(moves[0], list) else str, moves))


def typed_notation(text: str, asked: str | None, puzzle: Puzzle) -> str:
    """Unless the user says otherwise, moves are tiles if they are numbers, or tiles' letters and not all directions."""
    words = set(_SEPARATORS.sub(" ", text).upper().split())
    is_named = bool(words) and words <= {str(label).upper() for label in puzzle.labels[1:]} and not is_moves(text)
    is_tiles = (is_named or re.fullmatch(r"[\s\[]*[0-9][0-9\s,\]]*", text)) and not puzzle.board.has_several_blanks
    return notation_for(puzzle.goal, asked or ("numbers" if is_tiles else None))


def read_moves(text: str, notation: str | None, puzzle: Puzzle, *, counts: bool = True) -> str | list[int]:
    """Typed moves as the wire takes them. Unless it takes `counts`, as in R2U3, they are written out."""
    words = _SEPARATORS.sub(" ", text).split()
    if notation == "cells":
        return list(map(_cell, words))
    if notation != "numbers":
        letters = " ".join(words)
        if counts:
            return letters
        return re.sub(r"(\w)([0-9]{1,3})", lambda run: run[1] * min(int(run[2]), MAX_SIDE), "".join(words)).upper()
    tiles = {str(label).lower(): tile for tile, label in enumerate(puzzle.labels)}
    if len(words) == 1 and words[0].isalpha() and set(words[0].lower()) <= tiles.keys():
        words = list(words[0])
    return [tiles[word] if word in tiles else _other_tile(word, tiles) for word in map(str.lower, words)]


def _cell(word: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", word):
        raise InvalidParamsError(f"in the notation cells, each move is two numbers, and {describe(word)} is none")
    return int(word)


def _other_tile(word: str, tiles: dict[str, int]) -> int:
    """A number that the board lacks stands for the blank, which it is as illegal to slide."""
    if isinstance(number := read_cell(word), int):
        return tiles.get(str(number), 0)
    raise InvalidParamsError(f"in the notation numbers, each move is a tile of the board, and {describe(word)} is none")
