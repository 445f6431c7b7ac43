"""A game to review: its limits, and where it began if only its moves are given."""

import math
from itertools import accumulate, product, repeat

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError, TooLargeError
from taquin.protocol.goal import Goal, read_goal
from taquin.protocol.letters import MEANINGS, OTHER_NOTATION, letter_pieces
from taquin.protocol.limits import MAX_REVIEWED_CELLS, MAX_REVIEWED_MOVES, MAX_SIDE
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, Moves, Replay, opposite, undo

_CHARACTERS_A_MOVE = 20  # room for any gaps between letters


def check_size(rows: int, cols: int) -> None:
    if rows * cols > MAX_REVIEWED_CELLS or max(rows, cols) > MAX_SIDE:
        raise TooLargeError(
            f"the game's board is {rows}x{cols}, but review takes up to {MAX_REVIEWED_CELLS} cells,"
            f" and {MAX_SIDE} a side"
        )


def written_out(moves: Moves, notation: str) -> Moves:
    """Letters as plain capitals, one a tile. Refuses a game that is too long, without reading all of it."""
    if isinstance(moves, str) and len(moves) <= _CHARACTERS_A_MOVE * MAX_REVIEWED_MOVES:
        pieces, moves = letter_pieces(moves), ""
        while len(moves) <= MAX_REVIEWED_MOVES and (piece := next(pieces, None)) is not None:
            moves += piece
    if len(moves) > MAX_REVIEWED_MOVES * (2 if notation == "cells" else 1):
        unit = "letters" if isinstance(moves, str) else "moves"
        raise TooLargeError(f"the game has more than {MAX_REVIEWED_MOVES:,} {unit}, which is the limit for review")
    return moves


def smallest_size(goal_name: str, moves: Moves, notation: str) -> tuple[int, int]:
    """Of a board on which the moves can end at that goal. If there is none, the smallest that holds their path."""
    if not isinstance(moves, str):
        raise InvalidParamsError(
            f"in the notation {notation}, the moves do not tell the board's size: give the board, or the goal as rows"
        )
    back = undo(opposite(moves) if notation == "tile" else moves)
    (up, down), (left, right) = _extent(back, "UD"), _extent(back, "LR")
    least = up + down + 1, left + right + 1
    check_size(*least)
    # A larger board helps only where the blank's home is not in a corner.
    growth = 2 if goal_name == "snail" else 1
    for rows, cols in sorted(product(*(range(side, growth * side + growth) for side in least)), key=math.prod):
        if rows * cols <= MAX_REVIEWED_CELLS and max(rows, cols) <= MAX_SIDE:
            row, col = divmod(read_goal(goal_name, rows, cols).blank, cols)
            if up <= row < rows - down and left <= col < cols - right:
                return rows, cols
    return least


def start_of(goal: Goal, moves: Moves, notation: str, metric: Metric) -> Board:
    """The board from which the moves lead to the goal."""
    if len(goal.open_cells) > 1:
        raise InvalidParamsError("a goal with open cells does not tell where the game ended: give the board")
    if notation == "numbers" and metric is Metric.MULTI:
        raise InvalidParamsError("in slides, the tiles clicked do not tell where the game began: give the board")
    if (start := _taken_back(goal, moves, notation, metric)) is not None:
        return start
    message = f"in the notation {notation}, these moves cannot end at the goal of a {goal.rows}x{goal.cols} board"
    if (other := OTHER_NOTATION.get(notation)) and _taken_back(goal, moves, other, metric):
        raise InvalidParamsError(
            f"{message}. They can in the notation {other}, where a letter is {MEANINGS[other]}", solved_in=other
        )
    raise InvalidParamsError(f"{message}: give the board that the game began with, or its goal")


def _taken_back(goal: Goal, moves: Moves, notation: str, metric: Metric) -> Board | None:
    """The same tile is clicked again to take a move back, and a pair of cells is read the other way round."""
    replay = Replay(goal.board, metric, goal.walls)
    try:
        replay.read(undo(moves) if isinstance(moves, str) else moves[::-1], notation)
    except IllegalMoveError:
        return None
    return replay.board


def _extent(moves: str, axis: str) -> tuple[int, int]:
    """How far the blank gets from its start in each of these two directions."""
    places = list(accumulate(map({axis[0]: -1, axis[1]: 1}.get, moves, repeat(0)), initial=0))
    return -min(places), max(places)
