"""Judges a player's moves, which may be illegal, loosely written or in the other direction convention."""

import re
from collections.abc import Generator, Iterator, Sequence
from typing import Any

from taquin.protocol.errors import InvalidParamsError, TooLargeError, describe
from taquin.protocol.limits import MAX_MOVES, MAX_SIDE
from taquin.protocol.moves import IllegalMoveError, Moves, Replay, opposite
from taquin.protocol.requests import VerifyParams

_PLAIN_MOVES = 10_000  # between two pauses
_TILE_MOVES = 2_500  # each is looked for on four sides of the blank
_GAP = re.compile(r"[\s,]*+")
_PLAIN = re.compile(rf"[UDLRudlr\s,]{{1,{_PLAIN_MOVES}}}(?![\s0-9])")
_COUNTED = re.compile(r"(?:[UDLRudlr]\s*+[0-9]*+[\s,]*+){1,200}")
_RUN = re.compile(r"([UDLRudlr])\s*+(0*+)([0-9]{0,4})")

_OTHER_NOTATION = {"blank": "tile", "tile": "blank"}
_MEANINGS = {"blank": "the way the blank moves", "tile": "the way the tile slides"}
_EDGES = {"U": "top", "D": "bottom", "L": "left", "R": "right"}


def verify(params: VerifyParams) -> Generator[None, None, dict[str, Any]]:
    """Pauses every millisecond or two, and returns the wire's result. `length` counts the moves that were made."""
    if isinstance(params.moves, str):
        for _ in _letter_pieces(params.moves):  # a typing error is reported even after an illegal move
            yield
    verdict = yield from _judge(params, params.notation)
    other = _OTHER_NOTATION.get(params.notation)
    if other and not verdict["solved"] and (yield from _judge(params, other))["solved"]:
        verdict["solved_in"] = other
        verdict["message"] += f". They do solve it in the notation {other}, where a letter is {_MEANINGS[other]}"
    return verdict


def _judge(params: VerifyParams, notation: str) -> Generator[None, None, dict[str, Any]]:
    replay = Replay(params.board)
    pieces = _letter_pieces(params.moves) if isinstance(params.moves, str) else _tile_pieces(params.moves)
    for piece in pieces:
        made_before = replay.length
        try:
            replay.read(piece, notation)
        except IllegalMoveError as illegal:
            cause = _why_illegal(piece[illegal.index - made_before], notation)
            message = f"the moves do not solve the board: the {_ordinal(illegal.index + 1)} is illegal, as {cause}"
            return {"solved": False, "length": replay.length, "illegal_at": illegal.index, "message": message}
        if replay.length > MAX_MOVES:
            raise TooLargeError(f"with their counts, moves has more than the limit of {MAX_MOVES:,} moves")
        yield
    board = replay.board
    if params.goal.is_met_by(board):
        message = f"solved in {_counted(replay.length, 'move')}"
    else:
        message = f"the moves are legal, but leave {_counted(params.goal.count_misplaced(board), 'tile')} out of place"
    return {"solved": params.goal.is_met_by(board), "length": replay.length, "illegal_at": None, "message": message}


def _tile_pieces(tiles: Sequence[int]) -> Iterator[Moves]:
    return (tiles[start : start + _TILE_MOVES] for start in range(0, len(tiles), _TILE_MOVES))


def _letter_pieces(text: str) -> Iterator[Moves]:
    """The moves as plain capitals, a bounded number at a time."""
    position = 0
    while (gap := _GAP.match(text, position)) and (position := gap.end()) < len(text):
        if piece := _COUNTED.match(text, position):
            plain = _PLAIN.match(text, position)
            if plain and plain.end() >= piece.end():
                piece = plain
                yield "".join(piece[0].replace(",", " ").split()).upper()
            else:
                yield "".join(map(_expand, _RUN.finditer(text, position, piece.end()))).upper()
            position = piece.end()
        else:
            raise InvalidParamsError(
                "moves must be the letters U, D, L and R, each with an optional count after it as in R2U3,"
                f" but has {describe(text[position])} at position {position}"
            )


def _expand(run: re.Match[str]) -> str:
    """No side is long enough for MAX_SIDE moves one way, so a count's first digits tell all there is to know."""
    letter, zeros, digits = run.groups()
    return letter * min(int(digits or 0), MAX_SIDE) if zeros or digits else letter


def _why_illegal(move: str | int, notation: str) -> str:
    if isinstance(move, int):
        return "its tile is not next to the blank"
    edge = _EDGES[move if notation == "blank" else opposite(move)]
    return f"it is {move} and the blank is at the {edge} edge"


def _ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{suffix}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
