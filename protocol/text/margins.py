"""A whole board on one line, and what stands in its margins: an id, a size, a length, or words."""

from contextlib import suppress
from itertools import accumulate, pairwise

from taquin.protocol.errors import InvalidBoardError, InvalidParamsError
from taquin.protocol.goal import GOALS, standard_goal
from taquin.protocol.text.cells import Cell, Row, is_word
from taquin.protocol.text.grids import NO_MARGINS, Margins, WrittenBoard, read_rectangle, read_shapeless, size_of
from taquin.protocol.text.tiles import is_one_row

_MARGINS = (Margins(1, 0), Margins(2, 0), Margins(3, 0), Margins(0, 1), Margins(1, 1))


def read_line(row: Row, usual: Margins | None, below: Row | None) -> WrittenBoard:
    """In a list, `usual` are the margins of the line above, and `below` is the next line as long."""
    line = _without_padding(row)
    has_shape = len(set(row.parts)) == 1 if row.parts else size_of(len(line.cells), row.context, row.label)
    if has_shape or row.is_whole or row.is_spelled:
        return _read_within(line, NO_MARGINS, row.label)
    if any(words := _words_around(line)):
        with suppress(InvalidParamsError):
            if not isinstance(blank := (written := _read_within(line, words, row.label)).labels[0], int) or blank == 0:
                return written
    return _read_within(line, usual or _find_margins(line, below), row.label)


def _words_around(line: Row) -> Margins:
    """Those before its first number and after its last, as in a sentence, unless they are a whole row."""
    numbers = [index for index, cell in enumerate(line.cells) if isinstance(cell, int)] or [0]
    before, after, parts = numbers[0], len(line.cells) - 1 - numbers[-1], line.parts or (len(line.cells),)
    is_apart = len(numbers) > 4 and before < parts[0] and after < parts[-1] and not line.context.settings.wall
    return Margins(before, after) if is_apart else NO_MARGINS


def _find_margins(line: Row, neighbour: Row | None) -> Margins:
    cells, context, possible = line.cells, line.context, _possible_margins(line)
    shared = _possible_margins(_without_padding(neighbour)) if neighbour else []
    possible = [margins for margins in possible if margins in shared] or possible
    if shared and neighbour and not is_one_row(neighbour.filled, context.settings):
        possible = possible or shared[:1]
    elif not is_word(cells[0]) and (line.parts or (is_one_row(cells, context.settings) and not context.settings.size)):
        return NO_MARGINS  # alone, it could as well have a slip in it, or be a longer board
    if len({margins.after for margins in possible}) > 1:
        raise InvalidBoardError(f"either the first {cells[0]} is an id, or the last {cells[-1]} is a length: remove it")
    return possible[0] if possible else Margins(int(is_word(cells[0]) and len(cells) > 4))


def _read_within(line: Row, margins: Margins, label: str | None = None) -> WrittenBoard:
    start, end = margins.before, len(line.cells) - margins.after
    title = label or (" ".join(map(str, line.cells[:start])) if start else None)
    cuts = sorted({start, end, *(cut for cut in accumulate(line.parts) if start < cut < end)}) if line.parts else []
    is_column = len(cuts) > end - start  # a size overrules slashes between all cells, and one pair of inner brackets
    is_split = len(cuts) > 2 and not (is_column and (line.context.settings.size or line.context.likely_sizes(title)))
    if is_split or (line.is_whole and line.parts and not size_of(end, line.context, title)):
        grid = [line.only(range(*cut)) for cut in pairwise(cuts)]
        filled = [row.without_empty_cells() for row in grid]
        written = read_rectangle(filled if len({len(row.cells) for row in filled}) == 1 and is_split else grid)
    else:
        written = read_shapeless([line.only(range(start, end)) if any(margins) else line], title)
    written.title, written.margins = title, margins
    return written


def _possible_margins(line: Row) -> list[Margins]:
    cells, marked, unmarked = line.cells, list[Margins](), list[Margins]()
    for margins in _MARGINS:
        with suppress(InvalidParamsError):
            written = _read_within(line, margins) if len(cells) > sum(margins) + 1 else None
            if written and _explains(cells, margins, written):
                blank = written.labels[0]  # any high number can pass for it, so a 0 or a mark goes first
                (unmarked if isinstance(blank, int) and blank > 0 else marked).append(margins)
    return marked or [margins for margins in unmarked if not margins.after]


def _explains(cells: list[Cell], margins: Margins, written: WrittenBoard) -> bool:
    """Whether the cells in the margins can be an id or a size, and a length."""
    board, (first, second) = written.board, cells[:2]
    if not margins.after:
        return margins.before == 1 or is_word(first) or [*cells[: margins.before]] == [board.rows, board.cols]
    is_sized = isinstance(first, int) and isinstance(second, int) and first + second <= first * second == len(cells) - 2
    if (
        is_sized
        or is_word(cells[margins.before])
        or (margins.before and is_one_row(cells[1:], written.context.settings))
    ):
        return False
    goals = (standard_goal(name, board.rows, board.cols).tiles for name in GOALS)
    misplaced = min(sum(0 != tile != wanted for tile, wanted in zip(board.tiles, goal, strict=True)) for goal in goals)
    return isinstance(cells[-1], int) and cells[-1] >= misplaced


def _without_padding(row: Row) -> Row:
    """With an empty cell only where it must be the blank."""
    if row.parts or row.filled is row.cells:
        return row
    if size_of(len(row.filled), row.context) or 0 in row.filled:
        return row.without_empty_cells()
    used = [index for index, cell in enumerate(row.cells) if cell != ""]
    if used[-1] - used[0] >= len(used):
        return row.only(range(used[0], used[-1] + 1))
    return row if len(row.cells) == len(used) + 1 else row.only(used)
