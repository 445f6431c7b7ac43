"""A game's positions, and what is known of each one's shortest solution.

Neighbouring positions are one move apart, and every move can be taken back. So a solution of one is a solution of the
other with one move more, and a lower bound of one, less one, is a lower bound of the other.
"""

from collections.abc import Generator
from typing import NamedTuple, TypeAlias

from taquin.protocol.board import Board
from taquin.protocol.errors import InternalError
from taquin.protocol.metric import SELECTOR, Metric
from taquin.protocol.moves import moves_from_clicks
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.model.task import NO_SOLUTION

Click: TypeAlias = tuple[int, int]  # a move that counts one, under any rules: the blank's cell, and the cell clicked

MOVES_A_SLICE = 200
_FINDINGS_A_SLICE = 10
_PLAYER = "known", None


class Game(NamedTuple):
    """Legal moves from a puzzle's board. Position n is the board after n of them."""

    puzzle: Puzzle
    clicks: list[Click]


class Finding(NamedTuple):
    """What searches have shown of one position."""

    lower_bound: int = 0
    length: int = NO_SOLUTION
    moves: str = ""
    credit: tuple[str, str | None] = _PLAYER  # the solver that found the moves, and its heuristic

    def merged(self, other: "Finding") -> "Finding":
        shorter = self if self.length <= other.length else other
        return shorter._replace(lower_bound=max(self.lower_bound, other.lower_bound))


def clicks_of(board: Board, moves: str, metric: Metric) -> list[Click]:
    """The blank's moves, which are taken to be legal."""
    blank, steps, clicks = board.blank, {"U": -board.cols, "D": board.cols, "L": -1, "R": 1}, []
    for piece in metric.pieces(moves):
        if piece[0] not in steps:
            blank, piece = ord(piece[0]) - SELECTOR, piece[1:]
        clicks.append((blank, blank := blank + steps[piece[0]] * len(piece)))
    return clicks


def after_click(board: Board, click: Click) -> Board:
    (blank, clicked), tiles = click, list(board.tiles)
    step = 1 if blank // board.cols == clicked // board.cols else board.cols
    line = slice(min(click), max(click) + 1, step)
    tiles[line] = [*tiles[line][1:], 0] if blank < clicked else [0, *tiles[line][:-1]]
    return Board(board.rows, board.cols, tuple(tiles))


class _Node:
    """A board of the game, however often the game comes by it."""

    __slots__ = ("board", "credit", "exits", "lower_bound", "position", "remaining", "way")

    def __init__(self, board: Board, position: int, *, is_solved: bool) -> None:
        self.board, self.position = board, position
        self.exits: dict[Click, _Node] = {}  # the player's moves, and those that take them back
        self.lower_bound, self.remaining = 0 if is_solved else 1, NO_SOLUTION
        self.way: Click | list[Click] = []  # the exit that its solution takes, or else the whole of that
        self.credit: tuple[str, str | None] = _PLAYER


