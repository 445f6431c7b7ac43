import csv
import json
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from support.clusters import read_rows, seeded_boards, write_boards
from support.commands import COMMAND, Terminal, run
from support.faulty_daemon import wait_until
from support.programs import running
from taquin.client.cli.batch.formats import format_for
from taquin.protocol.errors import InternalError, InvalidBoardError

# Written by the first release, and cut short in their last row. Every later one must go on from them.
SAMPLES = Path(__file__).with_name("version-1")
EXTENSIONS = pytest.mark.parametrize("extension", [".jsonl", ".csv"])


@pytest.fixture
def boards(tmp_path):
    return write_boards(tmp_path / "boards.txt", seeded_boards(3, 3, 5))


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file)) if path.suffix == ".csv" else read_rows(path)


def indexes(path):
    return [int(row["index"]) for row in table(path)]


def test_a_row_is_the_wires_result_and_bad_boards_do_not_stop_the_rest(taquin, tmp_path):
    source, out = SAMPLES / "boards.tsv", tmp_path / "out.jsonl"
    done = taquin("batch", source, "--out", out, "--all", 2)
    assert done.status == 2
    assert done.out.startswith("5 boards: 3 solved (3 proven shortest, mean length 11.33), 1 unsolvable, 1 bad")
    for row, wire in zip(table(out), taquin("solve", source, "--all", 2, "--format", "json").json, strict=True):
        assert row.keys() - {"index", "title"} == wire.keys()
        assert all(row[name] == wire[name] for name in wire.keys() - {"elapsed", "stats", "warm"})


@EXTENSIONS
def test_the_pinned_samples_are_completed_and_still_written_alike(taquin, tmp_path, extension):
    old = shutil.copytree(SAMPLES, tmp_path / "old") / f"results{extension}"
    new, whole_lines = tmp_path / old.name, old.read_text().rpartition("\n")[0]
    for out in old, new:
        assert taquin("batch", SAMPLES / "boards.tsv", "--out", out, "--optimal", "--notation", "numbers").status == 2
    assert old.read_text().startswith(whole_lines)
    assert Path(f"{new}.meta").read_text() == Path(f"{old}.meta").read_text()
    lasting = ("index", "title", "length", "lower_bound", "optimal", "notation", "stop", "goal")
    for old_row, new_row in zip(table(old), table(new), strict=True):
        assert old_row.keys() <= new_row.keys()
        assert all(old_row.get(name) == new_row.get(name) for name in lasting)


@EXTENSIONS
def test_it_goes_on_from_a_file_cut_anywhere(taquin, boards, tmp_path, extension):
    out = tmp_path / f"out{extension}"
    summary = taquin("batch", boards, "--out", out).out.partition(";")[0]
    whole = out.read_bytes()
    ends = [at for at, byte in enumerate(whole, 1) if byte == ord("\n")]
    for size in {0, 1, *ends, *(end - 1 for end in ends), *(end + 1 for end in ends)}:
        out.write_bytes(whole[:size])
        done = taquin("batch", boards, "--out", out)
        assert (done.status, done.out.partition(";")[0], indexes(out)) == (0, summary, [1, 2, 3, 4, 5])
        assert out.read_bytes().startswith(whole[: whole.rfind(b"\n", 0, size) + 1])


def test_a_killed_command_loses_and_doubles_nothing_and_holds_the_file_only_while_it_lives(daemon, taquin, tmp_path):
    source, out = write_boards(tmp_path / "boards", seeded_boards(3, 3, 2000)), tmp_path / "out.jsonl"
    with running([*COMMAND, "batch", source, "--out", out], daemon.env) as command:
        wait_until(lambda: read_rows(out), 60)
        psutil.Process(command.pid).suspend()
        assert "another command is writing" in taquin("batch", source, "--out", out).err
    assert len(read_rows(out)) < 2000
    assert taquin("batch", source, "--out", out).status == 0
    assert indexes(out) == list(range(1, 2001))


