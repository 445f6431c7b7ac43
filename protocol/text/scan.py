"""Turns lines into rows and headings, each with what the text has said of it so far."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from taquin.protocol.errors import InvalidBoardError, TaquinError, TooLargeError
from taquin.protocol.text.brackets import OPENING, Brackets, record_items
from taquin.protocol.text.cells import MAX_TEXT_CHARACTERS, Above, Cell, Heading, Item, Row, is_word, runs, split_row
from taquin.protocol.text.columns import Table
from taquin.protocol.text.comments import LISP_COMMENT, before_comment, is_rule
from taquin.protocol.text.context import DIRECTIVE, GOAL_TITLE, NO_CONTEXT, SIZE, Context
from taquin.protocol.text.moves import split_off_moves
from taquin.protocol.text.prose import LABEL, NO_BRACKETS, WORD, has_tiles, labelled_row
from taquin.protocol.text.source import NOT_TEXT, UNREADABLE, Line, Lines, Piece, Span
from taquin.protocol.text.tiles import spells_board

# No pattern of the reader repeats a group possessively, which early releases of Python 3.11 get wrong.
_ONLY_NUMBERS = re.compile(r" *+[0-9]{1,8}+(?: ++[0-9]{1,9}+){0,10001} *+|[0-9]{1,9}+(?:, ?[0-9]{1,9}+){1,10001}")
_SLASHED_ROWS = re.compile(r"[0-9]{1,4}+(?: [0-9]{1,4}+){1,99}(?:/[0-9]{1,4}+(?: [0-9]{1,4}+){1,99}){1,99}")
_NUMBER = re.compile("[0-9]+")


class Scanner:
    def __init__(self, lines: Iterable[str], context: Context) -> None:
        self._lines = Lines(lines)
        self._unclosed: set[int] = set()  # lines whose bracket an earlier look ahead found open
        self._context = context
        self._after_gap = False
        self._table: Table | None = None
        self._above = Above()
        self._in_titles: list[Cell] = []  # the numbers in the titles just above
        self._drawing = ""  # the comments since one that is a goal's title

    def items(self) -> Iterator[Item]:
        """The last is a heading with all that the text has said."""
        while numbered := self._lines.take():
            number, raw = numbered
            # A million such lines should read quickly.
            if not self._table and (_SLASHED_ROWS if "/" in raw else _ONLY_NUMBERS).fullmatch(raw):
                source = Piece(Line(number, raw, raw), 0, raw)
                cells: list[Cell] = [*map(int, raw.replace(",", " ").replace("/", " ").split())]
                parts = tuple(row.count(" ") + 1 for row in raw.split("/")) if "/" in raw else ()
                yield self._placed(Row(source, cells, partial(runs, source), parts))
                continue
            try:
                yield from map(self._placed, self._read_line(number, raw))
            except TaquinError as error:
                error.data = Span(number, 0, number, len(raw))._asdict() | error.data
                yield error
        yield Heading(context=self._context)

    def _placed(self, item: Item) -> Item:
        """Notes what came before the item, and what it is to those that follow."""
        if not isinstance(item, TaquinError):
            item.after_gap, self._after_gap = self._after_gap, False
            item.context = self._context if item.context is NO_CONTEXT else item.context
        if isinstance(item, Row) and not item.filled:
            return item.source.span.fault("every cell of this line is empty")
        if isinstance(item, Row):
            self._above.note(item)
            self._in_titles, self._drawing = [], ""
        return item

    def _read_line(self, number: int, raw: str) -> Iterator[Item]:
        if len(raw) > MAX_TEXT_CHARACTERS:
            raise TooLargeError(f"the line is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        line = Line.of(number, self._table.with_rest_of_field(raw, self._lines) if self._table else raw)
        for whole in Piece(line, 0, line.text).split("\n"):
            text = whole.part(0, 0) if LISP_COMMENT.fullmatch(whole.text) else self._before_comment(whole)
            bare = text.text.strip()
            is_empty = is_rule(bare, self._context.settings)
            if (table := self._table) and not is_empty:
                if table.is_certain or table.holds_board(whole.text) or table.holds_board(self._lines.peek()):
                    yield from table.items(whole, self._context)
                    continue
                self._table = None
            self._note_comment(comment := whole.part(len(text.text)))
            if not bare and comment.text:  # it parts nothing, unless it is a goal's title
                yield from [Heading("goal")] if GOAL_TITLE.fullmatch(comment.text) else []
            elif is_empty:
                self._after_gap = True
            elif table := Table.from_header(text.text):
                self._table = table
                yield Heading()
            else:
                yield from self._read_text(text)

    def _before_comment(self, whole: Piece) -> Piece:
        return before_comment(whole, self._context.settings, self._above, self._lines.peek)

    def _note_comment(self, comment: Piece) -> None:
        if DIRECTIVE.match(comment.text):
            self._context = self._context.with_directive(comment.part(0, 100_000))
        elif comment.text:
            if self._drawing and not re.search("[A-Za-z]{2}", comment.text):
                self._drawing = f"{self._drawing}{comment.text.lstrip(' #/;')[:500]}/"[:500]
                comment = replace(comment, text=self._drawing)
            else:
                self._drawing = "goal: " if GOAL_TITLE.fullmatch(comment.text) else ""
            self._context = self._context.with_remarks(comment, is_comment=True)

    def _read_text(self, text: Piece) -> Iterator[Item]:
        if UNREADABLE in text.text:
            yield _spoiled(text, text.part(text.text.index(UNREADABLE)).part(0, 1).span.fault(NOT_TEXT))
            return
        cells, moves = split_off_moves(text, self._above, self._context)
        if cells:
            yield from self._read_brackets(cells) if OPENING.search(cells.text) else self._read_cells(cells)
        if moves:  # above a board, `L2` is its title
            word = moves.text.strip()
            yield Heading(word if re.fullmatch("[A-Za-z][0-9]*|[A-Z][a-z]++", word) else None, moves=word)

    def _read_brackets(self, first: Piece) -> Iterator[Item]:
        """Brackets that are never closed cost their first line, and the others are read again."""
        brackets, taken, comments, last = Brackets(first), [], [], first
        try:
            brackets.add(first)
            while brackets.is_open:
                if numbered := None if first.line.number in self._unclosed else self._lines.take():
                    taken.append(numbered)
                    line = Line.of(numbered[0], numbered[1][: MAX_TEXT_CHARACTERS + 1])
                    text = self._before_comment(whole := Piece(line, 0, line.text))
                if not numbered or (brackets.is_in_numbers and _has_same_tiles(text, last)):
                    self._unclosed.update(brackets.open_lines)
                    raise InvalidBoardError("a bracket is never closed")
                comments.append(whole.part(len(text.text)))
                brackets.add(last := text)
        except TaquinError as error:
            self._lines.give_back(taken)
            self._unclosed.update(brackets.given_up)
            error.data |= first.span._asdict()
            yield _spoiled(first, error)
            return
        if brackets.is_aside and not taken:
            yield from self._read_cells(first)
            return
        for comment in comments:
            self._note_comment(comment)
        before = first.part(0, len(re.split(r"[\[({]", first.text, maxsplit=1)[0]))
        after, label = last.part(max(map(last.text.rfind, "])}")) + 1), LABEL.match(before.text[:500])
        self._context = self._context.with_remarks(before).with_remarks(after, is_comment=True)
        for item in brackets.items(self._context):
            if isinstance(item, Row):
                item.label = label and (label[1] or label[2]).strip()
            yield item

    def _read_cells(self, text: Piece) -> Iterator[Item]:
        row, is_row = labelled_row(text, self._context)
        name, cells, head = row.label or "", len(row.filled), text.text[:500]
        if not is_row or any(map(is_word, row.filled)) or (cells <= 3 and SIZE.fullmatch(head.strip(' \t,;"'))):
            self._context = self._context.with_remarks(text, is_comment=is_row and cells > 3)
        is_joined = head.startswith(":", row.source.start - text.start - 1) and not row.source.text[:1].isspace()
        if not is_row:
            yield self._title(text)
        elif (size := SIZE.fullmatch(name)) and not row.parts and ":" in head:
            if not is_joined and size[1] != size[2] and not self._context.settings.size:
                raise InvalidBoardError(f"{name} may be rows first, or width first as in a game ID: give --size")
            row.context = self._context.with_record({}, size=(int(size[2]), int(size[1])))  # Tatham's Fifteen
            yield from record_items(None, iter([row]))
        elif is_joined and re.search(":[0-9]+$", name):
            raise InvalidBoardError("this is a saved game, whose moves are not read: give its board or its game ID")
        else:
            yield row

    def _title(self, text: Piece) -> Heading:
        """A board that is written in a way that the reader does not know must not pass for titles."""
        numbers = [int(number[:9]) for number in _NUMBER.findall(text.text[:500])]
        self._in_titles = [*self._in_titles[-100:], *numbers] if len(numbers) > 2 else []
        if has_tiles(self._in_titles) or any(map(spells_board, WORD.findall(text.text[:500]))):
            self._in_titles = []
            raise InvalidBoardError("this looks like a board, but cannot be read: write it as in 1 2 3/4 0 6/7 5 8")
        return Heading(text.text.strip(' \t,;|:="*/'), text)


def _spoiled(text: Piece, fault: TaquinError) -> Item:
    """A bad line among the rows of a grid stays one of them, lest the others be taken for a smaller board."""
    row = split_row(replace(text, text=text.text[:1000].translate(NO_BRACKETS).replace(UNREADABLE, " ")))
    return replace(row, fault=fault) if sum(isinstance(cell, int) for cell in row.filled) > 1 else fault


def _has_same_tiles(line: Piece, above: Piece) -> bool:
    numbers, those_above = (set(_NUMBER.findall(each.text)) for each in (line, above))
    return len(numbers & those_above) > max(3, 0.75 * len(numbers))
