"""Each way to write a board, and each mistake, with what the reader must make of it."""

import pytest

from taquin.protocol.errors import TaquinError, TooLargeError
from taquin.protocol.text import Settings, read_boards
from taquin.protocol.text.cells import MAX_TEXT_CHARACTERS

EIGHT = [[1, 2, 3], [4, 0, 6], [7, 5, 8]]
OTHER = [[4, 1, 3], [7, 2, 5], [0, 8, 6]]
WIDE = [[1, 2, 3, 4], [5, 0, 7, 8], [9, 6, 10, 11]]
FIFTEEN = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 0, 15]]
GRID, OTHER_GRID = "1 2 3\n4 0 6\n7 5 8\n", "4 1 3\n7 2 5\n0 8 6\n"
LINE, OTHER_LINE = "1 2 3 4 0 6 7 5 8\n", "4 1 3 7 2 5 0 8 6\n"


def read(text, **flags):
    return [
        result if isinstance(result, TaquinError) else result.board.to_rows()
        for result in read_boards([text], Settings(**flags))
    ]


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        LINE,
        GRID.replace("\n", "\r"),
        GRID.replace("\n", "\r\n\r\n"),
        GRID.replace(" ", "\t"),
        GRID.replace(" ", "\u00a0"),
        GRID.replace(" ", " ; "),
        GRID.replace("\n", " /\n"),
        LINE.replace(" ", "\n"),
        "3\n" + LINE.replace(" ", "\n"),
        "1 2 3\n\n4 0 6\n7 5 8",
        "1 2 3/4 0 6/7 5 8",
        "1,2,3;4,0,6;7,5,8",
        "1 2 3, 4 0 6, 7 5 8",
        "1 2 3 | 4 0 6 | 7 5 8",
        "1,2,3, 4,0,6, 7,5,8",
        "1-2-3-4-0-6-7-5-8",
        "123406758",
        "1234_6758",
        "1234#6758",
        "ABC/D#F/GEH",
        "0 1 2/3 # 5/6 4 7",
        "#12\n123\n406\n758",
        "\f1 2 3\n4   6\n7 5 8",
        "# blank: 0\n0 1 2\n3 x 5\n6 4 7",
        "- easy\n0 1 2\n3 * 5\n6 4 7",
        "123/406/758",
        "123 4x6 758",
        "123\n4.6\n758",
        "123\n4 6\n758",
        "ABC\nD F\nGEH",
        "abc\nd_f\ngeh",
        "A B C\nD X F\nG E H",
        "A B C\nD I F\nG E H",
        "MAP\nABC\nD.F\nGEH",
        "1 2 3\n4   6\n7 5 8",
        "1 2 3\n4 9 6\n7 5 8",
        "1 2 3\n4 99 6\n7 5 8",
        "0 1 2\n3 -1 5\n6 4 7",
        *(
            GRID.replace("0", mark)
            for mark in ("X", "b", "#", "*", "-", "..", "__", "?", "blank", "void", "\u25a1", '""')
        ),
        "1,2,3\n4,,6\n7,5,8",
        "1,2,3,\n4,,6,\n7,5,8",
        ",,,,\n,1,2,3,\n,4,,6,\n,7,5,8,\n,,,,",
        "1,2,3,4,,6,7,5,8",
        '"1";"2";"3"\n"4";"";"6"\n"7";"5";"8"',
        "sep=;\n1;2;3\n4;0;6\n7;5;8",
        "A,B,C\n1,2,3\n4,,6\n7,5,8",
        "col1,col2,col3\n1,2,3\n4,0,6\n7,5,8",
        "0,1,2\n1,2,3\n4,0,6\n7,5,8",
        ",0,1,2\n0,1,2,3\n1,4,0,6\n2,7,5,8",
        ",A,B,C\n1,1,2,3\n2,4,,6\n3,7,5,8",
        "   0  1  2\n0  1  2  3\n1  4  0  6\n2  7  5  8",
        "| 1 | 2 | 3 |\n|---|---|---|\n| 4 |   | 6 |\n| 7 | 5 | 8 |",
        "|   |   |   |\n|:-:|:-:|:-:|\n| 1 | 2 | 3 |\n| 4 | 0 | 6 |\n| 7 | 5 | 8 |",
        "| a | b | c |\n|---|---|---|\n| **1** | 2 | 3 |\n| 4 | | 6 |\n| 7 | 5 | 8 |",
        "## Level 1\n\n```text\n" + GRID + "```\n",
        "┌───┬───┬───┐\n│ 1 │ 2 │ 3 │\n├───┼───┼───┤\n│ 4 │   │ 6 │\n├───┼───┼───┤\n│ 7 │ 5 │ 8 │\n└───┴───┴───┘",
        "[1][2][3]\n[4][ ][6]\n[7][5][8]",
        "\x1b[1m1\x1b[0m 2 3\n4 0 6\n7 5 8\n\x1a",
        "[[1,2,3],[4,0,6],[7,5,8]]",
        "[1, 2, 3]\n[4, 0, 6]\n[7, 5, 8]",
        "[1, 2, 3],\n[4, 0, 6],\n[7, 5, 8]",
        "(1, 2, 3, 4, 0, 6, 7, 5, 8)",
        "[1, 2, 3,\n 4, 0, 6,\n 7, 5, 8]",
        "[1 2 3 4 0 6 7\n 5 8]",
        "start = ((1, 2, 3), (4, None, 6), (7, 5, 8))  # easy",
        "[['1', '2', '3'], ['4', ' ', '6'], ['7', '5', '8']]",
        '["123", "4_6", "758"]',
        '["1 2 3", "4 0 6", "7 5 8"]',
        '"123406758"',
        "[[1 2 3]\n [4 0 6]\n [7 5 8]]",
        "[[1 2 3]\n[4 0 6]\n[7 5 8]]",
        "array([[ 1.,  2.,  3.],\n       [ 4., nan,  6.],\n       [ 7.,  5.,  8.]], dtype=float32)",
        "np.array([1, 2, 3, 4, 0, 6, 7, 5, 8]).reshape(3, 3)",
        "[" + ", ".join(f"np.int64({tile})" for tile in LINE.split()) + "]",
        "\n".join(" ".join(f"{tile:.18e}" for tile in row) for row in EIGHT),
        "[1 2 3; 4 0 6; 7 5 8]",
        "int board[3][3] = {\n  {1, 2, 3}, // top\n  {4, 0, 6},\n  {7, 5, 8}\n};",
        "int[][] tiles = new int[][] {{1, 2, 3}, {4, 0, 6}, {7, 5, 8}};",
        '{"board": [[1, 2, 3], [4, 0, 6], [7, 5, 8]], "seed": 7}',
        '{"name": "a [b", "size": 3, "tiles": "1 2 3 4 0 6 7 5 8", "url": "http://x/#y"}',
        '{"level": {"cells": [1, 2, 3, 4, 0, 6, 7, 5, 8]}}',
        "Row 1: 1 2 3\nRow 2: 4 0 6\nRow 3: 7 5 8",
        "1. 1 2 3\n2. 4 0 6\n3. 7 5 8",
        "# 3 4\n1 2 3 # 1\n# 4 5 6\n4 0 6 # 2\n7 5 8",
        "Start: 1234_6758",
        "seed: 1234567890\n" + GRID,
        LINE.replace("0", "#"),
        "level 1: 1,2,3/4,#,6/7,5,8",
        "Case #1: " + LINE,
        "7) " + LINE,
        "easy " + LINE,
        "3 3 " + LINE,
        "easy 1 2 3/4 0 6/7 5 8",
        "id,tiles\n7," + LINE,
        'id,rows,cols,tiles\n7,3.0,3.0,"' + GRID.strip() + '"',
        *(
            title + "\n" + board
            for title in (
                *("3", "3 3", "3x3", "3 x 3", "8", "9", "1", "1\n3", "3\n3", "3,,", "Size: 3", "N = 3", "Puzzle"),
                *("START", "Puzzle 15", "A 3x3 puzzle", "Board 1 of 3", "Puzzle (22 moves)", "[Level 1]", "Board,,"),
                *("Exported 2024-01-02 12:00:00", "Exported 01/02/2024", "Puzzle\n======", "8-puzzle", "Level 1 2"),
            )
            for board in (GRID, LINE)
        ),
        *("".join(mark + line for line in GRID.splitlines(True)) for mark in ("> ", ">> ", "- ", "* ", "\u2022 ")),
        *(
            around.format(board)
            for around in ("\U0001f9e9: {}", "easy {}", "1. {}", "- {}", "**{}**", "\u00ab{}\u00bb", "Please try {}")
            for board in (LINE.strip(), "1 2 3/4 0 6/7 5 8", "ABC/D.F/GEH", "123406758")
        ),
        "Can you solve 1 2 3/4 0 6/7 5 8 for me?",
        GRID.replace("\n", "\\\n"),
        GRID.replace("0", "[ ]"),
        "".join(f"{tile}\ufe0f\u20e3" if tile in "12345678" else tile for tile in "123\n4\u2b1c6\n758"),
        "123406758,2",
        '{"board": "ABC/D.F/GEH", "end": "2024-01-02 12:00:00"}',
        "| **id** | **start** |\n|--|--|\n| a | 1 2 3/4 0 6/7 5 8 |",
        *(
            title + "\n" + GRID
            for title in ("date: 2024/01/02", "date: 1/2/26", "15/03/2026", "# Taquin: niveau 3", "seed: 902211457")
        ),
        "* Level 1\nA B C\nD . F\nG E H",
        "# blank: 0\n# goal: 1 2 3 ... 0\n" + GRID.replace("0", "x"),
        GRID + "Solved in 2 moves",
        GRID + "0\n",
    ],
)
def test_one_board(text):
    assert read(text) == [EIGHT]


