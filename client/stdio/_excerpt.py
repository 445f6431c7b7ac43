"""The faults of a long text after a small edit, from reading only an excerpt around it.

A line can bear on boards far away, as a table's header or a count of boards does. So the excerpt is trusted only if it
read as the whole did before the edit, and if the boards at its edges still do. The whole is read afterwards anyway.
"""

import re
from itertools import compress, count
from operator import ne

from taquin.client.stdio._reading import Entry, Faults, Reading
from taquin.protocol.text import Span
from taquin.protocol.text.context import Context

_LEAST_BOARDS = 50  # fewer are read whole as quickly
_MAX_LINES = 200
_MARGIN = 2  # boards on each side of the edit, and at the head of the text
_COUNT = re.compile(r"^[^\w\n]*+[0-9]++[^\w\n#/]*+(?:(?:#|//).*)?$", re.MULTILINE)
_NAMES_A_LINE = re.compile(r"line [0-9]")


def faults_after_edit(old: Reading, lines: list[str]) -> Faults | None:
    """None unless the excerpt can be trusted."""
    if len(entries := old.entries) < _LEAST_BOARDS:
        return None

    # 1. Find the lines that changed, and the excerpt: `top` to `bottom`, under the head of the text and the rules.
    first, old_end = _changed_lines(old.lines, lines)
    growth = len(lines) - len(old.lines)
    before, after = old.indices(first, old_end - 1)
    is_at_top, is_at_bottom = before <= 2 * _MARGIN, after + _MARGIN >= len(entries)
    top = 0 if is_at_top else entries[before - _MARGIN - 1].span.end_line + 1
    bottom = len(old.lines) if is_at_bottom else entries[after + _MARGIN - 1].span.end_line + 1
    head = [] if is_at_top else old.lines[: entries[_MARGIN - 1].span.end_line + 1]
    if not is_at_top and (rules := entries[before - _MARGIN - 1].written.context.directive) and rules.line >= len(head):
        head.append(old.lines[rules.line])
    changed = "".join(old.lines[first:old_end] + lines[first : old_end + growth])
    if len(head) + bottom - top + max(growth, 0) > _MAX_LINES or len(changed) > 10_000 or _COUNT.search(changed):
        return None

    # 2. Read it as it was and as it is.
    was, now = (_read(head, part, top, old) for part in (old.lines[top:bottom], lines[top : bottom + growth]))
    within = {span: fault for span, fault in old.faults.items() if top <= span.line < bottom}
    boards, new_boards = _gists(was.entries), _gists(now.entries)
    if boards != _gists(old.between(top, bottom - 1)) or _messages(was.faults) != _messages(within):
        return None
    if not (is_at_top or boards[:1] == new_boards[:1]) or not (is_at_bottom or boards[-1:] == new_boards[-1:]):
        return None
    if was.count != now.count and _COUNT.search("".join(lines)):
        return None

    # 3. Put its faults among the others.
    faults = {span: fault for span, fault in old.faults.items() if span.line < top} | now.faults
    faults |= {_moved(span, growth): fault for span, fault in old.faults.items() if span.line >= bottom}
    return None if any(_NAMES_A_LINE.search(fault.message) for fault in faults.values()) else faults


def _changed_lines(old: list[str], new: list[str]) -> tuple[int, int]:
    """Where they start and end in the old text."""
    shared = min(len(old), len(new))
    first = next(compress(count(), map(ne, old, new)), shared)
    same_at_end = next(compress(count(), map(ne, reversed(old), reversed(new))), shared)
    return first, len(old) - min(same_at_end, shared - first)


def _read(head: list[str], part: list[str], top: int, whole: Reading) -> Reading:
    """What is in `part`, with its faults where they stand in the whole."""
    reading = Reading(head + part, whole.puzzles)
    for _ in reading.steps():
        pass
    reading.entries = reading.between(len(head), len(reading.lines))
    shift = top - len(head)
    reading.faults = {_moved(span, shift): fault for span, fault in reading.faults.items() if span.line >= len(head)}
    return reading


def _gists(entries: list[Entry]) -> list[object]:
    """Each board, and all that it hands on to those below it."""
    return [(entry.puzzle, _handed_on(entry.written.context)) for entry in entries]


def _handed_on(context: Context) -> object:
    return context.settings, {key: fact.text for key, fact in context.remarks.items()}, bool(context.record)


def _messages(faults: Faults) -> dict[Span, str]:
    return {span: fault.message for span, fault in faults.items()}


def _moved(span: Span, lines: int) -> Span:
    return Span(span.line + lines, span.column, span.end_line + lines, span.end_column) if lines else span
