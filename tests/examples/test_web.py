import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

from support.faulty_daemon import wait_until
from support.programs import ROOT, node_with, output_of, program, require, running
from taquin.client import Client


@pytest.fixture(scope="module")
def url(daemon):
    require(find_spec("aiohttp"), "the Python package aiohttp")
    with running([sys.executable, ROOT / "examples/web/server.py", "--port", "0"], daemon.env, text=True) as server:
        yield server.stdout.readline().strip()


def post(url, route, body, content_type="application/json"):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", f"/api/{route}", json.dumps(body), {"Content-Type": content_type, "Connection": "close"})
    return closing(connection.getresponse())


@pytest.mark.parametrize(("browser", "command"), [("chrome", "chromium"), ("firefox", "firefox-esr")])
def test_the_page(browser, command, url, tmp_path):
    """web_page.js holds the tests, which share one browser."""
    node = node_with("tests/examples", "puppeteer-core")
    printed = output_of([node, ROOT / "tests/examples/web_page.js", browser, program(command), url, tmp_path], None)
    assert "fail 0" in printed and "pass 0" not in printed


def test_a_visitor_who_leaves_cancels_the_search(url, daemon):
    assert url.startswith("http://127.0.0.1:")
    with Client(daemon.endpoint) as client:

        def ages():
            return [job["elapsed"] for job in client.status()["jobs"] if job["size"] == "8x8"]

        with post(url, "solve", {"board": client.scramble(8, 8, seed=1).board}) as response:
            assert json.loads(response.readline())["stop"] is None and ages()
        seen = []
        wait_until(lambda: seen.extend(now := ages()) or not now)
    assert all(age < 4.9 for age in seen), "it ran to its time limit"


@pytest.mark.parametrize(
    ("route", "body", "content_type", "fault"),
    [
        ("solve", {"board": [[2, 1], [3, 0]]}, "application/json", "cannot reach the goal"),
        ("solve", {"board": [list(range(50))]}, "application/json", "at most 8"),
        ("solve", {"board": "1 2/0 3"}, "application/json", "array of rows"),
        ("review", {"moves": [3]}, "application/json", "board is missing"),
        ("hint", {}, "application/json", "board is missing"),
        ("scramble", {"side": 100}, "application/json", "at most 8"),
        ("scramble", {"side": 3}, "text/plain", "application/json"),
    ],
)
def test_bad_requests_are_refused_in_words(url, route, body, content_type, fault):
    with post(url, route, body, content_type) as response:
        assert response.status == 400 and fault in json.load(response)["error"]["message"]
