import json
import sys
import xml.etree.ElementTree as ElementTree

import pytest

from support.commands import run

BOARDS = "4 1 3/7 2 6/5 8 0\n8 6 7/2 5 4/3 0 1\n"
HELPER = "def count(board, goal):\n    return ((board != goal) & (board != 0)).sum()\n"


def test_the_table_and_the_plot_have_every_solver_with_every_heuristic(daemon, tmp_path):
    own, plot = tmp_path / "$a_b$.py", tmp_path / "plot.svg"
    own.write_text("from helper import count as estimate", encoding="utf-8")
    (tmp_path / "helper.py").write_text(HELPER, encoding="utf-8")
    flags = "--solver", "fringe,astar,idastar:manhattan", "--heuristic", f"misplaced,{own}:estimate", "--time", "60"
    done = run(daemon.env, "compare", *flags, "--plot", str(plot), stdin=BOARDS.splitlines()[0])
    rows = {name: cells for name, *cells in map(str.split, done.out.splitlines()[1:])}
    assert list(rows) == ["fringe", "astar:misplaced", f"astar:{own}:estimate", "idastar:manhattan"]
    assert rows["astar:misplaced"][:3] == ["1/1", "1", "8.00"]
    assert rows[f"astar:{own}:estimate"][3] == rows["astar:misplaced"][3]
    assert set(rows) <= set(ElementTree.parse(plot).getroot().itertext())


def test_the_usual_solvers_are_those_that_take_the_rules(taquin):
    done = taquin("compare", "2 1 3/4 0 5", "--alike", "1,2")
    assert [line.split()[0] for line in done.out.splitlines()[1:]] == ["auto", "fringe", "beam", "astar", "idastar"]
    assert done.status == 0 and "leaving out weighted-astar" in done.err


def test_a_heuristic_that_stands_in_for_another_is_named(taquin):
    done = taquin("compare", "0 1/3 2", "--heuristic", "pattern-db", "--metric", "multi")
    assert "astar:pattern-db used slide-bound" in done.out


def test_a_solver_that_runs_out_of_time_keeps_its_nodes(taquin):
    done = taquin("compare", BOARDS, "--solver", "idastar:zero", "--time", "0.3", "--format", "json")
    easy, hard = map(json.loads, done.out.splitlines())
    assert (easy["length"], hard["length"], hard["board"], hard["stop"]) == (8, None, 2, "time_limit")
    assert hard["expanded"] > easy["expanded"] and 21 <= hard["lower_bound"] <= 31


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--solver", "dijkstra"], "dijkstra"),
        (["--solver", "auto", "--heuristic", "zero"], "needs a solver that takes one"),
        (["--heuristic", "missing.py:f"], "cannot run missing.py"),
        (["--heuristic", "quits.py"], "as in quits.py:estimate"),
        (["--heuristic", "quits.py:f"], "cannot run quits.py: SystemExit"),
        (["--heuristic", "zero,manhattan", "--alike", "1,2"], "only the heuristic pattern-db"),
        (["--plot", "plot.txt"], "--plot needs"),
    ],
)
def test_bad_flags_are_refused_before_any_search(taquin, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "quits.py").write_text("raise SystemExit", encoding="utf-8")
    done = taquin("compare", BOARDS, *flags)
    assert (done.status, done.out) == (2, "") and cause in done.err


def test_stats_and_batch_rows_report_a_search_that_found_nothing(taquin, daemon, tmp_path):
    board = taquin("scramble", "5x5", "--seed", "1").out
    flags = "--solver", "astar", "--time", "0.3"
    done = taquin("solve", board, *flags, "--stats")
    assert done.status == 4 and "expanded " in done.out and "lower bound " in done.out
    run(daemon.env, "batch", "-", "--out", str(tmp_path / "rows.csv"), *flags, stdin=board)
    header, cells = (line.split(",") for line in (tmp_path / "rows.csv").read_text(encoding="utf-8").splitlines())
    row = dict(zip(header, cells, strict=False))
    assert (row["error"], row["stop"]) == ("not_found", "time_limit")
    assert int(row["expanded"]) > 0 and int(row["lower_bound"]) > 50


def test_a_named_solvers_stats_are_its_own_even_the_first_time(taquin):
    flags = "--solver", "idastar", "--heuristic", "misplaced", "--locked", "5", "--stats"
    first, second = (taquin("solve", "1 2 3/4 5 6/0 7 8", *flags).out.splitlines()[-1].split(", ") for _ in range(2))
    assert first[:2] == ["solver idastar", "heuristic misplaced"] and first[3:] == second[3:]
