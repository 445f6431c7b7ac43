"""Build, list or clear the pattern databases. The standard ones are built unasked; the best make proofs faster."""

import argparse
import time
from pathlib import Path

from taquin.client.cli import flags, output
from taquin.client.cli.inputs import read_sized_goal
from taquin.client.cli.searching import prepare
from taquin.protocol.errors import DaemonError
from taquin.protocol.locations import cache_dir
from taquin.protocol.names import TIERS
from taquin.solvers.tables.store import Entry, TableStore

EXAMPLES = """
taquin tables build 4x4 --tier best
taquin tables list
taquin tables clear
"""
_ACTIONS = {
    "build": ("build a shape's tables, and compile its kernels", "taquin tables build 5x5 --tier best"),
    "list": ("show each table in the cache, with its size", "taquin tables list"),
    "clear": ("delete every table; they are built again when needed", "taquin tables clear"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = flags.add_actions(parser, _ACTIONS, default="list")
    parser.set_defaults(format="text")
    actions["build"].add_argument("size", type=flags.size, metavar="RxC", help="rows x columns")
    actions["build"].add_argument("--tier", choices=TIERS, default="standard", help="default: standard")
    flags.add_rules(actions["build"])
    flags.add_connection(actions["build"])
    for name in "build", "list":
        flags.add_format(actions[name])


def run(args: argparse.Namespace) -> int:
    if args.action == "build":
        _build(args)
        return output.SOLVED
    store = TableStore(Path(cache_dir()))
    entries = store.entries()
    total = f"{output.counted(len(entries), 'table')}, {output.byte_size(sum(entry.bytes for entry in entries))}"
    if args.action == "clear":
        try:
            store.clear()
        except OSError as error:
            raise DaemonError(f"cannot delete {error.filename}: {error.strerror}") from None
        print(f"deleted {total}, from {store.folder}")
    elif args.format == "json":
        output.print_json({"folder": str(store.folder), "tables": [vars(entry) for entry in entries]})
    else:
        if entries:
            print(output.table(["shape", "size", "last used", "file"], list(map(_row, entries))))
        print(f"{total}, in {store.folder}")
    return output.SOLVED


def _row(entry: Entry) -> list[object]:
    last_use = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.last_use))
    return [entry.shape, output.byte_size(entry.bytes), last_use, entry.name]


def _build(args: argparse.Namespace) -> None:
    with flags.connect(args) as client:
        result = prepare(client, read_sized_goal(args, args.size), args.tier)
    if args.format == "json":
        output.print_json(result)
        return
    if rows := [[table["name"], output.byte_size(table["bytes"])] for table in result["tables"]]:
        print(output.table(["table", "size"], [*map(list, rows)]))
    note = "" if rows else "; this shape has no tables"
    print(
        f"{args.size[0]}x{args.size[1]} is ready, tier {result['tier']}, in {output.duration(result['elapsed'])}{note}"
    )
