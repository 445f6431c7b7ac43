"""The flags that several commands share, and the requests that they stand for."""

import argparse
import math
import re
from collections.abc import Callable
from typing import Any

from taquin.client import Client
from taquin.client.cli.inputs import Puzzle
from taquin.client.cli.naming import read_moves
from taquin.client.cli.output import help_style
from taquin.protocol import limits
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.moves import ARRAY_NOTATIONS, NOTATIONS
from taquin.protocol.names import HEURISTICS, METRICS, PRIORITIES, SOLVERS
from taquin.protocol.rules import notation_for
from taquin.protocol.text import Size, read_size
from taquin.protocol.text.moves import plain_moves


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="*",
        metavar="BOARD",
        help='a board such as "1 2 3/4 0 6/7 5 8", files of boards, or - for standard input (the default)',
    )


def add_rules(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--goal",
        metavar="G",
        help="blank-last (the default), blank-first, snail, a file or a board (? for any tile)",
    )
    parser.add_argument(
        "--metric",
        choices=METRICS,
        help="single counts each tile moved (the default); multi counts slides, as clicks do",
    )
    parser.add_argument(
        "--alike",
        action="append",
        metavar="T,T",
        help="tiles that may end on each other's cells; once for each group",
    )
    parser.add_argument("--locked", action="append", metavar="T,T", help="tiles that cannot move")
    parser.add_argument("--wall", metavar="MARK", help="what a wall is written as, such as =")


def add_board(parser: argparse.ArgumentParser) -> None:
    """How to read boards."""
    group = parser.add_argument_group("board")
    add_rules(group)
    group.add_argument("--size", type=size, metavar="RxC", help="rows x columns, for a board written in one line")
    group.add_argument("--blank", metavar="N", help="the cell that is the blank (default: 0, a mark, or the highest)")
    group.add_argument("--own-rules", action="store_true", help="take each board's goal and rules from its columns")


def add_search(parser: argparse.ArgumentParser) -> None:
    """A flag for each parameter of `solve`."""
    add = parser.add_argument_group("search").add_argument
    add("--time", "--time-limit", type=seconds, metavar="S", help="seconds a board (default: 2; none for a proof)")
    add("--optimal", action="store_true", help="go on until the solution is proven shortest")
    add(
        "--all",
        "--all-solutions",
        type=whole(1, limits.MAX_LISTED_SOLUTIONS),
        metavar="N",
        help="count all shortest solutions, and list the first N",
    )
    add("--target-length", "--target", type=whole(0), metavar="N", help="stop at a solution this short")
    add("--known", metavar="MOVES", help="a solution to improve on, in --notation")
    add("--solver", choices=SOLVERS, metavar="NAME", help=f"{', '.join(SOLVERS)} (default: auto)")
    heuristics = (*HEURISTICS, "learned")
    add("--heuristic", choices=heuristics, metavar="NAME", help=f"for a named solver: {', '.join(heuristics)}")
    add("--weights", type=_weights, metavar="W,W", help="for weighted-astar, such as 3,1.5,1")
    add("--width", type=whole(1, limits.MAX_WIDTH), metavar="N", help="for beam")
    add("--max-workers", type=whole(1), metavar="N", help="workers to use (default: 2; all with --optimal)")
    add("--priority", choices=PRIORITIES, help="background gives way to other requests")


def add_notation(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--notation",
        choices=NOTATIONS,
        help="the way the blank moves (the default), the way the tile slides, the tiles clicked, or pairs of cells",
    )


def add_format(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="json prints one line a result")


def add_actions(
    parser: argparse.ArgumentParser, actions: dict[str, tuple[str, str]], default: str | None = None
) -> dict[str, argparse.ArgumentParser]:
    """Subcommands, each from its summary and an example. The chosen one's name is `action`."""
    subparsers = parser.add_subparsers(dest="action", title="actions", required=default is None)
    parser.set_defaults(action=default, has_actions=True)
    return {
        name: subparsers.add_parser(name, help=summary, description=summary, **help_style(example))
        for name, (summary, example) in actions.items()
    }


def add_connection(
    parser: argparse.ArgumentParser, about: str = "a daemon that is running (default: your own, started if need be)"
) -> None:
    add = parser.add_argument_group("daemon").add_argument
    add("--endpoint", metavar="EP", help=about)
    add("--server-key", metavar="FILE", help="its public key, if it has one")
    add("--client-key", metavar="FILE", help="your secret key for it")


def connect(args: argparse.Namespace) -> Client:
    return Client(args.endpoint, server_key=args.server_key, client_key=args.client_key, connect_timeout=1)


def sized_params(puzzle: Puzzle) -> dict[str, Any]:
    """For `scramble` and `prepare`. Where the goal has open cells, only the board says which tiles there are."""
    board = puzzle.board.to_rows() if puzzle.goal.open_cells else None
    return {"rows": puzzle.board.rows, "cols": puzzle.board.cols, "board": board, **puzzle.rules}


def puzzle_params(args: argparse.Namespace, puzzle: Puzzle) -> dict[str, Any]:
    """What `solve` and `hint` have in common."""
    return {
        "board": puzzle.board.to_rows(),
        **puzzle.rules,
        "notation": args.notation,
        "time_limit": args.time,
        "known": None if args.known is None else _known(args, puzzle),
    }


def _known(args: argparse.Namespace, puzzle: Puzzle) -> str | list[int]:
    text, notation = plain_moves(args.known), notation_for(puzzle.goal, args.notation)
    if notation not in ARRAY_NOTATIONS and re.fullmatch(r"[\s\[]*[0-9][0-9\s,\]]*", text):
        raise InvalidParamsError("--known has numbers, and no letters: if they are the tiles, pass --notation numbers")
    return read_moves(text, notation, puzzle, counts=False)


def solve_params(args: argparse.Namespace, puzzle: Puzzle) -> dict[str, Any]:
    """From the flags of `add_search` and `add_notation`."""
    options = {name: value for name in ("heuristic", "weights", "width") if (value := getattr(args, name))}
    return {
        **puzzle_params(args, puzzle),
        "solver": args.solver,
        "options": options or None,
        "optimal": args.optimal or None,
        "all_solutions": args.all,
        "target_length": args.target_length,
        "max_workers": args.max_workers,
        "priority": args.priority,
    }


def size(text: str) -> Size:
    sides = read_size(text)
    if sides is None or not 1 <= min(sides) <= max(sides) <= limits.MAX_SIDE:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 3x4, with sides of 1 to {limits.MAX_SIDE}")
    return sides


def seconds(text: str) -> float:
    match = re.fullmatch(r"([0-9]*\.?[0-9]+\.?(?:e-?[0-9]+)?) ?(ms|s|m|h|)", text.strip())
    units = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}
    if not match or not math.isfinite(value := float(match[1]) * units[match[2]]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 2, 0.5, 50ms or 10m")
    return value


def whole(least: int, most: int | None = None) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not re.fullmatch("[0-9]{1,18}", text) or not least <= int(text) <= (most or math.inf):
            span = f"from {least} to {most}" if most else f"of {least} or more"
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number {span}")
        return int(text)

    return number


def _weights(text: str) -> list[float]:
    try:
        return [float(weight) for weight in re.split(r"[\s,]+", text.strip())]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of numbers such as 3,1.5,1") from None
