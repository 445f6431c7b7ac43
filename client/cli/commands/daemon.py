"""Run, start, stop or inspect the daemon. Other commands start one themselves, which exits after ten idle minutes."""

import argparse
import os
import sys
from contextlib import suppress
from typing import Any

import zmq

from taquin.client import Client, start_daemon
from taquin.client.cli import flags, output
from taquin.client.cli.prometheus import exposition
from taquin.daemon import options
from taquin.protocol import port_file
from taquin.protocol.errors import DaemonError, InvalidParamsError
from taquin.protocol.locations import default_endpoint, log_file

EXAMPLES = """
taquin daemon start --workers 4
taquin daemon status
taquin daemon status --ready 5x5
taquin daemon stop
"""
_ACTIONS = {
    "run": ("run in the foreground, as under systemd", "taquin daemon run --workers 4 --memory 8G"),
    "start": ("start in the background unless it runs, keep it, and print its endpoint", "taquin daemon start"),
    "stop": ("stop it, for every client", "taquin daemon stop"),
    "status": ("show its workers, jobs, queue, tables, memory and latency", "taquin daemon status --format json"),
}
_PATH_FLAGS = ("log", "key", "allow")
_OWN_NAMES = ("action", "has_actions", "endpoint", "format")
_EXIT_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = flags.add_actions(parser, _ACTIONS)
    for name in "run", "start":
        options.add_arguments(actions[name])
    for name in "stop", "status":
        flags.add_connection(actions[name], "the daemon's endpoint (default: your own)")
    flags.add_format(actions["start"])
    add = actions["status"].add_argument
    add("--format", choices=("text", "json", "prometheus"), default="text", help="prometheus is its text format")
    add(
        "--ready",
        type=options.prepared_size,
        action="append",
        default=[],
        metavar="RxC",
        help="exit 0 only if this size is prepared in every worker, and else 4",
    )
    add("--json", dest="format", action="store_const", const="json", help="--format json")


def run(args: argparse.Namespace) -> int:
    endpoint = args.endpoint or default_endpoint()
    if args.action == "run":
        from taquin.daemon.__main__ import main

        return main([f"--endpoint={endpoint}", *_daemon_flags(args)])
    if args.action == "start":
        return _start(endpoint, args)
    with Client(endpoint, server_key=args.server_key, client_key=args.client_key, connect_timeout=0) as client:
        if args.action == "stop":
            return _stop(client)
        status = client.status()
    if args.format == "json":
        output.print_json(status)
    elif args.format == "prometheus":
        sys.stdout.buffer.write(exposition(status).encode())  # its lines end in a bare line feed everywhere
    elif not args.ready:
        print(*_status_sections(status), sep="\n\n")
    missing = [size for size in args.ready if size not in status.get("ready", ())]
    if missing:
        output.note(f"taquin: not prepared for {', '.join(missing)}: see `taquin daemon run --prepare`")
    return output.NOT_FOUND if missing else output.SOLVED


def _daemon_flags(args: argparse.Namespace) -> list[str]:
    given = {name: value for name, value in vars(args).items() if value and name not in _OWN_NAMES}
    sizes = [f"--prepare={size}" for size in given.pop("prepare", ())]
    return sizes + [
        f"--{name.replace('_', '-')}={os.path.abspath(value) if name in _PATH_FLAGS else value}"
        for name, value in given.items()
    ]


def _start(endpoint: str, args: argparse.Namespace) -> int:
    if endpoint.endswith("*"):
        raise InvalidParamsError("a daemon in the background needs a fixed port: `taquin daemon run` takes *")
    if endpoint.startswith("ipc://"):
        endpoint = f"ipc://{os.path.abspath(endpoint.removeprefix('ipc://'))}"
    with Client(endpoint, connect_timeout=0) as probe:
        is_running = not args.key and _answers(probe)
    if not is_running:
        start_daemon(endpoint, _daemon_flags(args))
    elif _daemon_flags(args):
        output.note("taquin: a daemon is running already, and keeps its own settings: stop it to change them")
    if not args.key and not args.idle_exit:  # with --key, only those who hold a client's key can ask
        with Client(endpoint) as client:
            if not _answers(client):
                raise DaemonError(f"the daemon started, but does not answer: see {args.log or log_file(endpoint)}")
            client.request("daemon/keep")
    if args.format == "json":
        output.print_json(_contact(endpoint))
    else:
        print(endpoint)
    return output.SOLVED


def _contact(endpoint: str) -> dict[str, Any]:
    """What a ZeroMQ socket of any language needs."""
    curve = None
    if path := port_file.path_of(endpoint):
        if not (published := port_file.read(path)):
            raise DaemonError(f"no daemon answers at {endpoint}")
        endpoint, server_key = published
        if server_key:
            keys = map(bytes.decode, (server_key, *zmq.curve_keypair()))
            curve = dict(zip(("server_key", "public_key", "secret_key"), keys, strict=True))
    return {"endpoint": endpoint, "curve": curve}


def _answers(client: Client) -> bool:
    try:
        client.ping()
    except DaemonError:
        return False
    return True


def _stop(client: Client) -> int:
    """Returns once the daemon is gone, so that the next command cannot meet it on its way out."""
    import psutil

    if not _answers(client):
        output.note(f"taquin: no daemon answers at {client.endpoint}")
        return output.SOLVED
    pid = client.status()["pid"]
    client.request("daemon/stop")
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for _ in range(_EXIT_SECONDS * 50):
            if process.status() == psutil.STATUS_ZOMBIE:
                break
            psutil.wait_procs([process], timeout=0.02)
    return output.SOLVED


def _status_sections(status: dict[str, Any]) -> list[str]:
    size, duration = output.byte_size, output.duration
    overview = [
        f"taquin {status['version']} at {status['endpoint']}",
        f"pid {status['pid']}, up {duration(status['uptime'])}",
        f"ready: {', '.join(status.get('ready', ())) or 'no size'}",
        "queue: " + ", ".join(f"{name} {count}" for name, count in status["queue"].items()),
        "memory: " + ", ".join(f"{name} {size(count)}" for name, count in status["memory"].items()),
        *(f"warning: {warning}" for warning in status["warnings"]),
    ]
    tables = {
        "worker memory searches task": [
            [worker["pid"], size(worker["rss"]), worker["searches"], worker["task"]] for worker in status["workers"]
        ],
        "job method size priority elapsed length bound workers": [
            [
                None if job["id"] is None else ascii(job["id"])[:24],  # a client's own text
                *(job.get(name) for name in ("method", "size", "priority")),
                duration(job["elapsed"]),
                *(job.get(name) for name in ("length", "lower_bound", "workers")),
            ]
            for job in status["jobs"]
        ],
        "table size state": [[table["name"], size(table["bytes"]), table["state"]] for table in status["tables"]],
        "method count p50 p90 p99": [
            [method, times["count"], *(duration(times[name]) for name in ("p50", "p90", "p99"))]
            for method, times in status["latency"].items()
        ],
        "counter value": [[name, f"{count:,}"] for name, count in status["counters"].items()],
    }
    return ["\n".join(overview), *(output.table(header.split(), rows) for header, rows in tables.items() if rows)]
