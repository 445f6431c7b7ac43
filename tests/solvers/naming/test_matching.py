import random
from itertools import permutations

from support.rules import random_case
from taquin.protocol.classes import BLANK
from taquin.protocol.pausing import complete
from taquin.protocol.solvability import find_obstacle
from taquin.solvers.naming.matching import _assign
from taquin.solvers.naming.namings import count_namings, every_naming


def test_the_assignment_is_the_cheapest():
    rng = random.Random(0)
    for _ in range(200):
        rows = rng.randint(1, 4)
        costs = [[rng.randrange(9) for _ in range(5)] for _ in range(rows)]
        owners = _assign(costs)
        assert sorted(owners.values()) == list(range(rows))
        least = min(sum(map(list.__getitem__, costs, columns)) for columns in permutations(range(5), rows))
        assert sum(costs[row][column] for column, row in owners.items()) == least


def test_every_naming_is_listed_once_if_it_is_solvable():
    for seed in range(30):
        board = random_case(random.Random(seed), 2, 3, {"alike", "repeats"}).board
        own_cells = tuple(BLANK if wanted == BLANK else cell + 1 for cell, wanted in enumerate(board.wanted))
        solvable = {
            homes
            for homes in permutations(range(6))
            if all(map(board.accepts, homes, board.tiles))
            and not find_obstacle(board._replace(tiles=tuple(own_cells[home] for home in homes), wanted=own_cells))
        }
        listed = [naming.destinations for naming in complete(every_naming(board))]
        assert sorted(listed) == sorted(solvable)
        assert count_namings(board, 1000) == len(listed)
