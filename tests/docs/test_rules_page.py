"""Runs the examples of docs/rules.md."""

import re
import shlex
import sys

import pytest

from support.commands import run
from support.programs import ROOT, output_of

PAGE = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"^\$ taquin (.*)\n((?:[^$`].*\n)+)", PAGE.replace("\\\n", ""), re.MULTILINE)


@pytest.mark.parametrize(("command", "shown"), COMMANDS, ids=range(len(COMMANDS)))
def test_command(daemon, command, shown):
    arguments = shlex.split(command)
    if arguments[0] == "solve":  # however busy the machine is, and whichever shortest solution it finds
        assert run(daemon.env, *arguments, "--optimal").out.splitlines()[0] == shown.splitlines()[0]
    else:
        assert run(daemon.env, *arguments).out == shown


def test_python_example(daemon):
    [code] = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    assert "moves to go" in output_of([sys.executable, "-P", "-W", "error", "-c", code], daemon.env)


def test_every_picture_is_there():
    pictures = {ROOT / "docs" / name for name in re.findall(r"!\[.*\]\((.*)\)", PAGE)}
    assert pictures == set((ROOT / "docs" / "rules").iterdir())
