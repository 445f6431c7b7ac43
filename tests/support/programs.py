"""The outside programs that some tests need."""

import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from pathlib import Path

import pytest

from taquin.client.system import PYTHON, PYTHON_ENV

ROOT = Path(__file__).parents[2]


def require(found, what):
    """Skip the test if something is missing, or fail it where nothing may be skipped."""
    if not found:
        give_up = pytest.fail if os.environ.get("TAQUIN_REQUIRE_EXAMPLES") else pytest.skip
        give_up(f"{what} is missing: .ci/install-examples installs it")
    return found


def program(name):
    return require(shutil.which(name), f"the program {name}")


def node_with(folder, package):
    require((ROOT / folder / "node_modules" / package).is_dir(), f"the npm package {package} in {folder}")
    return program("node")


def with_taquin_command(env):
    """`env`, with this interpreter's `taquin` first on its PATH, whether or not its venv is active."""
    return {**env, "PATH": f"{sysconfig.get_path('scripts')}{os.pathsep}{env['PATH']}"}


def output_of(command, env, **options):
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=150, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def running(command, env, **options):
    if command[0] == sys.executable:
        command, env = [PYTHON, *command[1:]], {**(env or os.environ), **PYTHON_ENV}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()
