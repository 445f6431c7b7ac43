"""Say where a game wasted moves, and what was better.

Give a board and its moves, a pasted game, or the moves alone, which are then taken to end at the goal.
Letters are read in whichever direction convention solves the board, unless --notation says which."""

import argparse
import sys
from contextlib import closing
from dataclasses import replace
from typing import Any

from taquin.client import Client
from taquin.client.cli import coaching, flags, output
from taquin.client.cli.inputs import Puzzle, read_game, read_sized_goal, read_text
from taquin.client.cli.live import LiveLine
from taquin.client.cli.naming import read_moves, renamed_review, typed_notation
from taquin.client.cli.searching import on_interrupt, try_to_prepare
from taquin.protocol import games
from taquin.protocol.chart import draw_chart
from taquin.protocol.errors import InvalidParamsError, NotFoundError
from taquin.protocol.text.context import goal_name
from taquin.protocol.text.moves import is_moves, plain_moves

EXAMPLES = """
taquin review R2ULDLULU2R3D3L3UR2U2L2
taquin review game.txt --svg chart.svg
taquin review "1 2 3/4 0 6/7 5 8" UDDR
taquin review board.txt moves.txt --metric multi --time 10
"""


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
        try:
            puzzle, params, first = _first_look(client, args, written, text, args.notation)
            other = first.get("solved_in")
        except InvalidParamsError as error:
            if (other := error.data.get("solved_in")) is None or args.notation:
                error.message += f": pass --notation {other}" * bool(other)
                raise
        if other and args.notation:
            output.note(f"taquin: warning: these moves solve the board with --notation {other}")
        elif other:
            puzzle, params, first = _first_look(client, args, written, text, other)
        if not first.get("warm") and args.time is None:
            try_to_prepare(client, puzzle)
        review = renamed_review(first if first.get("proven") else _review(client, params), puzzle)
    for warning in review.get("warnings", ()):
        output.note(f"taquin: warning: {warning}")
    if args.format == "json":
        output.print_json(review)
    else:
        coaching.print_review(review, None if written else puzzle)
    if args.svg:
        chart = draw_chart(review["remaining"], coaching.notes(review), coaching.summary(review), puzzle.metric.unit)
        output.write_file(args.svg, chart)
    return output.SOLVED


def _read(args: argparse.Namespace) -> tuple[Puzzle | None, str]:
    """The board, if there is one, and the moves' text."""
    game, moves = args.game, " ".join(args.words) or args.moves
    if game is None and moves not in (None, "-"):  # the board may be piped in
        game = "" if output.is_terminal(sys.stdin) else read_text("-").strip()
    if moves is not None and (not game or is_moves(plain_moves(game))):
        game, moves = f"{game} {moves}" if game else moves, None
    puzzle, text = read_game([game or "-"], moves, args)
    if text is None:
        raise InvalidParamsError('give the moves too, as in: taquin review "1 2 3/4 0 6/7 5 8" UDDR')
    return puzzle, text


def _first_look(
    client: Client, args: argparse.Namespace, puzzle: Puzzle | None, text: str, notation: str | None
) -> tuple[Puzzle, dict[str, Any], dict[str, Any]]:
    """The puzzle, the review's params, and a review without a search, which tells whether they are right."""
    puzzle = puzzle or _work_back(args, text, notation)
    notation = typed_notation(text, notation, puzzle)
    params = {"board": puzzle.board, "moves": read_moves(text, notation, puzzle), "notation": notation}
    params |= {"time_limit": args.time, **puzzle.rules}
    try:
        return puzzle, params, client.request("review", params | {"time_limit": 0})
    except NotFoundError:  # with several blanks among walls, only a search may find a first answer
        return puzzle, params, {}


def _work_back(args: argparse.Namespace, text: str, notation: str | None) -> Puzzle:
    """The board from which the moves lead to the goal."""
    size = args.size
    if size is None and (name := goal_name(args.goal)):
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
