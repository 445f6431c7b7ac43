"""Make CURVE keys, which a daemon needs to listen beyond loopback: NAME.key is public, and NAME.key_secret is not."""

import argparse
from collections.abc import Callable
from pathlib import Path

import zmq

from taquin.client.cli import output
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.system import create_private
from taquin.protocol.version import KEY_FORMAT

EXAMPLES = """
taquin keys server clients/alice
taquin daemon start --endpoint tcp://0.0.0.0:7015 --key server.key_secret --allow clients
taquin solve board.txt --endpoint tcp://HOST:7015 --server-key server.key --client-key clients/alice.key_secret
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME", help="one pair for each; it may begin with a folder")


def run(args: argparse.Namespace) -> int:
    for name in args.names:
        print(*make_keys(name), sep="\n")
    return output.SOLVED


def make_keys(name: str | Path) -> tuple[str, str]:
    """Write NAME.key and NAME.key_secret, and return their paths. No file is ever replaced."""
    public, secret = (key.decode() for key in zmq.curve_keypair())
    text = f'metadata\n    format = "{KEY_FORMAT}"\ncurve\n    public-key = "{public}"\n'
    public_path, secret_path = Path(f"{name}.key"), Path(f"{name}.key_secret")
    try:
        secret_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _create(secret_path, f'# A secret key: show it to nobody.\n{text}    secret-key = "{secret}"\n', create_private)
        try:
            _create(public_path, text)
        except OSError:
            secret_path.unlink()
            raise
    except FileExistsError as error:
        raise InvalidParamsError(f"{error.filename} already exists: choose another name, or remove it") from None
    except OSError as error:
        raise InvalidParamsError(f"cannot write {error.filename or secret_path}: {error.strerror}") from None
    return str(public_path), str(secret_path)


def _create(path: Path, text: str, opener: Callable[[str, int], int] | None = None) -> None:
    with open(path, "x", encoding="ascii", opener=opener) as file:
        file.write(text)
