import json
import os
import signal
import subprocess

import pytest

from support.programs import ROOT, node_with, output_of, running, with_taquin_command
from support.puzzles import shuffled_board
from taquin.protocol.board import Board
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after

GOAL = standard_goal("blank-last", 6, 6)
HARD = shuffled_board(GOAL, 1)


@pytest.fixture
def solve():
    return [node_with("examples/node", "zeromq"), ROOT / "examples/node/solve.js"]


def test_it_solves_a_scramble(solve, env):
    reply = json.loads(output_of([*solve, "", "0.2"], env))
    assert after(Board.from_rows(reply["board"]), reply["moves"]) == standard_goal("blank-last", 5, 5)


def test_it_reports_an_error(solve, env):
    done = subprocess.run([*solve, "[[1, 1], [2, 0]]"], env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "tile 1 appears twice" in done.stderr


def interrupted(command, env, interrupt):
    """The reply, which must be no worse than the first solution, after which `interrupt(process)` is called."""
    with running(command, env, stderr=subprocess.PIPE) as node:
        first_length = int(node.stderr.readline().split()[0])
        interrupt(node)
        reply = json.loads(node.communicate()[0])
    assert reply["length"] <= first_length and after(HARD, reply["moves"]) == GOAL
    return reply


def test_ctrl_c_prints_the_best_so_far(solve, env):
    command = [*solve, json.dumps(HARD.to_rows()), "100"]
    assert interrupted(command, env, lambda node: node.send_signal(signal.SIGINT))["stop"] == "cancelled"


def test_it_outlives_the_daemon(solve, start_daemon):
    daemon = start_daemon()
    command, env = [*solve, json.dumps(HARD.to_rows()), "5"], with_taquin_command(daemon.env)
    try:
        reply = interrupted(command, env, lambda node: os.kill(daemon.pid, signal.SIGKILL))
    finally:
        output_of(["taquin", "daemon", "stop"], env)
    assert (reply["solver"], reply["stop"]) == ("known", "time_limit")