@pytest.mark.parametrize(
    ("name", "old", "new", "flags", "words"),
    [
        ("boards.txt", "\n", "\n\n", [], "other input"),
        ("boards.txt", "", "", ["--optimal", "--time", "0"], "--optimal, --time"),
        ("boards.txt", "", "", ["--goal", "snail"], "--goal"),
        ("out.csv.meta", '"version": 1', '"version": 2', [], "version 2"),
        ("out.csv.meta", "{", "", [], "damaged"),
        ("out.csv", "\n3,", "\n4,", [], "line 4"),
        ("out.csv", "index", "number", [], "line 1"),
    ],
)
def test_it_refuses_to_add_to_anything_else(taquin, boards, tmp_path, name, old, new, flags, words):
    out = tmp_path / "out.csv"
    taquin("batch", boards, "--out", out)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(old.encode(), new.encode()))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = taquin("batch", boards, "--out", out, *flags)
    assert (done.status, words in done.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_flags_that_change_no_row_may_differ_and_deleted_results_begin_again(taquin, boards, tmp_path):
    out = tmp_path / "out.csv"
    taquin("batch", boards, "--out", out, "--size", "3x3")
    same = "--size", "3x3", "--solver", "auto", "--max-workers", 1, "--priority", "interactive"
    assert "5 were there already" in taquin("batch", boards, "--out", out, *same).out
    out.unlink()
    assert taquin("batch", boards, "--out", out, "--solver", "rows").status == 0
    assert json.loads(Path(f"{out}.meta").read_text())["settings"] == {"solver": "rows"}


def test_it_never_writes_into_a_file_of_the_users(taquin, boards, tmp_path):
    own = Path(shutil.copy(boards, tmp_path / "boards.csv"))
    assert "boards.csv.meta does not" in taquin("batch", own, "--out", own).err
    assert own.read_text() == boards.read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["boards.txt", "--out", "out.txt"], ".jsonl or .csv"),
        (["boards.txt", "--out", "missing/out.csv"], "a folder that exists"),
        (["missing.txt", "--out", "out.csv"], "cannot read missing.txt"),
        (["boards.txt", "--out", "out.csv", "--optimal", "--solver", "beam"], "needs a proof"),
        (["boards.txt", "--out", "out.csv", "--goal", "spiral"], "--goal must be"),
        (["boards.txt", "--out", "out.csv", "--cluster", "local", "--endpoint", "ipc://x"], "one or the other"),
    ],
)
def test_a_wrong_command_writes_nothing(taquin, boards, tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    done = taquin("batch", *flags)
    assert (done.status, words in done.err, list(tmp_path.iterdir())) == (2, True, [boards])


def test_unproven_rows_give_status_4_in_every_run(taquin, tmp_path):
    source = write_boards(tmp_path / "boards", seeded_boards(5, 5, 2))
    for _ in range(2):
        assert taquin("batch", source, "--out", tmp_path / "out.csv", "--optimal", "--time", 0).status == 4


def test_standard_input_can_be_resumed_too(daemon, taquin, boards, tmp_path):
    assert run(daemon.env, "batch", "-", "--out", tmp_path / "out.csv", stdin=boards.read_bytes()).status == 0
    assert "5 were there already" in taquin("batch", boards, "--out", tmp_path / "out.csv").out


def test_a_terminal_shows_a_bar(daemon, tmp_path):
    source = write_boards(tmp_path / "boards", seeded_boards(5, 5, 200))
    with Terminal(daemon.env, "batch", str(source), "--out", str(tmp_path / "out.csv"), "--time", "0.05") as terminal:
        terminal.expect(r"\d+ done.*\d+%")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "007", "1/2", "TRUE", "Mar 1"])
def test_copied_text_stays_text_in_a_spreadsheet(text):
    line = format_for(Path("out.csv"), {}).write(
        {"index": 1, "title": text, "error": InvalidBoardError(text).to_wire()}
    )
    (cells,) = csv.reader(line.splitlines())
    assert cells[1] == cells[-1] == "'" + text.replace("\t", " ").replace("\r", " ")


@pytest.mark.parametrize(
    "bad",
    [b"[", b"[1 2 3 4 0 6 7 5 8", b"1 2 3 4 0 6 7 5 \xff8", b"1 2 3 4\x000 6 7 5 8", b"1" * 4_100_000, b"1 2 3"],
    ids=["bracket", "open board", "byte", "nul", "long", "short"],
)
def test_one_bad_line_costs_one_row_that_names_it(taquin, tmp_path, bad):
    lines = [b"1 2 3 4 0 6 7 5 8"] * 20
    lines[10] = bad
    (tmp_path / "boards").write_bytes(b"\n".join(lines))
    done = taquin("batch", tmp_path / "boards", "--out", tmp_path / "out.csv")
    rows = table(tmp_path / "out.csv")
    assert [row["length"] for row in rows] == ["2"] * 10 + [""] + ["2"] * 9
    assert rows[10]["message"].startswith("line 11: ") and not rows[10]["message"].startswith("line 11: '")
    assert (done.status, "board 11 (line 11)" in done.err) == (2, True)


@EXTENSIONS
@pytest.mark.parametrize("kept", [4, 5])
def test_rows_of_workers_that_died_are_solved_again_and_no_others(taquin, boards, tmp_path, extension, kept):
    out = tmp_path / f"out{extension}"
    taquin("batch", boards, "--out", out)
    lengths, header = [row["length"] for row in table(out)], extension == ".csv"
    lines = out.read_bytes().splitlines(keepends=True)[: header + kept]
    died = {"index": 1, "error": InternalError("workers died", stop="worker_lost").to_wire()}
    lines[header] = format_for(out, {}).write(died).encode()
    lines[header + 2] = b"worker_lost".join(lines[header + 2].rsplit(b"optimal", 1))
    out.write_bytes(b"".join(lines))
    done = taquin("batch", boards, "--out", out)
    assert (done.status, f"{kept - 2} were there already" in done.out) == (0, True)
    assert [(row["length"], row["stop"]) for row in table(out)] == [(length, "optimal") for length in lengths]
    assert out.read_bytes().splitlines(keepends=True)[header + 1 : header + 4 : 2] == lines[header + 1 : header + 4 : 2]


def test_excel_gets_a_byte_order_mark_and_no_cell_that_it_would_cut(taquin, tmp_path):
    source, out = write_boards(tmp_path / "boards", seeded_boards(26, 26, 1)), tmp_path / "out.csv"
    arguments = "batch", source, "--out", out, "--solver", "rows", "--excel"
    assert taquin(*arguments).status == 0
    assert out.read_bytes().startswith(b"\xef\xbb\xbfindex,")
    [row] = table(out)
    assert row["moves"] == "see out.csv.cells/1-moves.txt"
    assert taquin("verify", source, tmp_path / row["moves"][4:]).out == f"solved in {int(row['length']):,} moves\n"
    assert "1 were there already" in taquin(*arguments).out
    assert "--excel" in taquin(*arguments[:-1]).err


def test_a_missing_dask_is_explained(taquin, boards, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "dask", None)
    monkeypatch.delitem(sys.modules, "taquin.daemon.cluster.connection", raising=False)
    done = taquin("batch", boards, "--out", tmp_path / "out.csv", "--cluster", "local")
    assert (done.status, "pip install '.[cluster]'" in done.err) == (3, True)
