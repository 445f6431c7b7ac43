"""Boards in brackets, as JSON, Python, NumPy, C, Java, MATLAB and their like write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

from taquin.protocol.errors import InvalidBoardError, TooLargeError, describe
from taquin.protocol.limits import MAX_NESTING
from taquin.protocol.text.cells import Heading, Item, Row, Size, is_word, read_cell, read_sides, repeats, split_row

_CELL = r"(?:-?[0-9][0-9.eE+]*+|[\w.*?-]|None|null|nan)"
# A bracket, and then the line's end, another bracket, a string, two cells, `1][` or a key.
_OPENING = re.compile(
    rf"""[\[({{]\s*+(?:$|[\[({{"']|np\.|{_CELL}[\s,;]++{_CELL}(?!\w)|\w*+ *\] ?\[)|\{{\s*\w++\s*[:=]"""
)
_STRING = r"""(?<!\\)"(?:[^"\\\n]++|\\.)*"|'[^'\n]*+'"""
_STRINGS = re.compile(_STRING)
_TOKEN = re.compile(
    rf"""(?P<key>{_STRING}|\w++)\ *+[:=]
      | (?:np|numpy)\.(?:u?int|float|str)\w*+\((?P<scalar>[^()\[\]]*+)\)
      | (?:[A-Za-z_][\w.]{{0,40}}+!?(?:\[\]){{0,4}})?(?P<open>[\[({{])
      | (?P<close>[\])}}])
      | (?P<end_of_row>[;\n])
      | (?P<string>{_STRING})
      | (?P<word>[^\s,;\[\](){{}}]++)""",
    re.VERBOSE,
)
_RESHAPE = re.compile(r"\.reshape\(\(?([0-9]{1,9}), ?([0-9]{1,9})\)?\)")
_SEVERAL_CELLS = re.compile(r"\S[\s,;/|]++\S|^\w{9,}+$")
_BOARD_KEYS = ("board", "boards", "tiles", "grid", "puzzle", "puzzles", "state", "start", "initial", "scramble")
_TITLE_KEYS = ("id", "name", "title")
_MAX_VALUES = 100_000

_Value: TypeAlias = "str | _Group"


@dataclass(slots=True)
class _Group:
    """What stands between two brackets. Strings and numbers are kept as text."""

    line: int
    bracket: str = "("
    values: list[_Value] = field(default_factory=list)
    named: dict[str, _Value] = field(default_factory=dict)
    row_ends: set[int] = field(default_factory=set)  # how many values came before each `;` or line end


def opens_brackets(text: str) -> bool:
    """Whether this line's brackets hold data, as opposed to a remark in a title."""
    return _OPENING.search(text) is not None


def depth_change(text: str) -> int:
    bare = _STRINGS.sub("", text)
    return sum(map(bare.count, "[({")) - sum(map(bare.count, "])}"))


def read_brackets(line: int, text: str) -> Iterator[Item]:
    """The rows and headings of a text whose brackets balance, and which begins on `line`."""
    if reshape := _RESHAPE.search(text):
        yield Heading(line, size=(int(reshape[1]), int(reshape[2])))
        text = text[: reshape.start()]
    outermost = _parse(line, text)
    groups = [value for value in (*outermost.named.values(), *outermost.values) if isinstance(value, _Group)]
    if len(groups) > 1 and all(_is_flat(group) and len(group.values) <= 1 and not group.named for group in groups):
        yield _flat_row(_Group(line, values=[_text(group) for group in groups]))  # [1][2][ ]
    else:
        data: list[_Value] = [group for group in groups if not _is_remark(group)]
        yield from _items(_Group(line, values=data or [*groups]), line)
    if reshape:
        yield Heading(line)


def _parse(line: int, text: str) -> _Group:
    nest = [_Group(line)]
    key = None
    for token in _TOKEN.finditer(text):
        kind, group = token.lastgroup or "", nest[-1]
        if kind == "key":
            key = token[kind].strip("\"'") if len(nest) > 1 else None
        elif kind == "end_of_row":
            group.row_ends.add(len(group.values))
            line += token[0] == "\n"
        elif kind == "close":
            del nest[max(len(nest) - 1, 1) :]
            key = None
        elif token[0] == "=":
            group.values.clear()  # the sizes in `int board[3][3] =`
        else:
            value = _Group(line, token[kind]) if kind == "open" else token[kind].strip("\"'")
            if key is None:
                group.values.append(value)
            else:
                group.named[key], key = value, None
            if isinstance(value, _Group):
                nest.append(value)
            if len(group.values) > _MAX_VALUES:
                raise TooLargeError(f"brackets hold more than {_MAX_VALUES:,} values: write one board a line instead")
            if len(nest) > MAX_NESTING + 1:
                raise TooLargeError(f"brackets are nested more than {MAX_NESTING} deep")
    return nest[0]


def _items(value: _Value, line: int) -> Iterator[Item]:
    if isinstance(value, str):
        yield from (split_row(line, text) for text in value.replace("\\t", "\t").split("\\n") if text.strip())
    elif not value.values:
        yield from _record_items(value)
    elif _is_flat(value):
        yield _flat_row(value)
    elif value.bracket == "(" and len(value.values) == 1:  # a call, such as array(...)
        yield from _items(value.values[0], line)
    elif grid := _grid(value):
        yield grid
    else:
        for inner in value.values:
            yield from _items(inner, value.line)


def _is_flat(value: _Value) -> bool:
    return isinstance(value, _Group) and all(
        isinstance(inner, str) and not _SEVERAL_CELLS.search(inner) for inner in value.values
    )


def _is_remark(group: _Group) -> bool:
    cells = [read_cell(_text(value)) for value in group.values[:4]]
    return _is_flat(group) and not group.named and len(cells) < 4 and (not cells or any(map(is_word, cells)))


def _flat_row(group: _Group) -> Row:
    tokens = [value for value in group.values if isinstance(value, str)]
    parts = tuple(end - start for start, end in pairwise(sorted({0, len(tokens), *group.row_ends})))
    is_grid = len(parts) > 1 and len(set(parts)) == 1 and parts[0] > 1  # else a long list, wrapped
    return Row(group.line, " ".join(tokens), list(map(read_cell, tokens)), parts if is_grid else ())


def _grid(group: _Group) -> Row | None:
    """A list of rows as one whole board, unless it is a list of boards."""
    lists = [inner for inner in group.values if isinstance(inner, _Group) and (inner.values or not inner.named)]
    if len(lists) < len(group.values) or not all(map(_is_flat, lists)):
        return None
    rows = list(map(_flat_row, lists))
    if len(rows) > 1 and len(rows[0].cells) >= 4 and repeats(rows[1].cells, set(rows[0].cells), len(rows[0].cells)):
        return None
    cells = [cell for row in rows for cell in row.cells]
    parts = tuple(len(row.cells) for row in rows)
    return Row(group.line, " ".join(row.text for row in rows), cells, parts, is_whole=True)


def _record_items(record: _Group) -> Iterator[Item]:
    """A JSON object or a dict, such as {"id": 7, "rows": 3, "cols": 4, "tiles": [...]}."""
    named = {key.lower(): value for key, value in record.named.items()}
    boards = {key: named[key] for key in _BOARD_KEYS if key in named and _holds_cells(named[key])}
    boards = boards or {
        key: value
        for key, value in record.named.items()
        if isinstance(value, _Group) and key.lower() not in ("goal", "size", "shape")
    }
    if not boards:
        keys = ", ".join(map(describe, list(named)[:5])) or "nothing"
        yield InvalidBoardError(f'these brackets hold {keys}, and no "board"', line=record.line)
    title = next((text for key in _TITLE_KEYS if (text := _text(named.get(key)))), None)
    for key, value in boards.items():
        heading = Heading(record.line, title or (key if len(boards) > 1 else None), _stated_size(named))
        heading.goal = _text(named.get("goal")) or None
        heading.blank = read_cell(text) if (text := _text(named.get("blank"))) else None
        yield heading
        yield from _items(value, record.line)
        yield Heading(record.line)


def _holds_cells(value: _Value) -> bool:
    return isinstance(value, _Group) or sum(map(str.isdigit, value[:100])) >= 3


def _text(value: "_Value | None") -> str:
    if isinstance(value, _Group):
        return (" " if _is_flat(value) else "/").join(map(_text, value.values))
    return "" if value in (None, "null", "None") else str(value)


def _stated_size(named: dict[str, _Value]) -> Size | None:
    for rows, cols in ("rows", "cols"), ("rows", "columns"), ("height", "width"):
        if size := read_sides(_text(named.get(rows)), _text(named.get(cols))):
            return size
    # The wire's own form is taken at its word, even if it is one line with a square number of cells.
    grid = _grid(board) if isinstance(board := named.get("board"), _Group) and board.values else None
    return (len(grid.parts), grid.parts[0]) if grid and 1 in (len(grid.parts), max(grid.parts)) else None