@pytest.mark.parametrize(
    "text",
    [
        GRID + OTHER_GRID,
        GRID + "\n" + OTHER_GRID,
        GRID + "---\n" + OTHER_GRID,
        (GRID + OTHER_GRID).replace("\n", "\n\n"),
        "2\n" + GRID + OTHER_GRID,
        "2\n3\n" + GRID + "3\n" + OTHER_GRID,
        "1\n" + GRID + "2\n" + OTHER_GRID,
        "3 3\n" + GRID + "3 3\n" + OTHER_GRID + "0 0\n",
        LINE + OTHER_LINE,
        LINE + OTHER_GRID,
        GRID + OTHER_LINE,
        "2\n" + LINE + OTHER_LINE,
        "One\n" + LINE + "Two\n" + OTHER_LINE,
        "9 " + LINE + "10 " + OTHER_LINE,
        "8 " + LINE + "9 " + OTHER_LINE,
        "123406758\n413725086",
        "1 1 2 3/4 0 6/7 5 8\n2 4 1 3/7 2 5/0 8 6",
        "1 123406758\n2 413725086",
        GRID + "DAC/GBE/.HF",
        "ABC\nD#F\nGEH\n\nDAC\nGBE\n#HF",
        "3x3-easy\nABC\nD.F\nGEH\n3x3-hard\nDAC\nGBE\n.HF",
        f"{GRID}\nEND\n\nA/B test\n{OTHER_GRID}",
        "3x3\n012\n3-5\n647\n3x3\n302\n614\n-75",
        f"Round 1/2\n{GRID}* Level 9\n{OTHER_GRID}",
        f"8 {LINE}Solved in 2 moves\n\n9 {OTHER_LINE}",
        f"{GRID}\nhard: DAC/GBE/.HF",
        f"{GRID}and then, if you have the time, try this one too {OTHER_LINE}",
        str([EIGHT, OTHER]),
        f"{EIGHT}\n{OTHER}",
        str([[*map(int, LINE.split())], [*map(int, OTHER_LINE.split())]]),
        str({"boards": [{"id": 1, "board": EIGHT}, {"id": 2, "board": OTHER}]}),
        str([LINE.strip(), OTHER_LINE.strip()]),
        '["123406758", "413725086"]',
    ],
)
def test_two_boards(text):
    assert read(text) == [EIGHT, OTHER]


