import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.puzzles import CACHE_DIR

CHECKOUT = Path(__file__).parents[2]


def figures(command, *flags):
    environment = {**os.environ, "TAQUIN_CACHE_DIR": str(CACHE_DIR)}
    arguments = [sys.executable, "-m", f"benchmarks.{command}", *map(str, flags)]
    printed = subprocess.check_output(arguments, cwd=CHECKOUT, env=environment, text=True)
    return [line.strip("| ").split(" | ") for line in printed.splitlines() if line.startswith("| ")][1:]


def test_a_curve_is_measured_through_a_daemon(tmp_path):
    file = tmp_path / "boards.tsv"
    file.write_text("id\trows\tcols\ttiles\tgoal\toptimal\n1\t3\t3\t4 1 3 7 2 6 0 5 8\tblank-last\t6\n")
    [line] = figures("curve", file, "--only", "idastar", "--limits", 60)
    assert line[:3] + line[4:] == ["`idastar`", "limit 60 s", "1 of 1", "6.0", "1.0000"]


def test_rows_are_picked_by_name():
    lines = figures("load", "--only", "through*", "--count", 50)
    assert [line[0] for line in lines] == ["throughput"] * 2
    assert all(line[2].endswith("(of 50)") for line in lines)


@pytest.mark.parametrize(
    "command", ["coaching", "cold", "editor", "lengths", "latency", "partitions", "proofs", "reading", "rules", "soak"]
)
def test_the_other_commands_start(command):
    assert figures(command, "--help") == []
