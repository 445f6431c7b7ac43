"""Boards, goals and moves from arguments, files and standard input."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from string import ascii_uppercase
from typing import Any

from taquin.client import system
from taquin.client.cli import output
from taquin.protocol import rules
from taquin.protocol.board import Board, check_size
from taquin.protocol.errors import InvalidParamsError, TaquinError, TooLargeError, describe
from taquin.protocol.goal import GOALS, Goal
from taquin.protocol.limits import MAX_MESSAGE_BYTES
from taquin.protocol.metric import Metric
from taquin.protocol.text import Cell, Settings, Size, WrittenBoard, read_boards
from taquin.protocol.text.cells import MAX_TEXT_CHARACTERS
from taquin.protocol.text.context import goal_name
from taquin.protocol.text.moves import is_moves, plain_moves
from taquin.protocol.text.reader import only_board
from taquin.protocol.text.rules import in_own_names, read_goal, tile_rules

_LIKE_A_PATH = re.compile(r"^(?:[~.]{0,2}/|[A-Z]:\\)|\.(?:txt|[ct]sv|jsonl?|md|in|dat)$", re.IGNORECASE)
_BINARY = re.compile(r"(?=.*\0).*[\x01-\x06]")


@dataclass(slots=True)
class Puzzle:
    """A board as the user wrote it, and its goal."""

    board: Board
    goal: Goal
    goal_name: str | None
    labels: Sequence[Cell]  # by tile; the blank's comes first
    title: str | None = None
    line: int = 1
    rules: dict[str, Any] = field(default_factory=dict)  # the wire's `goal`, `metric`, `locked` and `alike`, if set
    moves: str | None = None  # those that follow it in its text

    @property
    def metric(self) -> Metric:
        return Metric(self.rules.get("metric", Metric.SINGLE))

    @property
    def is_relabelled(self) -> bool:
        """Whether the user's names for the tiles differ from the wire's numbers."""
        return not isinstance(self.labels, range) and list(self.labels[1:]) != list(range(1, len(self.labels)))

    def require_solvable(self) -> None:
        """No daemon is started for this."""
        with _naming_tiles(self.labels):
            self.goal.require_reachable_from(self.board)


def read_puzzles(sources: Sequence[str], args: argparse.Namespace) -> Iterator[Puzzle | TaquinError]:
    """Each board, or what is wrong with it, as the flags of `add_board` say. Raises if a source cannot be read."""
    settings = read_settings(args)
    for source in _joined(sources):
        yield from _puzzles_in(source, read_lines(source), settings)


def read_one_puzzle(sources: Sequence[str], args: argparse.Namespace) -> Puzzle:
    return _only(read_puzzles(sources, args))


def read_game(sources: Sequence[str], moves: str | None, args: argparse.Namespace) -> tuple[Puzzle | None, str | None]:
    """A board and the moves under it, or moves alone. `moves` is where they are instead, if they are given apart."""
    if moves is not None:
        if moves == "-" and list(sources) in ([], ["-"]):
            raise InvalidParamsError("the board and the moves cannot each be standard input: paste them together")
        return read_one_puzzle(sources, args), read_moves_text(moves)
    first, *others = _joined(sources)
    game = "\n".join(map(read_text, [first, *others]))
    if is_moves(alone := plain_moves(game)):
        return None, alone
    puzzle = _only(_puzzles_in(first, [game], read_settings(args)))
    return puzzle, puzzle.moves and plain_moves(puzzle.moves)


def read_moves_text(source: str) -> str:
    if _LIKE_A_PATH.search(source) and not os.path.exists(source):
        raise InvalidParamsError(f"there is no file {source[:200]!r} to read the moves from")
    return plain_moves(read_text(source))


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


def read_settings(args: argparse.Namespace) -> Settings:
    """From those flags of `add_board` that the command has."""
    given = vars(args)
    goal = args.goal if args.goal is None or goal_name(args.goal) else read_text(args.goal, MAX_TEXT_CHARACTERS)
    if goal == args.goal and _LIKE_A_PATH.search(goal or ""):
        raise InvalidParamsError(f"--goal must be {', '.join(GOALS)}, a board or a file: there is no {describe(goal)}")
    return Settings(
        **{name: given.get(name) for name in ("size", "blank", "wall", "metric")},
        **{name: "/".join(given.get(name) or ()) or None for name in ("locked", "alike")},  # type: ignore[arg-type]
        goal=goal,
        own_rules=given.get("own_rules", False),
    )


def read_sized_goal(args: argparse.Namespace, size: Size | None) -> Puzzle:
    """The goal of a command that has a size and no board, as a solved puzzle."""
    settings = replace(read_settings(args), size=size)
    labels: Sequence[Cell]
    wanted: str | list[list[int]]
    if name := goal_name(settings.goal):
        rows, cols = size or (4, 4)
        check_size(rows, cols)
        wanted, labels, walls = name, range(rows * cols), []
    else:
        written, _ = drawn = read_goal(settings, "--goal")
        rows, cols, wanted, walls = written.board.rows, written.board.cols, drawn.board.to_rows(), written.walls
        labels = _with_spare_tiles(written.labels, rows * cols)
    stated = {"goal": wanted, **tile_rules(labels, settings, walls)}
    with _naming_tiles(labels):
        goal = rules.read_sized_goal(rows, cols, wanted, stated.get("alike"), stated.get("locked"))
    return Puzzle(goal.board, goal, name, labels, rules=stated)


def name_tiles(error: TaquinError, labels: Sequence[Cell]) -> None:
    """In an error about the rules, as the user wrote them."""
    error.message = in_own_names(error.message, labels)
    if "tiles" in error.data:
        error.data["tiles"] = [labels[tile] for tile in error.data["tiles"]]


def read_lines(source: str, longest: int = MAX_TEXT_CHARACTERS) -> Iterator[str]:
    """The lines of standard input for `-`, of the file if there is one of that name, or else of `source` itself.

    What is wrong with a line is left for its reader to find: a longer one is cut just past `longest`.
    """
    if source != "-" and not os.path.exists(source):
        yield source.replace("\\n", "\n")
        return
    name = "standard input" if source == "-" else source
    if source == "-" and output.is_terminal(sys.stdin):
        output.note(f"Type or paste, then press {system.END_OF_INPUT} on an empty line.")
    try:
        with open(0 if source == "-" else source, "rb", closefd=source != "-") as file:
            lines = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")
            for number, line in enumerate(iter(partial(lines.readline, longest + 1), "")):
                if number == 0 and _BINARY.match(line[:100]):
                    raise InvalidParamsError(f'{name} is no text: save it as UTF-8 (in a spreadsheet, as "CSV UTF-8")')
                yield line
                while len(line) > longest and not line.endswith("\n"):
                    line = lines.readline(longest + 1)
    except OSError as error:
        raise InvalidParamsError(f"cannot read {name}: {error.strerror}") from None


def read_text(source: str, limit: int = MAX_MESSAGE_BYTES) -> str:
    lines, room = [], limit
    for line in read_lines(source, longest=limit):
        if (room := room - len(line)) < 0:
            raise TooLargeError(f"{describe(source)} has more than the limit of {limit:,} characters")
        lines.append(line)
    return "".join(lines)


def _with_spare_tiles(labels: Sequence[Cell], cells: int) -> list[Cell]:
    """A goal's labels, and more of their kind for the tiles on its open cells."""
    blank, *named = labels
    has_letters = any(isinstance(label, str) for label in named)
    unused = [letter for letter in ascii_uppercase if letter not in {str(label).upper() for label in named}]
    spare: Sequence[Cell] = unused if has_letters and len(labels) + len(unused) >= cells else range(len(labels), cells)
    return [("_" if has_letters else 0) if blank == "?" else blank, *named, *spare[: max(cells - len(labels), 0)]]