@pytest.mark.parametrize(
    ("text", "flags", "boards"),
    [
        ("1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 0 15", {}, [FIFTEEN]),
        ("A B C D\n1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 0 15", {}, [FIFTEEN]),
        ("1234\n5678\n9ABC\nDE0F", {}, [FIFTEEN]),
        ("123456789abcde_f", {}, [FIFTEEN]),
        ("ABCD\nEFGH\nIJKL\nMN O", {}, [FIFTEEN]),
        (" 1  2  3  4\n 5  6  7  8\n 9 10 11 12\n13 14    15", {}, [FIFTEEN]),
        ("1 2 3 4\n5 6 7 8\n\n9 10 11 12\n13 14 b 15", {}, [FIFTEEN]),
        ("1 2 3 4 5 0 7 8 9 6 10 11", {"size": (3, 4)}, [WIDE]),
        ("1 2 3 4 5 0 7 8\n9 6 10 11", {"size": (3, 4)}, [WIDE]),
        ("3x4\n1 2 3 4 5 0 7 8 9 6 10 11\n1 2 3 4 5 0 7 8 9 6 10 11", {}, [WIDE, WIDE]),
        ('{"width": 4, "height": 3, "tiles": [1, 2, 3, 4, 5, 0, 7, 8, 9, 6, 10, 11]}', {}, [WIDE]),
        ("id\trows\tcols\ttiles\tgoal\n1\t3\t4\t1 2 3 4 5 0 7 8 9 6 10 11\t", {}, [WIDE]),
        ("1 2 3\n4 # 6\n7 5 8", {"blank": "#"}, [EIGHT]),
        ("2 3 4\n5 1 7\n8 6 9", {"blank": "1"}, [EIGHT]),
        ("1 2 3\n4 5 6\n7 8", {}, [[[1, 2, 3], [4, 5, 6], [7, 8, 0]]]),
        ("125\n3x4\n678", {}, [[[1, 2, 5], [3, 0, 4], [6, 7, 8]]]),
        ("1 2 3\n4 0 5\n\n6 7 8\n1 2 3\n4 5 0", {}, [[[1, 2, 3], [4, 0, 5]], [[6, 7, 8], [1, 2, 3], [4, 5, 0]]]),
        ("2 3\n1 0\n4 5\n2 3", {}, [[[1, 0], [4, 5], [2, 3]]]),
        ("2 3\n1 0\n4 5", {}, [[[2, 3], [1, 0], [4, 5]]]),
        ("1 2 3 0\n1 2 0 3", {}, [[[1, 2], [3, 0]], [[1, 2], [0, 3]]]),
        ("1 0 2 3", {"size": (1, 4)}, [[[1, 0, 2, 3]]]),
        ("1 0 2\n0 1 2", {"size": (1, 3)}, [[[1, 0, 2]], [[0, 1, 2]]]),
        ("1x4\n1 0 2 3", {}, [[[1, 0, 2, 3]]]),
        ("3x1\n1\n0\n2", {}, [[[1], [0], [2]]]),
        ("[[1, 0, 2]]", {}, [[[1, 0, 2]]]),
        ('{"board": [[1, 0, 2, 3]]}', {}, [[[1, 0, 2, 3]]]),
        ("0", {}, [[[0]]]),
        ("1 2 3\n4 5 6\n# 7 8", {}, [[[1, 2, 3], [4, 5, 6], [0, 7, 8]]]),
        ("# 1 2\n3 4 5\n6 7 8", {}, [[[0, 1, 2], [3, 4, 5], [6, 7, 8]]]),
        ("a,b\nc,#\n\n#,b\na,c", {}, [[[1, 2], [3, 0]], [[0, 2], [1, 3]]]),
        ("a: 1 2 3 4 # 6 7 5 8\nb: # 1 2 3 4 5 6 7 8", {}, [EIGHT, [[0, 1, 2], [3, 4, 5], [6, 7, 8]]]),
        ("A B\nC E\nD L\nF G\nH I\nJ K\nM .", {}, [[[1, 2], [3, 5], [4, 12], [6, 7], [8, 9], [10, 11], [13, 0]]]),
        ("3,\n1,2\n\n3,1\n2,", {}, [[[3, 0], [1, 2]], [[3, 1], [2, 0]]]),
        ("-1 3\n1 2\n\n1 2\n3 -1", {}, [[[0, 3], [1, 2]], [[1, 2], [3, 0]]]),
        ("1x1\n0", {}, [[[0]]]),
        ("1 3120\n---\n2 3021", {}, [[[3, 1], [2, 0]], [[3, 0], [2, 1]]]),
        ("0*\n21\n\n01\n2*", {}, [[[1, 0], [3, 2]], [[1, 2], [3, 0]]]),
        ("2143/*576", {}, [[[2, 1, 4, 3], [0, 5, 7, 6]]]),
        ("A,B,,C\n1 2/3 0", {}, [[[1, 2], [0, 3]], [[1, 2], [3, 0]]]),
        ("# b\na c\nb c\n# a", {}, [[[0, 2], [1, 3]], [[2, 3], [0, 1]]]),
        ("0 1 2 3 # 5 6 4 7\n# 0 1 2 3 4 5 6 7", {}, [EIGHT, [[0, 1, 2], [3, 4, 5], [6, 7, 8]]]),
        ("1 1 2 3 4 # 6 7 5 8\n2 # 1 2 3 4 5 6 7 8", {}, [EIGHT, [[0, 1, 2], [3, 4, 5], [6, 7, 8]]]),
        (f"1 {LINE}# {OTHER_LINE}3 {LINE.strip()} # 9", {}, [EIGHT, EIGHT]),
        ("\n".join("10123?5647"), {}, [EIGHT]),
        ("# 0 1 2 3 4 5 6 7\n1 2 3 4 5 6 7 8\n9 10 11 12 13 14 0 15", {}, [[[*range(1, 9)], [*range(9, 15), 0, 15]]]),
        ("32/01", {}, [[[3, 2], [0, 1]]]),
        ("Start\n12b3\nStart\n321b", {}, [[[1, 2], [0, 3]], [[3, 2], [1, 0]]]),
        ("- d\nb c\na e", {}, [[[0, 4], [2, 3], [1, 5]]]),
        ("one: # | 0/1 | 2", {}, [[[0, 1], [2, 3]]]),
        ("Board,,\n1 2 3,,\n4 0 6,,\n7 5 8,,", {}, [EIGHT]),
        ("c | a/ | b\n | c/b | a", {}, [[[3, 1], [0, 2]], [[0, 3], [2, 1]]]),
        ("L1\n2301\nL2\n0213\nL3\n3120", {}, [[[2, 3], [0, 1]], [[0, 2], [1, 3]], [[3, 1], [2, 0]]]),
        ("123406758\nDR\n413725086\nUURDRD", {}, [EIGHT, OTHER]),
        ("3 3\na\nb\nc\nd\n0\nf\ng\ne\nh\n" * 2, {}, [EIGHT] * 2),
        ("| 1 | 2 | 3\n| 4 |   | 6\n| 7 | 5 | 8", {}, [EIGHT]),
        ("1 3021\n\nEND", {}, [[[3, 0], [2, 1]]]),
        (" 1; 2\n  ; 3", {}, [[[1, 2], [0, 3]]]),
        ("ce\nd-\nab", {}, [[[3, 5], [4, 0], [1, 2]]]),
        ("#b\ncd\nae", {}, [[[0, 2], [3, 4], [1, 5]]]),
        (";4\n3;5\n2;1", {}, [[[0, 4], [3, 5], [2, 1]]]),
        ("Round 1/2\n1 7 8\n2 6 3\n0 5 4", {}, [[[1, 7, 8], [2, 6, 3], [0, 5, 4]]]),
        ("Round 1/2\n" + "\n".join("123456789ABCDE?F"), {}, [FIFTEEN]),
        ("id,rows,cols,tiles\na,3,1,1 0 2\nb,3,1,0 1 2", {}, [[[1], [0], [2]], [[0], [1], [2]]]),
    ],
)
def test_shapes_and_flags(text, flags, boards):
    assert read(text, **flags) == boards


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("", {}, "no board"),
        ("# nothing\nhello there", {}, "no board"),
        ("1 2 3\n4 0 5\n6 7 5", {}, "tile 5 appears twice"),
        ("3\n1 2 3\n4 0 5\n6 7 5", {}, "tile 5 appears twice"),
        ("1 1 1\n1 1 1\n1 1 0", {}, "If you mean repeated tiles"),
        ("123456788", {}, "there is no blank"),
        ("ABC\nD.F\nGAH", {}, "tile E is missing"),
        ("1 2 3\n4 0 6\n7 0 8", {}, "If you mean several blanks"),
        ("1 2 3\n4 x 6\n7 0 8", {}, "If you mean several blanks"),
        ("1 2 3\n4 5 0\n7 8 6x", {}, "'6x' at row 3, column 3"),
        ("1 2 3\n4 0 6\n7 5 80", {}, "tile 80 at row 3, column 3 is out of range"),
        ("1 2 3\n4 0 6\n7 5.5 8", {}, "'5.5'"),
        ("1 2 3\n4 6\n7 5 8", {}, "row 2 has 2 cells"),
        ("1 2 3\n4 0 5\n6 7", {}, "row 3 has 2 cells"),
        ("1 2\n4 0 6\n7 5 8", {}, "row 1 has 2 cells"),
        ("1 2 3 4\n5 6 7\n9 10 11 12\n13 14 15 0", {}, "row 2 has 3 cells"),
        ("[[1, 2, 3], [4, 0], [7, 5, 8]]", {}, "row 2 has 2 cells"),
        ("1 2 3/4 0/7 5 8", {}, "row 2 has 2 cells"),
        ("4\n" + GRID, {}, "4 is neither"),
        ("3 4\n" + GRID, {}, "3 4 is neither"),
        ("4 1 2 3 0", {}, "--size"),
        ("x\n2\n3\n4\n1", {}, "--size"),
        ("| _ |\n| 2 |\n| 3 |\n| 4 |\n| 1 |", {}, "--size"),
        ("3 4\n1 2 3 4 5 0 7 8 9 6 10 11", {}, "--size 3x4"),
        (LINE, {"size": (2, 3)}, "--size"),
        (GRID, {"size": (1, 9)}, "--size"),
        (GRID, {"blank": "9"}, "--blank"),
        ("[[1, 2], [3, 0]", {}, "never closed"),
        ('{"seed": 3}', {}, 'no "board"'),
        ("[]", {}, "no"),
        ("1 2 3\n4 = 6\n7 0 8", {}, "--wall"),
        ("1,1,1\n2,2,2\n,,", {"goal": "1 1 1/2 2 2/0 0 0"}, "has 6 cells, but its goal has 9"),
    ],
)
def test_mistakes_are_named(text, flags, words):
    [error] = read(text, **flags)
    assert words in error.message


