"""Serve the daemon's methods as JSON-RPC 2.0 on standard input and output, and LSP for files of boards."""

import argparse

from taquin.client import stdio

EXAMPLES = """
printf 'Content-Length: 40\\r\\n\\r\\n{"jsonrpc":"2.0","id":1,"method":"ping"}' | taquin stdio
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--endpoint", metavar="EP", help="a daemon that is running (default: your own)")
    # Stock LSP clients add these.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    return stdio.main(args.endpoint)
