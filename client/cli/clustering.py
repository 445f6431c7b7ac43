"""The flags that send work to a Dask cluster."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from taquin.client.cli import output
from taquin.protocol.errors import DaemonError, InvalidParamsError
from taquin.protocol.names import TIERS

if TYPE_CHECKING:
    from taquin.daemon.cluster.connection import Cluster


def add_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("cluster")
    group.add_argument("--cluster", metavar="ADDRESS", help="run on this Dask scheduler, or local to start one")
    group.add_argument("--tier", choices=TIERS, help="have each machine build these tables first (default: standard)")
    return group


def connect(address: str | None, args: argparse.Namespace) -> "AbstractContextManager[Cluster | None]":
    if address is None:
        return nullcontext()
    if args.endpoint:
        raise InvalidParamsError("--endpoint names a daemon, which a cluster does not use: pass one or the other")
    try:
        from taquin.daemon.cluster.connection import Cluster
    except ModuleNotFoundError as error:
        if error.name not in ("dask", "distributed"):
            raise
        raise DaemonError(
            "a cluster needs Dask: in taquin's source folder, install its extra with pip install '.[cluster]'"
        ) from None
    return Cluster(address, args.tier or TIERS[0], _note_no_workers)


def _note_no_workers() -> None:
    if not output.is_terminal(sys.stderr):  # there the live line says it
        output.note("taquin: the cluster has no workers: waiting for one")
