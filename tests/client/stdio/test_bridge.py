"""`taquin stdio` on raw bytes. tests/examples drives it with real LSP clients."""

import io

from support.faulty_daemon import BOARD
from support.puzzles import shuffled_board
from taquin.client.stdio import _framing
from taquin.client.stdio._framing import read_messages
from taquin.protocol.goal import standard_goal

HARD = shuffled_board(standard_goal("blank-last", 6, 6), 1).to_rows()
PROOF = {"id": "proof", "method": "solve", "params": {"board": HARD, "optimal": True, "stream": True}}


def framed(body):
    return b"content-length:%d\r\nContent-Type: application/vscode-jsonrpc\r\n\r\n%s" % (len(body), body)


def test_bad_messages_get_errors_and_the_bridge_goes_on(editor):
    editor.send(PROOF)
    for message, request_id, kind in [
        (framed(b"{"), None, "parse_error"),
        (framed(b'"\xff"'), None, "parse_error"),
        (framed(b"[]"), None, "invalid_request"),
        (framed(b"[" * 100_000), None, "too_large"),
        (b"hello\r\n\r\n", None, "parse_error"),
        ({"id": [1], "method": "ping"}, None, "invalid_request"),
        (PROOF, None, "invalid_request"),
        ({"id": 1}, 1, "invalid_request"),
        ({"id": 2, "method": "textDocument/rename", "params": {}}, 2, "unknown_method"),
        ({"id": 2, "method": "textDocument/hover", "params": {}}, 2, "not_initialized"),
        ({"id": 2, "method": "ping", "params": {"workDoneToken": []}}, 2, "invalid_params"),
        ({"id": None, "method": "solve"}, None, "invalid_params"),
        ({"id": 3, "method": "solve", "params": [BOARD]}, 3, "invalid_params"),
        ({"id": 4, "method": "solve", "params": {"board": [[10**30, 0]]}}, 4, "invalid_params"),
        ({"id": 5, "method": "solve", "params": {"board": [[0]] * 5000}}, 5, "too_large"),
        ({"id": 6, "method": "solve", "params": {"board": BOARD, "goal": "\ud800"}}, 6, "invalid_params"),
    ]:
        reply = editor.ask(message)
        assert (reply["id"], reply["error"]["data"]["kind"]) == (request_id, kind)
    editor.send({"method": "$/cancelRequest", "params": {"id": {}}})
    assert editor.ask({"id": 0, "method": "solve", "params": {"board": BOARD}})["result"]["moves"] == "RR"


def test_a_null_id_is_answered_and_a_null_argument_is_none(editor):
    editor.send(PROOF | {"id": None})
    reply = editor.ask({"id": None, "method": "ping", "params": [None]})
    assert reply["id"] is None and "instance" in reply["result"]
    assert editor.ask({"id": None, "method": "shutdown"})["id"] is None
    assert editor.reply() == {"jsonrpc": "2.0", "id": None, "result": None}


def test_tokens_follow_and_cancel_a_request_without_its_id(editor):
    params = {"board": HARD, "optimal": True, "workDoneToken": 0, "partialResultToken": "found"}
    editor.send({"id": 1, "method": "solve", "params": params})
    messages = []
    for message in editor.messages:
        if "id" in message:
            break
        messages.append(message)
        if message["params"]["token"] == "found":
            editor.send({"method": "window/workDoneProgress/cancel", "params": {"token": 0}})
    assert message["result"]["stop"] == "cancelled"
    assert {each["method"] for each in messages} == {"$/progress"}
    work, found = ([each["params"]["value"] for each in messages if each["params"]["token"] == t] for t in (0, "found"))
    assert [value["kind"] for value in work] == ["begin", *["report"] * (len(work) - 2), "end"]
    assert f"{found[0]['length']} moves, at least {found[0]['lower_bound']}" in [each.get("message") for each in work]
    assert message["result"]["length"] <= found[-1]["length"]
    # A method that cannot stream takes the tokens too.
    assert editor.request("hint", board=BOARD, workDoneToken="w", partialResultToken="p")["move"] == "R"


def test_shutdown_answers_open_requests_first(editor):
    editor.send(PROOF)
    assert next(editor.messages)["params"]["id"] == "proof"
    assert editor.ask({"id": 1, "method": "shutdown"})["id"] == "proof"
    assert editor.reply() == {"jsonrpc": "2.0", "id": 1, "result": None}
    assert editor.ask({"id": 2, "method": "ping"})["error"]["code"] == -32600
    editor.send({"method": "exit"})
    assert editor.process.wait() == 0


def test_exit_without_shutdown_is_a_failure(editor):
    editor.send({"method": "exit"})
    assert editor.process.wait() == 1


def test_the_end_of_the_input_cancels_what_is_open(editor):
    editor.send(PROOF)
    editor.process.stdin.close()
    assert editor.reply()["result"]["stop"] == "cancelled"
    assert editor.process.wait() == 0


def test_an_oversize_body_is_skipped(monkeypatch):
    monkeypatch.setattr(_framing, "MAX_BODY_BYTES", 10)
    too_large, message = read_messages(io.BytesIO(framed(b" " * 200_000) + framed(b"{}")))
    assert (too_large.kind, message) == ("too_large", {})
