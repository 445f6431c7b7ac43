"""Make CURVE keys, which a daemon needs to listen beyond loopback: NAME.key is public, and NAME.key_secret is not."""

import argparse

from taquin.client._keys import make_keys
from taquin.client.cli import output

EXAMPLES = """
taquin keys server clients/alice
taquin daemon start --endpoint tcp://0.0.0.0:7015 --key server.key_secret --allow clients
taquin solve board.txt --endpoint tcp://HOST:7015 --server-key server.key --client-key clients/alice.key_secret
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME", help="one pair for each; it may begin with a folder")


def run(args: argparse.Namespace) -> int:
    for name in args.names:
        print(*make_keys(".", name), sep="\n")
    return output.SOLVED
