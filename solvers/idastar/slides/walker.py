"""What both kernels for slides share."""

import numpy as np

from taquin.solvers.idastar.driver import Walker
from taquin.solvers.idastar.tasks import Deepen
from taquin.solvers.idastar.tree import LINK, new_tree, root_link
from taquin.solvers.model.paths import slides_to_letters
from taquin.solvers.model.task import Context

# Alternating between the axes leaves next to nothing for an automaton to prune.
_NO_MOVES = np.zeros((0, 4), np.int32), np.zeros((0, 4), np.int16)


class SlideWalker(Walker):
    def __init__(self, task: Deepen, context: Context) -> None:
        self._task, self._context, self._blank = task, context, context.problem.blank

    def moves(self, path: str) -> str | None:
        return slides_to_letters(self._context.problem.shape, self._blank, [ord(digit) - ord("0") for digit in path])

    def _make_tree(self, depth: int, breadth: int, words: int) -> None:
        self.tree = new_tree(self._task.span, (depth, breadth, words), _NO_MOVES, self._context.memory)
        self.tree.nodes[0, LINK] = root_link(self._blank)
