"""What stands around a board is understood or refused: sizes, lengths, moves, goals and rules. And where it stands."""

import pytest

from taquin.protocol.errors import TaquinError
from taquin.protocol.text import Settings, Span, read_boards
from taquin.protocol.text.brackets import Brackets
from taquin.protocol.text.moves import plain_moves

EIGHT = [[1, 2, 3], [4, 0, 6], [7, 5, 8]]
GRID, LINE, SLASHES = "1 2 3\n4 0 6\n7 5 8\n", "1 2 3 4 0 6 7 5 8", "1 2 3/4 0 6/7 5 8"
SIXTEEN = [*range(1, 15), 0, 15]
COMMAS = ",".join(map(str, SIXTEEN))
WIDE = [SIXTEEN[:8], SIXTEEN[8:]]


def read(text, **flags):
    results = read_boards([text], Settings(**flags))
    return [result if isinstance(result, TaquinError) else result.params() for result in results]


@pytest.mark.parametrize(
    ("text", "board"),
    [
        (f"8x2:{COMMAS}", WIDE),
        ("3x2:1,2,3,4,0,5", [[1, 2, 3], [4, 0, 5]]),
        (f"2x8 {COMMAS}", WIDE),
        (f"2x8\nlevel one\n{COMMAS}", WIDE),
        (f"width: 8\nheight: 2\ntiles: {COMMAS}", WIDE),
        (f'{{"size": "2x8", "tiles": [{COMMAS}]}}', WIDE),
        (f"width\theight\ttiles\n8\t2\t{COMMAS}", WIDE),
        ("3/1/2/0", [[3], [1], [2], [0]]),
        ("1\n0", [[0]]),
        ("3 3\nstart:\n" + GRID, EIGHT),
        ("8\n-1\n" + GRID, EIGHT),
        (LINE + " 2", EIGHT),
        ("17 " + LINE + " 22", EIGHT),
        ("0 1 2 3 4 5 6 7 8 57", [[0, 1, 2], [3, 4, 5], [6, 7, 8]]),
        (GRID.replace("\n", "<br>\n"), EIGHT),
        ("<table><tr><td>1</td><td>2</td></tr>\n<tr><td></td><td>3</td></tr></table>", [[1, 2], [0, 3]]),
        ("; 4 1 3\n; 7 2 6\n; 5 0 8\n" + GRID, EIGHT),
        ("# goal: blank-last\nblank: 4\n" + GRID, EIGHT),
    ],
)
def test_understood(text, board):
    assert read(text) == [{"board": board}]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (f"8x2: {COMMAS}", 0, "--size"),
        (f"4x3:{COMMAS}", 0, "has 16 cells"),
        (f"# 2x8\n{COMMAS}", 0, "--size"),
        (f"{COMMAS}\n2 rows, 8 columns", 1, "--size"),
        (f"width: 8\n{COMMAS}", 0, "--size"),
        (f"3x3:{COMMAS}", 0, "has 16 cells"),
        (f"w=8 h=2\n{COMMAS}", 0, "--size"),
        (f"2*8\n{COMMAS}", 0, "--size"),
        (f"{COMMAS} (2x8)", 0, "--size"),
        ("8 is the blank\n0 1 2/3 8 5/6 4 7", 0, "--blank"),
        ("locked: 1\n" + GRID, 0, "not applied"),
        ("# alike = 1,2\n" + GRID, 0, "not applied"),
        ("# goal: 012345678\n" + GRID, 0, "not applied"),
        ("# goal: 1 2 3/? ? ?/? ? ?\n" + GRID, 0, "not applied"),
        (GRID + "# Goal\n# 0 1 2\n# 3 4 5\n# 6 7 8", 6, "not applied"),
        (f'{{"start": {EIGHT}, "end": [[0, 1, 2], [3, 4, 5], [6, 7, 8]]}}', 0, "not applied"),
        (f'{{"board": {EIGHT}, "walls": [1]}}', 0, "not applied"),
        ("8\n4\n" + GRID, 0, "neither"),
        ("8 " + LINE, 0, "an id"),
        ("GAME :7:Fifteen\nDESC :17:1,2,3,4,0,6,7,5,8\nMOVE :4:M0,2", 1, "saved game"),
        ("(define (p)\n  ; 1 2\n  ; 3 0\n  (free c4))", 0, "no board"),
        ("1 2 3\n4 0 6\n7 5 8!", 2, "'8!'"),
        ("[[1,] 2, 3], [4, 0, 6], [7, 5, 8]]", 0, "never opened"),
        (f"{EIGHT} goal: snail", 0, "not applied"),
        ("7 8 6x\n1 2 3\n4 5 0", 0, "'6x'"),
        ("blank: 8\n0 1 2\n3 8 5\n6 4 7", 0, "--blank"),
        ("# goal: snail\n" + GRID, 0, "not applied"),
        (GRID + "The goal is blank-first", 3, "not applied"),
        (f'{{"start": {EIGHT}, "target": [[0, 1, 2], [3, 4, 5], [6, 7, 8]]}}', 0, "--own-rules"),
        (f"start = {EIGHT}; goal = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]", 0, "goal"),
        (f"id,tiles,locked\na,{LINE},1", 1, "--own-rules"),
        ("# taquin: goal=spiral\n" + GRID, 0, "goal must be"),
        ("# taquin: metric=clicks\n" + GRID, 0, "single or multi"),
        ("# taquin: gaol=snail\n" + GRID, 0, "gaol"),
        ("# taquin: locked=9\n" + GRID, 0, "tile 9"),
        (GRID + "# taquin: goal=snail", 3, "boards below it"),
        ("1 2 3\n4 5 0\n6 7 \ufffd8", 2, "UTF-8"),
        ("[[6, 7, 8],\n[1, 2, 3],\n[4, 5, 0]", 0, "never closed"),
    ],
)
def test_refused_with_its_line(text, line, words):
    [error] = read(text)
    assert (words in error.message, error.data["line"]) == (True, line)


