"""Judges a player's moves, which may be illegal, loosely written or in the other direction convention."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

from taquin.protocol.board import Board
from taquin.protocol.errors import TooLargeError
from taquin.protocol.letters import MEANINGS, OTHER_NOTATION, letter_pieces
from taquin.protocol.limits import MAX_MOVES
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, Moves, Replay, opposite
from taquin.protocol.requests import VerifyParams

_ARRAY_ENTRIES = 2_500  # even, since cells come in pairs
_EDGES = {"U": "top", "D": "bottom", "L": "left", "R": "right"}


def verify(params: VerifyParams) -> Generator[None, None, dict[str, Any]]:
    """Pauses every millisecond or two, and returns the wire's result. `length` counts the moves that were made."""
    if isinstance(params.moves, str):
        for _ in letter_pieces(params.moves):  # a typing error is reported even after an illegal move
            yield
    verdict = yield from _judge(params, params.notation)
    if verdict["solved"]:
        return verdict
    advice, fields = yield from other_reading(params)
    return verdict | fields | {"message": verdict["message"] + advice}


def other_reading(params: VerifyParams) -> Generator[None, None, tuple[str, dict[str, str]]]:
    """For moves that fail: a sentence and fields to add, if they solve the board in another notation or metric."""
    other = OTHER_NOTATION.get(params.notation)
    if other and (yield from _judge(params, other))["solved"]:
        return f". They do solve it in the notation {other}, where a letter is {MEANINGS[other]}", {"solved_in": other}
    may_be_slides = not other and params.metric is Metric.SINGLE
    if may_be_slides and (yield from _judge(replace(params, metric=Metric.MULTI), params.notation))["solved"]:
        return ". They do solve it in the metric multi, where a click pushes a whole line", {}
    return "", {}


def _judge(params: VerifyParams, notation: str) -> Generator[None, None, dict[str, Any]]:
    replay, is_letters = Replay(params.board, params.metric, params.goal.walls), isinstance(params.moves, str)
    pieces = letter_pieces(params.moves) if isinstance(params.moves, str) else _array_pieces(params.moves)
    for piece in pieces:
        made_before = replay.tiles_moved if is_letters else replay.length
        try:
            replay.read(piece, notation)
        except IllegalMoveError as illegal:
            which = _ordinal(illegal.index + 1) + " letter" * (is_letters and params.metric is Metric.MULTI)
            cause = _why_illegal(piece, illegal.index - made_before, notation, replay.board, params)
            message = f"the moves do not solve the board: the {which} is illegal, as {cause}"
            return _verdict(replay, message, illegal.index)
        if replay.tiles_moved > MAX_MOVES:
            raise TooLargeError(f"written out a tile at a time, moves has more than the limit of {MAX_MOVES:,} moves")
        yield
    board = replay.board
    if params.goal.is_met_by(board):
        return _verdict(replay, f"solved in {_counted(replay.length, params.metric.unit)}", solved=True)
    misplaced = _counted(params.goal.count_misplaced(board), "tile")
    return _verdict(replay, f"the moves are legal, but leave {misplaced} out of place")


def _verdict(replay: Replay, message: str, illegal_at: int | None = None, *, solved: bool = False) -> dict[str, Any]:
    return {
        "solved": solved,
        "length": replay.length,
        "counts": replay.counts,
        "end": replay.board.to_rows(),
        "illegal_at": illegal_at,
        "message": message,
    }


def _array_pieces(entries: Sequence[int]) -> Iterator[Moves]:
    return (entries[start : start + _ARRAY_ENTRIES] for start in range(0, len(entries), _ARRAY_ENTRIES))


def _why_illegal(moves: Moves, index: int, notation: str, board: Board, params: VerifyParams) -> str:
    """`board` is what the moves before that one have left."""
    cols, walls = board.cols, params.goal.walls
    if isinstance(moves, str):
        letter = moves[index] if notation == "blank" else opposite(moves[index])
        clicked, blank = board.blank + {"U": -cols, "D": cols, "L": -1, "R": 1}[letter], board.blank
        if clicked in walls and _line(blank, clicked, cols):
            return f"it is {moves[index]} and tile {board.tiles[clicked]} is locked"
        return f"it is {moves[index]} and the blank is at the {_EDGES[letter]} edge"
    blanks = [cell for cell, tile in enumerate(board.tiles) if not tile]
    if notation == "cells":
        clicked, blank = moves[2 * index : 2 * index + 2]
    else:
        clicked, blank = board.tiles.index(moves[index]) if moves[index] in board.tiles else blanks[0], blanks[0]
    if blank not in blanks:
        if len(blanks) > 1:
            return f"its second number must be a blank's cell, and {blank} is not"
        return f"its second number must be the blank's cell, which is {board.blank}"
    line = _line(blank, clicked, cols) if clicked < len(board.tiles) else range(0)
    for cell in line if len(line) == params.metric.reach(len(line)) else ():
        if cell in walls:
            return f"tile {board.tiles[cell]} is locked"
        if cell in blanks:
            return f"cell {cell} has no tile to push"
    return f"its tile is not {'next to' if params.metric is Metric.SINGLE else 'in line with'} the blank"


def _line(blank: int, clicked: int, cols: int) -> range:
    """The cells of the tiles that a click would push, or none if it is not in line."""
    step = 1 if blank // cols == clicked // cols else cols if blank % cols == clicked % cols else 0
    step = step if clicked > blank else -step
    return range(blank + step, clicked + step, step) if step else range(0)


def _ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{suffix}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
