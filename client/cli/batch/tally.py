"""Counts a batch's rows, for its summary and its exit status."""

import argparse
from collections import Counter

from taquin.client.cli import output
from taquin.client.cli.batch.formats import RowSummary
from taquin.protocol.errors import TaquinError

_WORDS = {
    output.UNSOLVABLE: "unsolvable",
    output.BAD_INPUT: "bad",
    output.FAILURE: "failed",
    output.NOT_FOUND: "with no solution found",
}


class Tally:
    def __init__(self, args: argparse.Namespace) -> None:
        self.rows = 0
        self.status = output.SOLVED
        self.errors: Counter[int] = Counter()  # by exit status
        self._args = args
        self._optimal = self._moves = 0

    def add(self, summary: RowSummary) -> None:
        self.rows += 1
        if summary.error:
            error = TaquinError.from_wire({"code": 0, "message": "", "data": {"kind": summary.error}})
            status = output.exit_status(error)
            self.errors[status] += 1
        else:
            self._optimal += summary.optimal
            self._moves += summary.length
            is_cut_short = (self._args.optimal and not summary.optimal) or (self._args.all and not summary.is_counted)
            status = output.NOT_FOUND if is_cut_short else output.SOLVED
        self.status = max(self.status, status)

    def summary(self) -> str:
        solved = self.rows - self.errors.total()
        mean = f"{self._moves / max(solved, 1):.2f}" + " slides" * (self._args.metric == "multi")
        details = f" ({self._optimal:,} proven shortest, mean length {mean})" if solved else ""
        errors = [f"{count:,} {_WORDS[status]}" for status, count in sorted(self.errors.items())]
        boards = f"{self.rows:,} board{'s' * (self.rows != 1)}"
        return ", ".join([f"{boards}: {solved:,} solved{details}", *errors])
