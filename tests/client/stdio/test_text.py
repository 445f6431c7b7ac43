import random

from support.lsp import edited
from taquin.client.stdio._text import Position, Text

PIECES = ["1", " ", "é", "🧩", "\n", "\r", "\r\n", "\f", "\u2028"]


def test_edits_give_the_editors_text():
    rng, plain, text = random.Random(1), "", Text.of("")
    for _ in range(3000):
        lines = sorted(rng.randrange(len(text.lines)) for _ in range(2))
        places = sorted((line, rng.randrange(5)) for line in (lines[0], min(lines[1], lines[0] + 2)))
        start, end = (text.position(*place) for place in places)
        if rng.random() < 0.1:
            end = {"line": end["line"] + rng.randrange(2), "character": 99}
        new = "".join(rng.choices(PIECES, k=rng.randrange(8)))
        plain = edited(plain, [{"range": {"start": start, "end": end}, "newText": new}])
        text = text.edited(Position(**start), Position(**end), new)
        assert text.lines == Text.of(plain).lines and "".join(text.lines) == plain
