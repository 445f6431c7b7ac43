"""Runs the steps of the container recipe in docs/daemon.md, on this install."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.programs import ROOT, with_taquin_command
from support.puzzles import CACHE_DIR

pytestmark = [pytest.mark.unix, pytest.mark.skipif(sys.platform != "linux", reason="the recipe is for Linux")]

PAGE = (ROOT / "docs" / "daemon.md").read_text(encoding="utf-8")
STEPS = dict(line.split(" ", 1) for line in re.search(r"```dockerfile\n(.*?)```", PAGE, re.DOTALL)[1].splitlines())
BOARD = "5 1 7 3/9 2 11 4/13 6 15 8/0 10 14 12"


def unprivileged():
    """Root keeps its id, since its Python may be out of others' reach, but loses all that makes it root."""
    return ["setpriv", "--bounding-set=-all"] if os.getuid() == 0 else []


def contents(cache):
    return {(path, path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in (cache, *cache.rglob("*"))}


@pytest.fixture(scope="module")
def image(daemon):
    """The environment, once the cache is baked. The shared daemon has compiled the kernels, which saves time."""
    with tempfile.TemporaryDirectory(prefix="taquin-test-", dir="/tmp") as folder:
        cache = Path(folder, "cache")
        shutil.copytree(CACHE_DIR / "kernels", cache / "kernels")
        env = {name: value for name, value in os.environ.items() if not name.startswith("TAQUIN_")}
        env = with_taquin_command(env | {STEPS["ENV"].partition("=")[0]: str(cache), "XDG_RUNTIME_DIR": folder})
        subprocess.run(STEPS["RUN"], shell=True, env=env, check=True, umask=0o022)
        read_only = ["chown", "-R", STEPS["USER"]] if os.getuid() == 0 else ["chmod", "-R", "a-w"]
        subprocess.run([*read_only, cache], check=True)  # for root it is another's, as it is for the image's user
        yield env


@contextmanager
def container(env):
    """Gives a function that runs a command beside the daemon."""

    def run(command):
        assert process.poll() is None
        return subprocess.run([*unprivileged(), "sh", "-c", command], env=env, capture_output=True, text=True)

    with subprocess.Popen([*unprivileged(), *json.loads(STEPS["CMD"])], env=env) as process:
        try:
            yield run
        finally:
            process.terminate()


def test_the_container_gets_ready_and_proves_without_writing(image):
    cache = Path(image["TAQUIN_CACHE_DIR"])
    before = contents(cache)
    with container(image) as run:
        assert run(f"touch {cache}/kernels/new").returncode
        while run(STEPS["HEALTHCHECK"].removeprefix("CMD ")).returncode:
            time.sleep(0.2)
        solution = json.loads(run(f"taquin solve '{BOARD}' --optimal --format json").stdout)
        assert (solution["optimal"], solution.get("warnings", [])) == (True, [])
        other_size = run("taquin daemon status --ready 4x4 --ready 6x6")
        assert (other_size.returncode, other_size.stdout, "not prepared for 6x6" in other_size.stderr) == (4, "", True)
        assert not list(cache.parent.glob("taquin-*/**/*.kernel"))

        metrics = run("taquin daemon status --format prometheus").stdout.splitlines()
        samples = dict(line.split(" ") for line in metrics if not line.startswith("#"))
        assert samples['taquin_ready{size="4x4"}'] == "1"
        assert samples["taquin_warnings"] == "0"
        assert int(samples["taquin_requests_total"]) > int(samples['taquin_latency_seconds_count{method="solve"}']) > 0
        assert float(samples['taquin_latency_seconds{method="solve",quantile="0.99"}']) > 0
    assert contents(cache) == before


def test_on_another_processor_it_compiles_afresh_and_says_why(image):
    with container(image | {"NUMBA_CPU_NAME": "generic"}) as run:
        while "another processor" not in (status := run("taquin daemon status").stdout):
            time.sleep(0.2)
        assert "cannot be written" in status
