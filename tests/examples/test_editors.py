"""Real LSP clients on `taquin stdio`."""

import re

import pytest

from support.programs import ROOT, node_with, output_of, program, require
from taquin.client import Client

HERE = ROOT / "tests/examples"


@pytest.fixture
def neovim(env, tmp_path):
    """Runs a script on a file, and returns the lines that it prints."""
    version = output_of([nvim := program("nvim"), "--version"], env)
    require(tuple(map(int, re.findall(r"\d+", version)[:2])) >= (0, 11), "Neovim 0.11")

    def run(setting, file, script):
        command = [nvim, "--clean", "--headless", "-n", "--cmd", setting, file, f"+luafile {HERE / script}", "+qall!"]
        own_logs = {"XDG_CACHE_HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path)}
        return output_of(command, env | own_logs, cwd=tmp_path, encoding="utf-8").splitlines()

    return run


def test_vscode_jsonrpc_edits_a_file_and_stops_the_server_but_not_the_daemon(daemon, env):
    instance = output_of([node_with("tests/examples", "vscode-jsonrpc"), HERE / "lsp_client.js"], env)
    with Client(daemon.endpoint) as client:
        assert client.ping()["instance"] == instance.strip()


@pytest.mark.parametrize("source", ["docs", "plugin"])
def test_neovim_needs_only_to_start_the_server(source, neovim, tmp_path):
    page = (ROOT / "docs/editors.md").read_text(encoding="utf-8")
    (tmp_path / "init.lua").write_text(re.search("```lua\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    (tmp_path / "levels.taquin").write_text("🧩 first: 1 2 3/4 5 5/0 7 8\n\n1 2 3\n4 5 6\n0 8 7\n", encoding="utf-8")
    setting = "luafile init.lua" if source == "docs" else f"set runtimepath+={ROOT / 'examples/neovim'}"
    assert neovim(setting, "levels.taquin", "edit_boards.lua") == [
        "invalid_board: 5",
        "unsolvable: 1 2 3/4 5 6/0 8 7",
        "hints: 1: 2 moves, optimal; 5: 2 moves, optimal",
        "hover: The blank moves: RR",
        "end: 0 7 8/# 2 moves, optimal: RR",
    ]


def test_the_plugin_solves_the_board_under_the_cursor_in_any_file(neovim, tmp_path):
    (tmp_path / "notes.txt").write_text("Level 1\n1 2 3\n4 5 6\n_ 7 8\n\n1 1\n2 0\n", encoding="utf-8")
    solved, refused = neovim(f"set runtimepath+={ROOT / 'examples/neovim'}", "notes.txt", "solve_command.lua")
    assert solved == "4: 2 moves (optimal): RR"
    assert refused.startswith("7: ") and "tile 1 appears twice" in refused
