"""The daemon's flags. The command line imports this, so it stays light."""

import argparse
import re

from taquin.protocol.limits import MAX_SIDE

_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--endpoint", metavar="EP", help="ipc://PATH or tcp://HOST:PORT (default: TAQUIN_ENDPOINT, or a private socket)"
    )
    add("--workers", type=_count, metavar="N", help="solver processes (default: one a core)")
    add("--memory", type=size, metavar="SIZE", help="budget for all searches, such as 4G (default: 2G a worker)")
    add("--cache-cap", type=size, metavar="SIZE", help="most that the tables may take on disk (default: 4G)")
    add("--idle-exit", type=_count, metavar="SECONDS", help="exit after this long without a request")
    add("--client-timeout", type=_count, metavar="SECONDS", help="drop a client that reads nothing (default: 30)")
    add("--prepare", type=prepared_size, action="append", default=[], metavar="RxC", help="prepare this size at start")
    add("--log", metavar="FILE", help="log to this file, rotated, instead of standard error")
    add("--key", metavar="FILE", help="the daemon's secret CURVE key, from `taquin keys`")
    add("--allow", metavar="DIR", help="a folder with the public keys of the clients that may connect")


def size(text: str) -> int:
    """Bytes, from a number with an optional K, M, G or T."""
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", text.strip().upper())
    if not match or float(match[1]) * _UNITS[match[2]] < 2**20:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size of 1M or more, such as 500M or 4G")
    return int(float(match[1]) * _UNITS[match[2]])


def prepared_size(text: str) -> str:
    """A size as `status` lists it when it is ready."""
    match = re.fullmatch(r"([1-9]\d{0,2})x([1-9]\d{0,2})(-multi)?", text.lower())
    if not match or max(int(match[1]), int(match[2])) > MAX_SIDE:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a size up to {MAX_SIDE}x{MAX_SIDE}, such as 4x4 or 4x4-multi"
        )
    return match[0]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)
