"""Every command but `solve`."""

import re

import pytest

from support.commands import Terminal, run
from taquin.client import Client
from taquin.client.cli import COMMANDS
from taquin.protocol.text import read_boards

EASY = "1 2 3/4 0 6/7 5 8"
ACTIONS = ["daemon run", "daemon start", "daemon stop", "daemon status", "tables build", "tables list", "tables clear"]


@pytest.mark.parametrize("command", ["", *(name for name in COMMANDS if name != "train"), *ACTIONS])
def test_every_help_has_an_example(taquin, command):
    done = taquin(*command.split(), "--help")
    assert done.status == 0
    assert f"taquin {command}" in done.out.partition("examples:")[2]


@pytest.mark.parametrize("command", ["train", "train staged"])
def test_train_hands_over_to_a_trainer(daemon, command):
    done = run(daemon.env, *command.split(), "--help")
    assert done.status == 0
    assert done.out.count(f"taquin {command}") >= 2  # its usage, and an example


def test_an_unknown_command_is_bad_input(taquin):
    assert taquin("solvee").status == taquin().status == 2


def test_hint(taquin):
    assert taquin("hint", "ABC/D.F/GEH").out == "D: slide E up (2 moves remaining, optimal)\n"
    [hint] = taquin("hint", "ABC/D.F/GEH", "--notation", "numbers", "--format", "json").json
    assert (hint["move"], hint["tile"], hint["moves"]) == ("E", "E", ["E", "H"])
    assert taquin("hint", "1 2/3 0").out == "the board is solved\n"
    assert taquin("hint", "2 1/3 0").status == 1


@pytest.mark.parametrize("size", ["1x1", "1x4", "9x1", "2x2", "5x2", "2x9", "11"])
def test_scrambles_are_read_back(taquin, size):
    flags = size, "--seed", 2**31 - 2, "--count", 3
    scrambles = taquin("scramble", *flags, "--format", "json").json
    assert [scramble["seed"] for scramble in scrambles] == [2**31 - 2, 2**31 - 1, 0]
    boards = read_boards([taquin("scramble", *flags).out])
    assert [written.board.to_rows() for written in boards] == [scramble["board"] for scramble in scrambles]


def test_a_scramble_takes_its_size_and_names_from_the_goal(taquin):
    assert taquin("scramble", "--goal", "ABC/DE.", "--distance", 21).out == "D E .\nA B C\n"
    assert taquin("scramble", "2x3", "--distance", 22).status == 2


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([EASY, "d", "r"], 0, "solved in 2 moves"),
        ([EASY, 5, 8], 0, "solved"),
        (["ABC/D.F/GEH", "--moves", "EH", "--notation", "numbers"], 0, "solved"),
        ([EASY, "UL"], 1, "pass --notation tile"),
        ([EASY, "R99999999999"], 1, "2nd is illegal"),
        ([EASY, 5, 99], 1, "2nd is illegal"),
        ([EASY, "DX"], 2, "'X'"),
        ([EASY], 2, "give a board and moves"),
    ],
)
def test_verify(taquin, arguments, status, words):
    done = taquin("verify", *arguments)
    assert done.status == status
    assert words in done.out + done.err


def test_play(daemon):
    with Terminal(daemon.env, "play", "1 2 3/0 4 6/7 5 8") as terminal:
        terminal.expect("slide 4 left")
        terminal.type("\x1b[B")
        terminal.expect("1 move.*slide 1 up")
        terminal.type("u ")
        terminal.expect("1 move.*slide 5 up")
        terminal.type("sw")
        terminal.expect("3 moves.*slide 5 up")
        terminal.type("p")
        terminal.expect("Solved!")
        terminal.type("q")
        terminal.expect(r"\[\?1049l.*Solved in 5 moves. Par is 3; 1 mistake wasted 2.*L .*D\?\?\(U\).* U U L.*LUL")
        assert terminal.process.wait() == 0


