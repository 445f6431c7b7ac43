"""Solve a file of boards into a file of results, one row a board. Run again after any interruption, it does only what
is missing.

Exit status, the highest of all rows: 0 solved, 1 unsolvable, 2 bad input, 3 failure, 4 not proven with --optimal,
or not found."""

import argparse
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from taquin.client import Client
from taquin.client.cli import clustering, flags, output
from taquin.client.cli.batch import results, source
from taquin.client.cli.batch.formats import Row, summary_of
from taquin.client.cli.batch.tally import Tally
from taquin.client.cli.inputs import Puzzle, name_tiles, read_puzzles, read_sized_goal
from taquin.client.cli.live import LiveLine
from taquin.client.cli.naming import renamed
from taquin.protocol.errors import DaemonError, InvalidBoardError, NotFoundError, TaquinError, UnsolvableError
from taquin.protocol.requests import read_solve
from taquin.protocol.results import Progress

if TYPE_CHECKING:
    from taquin.daemon.cluster.connection import Cluster

EXAMPLES = """
taquin batch boards.txt --out results.csv --time 0.1
taquin batch boards.txt --out results.jsonl --optimal --tier best
taquin batch boards.txt --out results.jsonl --optimal --cluster tcp://scheduler:8786
"""

Item: TypeAlias = dict[str, Any] | TaquinError  # a solve's parameters or its reply; or an error in their place

_ERRORS_SHOWN = 5
_PROGRESS_SECONDS = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the boards, or - for standard input")
    parser.add_argument("--out", type=Path, required=True, metavar="RESULTS", help="a .jsonl or .csv file")
    flags.add_board(parser)
    flags.add_search(parser)
    flags.add_notation(group := parser.add_argument_group("output"))
    group.add_argument("--excel", action="store_true", help="write the .csv so that Excel opens it whole")
    clustering.add_arguments(parser)
    flags.add_connection(parser)
    parser.set_defaults(priority="background")


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    began, tally = time.perf_counter(), Tally(args)
    with (
        clustering.connect(args.cluster, args) as cluster,
        source.opened(args.file) as boards,
        results.opened(args.out, boards.sha256, source.settings_of(args)) as rows,
    ):
        try:
            with LiveLine("batch") as line:
                lost = set()
                for summary in rows.existing():
                    if summary.is_lost:
                        lost.add(summary.number)
                    else:
                        tally.add(summary)
                earlier, numbered = tally.rows, enumerate(read_puzzles([boards.path], args), 1)
                missing = (each for each in numbered if each[0] > earlier + len(lost) or each[0] in lost)
                _Run(args, rows, tally, line, boards.lines).solve(missing, cluster)
        except (KeyboardInterrupt, DaemonError):
            output.note(f"taquin: {args.out} keeps the rows so far: the same command goes on from there")
            raise
    resumed = f"; {earlier:,} were there already" if earlier else ""
    print(f"{tally.summary()}{resumed}; {output.duration(time.perf_counter() - began)}")
    return tally.status


def _check_flags(args: argparse.Namespace) -> None:
    """Refuse once what would be wrong with every board."""
    with suppress(InvalidBoardError):  # that may depend on the board's size
        read_sized_goal(argparse.Namespace(**vars(args) | {"locked": None, "alike": None}), args.size)
    plain = argparse.Namespace(**vars(args) | dict.fromkeys(("known", "goal", "locked", "alike")))
    read_solve(flags.solve_params(plain, read_sized_goal(plain, (2, 2))))


def _kind(puzzle: Puzzle) -> tuple[object, ...]:
    """Puzzles of one kind need the same kernels and tables."""
    goal = puzzle.goal
    home = None if goal.walls or goal.open_cells else goal.blank
    return goal.rows, goal.cols, puzzle.metric, goal.is_plain, bool(goal.walls), goal.has_several_blanks, home


