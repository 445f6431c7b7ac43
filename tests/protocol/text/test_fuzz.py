"""Seeded boards in random styles, and damaged text. For a long run: TAQUIN_FUZZ_CASES=200000 pytest THIS_FILE."""

import json
import os
import random
from pathlib import Path

import pytest

from support.puzzles import shuffled_board
from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import GOALS, standard_goal
from taquin.protocol.text import Settings, read_boards

CASES = int(os.environ.get("TAQUIN_FUZZ_CASES", "600"))
SIDES = (2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 9, 10)
SCRAPS = [
    *"0123456789 ,;/|\t\n[]{}()\"'#:=x_.-A\\\x00\u2502\u00b2",
    "\n\n",
    "null",
    "tiles,id\n",
    "3x3",
    '{"board":',
    "1e9",
    *("\n# taquin: goal=", " locked=1", "\nRD2\n", "moves: ", "goal", "?", "3x2:", "<br>", "\x1b[1m", "\v"),
]

pytestmark = pytest.mark.timeout(0 if "TAQUIN_FUZZ_CASES" in os.environ else 180)


def some_board(rng, rows, cols):
    """Boards near a goal are the hard ones: their first rows look like whole boards, headers or row numbers."""
    goal = standard_goal(rng.choice(GOALS), rows, cols)
    if rng.random() < 0.5:
        return shuffled_board(goal, rng.random())
    tiles, first, second = list(goal.tiles), rng.randrange(rows * cols), goal.blank
    tiles[first], tiles[second] = tiles[second], tiles[first]
    return Board(rows, cols, tuple(tiles))


def some_style(rng, rows, cols):
    """A function that writes the n-th board."""
    blank = rng.choice(["0", "0", "0", "x", "_", ".", "-1", "None", str(rows * cols)])
    between = rng.choice([" ", " ", "  ", ",", ", ", ";", "\t", " | "])
    width = rng.choice([0, 3]) if between == " " else 0
    layouts = ["grid", "grid", "grid", "spaced", "slashes", "python", "numpy", "json"]
    layout = rng.choice(layouts + ["line", "column", "numbered"] * (rows == cols))
    bare_size = f"{rows} {cols}\n" * (cols > 2)  # above two columns, it could be a row
    header = rng.choice(
        [
            "",
            "",
            "",
            f"{rows}x{cols}\n",
            "Puzzle {}\n",
            "level {}\n",
            "BOARD\n",
            "Case #{}:\n",
            "# a remark\n",
            bare_size,
        ]
    )
    header = "" if layout in ("numbered", "json") else header
    after = rng.choice(["\n", "\n\n", "\r\n"])

    def write(board, number):
        grid = [[(str(tile) if tile else blank).rjust(width) for tile in row] for row in board.to_rows()]
        lines = [between.join(row) for row in grid]
        text = {
            "grid": "\n".join(lines),
            "spaced": "\n\n".join(lines),
            "slashes": "/".join(lines),
            "line": between.join(lines),
            "numbered": between.join([str(number), *lines]),
            "column": "\n".join(cell for row in grid for cell in row),
            "python": str(board.to_rows()),
            "numpy": "[" + "\n ".join(f"[{' '.join(map(str, row))}]" for row in board.to_rows()) + "]",
            "json": json.dumps({"board": board.to_rows()}, indent=rng.choice([None, 1])),
        }[layout]
        return header.format(number) + text + after

    return write


def test_what_is_written_is_read_back():
    wrong = []
    for seed in range(CASES):
        rng = random.Random(seed)
        rows = rng.choice(SIDES)
        cols = rng.choice([rows, rng.choice(SIDES)])
        boards = [some_board(rng, rows, cols) for _ in range(rng.choice([1, 1, 2, 5]))]
        write = some_style(rng, rows, cols)
        text = "".join(write(board, number) for number, board in enumerate(boards, 1))
        results = [getattr(result, "board", result) for result in read_boards([text])]
        is_ambiguous = len(boards) == 1 and "the first 1 is an id, or the last 1" in str(results[0])
        if results != boards and not is_ambiguous:
            wrong.append(text)
    assert not wrong, (len(wrong), sorted(wrong, key=len)[:12])


def test_a_lost_or_doubled_tile_is_never_passed_over():
    for seed in range(CASES):
        rng = random.Random(seed)
        grid = some_board(rng, rng.randint(3, 5), rng.randint(3, 5)).to_rows()
        row, other = rng.choice(grid), rng.choice(grid)
        place, tile = rng.randrange(len(row)), rng.choice(other)
        if row[place] in (0, tile):
            continue
        row[place : place + 1] = rng.choice([[], [tile], [tile, row[place]]])
        text = rng.choice(["\n", "/"]).join(" ".join(map(str, row)) for row in grid)
        assert any(isinstance(result, InvalidParamsError) for result in read_boards([text])), text


def test_damaged_text_gives_boards_or_errors():
    files = sorted((Path(__file__).parent / "inputs").iterdir())
    samples = [data.decode(json.detect_encoding(data)) for data in map(Path.read_bytes, files)]
    samples += ['{"id": 1, "rows": 2, "cols": 2, "board": [[1, 2], [3, 0]]}', ",0,1\n0,1,2\n1,3,0", "12/3_"]
    for seed in range(CASES):
        rng = random.Random(seed)
        text = "".join(rng.sample(samples, rng.choice([1, 1, 2])))[: rng.choice([8, 40, 1000])]
        for _ in range(rng.choice([1, 2, 10])):
            place = rng.randint(0, len(text))
            text = text[:place] + rng.choice([*SCRAPS, ""]) + text[place + rng.choice([0, 1, 5]) :]
        flags = {
            "size": rng.choice([None, None, (3, 3), (1, 5)]),
            "blank": rng.choice([None, None, None, "8", "#", ""]),
            "wall": rng.choice([None, None, None, "x", "="]),
            "goal": rng.choice([None, None, None, "snail", "1 2 3/? ? ?/? ? ?", "1 1/0 0"]),
            "own_rules": rng.random() < 0.5,
        }
        results = list(read_boards([text], Settings(**flags)))
        assert results, text
        for result in results:
            if isinstance(result, InvalidParamsError):
                assert result.message.isprintable(), text
            else:
                check = Board.of_any_tiles if result.context.goal_cells else Board.from_rows
                assert check(result.board.to_rows()) == result.board, text
                assert len(result.labels) > max(result.board.tiles), text
                assert len(result.tile_spans()) == len(result.board.tiles), text
