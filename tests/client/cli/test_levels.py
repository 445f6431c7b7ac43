from itertools import pairwise

import pytest

from taquin.client import Client, InvalidParamsError


def levels(taquin, *arguments):
    return taquin("scramble", *arguments, "--seed", 1, "--format", "json").json


def test_levels_rise_evenly_and_each_has_its_par_and_its_seed(taquin, daemon):
    dealt = levels(taquin, "4x4", "--levels", 30, "--distance", "5..45")
    pars = [level["par"] for level in dealt]
    assert [level["level"] for level in dealt] == list(range(1, 31)) and (pars[0], pars[-1]) == (5, 45)
    assert {after - before for before, after in pairwise(pars)} == {1, 2}
    with Client(daemon.endpoint) as client:
        for level in dealt:
            assert client.solve(level["board"], optimal=True).length == level["par"] == level["distance"]
            assert client.scramble(4, 4, seed=level["seed"], distance=level["par"]).board == level["board"]


def test_no_level_comes_twice_though_a_count_still_repeats(taquin):
    def different(*flags):
        return len({str(one["board"]) for one in levels(taquin, "3x3", "--distance", 3, *flags)})

    assert (different("--count", 5), different("--levels", 5), different("--levels", 8)) == (3, 5, 8)


def test_a_seed_gives_the_same_levels_in_every_release(taquin):
    dealt = levels(taquin, "3x3", "--levels", 14, "--distance", "1..3")
    assert [level["par"] for level in dealt] == [1] * 2 + [2] * 4 + [3] * 8  # all the boards that there are
    assert {level["seed"] for level in dealt} == {4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 16, 17, 49, 351}


def test_boards_that_look_alike_are_one_level(taquin):
    flags = "2x2", "--alike", "1,2,3", "--distance", "1..2"
    assert len(levels(taquin, *flags, "--levels", 3)) == 3
    assert "only 3 different boards" in taquin("scramble", *flags, "--levels", 4).err


def test_levels_as_text_are_read_back(taquin, tmp_path):
    text = taquin("scramble", "3x3", "--levels", 3, "--distance", "4..12", "--metric", "multi").out
    assert text.startswith("# level 1, par 4\n")
    (tmp_path / "levels.txt").write_text(text, encoding="utf-8")
    solved = taquin("solve", tmp_path / "levels.txt", "--metric", "multi", "--optimal", "--format", "json").json
    assert [solution["length"] for solution in solved] == [4, 8, 12]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--levels 3", "needs a range"),
        ("--levels 3 --count 2 --distance 4..9", "not allowed with"),
        ("--distance 9..4", "the lesser number first"),
        ("--distance 4..", "not a whole number"),
        ("--levels 3 --distance 20..40", "more than 31 moves"),
        ("--levels 15 --distance 1..3", "only 14 different boards"),
    ],
)
def test_levels_that_cannot_be_dealt_are_refused(taquin, flags, words):
    done = taquin("scramble", "3x3", *flags.split())
    assert (done.status, done.out) == (2, "") and words in done.err


def test_a_range_gives_each_distance_that_the_puzzle_has(daemon):
    with Client(daemon.endpoint) as client:
        drawn = [client.scramble(2, 2, seed=seed, distance=(3, 50)) for seed in range(30)]
        assert {one.distance for one in drawn} == {3, 4, 5, 6}
        assert all(client.scramble(2, 2, seed=one.seed, distance=one.distance).board == one.board for one in drawn)
        pinned = [client.scramble(3, 3, seed=seed, distance=[25, 90]).distance for seed in (1, 2, 3)]
        assert pinned == [25, 28, 31]
        for span in ([7, 9], [4, 3], [1], [1, 2, 3], [-1, 2], [1, 2.5], [1, None], [True, 2]):
            with pytest.raises(InvalidParamsError, match="distance"):
                client.scramble(2, 2, distance=span)
