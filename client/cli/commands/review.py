"""Say where a game wasted moves, and what was better.

Give a board and its moves, a pasted game, or the moves alone, which are then taken to end at the goal.
Letters are read in whichever direction convention fits the board, unless --notation says which."""

import argparse
import math
import sys
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from taquin.client import Client
from taquin.client.cli import coaching, flags, output
from taquin.client.cli.drawing import grid_text
from taquin.client.cli.inputs import Puzzle, read_game, read_moves_text, read_sized_goal, read_text
from taquin.client.cli.live import LiveLine
from taquin.client.cli.naming import read_moves, renamed_review, typed_notation, with_walls
from taquin.client.cli.searching import on_interrupt, try_to_prepare
from taquin.protocol import games
from taquin.protocol.chart import draw_chart
from taquin.protocol.errors import InvalidParamsError, NotFoundError
from taquin.protocol.letters import MEANINGS
from taquin.protocol.moves import ARRAY_NOTATIONS
from taquin.protocol.text.context import goal_name
from taquin.protocol.text.moves import is_moves, plain_moves

EXAMPLES = """
taquin review R2ULDLULU2R3D3L3UR2U2L2
taquin review game.txt --svg chart.svg
taquin review "1 2 3/4 0 6/7 5 8" UDDR
taquin review board.txt moves.txt --metric multi --time 10
"""


class _Look(NamedTuple):
    puzzle: Puzzle
    params: dict[str, Any]  # of the review
    review: dict[str, Any]  # one without a search, which tells whether they are right


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game", nargs="?", metavar="GAME", help="a board, a game, the moves alone, a file, or - (default)")
    add("words", nargs="*", metavar="MOVES", help="letters such as R2U3, tiles, a file, or -")
    add("--moves", metavar="MOVES", help="the same")
    add("--time", "--time-limit", type=flags.seconds, metavar="S", help="seconds for the whole game (default: 2)")
    add("--svg", metavar="FILE", help="write the chart of the moves remaining")
    flags.add_notation(parser)
    flags.add_format(parser)
    flags.add_board(parser)
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    output.require_folder("--svg", args.svg)
    written, text = _read(args)
    with flags.connect(args) as client:
        puzzle, params, first = _in_the_notation_that_fits(client, args, written, text)
        if not first.get("warm") and args.time is None:
            try_to_prepare(client, puzzle)
        review = renamed_review(first if first.get("proven") else _review(client, params), puzzle)
    for warning in review.get("warnings", ()):
        output.note(f"taquin: warning: {warning}")
    if args.format == "json":
        output.print_json(review)
    else:
        if not written:
            print(grid_text(puzzle.board, with_walls(puzzle, args.wall)), end="\n\n")
        coaching.print_review(review)
    if args.svg:
        chart = draw_chart(review["remaining"], coaching.notes(review), coaching.summary(review), puzzle.metric.unit)
        output.write_file(args.svg, chart)
    return output.SOLVED


def _read(args: argparse.Namespace) -> tuple[Puzzle | None, str]:
    """The board, if there is one, and the moves' text."""
    game, moves = args.game, " ".join(args.words) or args.moves
    if game is None and moves not in (None, "-"):  # the board may be piped in
        game = "" if output.is_terminal(sys.stdin) else read_text("-").strip()
    if moves not in (None, "-") and not game:
        return None, read_moves_text(moves)
    if moves is not None and (not game or is_moves(plain_moves(game))):
        game, moves = f"{game} {moves}" if game else moves, None
    puzzle, text = read_game([game or "-"], moves, args)
    if text is None:
        raise InvalidParamsError('give the moves too, as in: taquin review "1 2 3/4 0 6/7 5 8" UDDR')
    return puzzle, text


def _in_the_notation_that_fits(client: Client, args: argparse.Namespace, written: Puzzle | None, text: str) -> _Look:
    """Letters are the blank's, unless as the tiles' alone they solve the board or, in an unfinished game, are legal."""
    try:
        look = _first_look(client, args, written, text, args.notation)
    except InvalidParamsError as error:
        if args.notation is None and error.data.keys() & {"solved_in", "illegal_at"} and is_moves(text):
            try:
                return _first_look(client, args, written, text, "tile")
            except InvalidParamsError as as_tiles:  # the reading that gets further is likelier to be the one meant
                if as_tiles.data.get("illegal_at", -1) > error.data.get("illegal_at", math.inf):
                    as_tiles.message += f", where a letter is {MEANINGS['tile']}"
                    raise as_tiles from None
        raise
    if (other := look.review.get("solved_in")) and args.notation:
        output.note(f"taquin: warning: these moves solve the board with --notation {other}")
    return _first_look(client, args, written, text, other) if other and not args.notation else look


def _first_look(
    client: Client, args: argparse.Namespace, puzzle: Puzzle | None, text: str, notation: str | None
) -> _Look:
    puzzle = puzzle or _work_back(args, text, notation)
    notation = typed_notation(text, notation, puzzle)
    params = {"board": puzzle.board, "moves": read_moves(text, notation, puzzle), "notation": notation}
    params |= {"time_limit": args.time, **puzzle.rules}
    try:
        return _Look(puzzle, params, client.request("review", params | {"time_limit": 0}))
    except NotFoundError:  # with several blanks among walls, only a search may find a first answer
        return _Look(puzzle, params, {})


def _work_back(args: argparse.Namespace, text: str, notation: str | None) -> Puzzle:
    """The board from which the moves lead to the goal."""
    size = args.size
    if size is None and (name := goal_name(args.goal)):
        if notation in ARRAY_NOTATIONS or text.lstrip("[ \n")[:1].isdigit():
            raise InvalidParamsError("only letters tell the board's size: give the board, --size or --goal")
        size = games.smallest_size(name, games.written_out(text, "blank"), notation or "blank")
    solved = read_sized_goal(args, size)
    notation = typed_notation(text, notation, solved)
    moves = games.written_out(read_moves(text, notation, solved), notation)
    return replace(solved, board=games.start_of(solved.goal, moves, notation, solved.metric))


def _review(client: Client, params: dict[str, Any]) -> dict[str, Any]:
    """Ctrl-C keeps the review so far."""
    line = LiveLine("working")
    stream = client.request_stream("review", params, line.show_progress)
    with line, closing(stream), on_interrupt(stream.cancel):
        return next(stream)
