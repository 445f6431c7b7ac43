"""Boards in brackets, as JSON, Python, NumPy, C, Java, MATLAB and their like write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TypeAlias

from taquin.protocol.errors import InvalidBoardError, TooLargeError, describe
from taquin.protocol.limits import MAX_NESTING
from taquin.protocol.text.cells import MAX_TEXT_CHARACTERS, Heading, Item, Row, is_word, read_cell, repeats, split_row
from taquin.protocol.text.context import GOAL_TITLE, Context, Fact, Facts, field_name
from taquin.protocol.text.source import Piece
from taquin.protocol.text.tiles import spells_board

_CELL = r"(?:-?[0-9][0-9.eE+]*+|[\w.*?-]|None|null|nan)"
# A bracket that holds data, not a remark: then comes the line's end, a bracket, a string, two cells, `1][` or a key.
OPENING = re.compile(
    rf"""[\[({{]\s*+(?:$|[\[({{"']|np\.|{_CELL}[\s,;]++{_CELL}(?!\w)|\w*+ *\] ?\[)|\{{\s*\w++\s*[:=]|^\(\w++ \("""
)
_STRING = r"""(?<!\\)"(?:[^"\\]++|\\.)*"|'[^']*+'"""
_TOKEN = re.compile(
    rf"""(?P<key>{_STRING}|\w++)\ *+[:=]
      | (?:np|numpy)\.(?:u?int|float|str)\w*+\((?P<scalar>[^()\[\]]*+)\)
      | \.reshape\(\(?(?P<reshape>[0-9]{{1,9}},\ ?[0-9]{{1,9}})\)?\)
      | (?:[A-Za-z_][\w.]{{0,40}}+!?(?:\[\]){{0,4}})?(?P<open>[\[({{])
      | (?P<close>[\])}}])
      | (?P<end_of_row>;)
      | (?P<string>{_STRING})
      | (?P<word>[^\s,;\[\](){{}}]++)""",
    re.VERBOSE,
)
_SEVERAL_CELLS = re.compile(r"\S[\s,;/|]++\S|^\w{9,}+$")
_BOARD_KEYS = ("board", "boards", "tiles", "grid", "puzzle", "puzzles", "state", "start", "initial", "scramble")
_MAX_VALUES = 100_000
_TOO_DEEP = f"brackets are nested more than {MAX_NESTING} deep"

_Value: TypeAlias = "Piece | _Group"


@dataclass(slots=True)
class _Group:
    """What stands between two brackets."""

    opening: Piece
    closing: Piece | None = None
    values: list[_Value] = field(default_factory=list)
    named: dict[str, _Value] = field(default_factory=dict)
    row_ends: set[int] = field(default_factory=set)  # how many values came before each `;` or line end
    loose_numbers: int = 0  # among its values, outside quotes


class Brackets:
    """Reads one value, a line at a time."""

    def __init__(self, first: Piece) -> None:
        self._nest = [_Group(first)]
        self._key: str | None = None
        self._settled: dict[str, tuple[int, ...]] = {}
        self._characters = 0
        self.given_up: list[int] = []  # the lines of outer brackets that had too many others open inside them

    @property
    def is_open(self) -> bool:
        return len(self._nest) > 1

    @property
    def open_lines(self) -> list[int]:
        return [group.opening.line.number for group in self._nest[1:]]

    @property
    def is_in_numbers(self) -> bool:
        return self._nest[-1].loose_numbers > 0

    @property
    def is_aside(self) -> bool:
        """Whether the line has its cells outside the brackets."""
        return self._nest[0].loose_numbers > 3

    def add(self, line: Piece) -> None:
        nest, self._characters = self._nest, self._characters + len(line.text) + 1
        for token in _TOKEN.finditer(line.text):
            kind, group = token.lastgroup or "", nest[-1]
            piece = Piece(line.line, line.start + token.start(kind), token[kind])
            if kind == "key":
                self._key = token[kind].strip("\"'")
            elif kind == "end_of_row":
                group.row_ends.add(len(group.values))
            elif kind == "reshape":
                self._settled["size"] = tuple(map(int, piece.text.split(",")))
            elif kind == "close" and not self.is_open and len(group.values) > 1 and isinstance(group.values[0], _Group):
                raise InvalidBoardError("a bracket is closed that was never opened")
            elif kind == "close":
                group.closing, self._key = piece, None
                del nest[max(len(nest) - 1, 1) :]
            elif token[0] == "=":
                group.values.clear()  # the sizes in `int board[3][3] =`
            else:
                self._add_value(_Group(piece) if kind == "open" else piece.part(1, -1) if kind == "string" else piece)
                group.loose_numbers += kind == "word" and piece.text.isdecimal() and not group.named
        nest[-1].row_ends.add(len(nest[-1].values))
        if self._characters > MAX_TEXT_CHARACTERS:
            raise _too_much(f"{MAX_TEXT_CHARACTERS:,} characters")
        if self.given_up and not self.is_open:
            raise TooLargeError(_TOO_DEEP)

    def _add_value(self, value: _Value) -> None:
        group, key, self._key = self._nest[-1], self._key, None
        if key is not None and (self.is_open or (group.values and GOAL_TITLE.fullmatch(key))):
            group.named[key] = value
        else:
            group.values.append(value)
        if isinstance(value, _Group):
            self._nest.append(value)
        if len(group.values) > _MAX_VALUES:
            raise _too_much(f"{_MAX_VALUES:,} values")
        if len(self._nest) > MAX_NESTING + 1:
            outer = self._nest.pop(1).opening.line
            if outer is self._nest[-1].opening.line:
                raise TooLargeError(_TOO_DEEP)
            self.given_up.append(outer.number)  # it may be a stray, and going on finds the others in the same pass

    def items(self, context: Context) -> Iterator[Item]:
        outermost = self._nest[0]
        if self._settled or outermost.named:
            context = context.with_record({**context.record, **_facts(outermost)}, **self._settled)
        groups = [value for value in outermost.values if isinstance(value, _Group)]
        if len(groups) > 1 and all(_is_flat(group) and len(group.values) <= 1 and not group.named for group in groups):
            cells = [group.values[0] if group.values else group.opening.part(1) for group in groups]  # [1][2][ ]
            yield from _items(_Group(groups[0].opening, groups[-1].closing, cells), context)
        else:
            data: list[_Value] = [group for group in groups if not _is_remark(group)]
            yield from _items(_Group(outermost.opening, values=data or [*groups]), context)


def record_items(title: str | None, items: Iterator[Item]) -> Iterator[Item]:
    """The board of a table's row or of a JSON object, set apart from its neighbours."""
    yield Heading(title)
    yield from items
    yield Heading()


def title_in(record: Facts) -> str | None:
    return next((record[key].text for key in ("id", "name", "title") if key in record), None)


def _too_much(limit: str) -> TooLargeError:
    return TooLargeError(f"a bracket is not closed within the limit of {limit}: write one board a line instead")


def _items(value: _Value, context: Context) -> Iterator[Item]:
    if isinstance(value, Piece):
        lines = replace(value, text=value.text.replace("\\t", "\t ").replace("\\n", "\n ")).split("\n")
        rows = (line.part(bool(number)) for number, line in enumerate(lines) if line.text.strip())
        yield from (replace(split_row(row), context=context) for row in rows)
    elif not value.values:
        yield from _object_items(value, context)
    elif _is_flat(value):
        yield _row(value, [value], context)
    elif value.loose_numbers > 3 or getattr(value.values[0], "text", None) == "define":  # as PDDL begins
        yield value.opening.span.fault("these brackets hold no board, but a program or a plan: give the board alone")
    elif value.opening.text not in ("[", "{") and len(value.values) == 1:  # a call, such as array(...)
        yield from _items(value.values[0], context)
    elif lists := _rows_of_grid(value, context):
        yield _row(value, lists, context)
    else:
        for inner in value.values:
            yield from _items(inner, context)


def _is_flat(value: _Value) -> bool:
    return isinstance(value, _Group) and all(
        isinstance(inner, Piece) and not _SEVERAL_CELLS.search(inner.text) for inner in value.values
    )


def _is_remark(group: _Group) -> bool:
    cells = [read_cell(_text(value)) for value in group.values[:4]]
    return _is_flat(group) and not group.named and len(cells) < 4 and (not cells or any(map(is_word, cells)))


def _rows_of_grid(group: _Group, context: Context) -> list[_Group]:
    """The lists in it, if they are the rows of one board and not a list of boards."""
    lists = [inner for inner in group.values if isinstance(inner, _Group) and (inner.values or not inner.named)]
    if len(lists) < len(group.values) or not all(map(_is_flat, lists)):
        return []
    first, second = ([read_cell(_text(value)) for value in row.values] for row in (lists[0], lists[:2][-1]))
    if (goal_cells := context.goal_cells) is not None:
        return [] if len(lists) > 1 and len(first) == goal_cells else lists
    return [] if len(lists) > 1 and len(first) >= 4 and repeats(second, set(first)) else lists


def _row(group: _Group, lists: list[_Group], context: Context) -> Row:
    """From a flat list, which is its own only list, or from the lists that are a grid's rows."""
    pieces = [value for each in lists for value in each.values if isinstance(value, Piece)]
    is_whole, parts = lists[0] is not group, tuple(len(each.values) for each in lists)
    if not is_whole:
        parts = tuple(end - start for start, end in pairwise(sorted({0, len(pieces), *group.row_ends})))
        parts = parts if len(parts) > 1 and set(parts) == {max(parts[0], 2)} else ()  # else a long list, wrapped
    row = Row.of(group.opening, pieces, parts)
    row.context, row.is_whole, row.end = context, is_whole, group.closing or lists[-1].closing
    return row


def _object_items(group: _Group, context: Context) -> Iterator[Item]:
    """A JSON object or a dict, such as {"id": 7, "rows": 3, "cols": 4, "tiles": [...]}."""
    record, named = {**context.record, **_facts(group)}, {key.lower(): value for key, value in group.named.items()}
    boards = {key: named[key] for key in _BOARD_KEYS if key in named and _holds_cells(named[key])} or {
        key: value
        for key, value in group.named.items()
        if isinstance(value, _Group) and field_name(key) not in ("goal", "target", "size", "locked", "alike", "moves")
    }
    if not boards:
        keys = ", ".join(map(describe, list(named)[:5])) or "nothing"
        yield group.opening.span.fault(f'these brackets hold {keys}, and no "board"')
    board = named.get("board")
    # The wire's own form is taken at its word, even if it is one line with a square number of cells.
    lists = _rows_of_grid(board, context) if isinstance(board, _Group) and len(board.values) == 1 else []
    size = {"size": (1, len(lists[0].values))} if lists and "rows" not in record else {}
    context = context.with_record(record, blank=_text(named.get("blank")) or None, **size)
    for key, value in boards.items():
        title = title_in(_facts(group)) or (key if len(boards) > 1 else None)
        yield from record_items(title, _items(value, context))


def _facts(group: _Group) -> dict[str, Fact]:
    """Its fields other than boards."""
    texts = ((field_name(key), _text(value), value) for key, value in group.named.items() if key not in _BOARD_KEYS)
    return {key: Fact(text, getattr(value, "opening", value)) for key, text, value in texts if text}  # type: ignore[arg-type]


def _holds_cells(value: _Value) -> bool:
    if isinstance(value, _Group):
        return True
    return sum(map(str.isdigit, value.text[:100])) >= 3 or spells_board(value.text)


def _text(value: "_Value | None") -> str:
    if isinstance(value, _Group):
        return (" " if _is_flat(value) else "/").join(map(_text, value.values))
    return "" if value is None or value.text in ("null", "None") else value.text
