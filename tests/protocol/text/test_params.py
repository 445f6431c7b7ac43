"""Boards and goals as text, in a request."""

import msgpack
import pytest

from taquin.client import Client
from taquin.protocol import wire
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TooLargeError
from taquin.protocol.requests import read_params

EIGHT, SLASHES = [[1, 2, 3], [4, 0, 6], [7, 5, 8]], "1 2 3/4 0 6/7 5 8"
TOP_ROW = [[1, 2, 3], [-1] * 3, [-1] * 3]


@pytest.mark.parametrize(
    ("method", "text", "rows"),
    [
        ("solve", {"board": "ABC/D.F/GEH"}, {"board": EIGHT}),
        ("hint", {"board": EIGHT, "goal": "123/???/???"}, {"board": EIGHT, "goal": TOP_ROW}),
        ("solve", {"board": SLASHES, "goal": TOP_ROW}, {"board": EIGHT, "goal": TOP_ROW}),
        ("solve", {"board": "1 1/0 2", "goal": [[1, 1], [2, 0]]},
         {"board": [[1, 1], [0, 2]], "goal": [[1, 1], [2, 0]]}),
        ("solve", {"board": f"# taquin: metric=multi locked=1\n{SLASHES}", "locked": [2]},
         {"board": EIGHT, "metric": "multi", "locked": [2]}),
        ("verify", {"board": SLASHES + "\nDR"}, {"board": EIGHT, "moves": "DR"}),
        ("scramble", {"rows": 2, "cols": 3, "goal": "0 1 2 3 4 5"}, {"rows": 2, "cols": 3, "goal": "blank-first"}),
    ],
)  # fmt: skip
def test_text_means_what_rows_do(method, text, rows):
    assert read_params(method, text) == read_params(method, rows)
    assert wire.may_hold_text(msgpack.packb({"params": text}))
    assert not wire.may_hold_text(msgpack.packb({"params": rows}))


@pytest.mark.parametrize(
    "params",
    [
        {"board": "title\n1 2 3\n4 0 6\n7 4 8"},
        {"board": "title\n" + SLASHES.replace("/", "\n"), "locked": [5]},
        {"board": EIGHT, "goal": "title\n1 2 3\n4 0 6\n7 y! 8"},
    ],
)
def test_a_fault_has_its_cell_and_its_place_in_the_text(params):
    with pytest.raises(InvalidBoardError) as raised:
        read_params("solve", params)
    assert [raised.value.data[name] for name in ("row", "col", "line", "column")] == [2, 1, 3, 2]


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"board": ""}, InvalidBoardError),
        ({"board": f"{SLASHES}\n{SLASHES}"}, InvalidBoardError),
        ({"board": SLASHES, "goal": "spiral"}, InvalidParamsError),
        ({"board": SLASHES, "goal": ""}, InvalidParamsError),
        ({"board": EIGHT, "goal": ""}, InvalidParamsError),
        ({"board": SLASHES, "goal": 3}, InvalidBoardError),
        ({"board": "\n" * 12_001}, TooLargeError),
        ({"board": " " * 250_001}, TooLargeError),
    ],
)
def test_bad_text_is_refused(params, error):
    with pytest.raises(error):
        read_params("solve", params)


def test_the_daemon_and_the_solver_take_text(daemon, solver):
    with Client(daemon.endpoint) as client:
        for each in client, solver:
            assert each.solve("123406758").moves == "DR"
            assert each.hint(EIGHT, goal="1 2 3/4 5 6/7 0 8").move == "D"
            assert each.verify("# taquin: metric=multi\n1 2 3/4 5 6/0 7 8", "RR").length == 1
            with pytest.raises(InvalidBoardError) as raised:
                each.solve("1 2\n0 2")
            assert (raised.value.data["line"], raised.value.data["column"]) == (1, 2)
        first, second = client.solve_many([SLASHES, "junk"])
        assert (first.length, second.kind) == (2, "invalid_board")
