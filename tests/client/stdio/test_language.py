"""The language server on a real daemon. tests/examples drives it with real editors."""

import re

import pytest

from support.faulty_daemon import wait_until
from support.lsp import edited, span, text_in
from support.puzzles import shuffled_board
from taquin.client import Client
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after

URI = "file:///levels.taquin"
FILE = {"textDocument": {"uri": URI}}
REFRESHING = {"workspace": {"inlayHint": {"refreshSupport": True}}}
EVERYTHING = span(0, 0, 10**6, 0)
LEVELS = """\
# taquin: metric=multi
1 2 3
4 5 6
0 7 8

🧩 twice: 1 2 3/4 5 5/7 8 0
# taquin: goal=blank-first
1 0 2/3 4 5/6 7 8
0 2 1/3 4 5/6 7 8
"""


def one_line(board):
    return "/".join(" ".join(map(str, row)) for row in board.to_rows())


def start(editor, text, capabilities=REFRESHING):
    """Returns the diagnostics."""
    editor.request("initialize", capabilities=capabilities)
    opened = {"uri": URI, "languageId": "taquin", "version": 1, "text": text}
    editor.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
    return editor.next("textDocument/publishDiagnostics")["params"]["diagnostics"]


def change_to(*changes):
    params = {"textDocument": {"uri": URI, "version": 2}, "contentChanges": changes}
    return {"method": "textDocument/didChange", "params": params}


def change(editor, *changes):
    editor.send(change_to(*changes))
    published = editor.next("textDocument/publishDiagnostics")["params"]
    assert (published["uri"], published["version"]) == (URI, 2)
    return published["diagnostics"]


def hints(editor, lines=EVERYTHING):
    found = editor.request("textDocument/inlayHint", **FILE, range=lines)
    return {hint["position"]["line"]: hint["label"] for hint in found}


def hover(editor, line, character=0):
    found = editor.request("textDocument/hover", **FILE, position={"line": line, "character": character})
    return found and found["contents"]["value"]


def actions(editor, line, **context):
    return editor.request("textDocument/codeAction", **FILE, range=span(line, 0), context=context)


def test_diagnostics_mark_the_tile_or_the_unsolvable_board(editor):
    repeat, unsolvable = start(editor, LEVELS)
    assert text_in(LEVELS, repeat["range"]) == "5" and "twice" in repeat["message"]
    assert repeat["range"]["start"] in (span(5, 18)["start"], span(5, 20)["start"])
    assert text_in(LEVELS, unsolvable["range"]) == "0 2 1/3 4 5/6 7 8"
    assert unsolvable["data"] == {"reachable_goals": ["snail"]} and "snail" in unsolvable["message"]

    # The second change counts in the text that the first leaves.
    [left] = change(editor, {"range": span(0, 0), "text": "\r\n"}, {"range": span(6, 20, 6, 21), "text": "6"})
    assert left["range"]["start"]["line"] == 9
    assert change(editor, {"text": ""}) == change(editor, {"text": "# only a comment\n"}) == []
    [rules] = change(editor, {"text": "# taquin: metric=clicks\n1 2/0 3\n1 2/3 0\n"})
    assert rules["range"]["start"]["line"] == 0
    [size] = change(editor, {"text": "2 4 3 0 1 9 7 8 5 10 11 6"})
    assert "--size" in size["message"] and "`# taquin: size=...`" in size["message"]
    text = "# taquin: locked=7\n1 2 3/4 5 6/0 7 8\n"
    [wall] = change(editor, {"text": text})
    assert text_in(text, wall["range"]) == "7" and "locked" in wall["message"]
    editor.send({"method": "textDocument/didClose", "params": FILE})
    assert editor.next("textDocument/publishDiagnostics")["params"]["diagnostics"] == []


def test_hints_hover_and_insertion_follow_the_rules_above_a_board(editor):
    text = LEVELS.replace("\n", "\r\n")
    start(editor, text, capabilities={})
    wait_until(lambda: hints(editor) == {3: "1 slide, optimal", 7: "1 move, optimal"})
    assert hints(editor, span(5, 0, 8, 0)) == {7: "1 move, optimal"}
    assert hover(editor, 2) == "1 slide, optimal\n\nThe blank moves: RR\n\nTiles to click: 8"
    assert hover(editor, 4) is None and "cannot reach" in hover(editor, 8)
    assert actions(editor, 1, only=["quickfix"]) == []
    for _ in range(2):  # the second replaces the first
        [insert] = actions(editor, 1)
        text = edited(text, insert["edit"]["changes"][URI])
        assert len(change(editor, {"text": text})) == 2
        assert text == LEVELS.replace("0 7 8\n", "0 7 8\n# 1 slide, optimal: RR\n").replace("\n", "\r\n")
    assert not any("id" in message and "method" in message for message in editor.heard), "it cannot be asked to refresh"


