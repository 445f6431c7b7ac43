"""How `solve` prints a board and its solutions."""

import argparse
import shutil
import sys
from typing import Any

from taquin.client.cli import output
from taquin.client.cli.drawing import picture
from taquin.client.cli.inputs import Puzzle
from taquin.client.cli.naming import moves_text, renamed
from taquin.protocol.errors import TaquinError
from taquin.protocol.metric import Metric

_STOPS = {
    "time_limit": "time ran out",
    "cancelled": "interrupted",
    "memory_limit": "memory ran out",
    "worker_lost": "a worker was lost",
    "shutdown": "the daemon was stopped",
}
NOTATION_WORDS = {
    "blank": "the blank moves",
    "tile": "the tiles slide",
    "numbers": "slide the tiles",
    "cells": "each cell to click, and the blank's",
}


class SolveReport:
    """About one board. `subject` tells it from others."""

    def __init__(self, args: argparse.Namespace, puzzle: Puzzle, subject: str | None) -> None:
        self._args, self._puzzle = args, puzzle
        self._prefix = f"{subject}: " if subject else ""
        self._is_for_people = args.format == "text" and output.is_terminal(sys.stdout)

    def print_board(self) -> None:
        """Only for people, and only a board that is alone."""
        if self._is_for_people and not self._prefix:
            puzzle, (columns, lines) = self._puzzle, shutil.get_terminal_size()
            colour = output.has_colour(sys.stdout)
            if drawn := picture(puzzle.board, puzzle.goal, puzzle.labels, (columns, lines - 4), colour=colour):
                print(*drawn, "", sep="\n", flush=True)

    def note_first_answer(self, solution: dict[str, Any]) -> None:
        moves = moves_text(renamed(solution, self._puzzle)["moves"])
        output.note(f"{self._prefix}first answer: {summary(solution)}")
        output.note(moves if len(moves) <= 2000 else f"{moves[:2000]}...")

    def print_improvement(self, solution: dict[str, Any]) -> None:
        solution = renamed(solution, self._puzzle)
        if self._args.format == "json":
            output.print_json(solution)
            return
        weight = f", W {solution['weight']:g}" if solution.get("weight") else ""
        facts = (
            f"{self._prefix}{summary(solution)} ({solution['solver']}{weight}, {output.duration(solution['elapsed'])})"
        )
        print(facts if self._is_for_people else f"{facts}: {moves_text(solution['moves'])}", flush=True)

    def print_result(self, result: dict[str, Any]) -> None:
        result = renamed(result, self._puzzle)
        for warning in result.get("warnings") or ():
            output.note(f"taquin: warning: {warning}")
        if self._args.format == "json":
            output.print_json(result)
            return
        facts = [summary(result), *self._remarks(result)]
        if self._is_for_people and result["length"]:
            facts.append(NOTATION_WORDS[result["notation"]] + ":")
        print(self._prefix + "; ".join(facts))
        for moves in result.get("solutions") or [result["moves"]]:
            print(moves_text(moves))
        if self._args.stats:
            print(_statistics(result))
        sys.stdout.flush()

    def print_failure(self, error: TaquinError) -> None:
        """What a search did before it ended without a solution."""
        if self._args.stats and self._args.format == "text" and "stats" in error.data:
            print(self._prefix + _statistics(error.data), flush=True)

    def _remarks(self, result: dict[str, Any]) -> list[str]:
        stop, target = result["stop"], self._args.target_length
        if self._args.all and result.get("count") is not None:
            first = " or ".join(map(moves_text, result["first_moves"]))
            return [
                output.counted(result["count"], "shortest solution") + (f", beginning with {first}" if first else "")
            ]
        if self._args.all:
            return [f"not all solutions were counted: {_STOPS.get(stop, stop)}"]
        if target is not None and result["lower_bound"] > target:
            return [f"no solution has {output.counted(target, _unit(result))} or fewer"]
        is_as_asked = result["optimal"] or (stop == "time_limit" and not self._args.optimal)
        return [_STOPS[stop]] if stop in _STOPS and not is_as_asked else []


def summary(solution: dict[str, Any]) -> str:
    quality = "optimal" if solution["optimal"] else f"lower bound {solution['lower_bound']}"
    return f"{output.counted(solution['length'], _unit(solution))}, {quality}"


def _unit(solution: dict[str, Any]) -> str:
    return Metric(solution.get("metric", Metric.SINGLE)).unit


def _statistics(result: dict[str, Any]) -> str:
    counts = [f"{name} {count:,}" for name, count in ((result.get("stats") or {}) | result.get("counts", {})).items()]
    names = [f"{name} {result[name]}" for name in ("solver", "heuristic") if result.get(name)]
    bound = [] if "length" in result else [f"lower bound {result['lower_bound']}"]
    return ", ".join([*names, f"time {output.duration(result['elapsed'])}", *counts, *bound, f"stop {result['stop']}"])