@pytest.mark.parametrize("title", ["Goal\n", "# goal state\n", "target: ", "The desired configuration is:\n"])
def test_a_drawn_goal_is_never_passed_over(title):
    start, goal = f"start\n{GRID}", f"{title}0 1 2/3 4 5/6 7 8\n"
    assert all("draws a goal" in error.message for error in read(start + goal) + read(goal + start))
    assert len([*filter(None, (result["board"] for result in read(start + goal, goal="blank-first")))]) == 2
    assert read(goal) == [{"board": [[0, 1, 2], [3, 4, 5], [6, 7, 8]]}]


def test_a_tables_values_are_read_as_a_spreadsheet_writes_them_and_checked():
    table = "rows;cols;tiles;metric\n2,00E+00;3.0;1 2 3 4 0 5;MULTI\n2;3;1 2 3 4 0 5;clicks"
    good, bad = read(table, own_rules=True)
    assert good == {"board": [[1, 2, 3], [4, 0, 5]], "metric": "multi"}
    assert ("single or multi" in bad.message, bad.data["line"]) == (True, 2)


def test_the_lines_of_a_list_tell_an_id_from_a_length():
    other = "4 1 3 7 2 5 0 8 6"
    assert read(f"8 {LINE}\n11 {other}")[0] == {"board": EIGHT}
    assert read(f"1 2 3 4 5 6 7 0 8 1\n{other} 16")[0] == {"board": [[1, 2, 3], [4, 5, 6], [7, 0, 8]]}


@pytest.mark.parametrize(
    "game",
    [
        GRID + "DR",
        GRID + "\nd r\n",
        GRID + "down\nright\n",
        GRID + "2\nDR",
        GRID + "Moves: Down, Right",
        GRID + "['Down', 'Right']",
        GRID + "2 moves, optimal\nDR",
        *(GRID + moves for moves in ("D, R.", "`DR`", "1. down\n2. right", "**Moves (2):** DR", "DR (2 moves)")),
        *(f"{board} DR" for board in (LINE, SLASHES + " ->", "123406758", "ABC/D.F/GEH:")),
        f"{EIGHT} D1R1",
        f"3.210\n2\n0.623\n\n{SLASHES}\n\nDR",
        f'{{"board": {EIGHT}, "moves": "DR"}}',
    ],
)
def test_a_board_and_its_moves(game):
    [written] = read_boards([game])
    assert written.board.to_rows() == EIGHT
    assert plain_moves(written.moves).upper().replace(" ", "").replace("1", "") == "DR"