def _joined(sources: Sequence[str]) -> Sequence[str]:
    """Several arguments that name no file are one text."""
    if len(sources) > 1 and not any(map(os.path.exists, sources)) and not any(map(_LIKE_A_PATH.search, sources)):
        return ["\n".join(sources) if " " in sources[0] else " ".join(sources)]
    return sources or ["-"]


def _puzzles_in(source: str, lines: Iterable[str], settings: Settings) -> Iterator[Puzzle | TaquinError]:
    for number, written in enumerate(read_boards(lines, settings)):
        if number == 0 and isinstance(written, TaquinError) and _is_missing_file(source, written):
            raise InvalidParamsError(f"there is no file {source[:200]!r}, and it is no board either")
        try:
            yield _for_people(written) if isinstance(written, TaquinError) else _puzzle(written)
        except InvalidParamsError as error:
            yield _for_people(written.place(error) if isinstance(written, WrittenBoard) else error)


def _puzzle(written: WrittenBoard) -> Puzzle:
    stated = {"goal": GOALS[0], **written.rules}
    with _naming_tiles(written.labels):
        board, goal = rules.read_puzzle(written.board.to_rows(), *map(stated.get, ("goal", "alike", "locked")))
    name = stated["goal"] if isinstance(stated["goal"], str) else None
    line = written.rows[0].source.line.number + 1
    return Puzzle(board, goal, name, written.labels, written.title, line, stated, written.moves)


@contextmanager
def _naming_tiles(labels: Sequence[Cell]) -> Iterator[None]:
    try:
        yield
    except TaquinError as error:
        name_tiles(error, labels)
        raise


def _for_people(error: TaquinError) -> TaquinError:
    """The command line counts lines and columns from 1, as editors show them."""
    place = {name: error.data[name] + 1 for name in ("line", "column") if name in error.data}
    error.data = {name: value for name, value in error.data.items() if not name.startswith("end_")} | place
    return error


def _only(puzzles: Iterator[Puzzle | TaquinError]) -> Puzzle:
    try:
        return only_board(puzzles)
    except InvalidParamsError as error:
        error.message = f"line {line}: {error.message}" if (line := error.data.get("line", 1)) > 1 else error.message
        raise


def _is_missing_file(source: str, error: TaquinError) -> bool:
    """Whether an argument that gave this error as a board was more likely meant as a name."""
    is_bare_word = source.split() == [source] and "line" not in error.data
    return source != "-" and not os.path.exists(source) and (is_bare_word or bool(_LIKE_A_PATH.search(source)))