@pytest.mark.parametrize(
    "bad",
    [
        "1 2 3 4 0 6 7 5 5",
        "1 2 3",
        "1 2",
        "42",
        "1",
        "0",
        "no board at all",
        "junk",
        "99 98 97 96 95 94 93 92 91",
        "[1, 2, ]",
    ],
)
def test_a_list_goes_on_past_a_bad_line(bad):
    results = read(LINE + OTHER_LINE + bad + "\n" + LINE + OTHER_LINE)
    assert results.pop(2).data["line"] == 2
    assert results == [EIGHT, OTHER] * 2


@pytest.mark.parametrize("good", [LINE, "123406758\n", f"{EIGHT}\n", f'{{"id": 1, "board": {EIGHT}}}\n'])
@pytest.mark.parametrize("words", ["junk", "no board at all"])
@pytest.mark.parametrize("place", [2, 3])
def test_words_between_the_lines_of_a_list_are_no_title(good, words, place):
    results = read(good * place + words + "\n" + good * (4 - place))
    assert results.pop(place).data["line"] == place
    assert results == [EIGHT] * 4


def test_words_under_a_single_board_are_the_next_ones_title():
    assert read(f"{LINE}Hard ones\n{LINE}{LINE}") == [EIGHT] * 3


def test_words_as_long_as_a_spelled_board_take_no_board_with_them():
    assert read("123406758\n" * 2 + "junk here\n413725086")[3:] == [OTHER]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (LINE, "1 2 3 4 0 6 7 5 5\n"),
        (LINE, "1 2 3 4 0 6 7 5\n"),
        (LINE, "1 2 3\n"),
        ("123406758\n", "123406755\n"),
        ("a: ABC/D.F/GEH\n", "b: ABC/D.F/GE\n"),
        (GRID, "1 2 3\n4 0 6\n7 5 5\n"),
        ("Level one\nA B C\nD . F\nG E H\n", "Level two\nA B C\nD . F\nG A H\n"),
        ("ABC\nD.F\nGEH\n\n", "ABC\nD.F\nGAH\n\n"),
        (GRID + "\n", "1-2-3\n4-0-6\n7-5-8\n\n"),
        (GRID + "\n", "1 2 3\n4 0\n7 5 8\n\n"),
        (f"{EIGHT}\n", f"{str(EIGHT)[:-1]}\n"),
    ],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_bad_board_costs_only_itself(good, bad, place):
    results = read(good * place + bad + good * (2 - place))
    assert isinstance(results.pop(place), TaquinError)
    assert results == [EIGHT] * 2


