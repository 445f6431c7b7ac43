"""Boards and goals from arguments, files and standard input."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice

from taquin.client import system
from taquin.client.cli import output
from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TaquinError, TooLargeError, describe
from taquin.protocol.goal import GOALS, Goal, standard_goal
from taquin.protocol.text import MAX_TEXT_CHARACTERS, Cell, Size, WrittenBoard, read_boards

_LIKE_A_PATH = re.compile(r"^(?:[~.]{0,2}/|[A-Z]:\\)|\.(?:txt|[ct]sv|jsonl?|md|in|dat)$", re.IGNORECASE)


@dataclass(slots=True)
class Puzzle:
    """A board as the user wrote it, and its goal."""

    board: Board
    goal: Goal
    goal_name: str | None
    labels: Sequence[Cell]  # by tile; the blank's comes first
    title: str | None = None
    line: int = 1

    @property
    def goal_param(self) -> str | list[list[int]]:
        return self.goal_name or self.goal.to_rows()

    @property
    def is_relabelled(self) -> bool:
        """Whether the user's names for the tiles differ from the wire's numbers."""
        return not isinstance(self.labels, range) and list(self.labels[1:]) != list(range(1, len(self.labels)))


def read_puzzles(sources: Sequence[str], args: argparse.Namespace) -> Iterator[Puzzle | TaquinError]:
    """Each board, or what is wrong with it, as the flags of `add_board` say. Raises if a source cannot be read."""
    goal_name = standard_goal_name(args.goal)
    goal_lines = () if goal_name else tuple(islice(read_lines(args.goal), 100_000))
    if len(sources) > 1 and not any(map(os.path.exists, sources)) and not any(map(_LIKE_A_PATH.search, sources)):
        sources = ["\n".join(sources) if all(" " in source for source in sources) else " ".join(sources)]
    for source in sources or ["-"]:
        for written in _boards_in(source, args.size, args.blank):
            try:
                if isinstance(written, TaquinError):
                    raise written
                yield _with_goal(written, goal_name, goal_lines, args)
            except TaquinError as error:
                if isinstance(written, WrittenBoard):
                    error.data["line"] = written.line
                yield error


def read_one_puzzle(sources: Sequence[str], args: argparse.Namespace) -> Puzzle:
    first, *others = islice(read_puzzles(sources, args), 2)
    if isinstance(first, TaquinError):
        raise first
    if others:
        raise InvalidParamsError("this command takes one board, but was given several")
    return first


def with_subjects(puzzles: Iterator[Puzzle | TaquinError]) -> Iterator[tuple[str | None, Puzzle | TaquinError]]:
    """Each with the words that tell it from the others, if there are any."""
    first_two = list(islice(puzzles, 2))
    for number, puzzle in enumerate(chain(first_two, puzzles), 1):
        if isinstance(puzzle, TaquinError):
            detail = f"line {puzzle.data['line']}" if "line" in puzzle.data else None
        else:
            detail = puzzle.title if puzzle.title != str(number) else None
        if len(first_two) > 1:
            yield f"board {number} ({detail})" if detail else f"board {number}", puzzle
        else:
            yield detail if isinstance(puzzle, TaquinError) and detail != "line 1" else None, puzzle


def standard_goal_name(goal: str | None) -> str | None:
    """None if `--goal` is a board or a file."""
    name = (goal or GOALS[0]).strip().lower().replace("_", "-")
    return name if name in GOALS else None


def read_sized_goal(goal: str | None, size: Size | None) -> Puzzle:
    """The goal of a command that has a size and no board, as a solved puzzle."""
    if name := standard_goal_name(goal):
        board = standard_goal(name, *(size or (4, 4)))
        return Puzzle(board, board, name, range(len(board.tiles)))
    written = _read_goal(str(goal), tuple(islice(read_lines(str(goal)), 100_000)), size, None)
    return Puzzle(written.board, Goal.of(written.board), None, written.labels)


def read_lines(source: str, longest: int = MAX_TEXT_CHARACTERS) -> Iterator[str]:
    """The lines of standard input for `-`, of the file if there is one of that name, or else of `source` itself."""
    if source != "-" and not os.path.exists(source):
        yield source.replace("\\n", "\n")
        return
    name = "standard input" if source == "-" else source
    if source == "-" and output.is_terminal(sys.stdin):
        output.note(f"Type or paste, then press {system.END_OF_INPUT} on an empty line.")
    try:
        with open(0 if source == "-" else source, "rb", closefd=source != "-") as file:
            text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]))
            for line in iter(partial(text.readline, longest + 1), ""):
                if "\0" in line:
                    raise UnicodeError
                if len(line) > longest:
                    raise TooLargeError(f"{name} has a line of more than {longest:,} characters")
                yield line
    except UnicodeError:
        raise InvalidParamsError(
            f'{name} is not Unicode text: save it as UTF-8 (in a spreadsheet, as "CSV UTF-8")'
        ) from None
    except OSError as error:
        raise InvalidParamsError(f"cannot read {name}: {error.strerror}") from None


def _boards_in(source: str, size: Size | None, blank: str | None) -> Iterator[WrittenBoard | TaquinError]:
    boards = read_boards(read_lines(source), size, blank)
    first = next(boards)
    if isinstance(first, TaquinError) and _is_missing_file(source, first):
        raise InvalidParamsError(f"there is no file {source[:200]!r}, and it is no board either")
    return chain([first], boards)


def _is_missing_file(source: str, error: TaquinError) -> bool:
    """Whether an argument that gave this error as a board was more likely meant as a name."""
    is_bare_word = source.split() == [source] and "line" not in error.data
    return source != "-" and not os.path.exists(source) and (is_bare_word or bool(_LIKE_A_PATH.search(source)))


def _with_goal(written: WrittenBoard, name: str | None, lines: tuple[str, ...], args: argparse.Namespace) -> Puzzle:
    size = written.board.rows, written.board.cols
    if name:
        goal = standard_goal(name, *size)
    else:
        has_blank = args.blank is not None and args.blank in re.split(r"[^\w.#*?-]+", " ".join(lines))
        written_goal = _read_goal(args.goal, lines, size, args.blank if has_blank else None)
        if str([*written_goal.labels[1:]]).lower() != str([*written.labels[1:]]).lower():
            spans = (f"{labels[1]} to {labels[-1]}" for labels in (written_goal.labels, written.labels))
            raise InvalidBoardError("--goal has the tiles {}, but the board has {}".format(*spans))
        goal = Goal.of(written_goal.board)
    if args.goal is None and written.stated_goal and not _means(written.stated_goal, goal):
        raise InvalidParamsError(
            f"the text gives the goal {describe(written.stated_goal)}, but a goal comes only from --goal: pass it there"
        )
    return Puzzle(written.board, goal, name, written.labels, written.title, written.line)


def _means(stated: str, goal: Goal) -> bool:
    if name := standard_goal_name(stated):
        return standard_goal(name, goal.rows, goal.cols) == goal
    written = next(read_boards([stated], (goal.rows, goal.cols)))
    return isinstance(written, WrittenBoard) and written.board == goal


@lru_cache(maxsize=16)
def _read_goal(source: str, lines: tuple[str, ...], size: Size | None, blank: str | None) -> WrittenBoard:
    first, *others = islice(read_boards(lines, size, blank), 2)
    if isinstance(first, TaquinError):
        if _is_missing_file(source, first):
            raise InvalidParamsError(f"--goal must be {', '.join(GOALS)}, a board or a file, not {describe(source)}")
        raise InvalidBoardError(f"in --goal, {first.message.replace('its --size', 'the size wanted')}")
    if others:
        raise InvalidParamsError("--goal must be one board, but holds several")
    return first