def test_moves_with_a_slip_are_kept_for_their_reader_to_name_it():
    [written] = read_boards([GRID + "UDUD\nUD?DR"])
    assert written.moves == "UDUD\nUD?DR"


def test_moves_are_no_titles_and_titles_no_moves():
    results = read_boards([f"L1\n{GRID}L2\n{GRID}DR\n{GRID}"])
    assert [(each.title, each.moves) for each in results] == [("L1", None), ("L2", "DR"), (None, None)]
    with pytest.raises(TaquinError, match="says 3, but there are 2"):
        plain_moves("3\nDR")


def test_a_comment_line_sets_the_rules_below_it_and_flags_win():
    text = (
        f"{LINE}\n# taquin: goal=1 2 3/8 0 4/7 6 5 metric=multi alike=4,5 alike=6,7\n{LINE}\n//taquin: locked=1\n{LINE}"
    )
    plain, ruled, locked = read(text)
    assert plain == {"board": EIGHT}
    assert ruled == plain | {"goal": [[1, 2, 3], [8, 0, 4], [7, 6, 5]], "metric": "multi", "alike": [[4, 5], [6, 7]]}
    assert locked == plain | {"locked": [1]}
    assert read(text, goal="snail")[1]["goal"] == "snail"


@pytest.mark.parametrize(
    "lines",
    [
        "# taquin: metric=multi\n# taquin: locked=1",
        "## Taquin: Metric = Multi, locked = 1  # for clicks",
        "# taquin metric=multi locked=1;;;",
        "; taquin: metric=multi locked=1",
        "# taquin: goal=snail\n\n> taquin: metric=multi locked=1",
    ],
)
def test_rules_as_people_type_them(lines):
    assert read(f"{lines}\n{GRID}") == [{"board": EIGHT, "metric": "multi", "locked": [1]}]


