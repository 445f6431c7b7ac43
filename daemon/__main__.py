"""Runs the daemon in the foreground: `python -m taquin.daemon`."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from logging.handlers import RotatingFileHandler

from taquin.daemon.options import add_arguments
from taquin.daemon.transport.endpoint import AlreadyRunningError, claim
from taquin.protocol import locations
from taquin.protocol.errors import DaemonError

LOG_BYTES = 2**20
LOG_BACKUPS = 3


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="taquin daemon run")
    add_arguments(parser)
    parser.add_argument("--announce", action="store_true", help=argparse.SUPPRESS)  # for the client that starts it
    options = parser.parse_args(argv)
    os.environ["PYTHONSAFEPATH"] = "1"  # workers must not import from the folder that the daemon was started in
    try:
        with claim(options.endpoint or locations.default_endpoint(), options.key, options.allow) as endpoint:
            _start_log(options.log, options.announce)
            from taquin.daemon.server import serve  # only now: of twenty daemons started at once, one needs it

            serve(endpoint, options)
    except (DaemonError, OSError) as error:
        print(f"taquin: {error}", file=sys.stderr)
        is_second = isinstance(error, AlreadyRunningError)
        return locations.EXIT_ALREADY_RUNNING if is_second else locations.EXIT_CANNOT_START
    return 0


def log_handler(path: str | None) -> logging.Handler:
    if not path:
        return logging.StreamHandler()
    return RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=LOG_BACKUPS, encoding="utf-8")


def _start_log(path: str | None, announces: bool) -> None:
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=[log_handler(path)]
    )
    logging.raiseExceptions = False  # a full disk must not stop the daemon
    if announces:
        os.write(2, locations.ANNOUNCEMENT)
    if path:
        # Whoever started the daemon may be waiting for these to close.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            os.dup2(nowhere.fileno(), 2)


if __name__ == "__main__":
    sys.exit(main())
