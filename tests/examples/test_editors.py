"""Real LSP clients on `taquin stdio`."""

from support.programs import ROOT, node_with, output_of, program
from taquin.client import Client

SOLVE_IN_NEOVIM = """
local function shown(cursor, ending)
  vim.fn.cursor(cursor, 1)
  vim.cmd("TaquinSolve 60")
  local namespace, text = vim.api.nvim_create_namespace("taquin"), ""
  vim.wait(60000, function()
    local mark = vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })[1]
    text = mark and (mark[2] + 1) .. ": " .. mark[4].virt_lines[1][1][1] or ""
    return text:find(ending)
  end, 5)
  io.stdout:write(text, "\\n")
end
shown(3, "RR$")
shown(6, "twice")
"""


def test_vscode_jsonrpc_starts_and_stops_the_bridge_but_not_the_daemon(daemon, env):
    instance = output_of([node_with("tests/examples", "vscode-jsonrpc"), ROOT / "tests/examples/lsp_client.js"], env)
    with Client(daemon.endpoint) as client:
        assert client.ping()["instance"] == instance.strip()


def test_neovim_solves_the_board_under_the_cursor(env, tmp_path):
    (tmp_path / "notes.txt").write_text("Level 1\n1 2 3\n4 5 6\n_ 7 8\n\n[1, 1],\n[2, 0]\n")
    (tmp_path / "solve.lua").write_text(SOLVE_IN_NEOVIM)
    plugin = ["--cmd", f"set runtimepath+={ROOT / 'examples/neovim'}"]
    command = [program("nvim"), "--clean", "--headless", "-n", *plugin, "notes.txt", "+luafile solve.lua", "+qall!"]
    own_logs = {"XDG_CACHE_HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path)}
    solved, refused = output_of(command, env | own_logs, cwd=tmp_path).splitlines()
    assert solved == "4: 2 moves (optimal): RR"
    assert refused.startswith("7: tile 1 appears twice")