def test_play_refuses_a_pipe(taquin):
    assert taquin("play").status == 2


def test_a_daemon_is_started_once_inspected_and_stopped(daemon):
    endpoint = f"ipc://{daemon.folder / 'second.sock'}"
    env = {**daemon.env, "TAQUIN_ENDPOINT": endpoint}
    try:
        assert run(env, "daemon", "start", "--workers", 1).out == run(env, "daemon", "start").out == endpoint + "\n"
        [status] = run(env, "daemon", "status", "--format", "json").json
        assert len(status["workers"]) == 1
    finally:
        assert run(env, "daemon", "stop").status == 0
    assert run(env, "daemon", "status").status == 3


def test_status_as_a_table(taquin, daemon):
    taquin("solve", EASY)
    out = taquin("daemon", "status").out
    assert all(words in out for words in (f"pid {daemon.pid}", "queue:", "memory:", "worker", "p99", "counter"))


def test_status_shows_no_id_for_the_daemons_own_work(taquin, monkeypatch):
    [status] = taquin("daemon", "status", "--format", "json").json
    status["jobs"] = [{"id": id, "method": "hint", "elapsed": 1} for id in (None, 0, "None")]
    monkeypatch.setattr(Client, "status", lambda self: status)
    assert re.findall(r"^(\S+) +hint +-", taquin("daemon", "status").out, re.MULTILINE) == ["-", "0", "'None'"]


def test_tables(taquin, tmp_path, monkeypatch):
    assert "3x3 is ready" in taquin("tables", "build", "3x3").out
    [listing] = taquin("tables", "list", "--format", "json").json
    name = next(table["name"] for table in listing["tables"] if table["shape"] == "3x3")
    assert name in taquin("tables").out

    monkeypatch.setenv("TAQUIN_CACHE_DIR", str(tmp_path))
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / name).write_bytes(bytes(2048))
    assert taquin("tables", "clear").out.startswith("deleted 1 table, 2.0 KiB")
    assert taquin("tables").out.startswith("0 tables")


def test_keys_admit_a_client(taquin, start_daemon, tmp_path):
    server, client = tmp_path / "server", tmp_path / "clients" / "alice"
    assert len(taquin("keys", server, client).out.splitlines()) == 4
    assert taquin("keys", server).status == 2
    guarded = start_daemon("--key", f"{server}.key_secret", "--allow", client.parent, "--workers", 1)
    keys = "--server-key", f"{server}.key", "--client-key", f"{client}.key_secret"
    assert taquin("verify", EASY, "DR", "--endpoint", guarded.endpoint, *keys).status == 0


def test_stdio(daemon):
    request = '{"jsonrpc":"2.0","id":1,"method":"ping"}'
    assert '"instance"' in run(daemon.env, "stdio", stdin=f"Content-Length: {len(request)}\r\n\r\n{request}").out


def test_a_pasted_game_is_enough_for_verify_and_solve_leaves_its_moves_aside(taquin, tmp_path):
    (game := tmp_path / "game.txt").write_text("1 2 3\n4 0 6\n7 5 8\n\n2\ndown\nright\n")
    assert taquin("verify", game).out == "solved in 2 moves\n"
    done = taquin("solve", game)
    assert (done.status, done.out, "left aside" in done.err) == (0, "2 moves, optimal\nDR\n", True)
    assert "give a board and moves" in taquin("verify", "1 2 3/4 0 6/7 5 8").err


@pytest.mark.parametrize("command", ["solve", "hint"])
@pytest.mark.parametrize(("known", "notation"), [("UL", "tile"), ("5 8", "numbers")])
def test_known_explains_a_wrong_notation(taquin, command, known, notation):
    done = taquin(command, "1 2 3/4 0 6/7 5 8", "--known", known)
    assert (done.status, f"pass --notation {notation}" in done.err) == (2, True)
