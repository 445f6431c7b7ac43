import csv
import json
import xml.etree.ElementTree as ET

import pytest

from support.commands import Terminal

TWO_BLANKS = "4 1 3/0 2 6/5 0 7", "--goal", "1 2 3/4 5 6/7 0 0"
LETTERS = "B A C/D E F/G H _"
LEVELS = """id\trows\tcols\ttiles\tgoal\tlocked\talike\tmetric
ring\t3\t3\t1 2 3 4 5 6 0 7 8\tblank-last\t5\t\t
stuck\t3\t3\tB A C D E F G H _\t\tC D E\t\t
sky\t2\t3\t2 1 3 0 4 5\t\t\t1 2\tmulti
plain\t2\t2\t1 0 2 3\tblank-first\t\t\t
"""


@pytest.fixture(autouse=True, scope="module")
def _prepared(daemon):
    daemon.connect().call("prepare", rows=3, cols=3, locked=[5])


@pytest.mark.parametrize("metric", ["single", "multi"])
@pytest.mark.parametrize(
    "rules",
    [
        ["3x3", "--alike", "1,2", "--alike", "0,8", "--locked", "3"],
        ["--goal", "1 2 3/4 = 6/7 8 0", "--wall", "="],
        ["--goal", "A B C/? ? ?/? ? ?"],
        ["--goal", "1 1 ?/2 0 ?/0 ? =", "--wall", "=", "--alike", "1,2"],
        ["--goal", "R R ?/G G ?/? ? ?", "--board", "R R R/G G G/B _ _"],
    ],
)
def test_a_scramble_is_solved_hinted_and_verified(taquin, rules, metric):
    board = taquin("scramble", *rules, "--metric", metric, "--distance", 3, "--seed", 2).out
    rules = [*rules[rules[0] == "3x3" : 2 if "--board" in rules else None], "--metric", metric]
    solution = taquin("solve", board, *rules, "--optimal").out
    assert solution.startswith("3 ") and "optimal" in solution
    assert taquin("verify", board, "--moves", solution, *rules).out.startswith("solved in 3")
    assert "s remaining, optimal" in taquin("hint", board, *rules, "--time", 30).out


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["solve", LETTERS, "--locked", "C,D,E"], 1, "tile A at row 1, column 2 is cut off"),
        (["hint", LETTERS, "--locked", "E"], 1, "out of order: B, D, G, H, F, C, A"),
        (["solve", LETTERS, "--locked", "B"], 2, "tile B is locked at row 1, column 1"),
        (["solve", LETTERS, "--alike", "A,B", "--alike", "b,c"], 2, "tile B is in groups 1 and 2"),
        (["solve", LETTERS, "--goal", "A A ?/? ? ?/? ? ?"], 2, "tile A appears once in the board but twice"),
        (["verify", LETTERS, "U", "--locked", "F"], 1, "tile F is locked"),
        (["solve", *TWO_BLANKS, "--notation", "blank"], 2, "use cells"),
    ],
)
def test_a_fault_names_the_tile_as_it_was_written(taquin, arguments, status, words):
    done = taquin(*arguments)
    assert done.status == status
    assert words in done.out + done.err


def test_a_goals_open_cells_come_back_open(taquin):
    [result] = taquin("solve", "A _/C B", "--goal", "A B/? ?", "--format", "json").json
    assert (result["goal"], result["moves"]) == ([["A", "B"], ["?", "?"]], "D")


def test_the_picture_moves_repeated_tiles_into_several_blanks_and_no_wall(taquin, tmp_path):
    arguments = "1 0 1/0 = 2", "--goal", "0 1 2/1 = 0", "--wall", "="
    assert taquin("solve", *arguments, "--optimal", "--svg", tmp_path / "out.svg").status == 0
    tiles = list(ET.parse(tmp_path / "out.svg").iterfind(".//{*}g[{*}use]"))
    ends = {tile[2].get("values").split(";")[-1]: tile.findtext("{*}text") for tile in tiles}
    assert ends == {"64 0": "1", "0 64": "1", "128 0": "2"}
    assert tiles[0][0].get("fill") == tiles[1][0].get("fill") != tiles[2][0].get("fill")


def test_a_batch_takes_each_boards_own_rules_only_when_asked(taquin, tmp_path):
    (source := tmp_path / "levels.tsv").write_text(LEVELS, encoding="utf-8")
    command, out, other = ("batch", source, "--optimal", "--out"), tmp_path / "out.csv", tmp_path / "out.jsonl"
    assert taquin(*command, out, "--own-rules").status == 1
    rows = list(csv.DictReader(out.read_text(encoding="utf-8").splitlines()))
    assert [(row["moves"], row["length"], row["metric"]) for row in rows] == [
        ("RR", "2", "single"),
        ("", "", ""),
        ("RR", "1", "multi"),
        ("L", "1", "single"),
    ]
    assert "tile A at row 1, column 2 is cut off" in rows[1]["message"]
    assert "other settings of --own-rules" in taquin(*command, out).err
    assert "pass --own-rules" in taquin(*command, other).err
    assert all("error" in json.loads(line) for line in other.read_text(encoding="utf-8").splitlines())


@pytest.mark.unix
def test_play_with_a_wall_and_two_blanks(daemon):
    arguments = "0 1 2/3 = 0", "--goal", "1 2 ?/3 = ?", "--wall", "="
    with Terminal(daemon.env, "play", *arguments, NO_COLOR="1") as terminal:
        terminal.expect(r"0 moves, par 2.*\|\[ \]\[1\] 2 \| +\| 1  2  \? \|.*\| 3 ###   \|.*slide 1 left")
        terminal.type("\tds")  # into the other blank, the wall cannot slide, but tile 2 can
        terminal.expect(r"1 move, par 2.*\| 3 ###\[2\]\|")
        terminal.type("u\x1b[<0;6;4M\x1b[<0;6;4m")  # a click on tile 1, which is not in line with that blank
        terminal.expect("1 move, par 2[^:]*Hint: slide 2 left")
        terminal.type(" ")
        terminal.expect("Solved!")
        terminal.type("q")
        terminal.expect("2 moves")
