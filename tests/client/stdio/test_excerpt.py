import os
import random

import pytest

from taquin.client.stdio._excerpt import faults_after_edit
from taquin.client.stdio._reading import Reading
from taquin.client.stdio._text import Position, Text

CASES = int(os.environ.get("TAQUIN_FUZZ_CASES", 20))
BOARDS = 52
FORMS = {
    "lines": ("", "{0} {1} {2} {3} {4} {5} {6} {7} {8}\n"),
    "ids": ("# taquin: goal=blank-first\n", "{n} {0} {1} {2} {3} {4} {5} {6} {7} {8}\n"),
    "slashes": ("", "level {n}: {0} {1} {2}/{3} {4} {5}/{6} {7} {8}\r\n"),
    "grids": ("", "{0} {1} {2}\n{3} {4} {5}\n{6} {7} {8}\n\n"),
    "contest": (f"{BOARDS}\n", "3\n{0} {1} {2}\n{3} {4} {5}\n{6} {7} {8}\n"),
    "rules": ("", "# taquin: goal={goal}\n[[{0}, {1}, {2}], [{3}, {4}, {5}], [{6}, {7}, {8}]]\n"),
    "table": ("id,rows,cols,tiles\n", "b{n},3,3,{0} {1} {2} {3} {4} {5} {6} {7} {8}\n"),
}
LINES = ["", "1 2/3 0", "# taquin: blank=8", "goal", "3x4"]
TYPED = [*["", "1", "77", " ", "x"] * 3, *'\n[]"#,/', *(f"\n{line}\n" for line in LINES)]


def read(text, puzzles):
    reading = Reading(text.lines, puzzles)
    list(reading.steps())
    return reading


def messages(faults):
    return {span: fault.message for span, fault in faults.items()}


@pytest.mark.parametrize("form", FORMS)
def test_an_excerpt_gives_the_faults_of_the_whole(form):
    rng, (head, board), trusted = random.Random(form), FORMS[form], 0
    goals = ["snail", "blank-last"]
    boards = (board.format(*rng.sample(range(9), 9), n=n + 101, goal=goals[n % 2]) for n in range(BOARDS))
    text = Text.of(head + "".join(boards))
    old = read(text, {})
    for _ in range(CASES):
        line = rng.choice([rng.randrange(len(text.lines)), rng.randrange(-4, 4) % len(text.lines)])
        start = Position(line, rng.randrange(len(text.lines[line]) + 1))
        end = rng.choice([start, Position(line, start.character + 1), Position(line + 1, start.character)])
        new = text.edited(start, end, typed := rng.choice(TYPED))
        if (faults := faults_after_edit(old, new.lines)) is not None:
            assert messages(faults) == messages(read(new, old.puzzles).faults), (start, end, typed)
            trusted += 1
    assert trusted > CASES / 5