class _Run:
    """Solves the boards that have no row yet, or one that was lost."""

    def __init__(self, args: argparse.Namespace, rows: results.Results, tally: Tally, line: LiveLine, lines: int):
        self._args, self._rows, self._tally, self._line, self._lines = args, rows, tally, line, max(lines, 1)
        self._sent: deque[tuple[int, Puzzle | None]] = deque()
        self._progress = Progress(phase="starting")
        self._first: tuple[float, float] | None = None  # the time and the fraction of this run's first row
        self._shown_at = 0.0
        self._errors = 0
        self._notes: set[str] = set()

    def solve(self, missing: Iterator[tuple[int, Puzzle | TaquinError]], cluster: "Cluster | None") -> None:
        if (first := next(missing, None)) is None:
            return
        items = starmap(self._item, chain([first], missing))
        if cluster:
            from taquin.daemon.cluster.batches import solve_many

            self._write(solve_many(cluster, items, self._show_wait))
        else:
            with flags.connect(self._args) as client:
                self._write(client.request_solves(self._prepared(client, items)))

    def _item(self, index: int, puzzle: Puzzle | TaquinError) -> Item:
        self._sent.append((index, puzzle if isinstance(puzzle, Puzzle) else None))
        try:
            return puzzle if isinstance(puzzle, TaquinError) else flags.solve_params(self._args, puzzle)
        except TaquinError as error:
            return error

    def _prepared(self, client: Client, items: Iterator[Item]) -> Iterator[Item]:
        """Waits for each shape's kernels and tables, so that the first rows are as good as the last."""
        args, ready = self._args, set()
        is_needed = args.time != 0 and args.solver not in ("rows", "fringe")
        for item in items:
            _, puzzle = self._sent[-1]
            if is_needed and puzzle and (kind := _kind(puzzle)) not in ready:
                ready.add(kind)
                params = {"tier": args.tier, **flags.sized_params(puzzle)}
                try:
                    client.request("prepare", params, self._line.show_progress)
                except NotFoundError as error:
                    self._note_once(f"warning: {error.message}")
            yield item

    def _write(self, outcomes: Iterator[Item]) -> None:
        for outcome in outcomes:
            index, puzzle = self._sent.popleft()
            row: Row = {"index": index}
            if puzzle and puzzle.moves:
                self._note_once("the moves under the boards are left aside")
            if puzzle and puzzle.title:
                row["title"] = puzzle.title
            if isinstance(outcome, TaquinError):
                if puzzle and isinstance(outcome, UnsolvableError):
                    name_tiles(outcome, puzzle.labels)
                row["error"] = outcome.to_wire()
                self._note_error(index, outcome)
            else:
                row |= renamed(outcome, puzzle) if puzzle else outcome
            self._rows.write(row)
            self._tally.add(summary_of(row))
            if puzzle and time.perf_counter() - self._shown_at > _PROGRESS_SECONDS:
                self._show_progress(min(puzzle.line / self._lines, 1.0))

    def _show_progress(self, fraction: float) -> None:
        """It goes by the input's lines: counting the boards beforehand would take as long as solving small ones."""
        now = self._shown_at = time.perf_counter()
        began, done_then = self._first = self._first or (now, fraction)
        eta = (now - began) * (1 - fraction) / (fraction - done_then) if fraction > done_then else None
        self._progress = Progress(phase=f"{self._tally.rows:,} done", fraction=fraction, eta=eta)
        self._line.show_progress(self._progress)

    def _show_wait(self, wait_reason: Progress | None) -> None:
        self._line.show_progress(wait_reason or self._progress)

    def _note_error(self, index: int, error: TaquinError) -> None:
        self._errors += 1
        if self._errors <= _ERRORS_SHOWN:
            place = f" (line {error.data['line']})" if "line" in error.data else ""
            self._note_once(f"board {index}{place}: {error.message}")
        else:
            self._note_once(f"further errors are only in {self._args.out}")

    def _note_once(self, text: str) -> None:
        if text not in self._notes:
            self._notes.add(text)
            with self._line.set_aside():
                output.note(f"taquin: {text}")
