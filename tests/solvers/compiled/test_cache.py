"""The kernel cache, with a tiny package that is copied and edited."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from taquin.solvers.compiled.cache import Entry, KernelCache, NotCompiledError
from taquin.solvers.compiled.fingerprint import fingerprint
from taquin.solvers.compiled.jit import kernel

SOURCE = """
from typing import NamedTuple
import numba
import numpy as np
from taquin.solvers.compiled.jit import step
from taquin.solvers.tables.intrinsics import count_ones, lowest_one

class Pair(NamedTuple):
    left: int
    right: int

FACTOR, TABLE, UNUSED = 3, np.array([1, 2]), 7
SIGNATURE = numba.typeof(Pair(1, 2)), numba.from_dtype(np.dtype([("a", "i4"), ("b", "i4")]))

@step
def inner(x):
    return FACTOR * count_ones(x) + TABLE[0]

def build(offset):
    def entry(pair, record):
        "What it does."
        return inner(pair.left) + offset
    return entry

entry = build(10)
"""


def fingerprint_of(source, path="/one/place.py"):
    module = {"__name__": "example"}
    exec(compile(source, path, "exec"), module)
    return fingerprint(module["entry"], module["SIGNATURE"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 3,", "= 4,"),
        ("= 3,", "= 3.0,"),
        ("[1, 2]", "[1, 3]"),
        ("+ TABLE", "- TABLE"),
        ("count_ones(x)", "lowest_one(x)"),
        ("import count_ones, lowest_one", "import lowest_one as count_ones"),
        ("build(10)", "build(11)"),
        ("left: int\n    right: int", "right: int\n    left: int"),
        ('("a", "i4"), ("b", "i4")', '("b", "i4"), ("a", "i4")'),
    ],
)
def test_whatever_a_kernel_reaches_is_in_its_fingerprint(old, new):
    assert fingerprint_of(SOURCE.replace(old, new)) != fingerprint_of(SOURCE)


def test_nothing_else_is():
    edited = "# a comment\n" + SOURCE.replace(", 7", ", 8").replace("What it does", "Other words")
    assert fingerprint_of(edited, "/another/place.py") == fingerprint_of(SOURCE)


def test_an_object_whose_changes_cannot_be_seen_is_refused():
    with pytest.raises(TypeError, match="cannot tell when that changes"):
        fingerprint_of(SOURCE.replace("= 3,", "= object(),"))


def adder(offset):
    def add(x):
        return x + offset

    return kernel(numba.int64(numba.int64))(add)


def test_kernels_of_one_function_stay_apart_and_a_damaged_one_is_never_run(tmp_path):
    with KernelCache(tmp_path, may_compile=True).in_use():
        adder(1), adder(2)
    with KernelCache(tmp_path, may_compile=False).in_use():
        assert (adder(1)(5), adder(2)(5)) == (6, 7)
        for path in tmp_path.glob("kernels/*.kernel"):
            damaged = np.fromfile(path, np.uint8)
            damaged[len(damaged) // 2] ^= 1
            damaged.tofile(path)
        with pytest.raises(NotCompiledError):
            adder(1)
    with KernelCache(tmp_path, may_compile=True).in_use():
        assert adder(1)(5) == 6


def test_a_moved_install_writes_nothing_and_another_processor_compiles_afresh_and_warns(tmp_path):
    def run_from(folder, **variables):
        script = tmp_path / folder / "tiny.py"
        script.parent.mkdir()
        script.write_text("from taquin.solvers.compiled.jit import kernel\n@kernel('i8(i8)')\ndef f(x): return -x")
        environment = {**os.environ, "TAQUIN_CACHE_DIR": str(tmp_path / "cache"), **variables}
        done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, check=True)
        assert list(script.parent.iterdir()) == [script]
        return done.stderr, {(path, path.stat().st_mtime_ns) for path in tmp_path.glob("cache/kernels/*.kernel")}

    warning, files = run_from("first")
    assert (warning, len(files)) == ("", 1)
    assert run_from("moved") == ("", files)
    warning, both = run_from("elsewhere", NUMBA_CPU_NAME="generic")
    assert "another processor" in warning
    assert files < both


def test_old_versions_are_dropped_but_for_the_newest_few(tmp_path):
    cache, entries = KernelCache(tmp_path, may_compile=True), [Entry("f", f"{age:02}", "cpu") for age in range(11)]
    for age, entry in reversed(list(enumerate(entries))):
        with cache.lock(entry):
            cache.write(entry, b"code")
        os.utime(cache.folder / f"f-{entry.code}-cpu.kernel", (0, 1000 - age))
    assert [cache.read(entry) for entry in entries] == [b"code"] * 8 + [None] * 3