def test_every_kind_of_board_is_made_solvable_and_solved(editor):
    start(editor, "")
    for text, fixed in [
        ("2 1 3\n4 5 6\n7 8 0", "1 2 3\n4 5 6\n7 8 0"),
        ("🧩: ABC/DEF/.HG", "🧩: ABC/DEF/.GH"),
        ("🧩: 1 2 3/4 5 6/0 8 7", "🧩: 1 2 3/4 5 6/0 7 8"),
        ("[[1, 2, 3], [4, 5, 6], [null, 8, 7]]", "[[1, 2, 3], [4, 5, 6], [null, 7, 8]]"),
        (" 1  2  3  4\n 5  6  7  8\n10  9    11", None),
        ("# taquin: size=1x5\n4 3 0 2 1", "# taquin: size=1x5\n1 2 0 3 4"),
        ("# taquin: locked=5 metric=multi\n2 1 3/4 5 6/7 0 8", "# taquin: locked=5 metric=multi\n1 2 3/4 5 6/7 0 8"),
    ]:
        [diagnostic] = change(editor, {"text": text})
        [fix] = actions(editor, line := text.count("\n"), only=["quickfix"])
        assert fix["diagnostics"] == [diagnostic]
        text = edited(text, fix["edit"]["changes"][URI])
        assert text == (fixed or text) and change(editor, {"text": text}) == []
        assert re.match(r"\d+ (move|slide)|This board is solved", hover(editor, line))


def test_several_blanks_are_shown_as_cells(editor):
    assert start(editor, "# taquin: goal=1 1/0 0\n1 0/0 1") == []
    assert hover(editor, 1).endswith("Each cell to click, and the blank's: 3 1")


def test_a_hint_improves_and_an_edit_cancels_its_search(editor, daemon):
    goal = standard_goal("blank-last", 5, 5)
    board = shuffled_board(goal, 3)
    start(editor, one_line(board))
    seen = set()
    while len(seen) < 2:
        seen.update(hints(editor).values())
        if len(seen) < 2 and not any(each.get("method") == "workspace/inlayHint/refresh" for each in editor.heard):
            editor.next("workspace/inlayHint/refresh")
        editor.heard.clear()
    assert after(board, re.search("moves: ([UDLR]+)", hover(editor, 0))[1]) == goal

    change(editor, {"text": "\n".join(one_line(shuffled_board(goal, seed)) for seed in range(100, 1100))})
    hints(editor)
    with Client(daemon.endpoint) as client:
        change(editor, {"text": "1 2/3 0"})
        assert hover(editor, 0) == "This board is solved."
        solves = client.status()["latency"]["solve"]["count"]
        wait_until(lambda: not any(job["size"] == "5x5" for job in client.status()["jobs"]))
        assert client.status()["latency"]["solve"]["count"] - solves < 10, "the boards that are gone were searched"


@pytest.mark.parametrize("code", [-32800, -32801])
def test_a_waiting_request_ends_on_a_cancel_or_an_edit(editor, code):
    start(editor, one_line(shuffled_board(standard_goal("blank-last", 100, 100), 1)))
    asked = {"id": 1, "method": "textDocument/hover", "params": {**FILE, "position": span(0, 0)["start"]}}
    cancel = {"method": "$/cancelRequest", "params": {"id": 1}}
    editor.send(asked, cancel if code == -32800 else change_to({"text": ""}))
    assert editor.reply()["error"]["code"] == code


def test_bad_params_are_refused_and_the_file_is_kept(editor):
    start(editor, "1 2/0 3")
    for params in [{}, FILE, {**FILE, "position": {"line": -1, "character": 0}}, {"textDocument": {"uri": "other"}}]:
        assert editor.ask({"id": 1, "method": "textDocument/hover", "params": params})["error"]["code"] == -32602
    editor.send(change_to({"range": span(0, 0), "text": "9"}, {"range": 1, "text": ""}))
    assert "range.start" in editor.next("window/logMessage")["params"]["message"]
    assert hover(editor, 0, 999).startswith("1 move, optimal") and hover(editor, 999) is None


def test_a_flood_of_faults_is_cut_short_in_words(editor):
    *shown, last = start(editor, "2 1/3 0\n" * 1200)
    assert len(shown) == 1000 and "the 199 below it" in last["message"]


def test_diagnostics_go_on_without_the_daemon(start_daemon, start_editor):
    daemon = start_daemon("--workers", "1")
    editor = start_editor(daemon, connect_timeout=1)
    start(editor, "")
    daemon.close()
    assert len(change(editor, {"text": "1 2/0 3\n2 1/0 3"})) == 1
    assert hover(editor, 0) is None
    assert "daemon" in editor.next("window/showMessage")["params"]["message"]


def test_in_a_long_file_an_edit_gets_its_diagnostics_before_the_rest_is_read(editor):
    assert start(editor, "1 2 3/4 5 6/0 7 8\n" * 300) == []
    [fault] = change(editor, {"range": span(150, 0, 150, 1), "text": "2"})
    assert fault["range"] == span(150, 2, 150, 3) and hover(editor, 151).startswith("2 moves")
    # A line of rules bears on every board below it.
    assert len(change(editor, {"range": span(200, 0), "text": "# taquin: goal=snail\n"})) == 101