@pytest.mark.parametrize(
    ("text", "flags", "params"),
    [
        ("= 2 3\n4 0 6\n7 5 8", {"wall": "="}, {"board": EIGHT, "locked": [1]}),
        ("# # #\n4 0 6\n7 5 8", {"wall": "#"}, {"board": EIGHT, "locked": [1, 2, 3]}),
        ("# taquin: wall==\n=23/4_6/758", {}, {"board": EIGHT, "locked": [1]}),
        ("ABC/D.F/GEH", {"locked": "a", "alike": "D,E/F,."},
         {"board": EIGHT, "locked": [1], "alike": [[4, 5], [6, 0]]}),
        (GRID, {"goal": "1 2 3\n? ? ?\n? ? ?"}, {"board": EIGHT, "goal": [[1, 2, 3], [-1] * 3, [-1] * 3]}),
        ("1 1\n0 2\n2 .", {"goal": "1 1/2 2/0 0"},
         {"board": [[1, 1], [0, 2], [2, 0]], "goal": [[1, 1], [2, 2], [0, 0]]}),
        *((text, {"goal": "RRR/BBB/..."},
           {"board": [[0, 0, 0], [2, 2, 2], [1, 1, 1]], "goal": [[2, 2, 2], [1, 1, 1], [0, 0, 0]]})
          for text in ("...\nRRR\nBBB", "- - -\nR R R\nB B B", "one: .../RRR/BBB")),
        ("1212\n1212\n3333\n4440", {"goal": "1111/2222/3333/4440"},
         {"board": [[1, 2, 1, 2]] * 2 + [[3] * 4, [4, 4, 4, 0]], "goal": [[1] * 4, [2] * 4, [3] * 4, [4, 4, 4, 0]]}),
        ("R B R\nB . =", {"goal": "R R ?/B ? =", "wall": "="},
         {"board": [[2, 1, 2], [1, 0, 3]], "goal": [[2, 2, -1], [1, -1, 3]], "locked": [3]}),
        (f"tiles\tgoal\tlocked\talike\tmetric\n{LINE}\tsnail\t1 2\t4 5/6 7\tmulti", {"own_rules": True},
         {"board": EIGHT, "goal": "snail", "locked": [1, 2], "alike": [[4, 5], [6, 7]], "metric": "multi"}),
        ('{"board": [[1, 1, 1, 1], [1, 0, 1, 2]], "goal": [[1, 1, 1, 1], [1, 1, 0, 2]]}', {"own_rules": True},
         {"board": [[1, 1, 1, 1], [1, 0, 1, 2]], "goal": [[1, 1, 1, 1], [1, 1, 0, 2]]}),
    ],
)  # fmt: skip
def test_other_rules(text, flags, params):
    assert read(text, **flags) == [params]
    assert read(f"{text}\n\n{text}", **flags) == [params] * 2


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        "\U0001f9e9 one: " + SLASHES,
        "\x1b[1m1\x1b[0m\u200b 2 3\r\n4 0 6\r7 5 8",
        "7 " + LINE,
        "123\n406\n758",
        ",0,1,2\n0,1,2,3\n1,4,0,6\n2,7,5,8",
        '{"id": 1,\n "board": [[1, 2, 3],\n  [4, 0, 6], [7, 5, 8]]}',
        '["1 2 3\\n4 0 6\\n7 5 8"]',
        'id,tiles\n1,"1 2 3\n4 0 6\n7 5 8"',
    ],
)
def test_each_tile_and_each_fault_has_its_place(text):
    def at(text, span):
        return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")[span.line][span.column : span.end_column]

    [written] = read_boards([text])
    assert [at(text, span) for span in written.tile_spans()] == LINE.split()
    before, _, after = text.rpartition("8")
    [error] = read_boards([bad := f"{before}5{after}"])
    if text != "7 " + LINE:  # with a slip in it, nothing shows that the 7 is an id
        assert (Span.of(error), error.data["row"], error.data["col"]) == (written.tile_spans()[-1], 2, 2)
        assert at(bad, Span.of(error)) == "5"


def test_boards_and_faults_have_their_spans():
    first, error, last = read_boards([f"{GRID}\n1 2 3/4 0/7 5 8  # short\n{EIGHT}"])
    assert (first.span, Span.of(error), last.span) == ((0, 0, 2, 5), (4, 6, 4, 9), (5, 0, 5, 33))


@pytest.mark.parametrize("strays", [["["], ["{"], ["[" + LINE], ["[", "]"], ["["] * 12, ['("']])
def test_stray_brackets_cost_their_own_lines(strays):
    results = read("".join(f"{LINE}\n" * 3 + f"{stray}\n" for stray in strays) + LINE)
    assert [isinstance(each, TaquinError) for each in results] == [False, False, False, True] * len(strays) + [False]


def test_lines_under_many_stray_brackets_are_read_at_most_twice(monkeypatch):
    added, add = [], Brackets.add
    monkeypatch.setattr(Brackets, "add", lambda self, line: add(self, added.append(line) or line))
    results = read(f"[\n{EIGHT}\n{EIGHT}\n" * 20)
    assert [getattr(each, "message", each) for each in results] == [
        "a bracket is never closed",
        {"board": EIGHT},
        {"board": EIGHT},
    ] * 20
    assert len(added) <= 2 * 60


@pytest.mark.parametrize("bad", [f'"b,{LINE}', "b,", "[", "b,1 2"])
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_line_in_a_table_costs_its_own_row(bad, place):
    results = read("id,tiles\n" + f"a,{LINE}\n" * place + f"{bad}\nc,{LINE}\nd,{LINE}")
    assert [isinstance(each, TaquinError) for each in results] == [False] * place + [True, False, False]