def test_a_wrong_count_of_boards_is_reported():
    *boards, error = read("5\n" + GRID + OTHER_GRID)
    assert boards == [EIGHT, OTHER]
    assert "5 is neither" in error.message


def test_labels_and_titles_are_kept():
    letters, zero_based, listed = read_boards(
        ["Level \x1b[31mone\x07", "a b", "c .", "", "[0, 1, -1, 2]", "", "7 1 2 3 0"]
    )
    assert (letters.title, [*letters.labels], letters.span.line) == ("Level one", [".", "a", "b", "c"], 1)
    assert [*zero_based.labels] == [-1, 0, 1, 2]
    assert (listed.title, [*listed.labels]) == ("7", [0, 1, 2, 3])


def test_a_table_states_its_goal_without_applying_it():
    [error] = read_boards(["id\ttiles\tgoal", "a\t1 0 2 3\tblank-first"])
    assert "--own-rules" in error.message


def test_reading_is_lazy():
    def endless():
        while True:
            yield LINE

    boards = read_boards(endless())
    assert [next(boards).span.line for _ in range(3)] == [0, 1, 2]


@pytest.mark.parametrize(
    "text",
    [
        " ".join(map(str, range(101 * 101))),
        "\n".join(f"{2 * row} {2 * row + 1}" for row in range(101)),
        "1 " * 100_000,
        "\n".join(map(str, range(21_000))),
        "x" * (MAX_TEXT_CHARACTERS + 1),
        "[" * 1000 + "]" * 1000,
    ],
    ids=["101x101", "101x2", "cells", "column", "characters", "nesting"],
)
def test_limits(text):
    [error] = read(text)
    assert isinstance(error, TooLargeError)