class Positions:
    """Whatever it is told of one position, it carries over to all the others."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._nodes: list[_Node] = []  # by position

    def play(self, clicks: list[Click]) -> Generator[None, None, None]:
        """Lay out the game. This comes first."""
        puzzle, nodes, board = self._puzzle, self._nodes, self._puzzle.board
        by_board: dict[tuple[int, ...], _Node] = {}
        for position, click in enumerate([None, *clicks]):
            board = after_click(board, click) if click else board
            if (node := by_board.get(board.tiles)) is None:
                node = by_board[board.tiles] = _Node(board, position, is_solved=puzzle.goal.is_met_by(board))
            if click:
                nodes[-1].exits[click], node.exits[click[::-1]] = node, nodes[-1]
            nodes.append(node)
            if (position + 1) % MOVES_A_SLICE == 0:
                yield
        solved = [node for node in by_board.values() if not node.lower_bound]
        for node in solved:
            node.remaining = 0
        self._carry_over(solved)

    def board(self, position: int) -> Board:
        return self._nodes[position].board

    def remaining(self, position: int) -> int:
        return self._nodes[position].remaining

    def lower_bound(self, position: int) -> int:
        return self._nodes[position].lower_bound

    def is_proven(self, position: int) -> bool:
        return self._nodes[position].lower_bound == self._nodes[position].remaining

    def is_open(self, position: int) -> bool:
        """Whether it is worth a search: it is not proven, and the game had not been there before."""
        return self._nodes[position].position == position and not self.is_proven(position)

    def departures(self) -> list[int]:
        """The positions at which a solution leaves the game. All other solutions lead to one of these."""
        return [at for at, node in enumerate(self._nodes) if node.position == at and isinstance(node.way, list)]

    def first_move(self, position: int) -> Click | None:
        """Of its solution."""
        way = self._nodes[position].way
        return next(iter(way), None) if isinstance(way, list) else way

    def finding(self, position: int) -> Finding:
        """All that is known of it. In slides this may be shorter than `remaining`, where two moves become one."""
        start = node = self._nodes[position]
        if start.remaining == NO_SOLUTION:
            return Finding(start.lower_bound)
        clicks = []
        while isinstance(node.way, tuple):
            clicks.append(node.way)
            node = node.exits[node.way]
        clicks += node.way
        if self._puzzle.metric is Metric.MULTI:
            clicks = _fewest_slides(clicks, start.board.cols)
        return Finding(start.lower_bound, len(clicks), moves_from_clicks(start.board, clicks), node.credit)

    def learn(self, findings: dict[int, Finding]) -> Generator[None, None, None]:
        changed = []
        for number, (position, finding) in enumerate(findings.items(), 1):
            changed.append(node := self._nodes[position])
            node.lower_bound = max(node.lower_bound, finding.lower_bound)
            if finding.length < node.remaining:
                changed.append(self._take_solution(node, finding))
            if number % _FINDINGS_A_SLICE == 0:
                yield
        self._carry_over(changed)

    def _take_solution(self, node: _Node, finding: Finding) -> _Node:
        """It goes to the board at which it leaves the game, and so serves all those on the way there."""
        clicks = clicks_of(node.board, finding.moves, self._puzzle.metric)
        shared = 0
        while shared < len(clicks) and clicks[shared] in node.exits:
            node, shared = node.exits[clicks[shared]], shared + 1
        if len(clicks) - shared < node.remaining:
            node.remaining, node.way, node.credit = len(clicks) - shared, clicks[shared:], finding.credit
        return node

    def _carry_over(self, changed: list[_Node]) -> None:
        """Breadth first, and the best first, so that few boards are improved more than once."""
        for source in sorted(changed, key=lambda node: node.remaining):
            for node in (queue := [source]):
                for click, neighbour in node.exits.items():
                    if node.remaining + 1 < neighbour.remaining:
                        neighbour.remaining, neighbour.way = node.remaining + 1, click[::-1]
                        queue.append(neighbour)
        for source in sorted(changed, key=lambda node: -node.lower_bound):
            for node in (queue := [source]):
                if node.lower_bound > node.remaining:
                    raise InternalError(f"a lower bound of {node.lower_bound} exceeds a solution of {node.remaining}")
                for neighbour in node.exits.values():
                    if node.lower_bound - 1 > neighbour.lower_bound:
                        neighbour.lower_bound = node.lower_bound - 1
                        queue.append(neighbour)


def _fewest_slides(clicks: list[Click], cols: int) -> list[Click]:
    """Two slides of one blank along one line are one slide, or none."""
    slides: list[Click] = []
    for blank, clicked in clicks:
        start, end = slides[-1] if slides else (-1, -1)
        goes_on = end == blank and (start // cols == end // cols) == (blank // cols == clicked // cols)
        source = slides.pop()[0] if goes_on else blank
        if source != clicked:
            slides.append((source, clicked))
    return slides
