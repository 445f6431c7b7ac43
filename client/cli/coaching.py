"""How a review is shown: a summary, the marked moves, and a chart of the moves remaining."""

import math
import shutil
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from taquin.client.cli import output
from taquin.client.cli.report import NOTATION_WORDS
from taquin.protocol.metric import Metric

_RED, _RESET = "\x1b[1;31m", "\x1b[0m"
_WIDEST, _CHART_LINES = 80, 6


def print_review(review: dict[str, Any]) -> None:
    """The wire's result, with the user's names for the tiles."""
    is_terminal, unit = output.is_terminal(sys.stdout), Metric(review["metric"]).unit
    width = min(shutil.get_terminal_size().columns, _WIDEST) if is_terminal else _WIDEST
    if not review["warm"]:
        output.note("taquin: warning: the solvers were still compiling or loading, so this review is rough")
    print(summary(review))
    if review["length"]:
        key = f"; each ? is a {unit} wasted, and a better one follows in brackets" * bool(review["mistakes"])
        blocks = " \N{LOWER HALF BLOCK}\N{FULL BLOCK}" if is_terminal else " .#"
        print(f"\n{NOTATION_WORDS[review['notation']].capitalize()}{key}:", *_marked_moves(review, width), sep="\n")
        print(f"\n{unit.capitalize()}s remaining:", *_chart(review["remaining"], width, blocks), sep="\n")
    if review["best"]["length"]:
        moves = review["best"]["moves"]
        if review["notation"] == "cells":
            moves = [moves[at : at + 2] for at in range(0, len(moves), 2)]
        print(f"\nPar: {moves if isinstance(moves, str) else ' '.join(map(_word, moves))}")


def summary(review: dict[str, Any]) -> str:
    unit, left = Metric(review["metric"]).unit, review["remaining"][-1]
    played = output.counted(review["length"], unit)
    outcome = f"Solved in {played}" if review["solved"] else f"Left after {played}, with {left} to go"
    mistakes = output.counted(len(review["mistakes"]), "mistake")
    flawless = "nothing wasted" if review["proven"] else "no waste found"
    waste = f"{mistakes} wasted {review['excess']}" if review["excess"] else flawless
    par = f"{'' if review['best']['optimal'] else 'at most '}{review['best']['length']}"
    return f"{outcome}. Par is {par}; {waste} ({'proven' if review['proven'] else 'not all proven'})."


def notes(review: dict[str, Any]) -> dict[int, str]:
    """Each mistake in words, by its index."""
    return {
        one["at"]: f"{one['at'] + 1}. {_word(review['played'][one['at']])} wasted {one['cost']}"
        + ("" if one["better"] is None else f": {_word(one['better'])} was better")
        for one in review["mistakes"]
    }


def _word(move: object) -> str:
    return ">".join(map(str, move)) if isinstance(move, list) else str(move)


def _marked_moves(review: dict[str, Any], width: int) -> Iterator[str]:
    """Each line begins with the number of its first move."""
    mistakes, margin = {one["at"]: one for one in review["mistakes"]}, len(str(review["length"])) + 1
    has_colour, line, used = output.has_colour(sys.stdout), "", width
    for at, word in enumerate(map(_word, review["played"])):
        if mistake := mistakes.get(at):
            word += "?" * mistake["cost"] + ("" if mistake["better"] is None else f"({_word(mistake['better'])})")
        if used + 1 + len(word) >= width:
            yield from [line] * (at > 0)
            line, used = f"{at + 1:>{margin}}.", margin + 1
        line += f" {_RED}{word}{_RESET}" if mistake and has_colour else f" {word}"
        used += 1 + len(word)
    yield line


def _chart(remaining: Sequence[int], width: int, blocks: str) -> Iterator[str]:
    """`blocks` are an empty cell, a half-full one and a full one."""
    highest = max(*remaining, 1)
    margin, lines = len(str(highest)) + 1, min(_CHART_LINES, highest)
    columns = max(min(width - margin - 3, 2 * len(remaining)), 2)
    columns = len(remaining) if len(remaining) < columns < 2 * len(remaining) else columns
    starts = [column * len(remaining) // columns for column in range(columns + 1)]
    values = [max(remaining[start : max(stop, start + 1)]) for start, stop in pairwise(starts)]
    halves = [math.ceil(2 * lines * value / highest) for value in values]
    for line in reversed(range(lines)):
        label = highest if line == lines - 1 else ""
        yield f"{label:>{margin}} |" + "".join(blocks[min(max(half - 2 * line, 0), 2)] for half in halves).rstrip()
    yield f"{0:>{margin}} +{'-' * columns}"
    yield f"{'':>{margin}}  0{len(remaining) - 1:>{columns - 1}}"
