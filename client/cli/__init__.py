"""The `taquin` command. Each subcommand is a module of `commands`, imported only when it runs."""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from taquin.client import system
from taquin.client.cli import output
from taquin.protocol.errors import InternalError, TaquinError
from taquin.protocol.version import VERSION

# Each module has EXAMPLES, `add_arguments(parser)` and `run(args) -> int`; or else `forward(argv) -> int`.
COMMANDS = {
    "solve": "find short or shortest solutions",
    "batch": "solve a file of boards into a file of results",
    "hint": "give the next move",
    "scramble": "make a random board",
    "verify": "check whether moves solve a board",
    "compare": "run solvers and heuristics on the same boards",
    "review": "say where a game wasted moves",
    "play": "play in the terminal, with live hints",
    "daemon": "run, start, stop or inspect the daemon",
    "tables": "build, list or clear the pattern databases",
    "keys": "make keys for a daemon on the network",
    "stdio": "serve JSON-RPC and LSP on standard input and output",
    "train": "train the learned evaluators",
}
_EXAMPLES = """
taquin scramble 5x5 | taquin solve
taquin solve "8 6 7/2 5 4/3 0 1" --optimal
taquin solve --help
"""
# What a shell reports for a command that these signals end.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            system.prepare_output(stream)
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if not system.is_broken_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it once more at exit
        return _BROKEN_PIPE
    return status


def _run(argv: list[str]) -> int:
    args = argparse.Namespace()
    try:
        if not argv or argv[0] not in COMMANDS:
            return _overview(argv)
        name = argv[0]
        command = _import_command(name)
        if hasattr(command, "forward"):  # its arguments are another program's
            return int(command.forward(argv[1:]))
        parser = _new_parser(f"taquin {name}", command.__doc__, command.EXAMPLES)
        command.add_arguments(parser)
        parse = parser.parse_args if parser.get_default("has_actions") else parser.parse_intermixed_args
        args = parse(argv[1:])
        return int(command.run(args))
    except TaquinError as error:
        return output.fail(error, args)
    except Exception as error:
        if sys.flags.dev_mode or system.is_broken_pipe(error):
            raise
        message = f"unexpected {type(error).__name__}: {error} (PYTHONDEVMODE=1 shows where)"
        return output.fail(InternalError(message), args)


def _import_command(name: str) -> ModuleType:
    """Imports make no garbage, so no collection need look at them: not now, nor at exit."""
    gc.disable()
    try:
        return importlib.import_module(f"taquin.client.cli.commands.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _new_parser(prog: str, description: str | None, examples: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(prog, description=description, **output.help_style(examples))


def _overview(argv: list[str]) -> int:
    parser = _new_parser("taquin", "Solve sliding-tile puzzles of any size.", _EXAMPLES)
    parser.add_argument("--version", action="version", version=f"taquin {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv)
    parser.print_help(sys.stderr)
    return output.BAD_INPUT
