"""`--metric multi` and `--notation cells` in each command."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.commands import Terminal
from taquin.client.cli.drawing import cell_at, picture
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import NOTATIONS

BOARD, LETTERED = "1 2 3/0 5 6/4 7 8", "ABC/.EF/DGH"
MULTI = "--metric", "multi"


@pytest.mark.parametrize(("notation", "moves"), list(zip(NOTATIONS, ["DRR", "ULL", "D H", "6 3 8 6"], strict=True)))
def test_what_solve_prints_is_read_back_with_the_users_names_for_tiles_alone(taquin, tmp_path, notation, moves):
    flags = *MULTI, "--notation", notation
    (printed := tmp_path / "moves").write_text(taquin("solve", LETTERED, *flags, "--stats").out)
    assert (
        printed.read_text().startswith(f"2 slides, optimal\n{moves}\n") and "single 3, multi 2" in printed.read_text()
    )
    assert taquin("verify", LETTERED, printed, *flags).out == "solved in 2 slides\n"
    [again] = taquin("solve", LETTERED, *flags, "--known", moves, "--solver", "rows", "--format", "json").json
    assert (again["solver"], again["counts"]) == ("known", {"single": 3, "multi": 2})


def test_all_solutions_and_a_target(taquin):
    done = taquin("solve", "ABC/DEF/.GH", *MULTI, "--all", 2, "--notation", "cells")
    assert done.out == "1 slide, optimal; 1 shortest solution, beginning with 8 6\n8 6\n"
    assert "no solution has 1 slide or fewer" in taquin("solve", BOARD, *MULTI, "--target", 1).out


def test_hint(taquin):
    assert taquin("hint", "ABC/DEF/.GH", *MULTI).out == "RR: slide H left (1 slide remaining, optimal)\n"
    [hint] = taquin("hint", "ABC/DEF/.GH", *MULTI, "--notation", "cells", "--format", "json").json
    assert (hint["move"], hint["tile"], hint["moves"]) == ([8, 6], "H", [8, 6])


def test_verify_points_out_the_metric_and_a_word_that_is_no_cell(taquin):
    done = taquin("verify", BOARD, 4, 8)
    assert done.status == 1 and "in the metric multi" in done.out
    done = taquin("verify", BOARD, "6", "x", "--notation", "cells")
    assert done.status == 2 and "'x'" in done.err


def test_a_scramble_pipes_into_solve(taquin):
    board = taquin("scramble", "3x3", "--distance", 17, *MULTI).out
    assert taquin("solve", board, *MULTI).out.startswith("17 slides, optimal")


def test_the_tiles_of_a_slide_glide_together(taquin, tmp_path):
    assert taquin("solve", BOARD, *MULTI, "--notation", "numbers", "--svg", tmp_path / "x.svg").status == 0
    svg = ElementTree.parse(tmp_path / "x.svg")
    times = {tile.findtext("{*}text"): tile[2].get("keyTimes") for tile in svg.iterfind(".//{*}g[{*}animateTransform]")}
    assert times["7"] == times["8"] != times["4"] and "2 slides" in svg.findtext("{*}title")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_batch_has_both_counts_and_goes_on_only_in_its_own_metric(taquin, tmp_path, name):
    source, out = tmp_path / "boards", tmp_path / name
    source.write_text(f"{BOARD}\n2 1 3/4 5 6/7 8 0\n{BOARD}\n")
    command = "batch", source, "--out", out, "--notation", "cells", "--all", 2
    assert "mean length 2.00 slides" in taquin(*command, *MULTI).out
    out.write_bytes(cut := out.read_bytes()[:-5])
    refused = taquin(*command)
    assert (refused.status, "other settings of --metric" in refused.err, out.read_bytes()) == (2, True, cut)
    assert "2 were there already" in taquin(*command, *MULTI).out
    assert json.loads(Path(f"{out}.meta").read_text())["settings"]["metric"] == "multi"
    if name.endswith("csv"):
        row = list(csv.DictReader(out.read_text().splitlines()))[2]
        assert [row[column] for column in ("moves", "first_moves", "metric", "single", "multi")] == [
            "6 3 8 6",
            "6 3",
            "multi",
            "3",
            "2",
        ]
    else:
        row = json.loads(out.read_text().splitlines()[2])
        assert (row["moves"], row["metric"], row["counts"]) == ([6, 3, 8, 6], "multi", {"single": 3, "multi": 2})


def test_a_batch_in_single_moves_is_not_continued_in_slides(taquin, tmp_path):
    (source := tmp_path / "boards").write_text(BOARD)
    command = "batch", source, "--out", tmp_path / "out.csv"
    assert taquin(*command).status == taquin(*command, "--metric", "single").status == 0
    assert "other settings of --metric" in taquin(*command, *MULTI).err


@pytest.mark.unix
def test_play_counts_slides_and_a_click_pushes_a_line(daemon):
    with Terminal(daemon.env, "play", BOARD, *MULTI, NO_COLOR="1") as terminal:
        terminal.expect("0 slides, par 2.*slide 4 up")
        terminal.type("aa")
        terminal.expect(r"1 slide, par 2[^:]*\|\[5\] 6    \|")
        terminal.type("u ")
        terminal.expect("1 slide, par 2.*slide 8 left, exactly 1 slide to go")
        terminal.type("\x1b[<0;9;4M\x1b[<0;9;4m\x1b[<0;50;1M\x1b[<0;9;6M\x1b[<0;9;6m")  # tile 3, nothing, and tile 8
        terminal.expect("Solved!")
        terminal.type("q")
        terminal.expect("Solved in 2 slides")


@pytest.mark.parametrize(("colour", "large"), [(False, False), (True, False), (True, True)])
@pytest.mark.parametrize("size", [(1, 3), (3, 5)])
def test_a_click_on_a_tiles_name_is_on_its_cell(size, colour, large):
    goal = standard_goal("blank-first", *size)
    labels = ["", *"ABCDEFGHIJKLNO"][: len(goal.tiles)]
    drawn = picture(goal, goal, labels, (100, 40), colour=colour, large=large)
    shown = [re.sub("\x1b.*?m", "", line) for line in drawn]
    for cell, label in list(enumerate(labels))[1:]:
        [line] = [number for number, text in enumerate(shown) if label in text]
        assert {cell_at(drawn, goal, line, shown[line].index(label) + aside) for aside in (-1, 0, 1)} == {cell}
    assert {cell_at(drawn, goal, *place) for place in [(-1, 2), (len(drawn), 2), (1, len(shown[0]))]} == {None}
