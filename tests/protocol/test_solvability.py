import os
import random
from collections import Counter
from itertools import permutations

import pytest

from support.rules import random_case, reachable, shortest, small_case
from taquin.protocol.classes import BLANK, WALL, ClassedBoard
from taquin.protocol.errors import TooLargeError
from taquin.protocol.scramble.walk import Random
from taquin.protocol.shuffling import shuffle_solved
from taquin.protocol.solvability import find_obstacle, is_decided

CASES = int(os.environ.get("TAQUIN_FUZZ_CASES", "400"))
MARKS = {"#": WALL, "?": -1, ".": BLANK}


def classed(tiles, wanted, like_blank=BLANK):
    """Rows of letters for classes, `#` for a wall, `.` for a blank and `?` for an open cell."""
    rows = tiles.split("/")
    classes = [
        tuple(MARKS.get(mark, ord(mark) - ord("a") + 1) for mark in text.replace("/", "")) for text in (tiles, wanted)
    ]
    return ClassedBoard(len(rows), len(rows[0]), *classes, like_blank)


def check_against_search(board):
    obstacle, is_solvable = find_obstacle(board), shortest(board) is not None
    if is_decided(board):
        assert (obstacle is None) == is_solvable, board
    else:
        assert board.tiles.count(BLANK) > 1
        assert WALL in board.tiles
        assert obstacle is None or not is_solvable, board
    return obstacle


def test_agrees_with_breadth_first_search_under_every_combination_of_rules():
    for seed in range(CASES):
        check_against_search(small_case(seed, most_states=1000).board)


def test_agrees_with_it_where_two_tiles_of_a_solvable_board_with_walls_are_swapped():
    causes = set()
    for seed in range(CASES):
        rng = random.Random(seed)
        rules = {"locked", *rng.sample(["alike", "alike-blank", "open", "", ""], 2)}
        board = small_case(seed, rules, [(2, 4), (3, 3), (3, 4), (2, 6), (4, 4)], most_states=700).board
        tiles = list(board.tiles)
        first, second = rng.sample([cell for cell, tile in enumerate(tiles) if tile != WALL], 2)
        tiles[first], tiles[second] = tiles[second], tiles[first]
        if BLANK not in (tiles[first], tiles[second]):
            obstacle = check_against_search(board._replace(tiles=tuple(tiles)))
            causes.add(obstacle and obstacle.cause)
    assert causes == {None, "cut_off", "line", "ring", "parity"}


@pytest.mark.parametrize(
    ("tiles", "wanted", "cause", "words"),
    [
        ("b#c/#ad/ef.", "a#c/#bd/ef.", "cut_off", "tile 10 at row 2, column 2 is cut off from row 1, column 1"),
        ("cab/##d/#e./#fg", "dab/##c/#e./#fg", "cut_off", "tile 30 at row 1, column 1 is cut off from row 2, column 3"),
        ("a#./b#c", ".#a/b#c", "cut_off", "the blank at row 1, column 3 is cut off from row 1, column 1"),
        ("bac/d#e/fg.", "abc/d#e/fg.", "ring", "can only turn, and its tiles are out of order: 20, 40, 60, 70, 50,"),
        ("b..a", "ab..", "line", "cannot pass each other, and these are out of order: 20, 10"),
        ("bac/de.", "abc/de?", "parity", "one swap of two tiles away from a board that can"),
        ("bac#/def.", "abc#/def.", "parity", "The swap must be among the tiles 20, 10, 30, 40, 50"),
    ],
)
def test_the_error_names_the_cause_in_the_callers_numbers(tiles, wanted, cause, words):
    board = classed(tiles, wanted)
    error = find_obstacle(board).error([10 * tile for tile in board.tiles], board.cols)
    assert error.data["cause"] == cause
    assert words in error.message


def test_each_block_has_a_parity_of_its_own():
    assert find_obstacle(classed("bac#hgi/def.jkl", "abc#ghi/def.jkl")).cause == "parity"
    assert find_obstacle(classed("bca#ghi/def.jkl", "abc#ghi/def.jkl")) is None


def test_walls_have_a_limit_on_size_and_open_boards_have_none():
    rng = random.Random(0)
    assert find_obstacle(random_case(rng, 100, 100, {"alike", "open", "blanks"}).board) is None
    find_obstacle(random_case(rng, 16, 16, {"locked"}).board)
    with pytest.raises(TooLargeError, match="17x16, but one with walls can have at most 256 cells"):
        find_obstacle(random_case(rng, 17, 16, {"locked"}).board)


def deal(solved, seed):
    sources = shuffle_solved(solved, Random(str(seed)))
    assert sorted(sources) == list(range(len(sources)))
    return solved._replace(tiles=tuple(solved.tiles[source] for source in sources))


@pytest.mark.parametrize("cells_dealt", [0, 1500])
def test_shuffled_boards_are_solvable(cells_dealt, monkeypatch):
    monkeypatch.setattr("taquin.protocol.shuffling._CELLS_DEALT", cells_dealt)
    for seed in range(CASES // 3):
        board = small_case(seed, most_states=500).board
        for tiles, *_ in reachable(board):
            if (solved := board._replace(tiles=tiles)).is_solved:
                dealt = deal(solved, seed)
                assert [tile == WALL for tile in dealt.tiles] == [tile == WALL for tile in tiles]
                assert shortest(dealt) is not None, solved
                break


@pytest.mark.parametrize(
    ("tiles", "wanted", "cells_dealt"),
    [("ab#/cd.", "ab#/cd.", 0), ("aa#/bb.", "aa#/bb.", 0), ("ab#/c..", "ab#/c..", 0), ("ab#/cd.", "a?#/???", 1500)],
)
def test_every_solvable_board_is_dealt_about_as_often(tiles, wanted, cells_dealt, monkeypatch):
    monkeypatch.setattr("taquin.protocol.shuffling._CELLS_DEALT", cells_dealt)
    solved = classed(tiles, wanted)
    boards = {solved._replace(tiles=tiles) for tiles in permutations(solved.tiles) if tiles[2] == WALL}
    solvable = {board for board in boards if shortest(board) is not None}
    counts = Counter(deal(solved, seed) for seed in range(15 * len(solvable)))
    assert set(counts) == solvable
    assert sum((count - 15) ** 2 / 15 for count in counts.values()) < 2 * len(solvable)


def test_a_seed_always_deals_the_same_board_between_walls(monkeypatch):
    monkeypatch.setattr("taquin.protocol.shuffling._CELLS_DEALT", 0)
    solved = classed("abc#de/f#ghij/klm#n.", "abc#de/f#ghij/klm#n.")
    assert deal(solved, 1).tiles == (0, 3, 13, -2, 10, 4, 2, -2, 12, 7, 8, 9, 1, 6, 11, -2, 14, 5)
