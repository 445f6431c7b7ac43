"""Runs the README's examples, and follows the links of every page."""

import re
import shlex
import sys

import pytest

from support.commands import run
from support.programs import ROOT, output_of

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("command", re.findall(r"^taquin (?!play)(.*?) *(?:#.*)?$", README, re.MULTILINE))
def test_command(daemon, command, tmp_path):
    for name in "board.txt", "boards.txt":
        (tmp_path / name).write_text("4 1 3\n7 2 6\n0 5 8\n", encoding="utf-8")
    done = run(daemon.env, *shlex.split(command), cwd=tmp_path)
    assert done.status == 0, done.err


def test_python_example(daemon):
    [code] = re.findall(r"^```python\n(.*?)^```", README, re.MULTILINE | re.DOTALL)
    assert "moves, and at least" in output_of([sys.executable, "-P", "-W", "error", "-c", code], daemon.env)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} == set(re.findall(r"docs/[\w-]+\.md", README))
