import json
from xml.etree import ElementTree

import pytest

from support.commands import Terminal, run
from support.requests import shuffled_rows
from taquin.client import Client

SHARED_MOVES = "R2ULDLULU2R3D3L3UR2U2L2"
SHARED_BOARD = "7 1 0 3/5 9 2 8/13 6 11 4/10 14 15 12"
EASY = "1 2 3/4 0 6/7 5 8"


def test_the_text_has_the_summary_the_marked_moves_and_the_chart(taquin):
    done = taquin("review", EASY, "UDDR")
    assert (done.status, done.err) == (0, "")
    assert done.out.splitlines() == [
        "Solved in 4 moves. Par is 2; 1 mistake wasted 2 (proven).",
        "",
        "The blank moves; each ? is a move wasted, and a better one follows in brackets:",
        " 1. U??(D) D D R",
        "",
        "Moves remaining:",
        " 3 |  ##",
        "   |######",
        "   |########",
        " 0 +----------",
        "    0        4",
        "",
        "Par: DR",
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        [SHARED_MOVES],
        [SHARED_MOVES, "--size", "4x4"],
        ["R2", "U", "L", "DLULU2R3D3L3UR2U2L2", "--notation", "tile"],
        ["R2 U L D // the first row\nL U L U2 R3 D3 L3 U R2 U2 L2"],
        [SHARED_BOARD, SHARED_MOVES],
        [f"{SHARED_BOARD}\r\n{SHARED_MOVES}\r\n"],
    ],
)
def test_a_speed_solvers_game_is_read_however_it_is_given(taquin, arguments):
    [review] = taquin("review", *arguments, "--format", "json").json
    assert "/".join(" ".join(map(str, row)) for row in review["board"]) == SHARED_BOARD
    assert (review["notation"], review["length"], review["solved"]) == ("tile", 26, True)


def test_a_game_is_pasted_or_its_board_is_piped(daemon):
    pasted = run(daemon.env, "review", stdin=f"{EASY}\nUDDR\n")
    assert pasted.out == run(daemon.env, "review", "--moves", "UDDR", stdin=EASY).out
    assert "1 mistake wasted 2" in pasted.out


def test_moves_with_no_board_piped_in_are_the_whole_game(daemon):
    [review] = run(daemon.env, "review", "--moves", "5 8", "--size", "3x3", "--format", "json", stdin="").json
    assert review["board"] == [[1, 2, 3], [4, 0, 6], [7, 5, 8]]
    assert "only letters tell the board's size" in run(daemon.env, "review", "--moves", "5 8", stdin="").err


def test_an_unfinished_game_is_read_in_the_directions_that_are_legal(taquin):
    [review] = taquin("review", SHARED_BOARD, SHARED_MOVES[:14], "--format", "json").json
    assert (review["notation"], review["solved"]) == ("tile", False)


def test_what_is_printed_can_be_read_back(taquin):
    walled = "--goal", "1 2 3/4 = 6/7 8 0", "--wall", "="
    assert taquin("review", "LLUURRDD", *walled, "--metric", "multi").out.startswith("4 1 2\n7 = 3\n8 6 0\n")
    board, goal = "1 1 2/0 2 0", ("--goal", "1 1 2/2 0 0")
    assert taquin("review", board, "0>3", *goal).out.endswith("Par: 4>3\n")
    assert taquin("verify", board, "4>3", *goal).status == 0


def test_tiles_keep_the_names_that_the_user_gave_them(taquin):
    [review] = taquin("review", "A B C/D _ F/G E H", "B B E", "--format", "json").json
    assert review["played"] == ["B", "B", "E"] and review["best"]["moves"] == ["E", "H"]
    assert review["mistakes"] == [{"at": 0, "cost": 2, "better": "E"}] and review["end"][2] == ["G", "_", "H"]


def test_an_unfinished_game_in_slides_among_walls_and_look_alikes(taquin):
    done = taquin("review", "1 2 3/4 5 6/0 8 7", "8 4", "--metric", "multi", "--locked", "1", "--alike", "7,8")
    assert done.status == 2 and "the 2nd is illegal" in done.err
    done = taquin("review", "1 2 3/4 5 6/0 8 7", "8 5", "--metric", "multi", "--locked", "1", "--alike", "7,8")
    assert done.out.startswith("Left after 2 slides, with 2 to go. Par is 1; 2 mistakes wasted 3 (proven).")
    assert "8?(7) 5??(7)" in done.out


def test_the_chart_is_written_as_svg(taquin, tmp_path):
    assert taquin("review", EASY, "UDDR", "--svg", tmp_path / "chart.svg").status == 0
    chart = ElementTree.parse(tmp_path / "chart.svg")
    heights = [float(point.split(",")[1]) for point in chart.find("{*}polyline").get("points").split()]
    assert heights[1] < heights[0] == heights[2] < heights[3] < heights[4]
    assert [title.text for title in chart.iterfind(".//{*}path/{*}title")] == ["1. U wasted 2: D was better"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([EASY, "moves.txt"], 2, "there is no file 'moves.txt'"),
        ([EASY], 2, "give the moves too"),
        ([SHARED_MOVES, "--notation", "blank"], 2, "the tile slides: pass --notation tile\n"),
        ([SHARED_BOARD, "R2ULDLD"], 2, "the 7th is illegal, as it is D and the blank is at the top edge, where a"),
        ([SHARED_MOVES, "--size", "3x3"], 2, "cannot end at the goal of a 3x3"),
        ([EASY, "DR", "--svg", "no/such/chart.svg"], 2, "--svg needs a file in a folder"),
        ([EASY, "UD" * 6000], 2, "10,000 letters"),
        (["2 1/3 0", "L"], 1, "cannot reach"),
    ],
)
def test_bad_input_names_its_cause(taquin, arguments, status, words):
    done = taquin("review", *arguments)
    assert done.status == status and words in done.err


def test_ctrl_c_keeps_the_review_so_far(daemon):
    board = shuffled_rows(5, 5)
    with Client(daemon.endpoint) as client:
        moves = client.solve(board, solver="fringe").moves
    with Terminal(daemon.env, "review", json.dumps(board), moves, "--time", "1h") as terminal:
        terminal.expect("reviewing.*[1-9][0-9]%")
        terminal.interrupt()
        terminal.expect("Par is at most.*not all proven.*Par: [UDLR]")
        assert terminal.process.wait() == 0


def test_a_review_goes_through_stdio(daemon):
    request = {"jsonrpc": "2.0", "id": 1, "method": "review", "params": {"moves": "R2", "time_limit": 0}}
    body = json.dumps(request)
    reply = run(daemon.env, "stdio", stdin=f"Content-Length: {len(body)}\r\n\r\n{body}").out
    assert json.loads(reply[reply.index("{") :])["result"]["remaining"] == [2, 1, 0]
