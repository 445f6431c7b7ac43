"""Runs the examples of docs/python.md and docs/protocol.md, and checks that the pages leave nothing out."""

import dataclasses
import inspect
import json
import re
import sys
from contextlib import closing

import msgpack
import pytest

import taquin.client
from support.commands import run
from support.programs import ROOT, output_of, with_taquin_command
from taquin.protocol import errors, names, requests, results

PAGES = "protocol.md", "python.md", "in-process.md"
PROTOCOL, PYTHON, IN_PROCESS = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in PAGES)
ANY = "<any>"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def exchange(block):
    """Each arrow with its message, in which `...` has become ANY."""
    for arrow, text in re.findall(r"^(-->|<--) (.*(?:\n +.*)*)", block, re.MULTILINE):
        text = re.sub(r", \.\.\.}", f', "{ANY}": null}}', text).replace(": ...", f': "{ANY}"')
        yield arrow, json.loads(text)


def filled(shown, actual):
    """What is shown, with the actual values wherever it leaves them open."""
    if isinstance(shown, dict) and isinstance(actual, dict):
        named = {key: filled(value, actual.get(key, ANY)) for key, value in shown.items() if key != ANY}
        return actual | named if ANY in shown else named
    if isinstance(shown, list) and isinstance(actual, list) and len(shown) == len(actual):
        return list(map(filled, shown, actual))
    return actual if shown == ANY else shown


def receive(socket, shown):
    """Skips the notifications that the example does not show."""
    while "method" in (message := msgpack.unpackb(socket.recv())) and message["method"] != shown.get("method"):
        pass
    return message


@pytest.mark.parametrize("block", blocks(PROTOCOL, "wire"), ids=lambda block: re.search(r'"method": "(.*?)"', block)[1])
def test_wire_example(block, daemon, start_daemon):
    with closing((start_daemon() if "daemon/stop" in block else daemon).connect()) as connection:
        socket = connection.socket
        for arrow, shown in exchange(block):
            if arrow == "-->":
                socket.send(msgpack.packb(shown))
            else:
                actual = receive(socket, shown)
                assert actual == filled(shown, actual)


@pytest.mark.parametrize("code", blocks(PROTOCOL + PYTHON + IN_PROCESS, "python"), ids=lambda code: "")
def test_python_example(code, daemon):
    output_of([sys.executable, "-P", "-W", "error", "-c", code], with_taquin_command(daemon.env))


def test_stdio_example(daemon):
    typed = blocks(PROTOCOL, "text")[0].replace("\n", "").replace(r"\r\n", "\r\n")
    reply = run(daemon.env, "stdio", stdin=typed).out
    assert "instance" in json.loads(reply.splitlines()[-1])["result"]


def test_the_protocol_page_names_everything(daemon):
    shapes = [
        each for module in (requests, results) for each in vars(module).values() if dataclasses.is_dataclass(each)
    ]
    words = {
        field.name
        for shape in shapes
        if shape.__module__ in (requests.__name__, results.__name__)
        for field in dataclasses.fields(shape)
    }
    words.remove("function")  # it never travels
    words |= {*requests.METHODS, *names.SOLVERS, *names.HEURISTICS, names.CANCEL, names.ALIVE, names.PROGRESS}
    with taquin.client.Client(daemon.endpoint) as client:
        words |= {*client.status(), *client.solve([[0, 1]]).stats}
        limits = client.request("initialize")["limits"]
    assert {name for name in words if f"`{name}`" not in PROTOCOL and f'"{name}"' not in PROTOCOL} == set()
    for name, value in limits.items():
        assert f"| `{name}` | {value:,} |" in PROTOCOL
    for error in errors.TaquinError._by_kind.values():
        assert f"| `{error.kind}` | {error.code} |" in PROTOCOL or error is errors.DaemonError


def test_the_python_page_names_everything():
    methods = {name: each for name, each in vars(taquin.client.Client).items() if not name.startswith("_")}
    assert {name for name in vars(taquin.client.AsyncClient) if not name.startswith("_")} == set(methods)
    arguments = {name for method in methods.values() for name in inspect.signature(method).parameters} - {"self"}
    words = {*taquin.client.__all__, *methods, *arguments}
    assert {name for name in words if not re.search(rf"`[^`\n]*\b{name}\b[^`\n]*`", PYTHON)} == set()
