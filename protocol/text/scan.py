"""Turns lines into rows and headings, each with what the text has said of it so far."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from taquin.protocol.errors import InvalidBoardError, TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text.brackets import OPENING, Brackets, record_items, title_in
from taquin.protocol.text.cells import (
    MAX_TEXT_CHARACTERS,
    Cell,
    Heading,
    Item,
    Row,
    is_letter,
    is_word,
    runs,
    split_row,
)
from taquin.protocol.text.columns import Table, ends_in_quotes
from taquin.protocol.text.context import DIRECTIVE, GOAL_TITLE, NO_CONTEXT, SIZE, Context, goal_name
from taquin.protocol.text.moves import MOVES_LABEL, is_mistyped, is_moves
from taquin.protocol.text.prose import LABEL, NO_BRACKETS, WORD, has_tiles, labelled_row
from taquin.protocol.text.source import UNREADABLE, Line, Piece, Span
from taquin.protocol.text.tiles import spells_board

# No pattern of the reader repeats a group possessively, which early releases of Python 3.11 get wrong.
_ONLY_NUMBERS = re.compile(r" *+[0-9]{1,8}+(?: ++[0-9]{1,9}+){0,10001} *+|[0-9]{1,9}+(?:, ?[0-9]{1,9}+){1,10001}")
_SLASHED_ROWS = re.compile(r"[0-9]{1,4}+(?: [0-9]{1,4}+){1,99}(?:/[0-9]{1,4}+(?: [0-9]{1,4}+){1,99}){1,99}")
_NUMBER = re.compile("[0-9]+")
_LINE_END = re.compile(r"\r\n?|\n")
# A comment begins at # or //, but not in quotes or in "Case #1".
_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*+"|[^#/"]++|"|/(?!/)|(?<=\w )\#(?=[0-9]))*""")
_LISP_COMMENT = re.compile(r"\s*+;++ [^;]*+")
# A line of a box, an empty row of a spreadsheet, a Markdown fence, or Excel's note of the separator.
_RULE = re.compile(r"""[\W_]{3,}+|[,;|+"'/]*+|(?:```|~~~)\w*+|sep=.?""")
_BLANKS = re.compile(r"[._](?:[ ,;\t]*+[._])+|-(?:[ ,;\t]++-)+")
_BOXED_MARK = re.compile(r"\| *+[._*#] *+\|")
_TILE = re.compile("[0-9]{1,5}|[A-Za-z]")
_HASH_AMONG_CELLS = re.compile(r"(?:\w[\s,;|/]++# *+[,;|/\t]|^[\s|]*+# *+[,;|/](?= *\w)|\w[,;] ?#$)(?!.*[A-Za-z]{2})")
_BOARD_BEFORE_MOVES = re.compile(
    r"(?i)(?:(?:[^A-WYZ0-9]*+[0-9]++){8,10000}|[0-9_.]{9}|[\w.]{3,5}(?:/[\w.]{3,5}){2,4})[\s,;:|>\])}-]++(?=[UDLR])"
)
_ABOUT_MOVES = re.compile(r"[0-9]*+(?:\s++[^0-9].*)?\s*+|[a-z]{4,}+\s*+")  # "moves: 31", or "moves: unknown"
_NOT_TEXT = 'this line has a NUL or a byte that is not UTF-8: save it as UTF-8 (in a spreadsheet, as "CSV UTF-8")'


class Scanner:
    def __init__(self, lines: Iterable[str], context: Context) -> None:
        self._lines = enumerate(piece for line in lines for piece in _LINE_END.split(_without_end(line)))
        self._unread: deque[tuple[int, str]] = deque()  # taken for a bracket or a quote that is never closed
        self._unclosed: set[int] = set()  # lines that are known to open such a bracket
        self._context = context
        self._after_gap = False
        self._width: int | None = None  # of the last row that was surely one
        self._table: Table | None = None
        self._above: Row | None = None  # the last row
        self._in_titles: list[Cell] = []  # the numbers in the titles just above
        self._drawing = ""  # the comments since one that is a goal's title

    def items(self) -> Iterator[Item]:
        """The last is a heading with all that the text has said."""
        while numbered := self._next_line():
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

    def _next_line(self) -> tuple[int, str] | None:
        return self._unread.popleft() if self._unread else next(self._lines, None)

    def _peek(self) -> str:
        if numbered := self._next_line():
            self._unread.appendleft(numbered)
        return numbered[1] if numbered else ""

    def _placed(self, item: Item) -> Item:
        """Notes what came before the item, and what it is to those that follow."""
        if not isinstance(item, TaquinError):
            item.after_gap, self._after_gap = self._after_gap, False
            item.context = self._context if item.context is NO_CONTEXT else item.context
        if isinstance(item, Row) and not item.filled:
            return item.source.span.fault("every cell of this line is empty")
        if isinstance(item, Row):
            if len(item.filled) > 2 and not any(map(is_word, item.filled[:3])):
                self._width = len(item.filled)
            self._above, self._in_titles, self._drawing = item, [], ""
        return item

    def _read_line(self, number: int, raw: str) -> Iterator[Item]:
        if len(raw) > MAX_TEXT_CHARACTERS:
            raise TooLargeError(f"the line is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        line = Line.of(number, self._with_rest_of_field(self._table, raw) if self._table else raw)
        for whole in Piece(line, 0, line.text).split("\n"):
            text = whole.part(0, 0) if _LISP_COMMENT.fullmatch(whole.text) else self._uncommented(whole)
            bare = text.text.strip()
            if self._table and bare and not self._is_rule(bare):
                if self._table.is_certain or any(map(self._table.holds_board, (whole.text, self._peek()))):
                    yield from self._read_record(self._table, whole)
                    continue
                self._table = None
            self._note_comment(comment := whole.part(len(text.text)))
            if not bare and comment.text:  # it parts nothing, unless it is a goal's title
                yield from [Heading("goal")] if GOAL_TITLE.fullmatch(comment.text) else []
            elif self._is_rule(bare):
                self._after_gap = True
            elif table := Table.from_header(text.text):
                self._table = table
                yield Heading()
            else:
                yield from self._read_text(text)

    def _is_rule(self, text: str) -> bool:
        settings = self._context.settings
        if "?" in text or UNREADABLE in text or (settings.wall and settings.wall in text) or text[:2] == "[[":
            return False
        if _BOXED_MARK.fullmatch(text):  # the blank of a board of one column
            return False
        return bool(_RULE.fullmatch(text)) and not (_BLANKS.fullmatch(text) and not goal_name(settings.goal))

    def _uncommented(self, whole: Piece) -> Piece:
        text, settings = whole.text, self._context.settings
        if "taquin" in text.lower() and (directive := DIRECTIVE.search(text)):
            return whole.part(0, directive.start())
        if "#" not in text and "//" not in text:
            return whole
        is_named = "#" in (settings.blank, settings.wall) and not re.search("[a-z]{3}", text)
        if is_named or self._has_hash_for_blank(text[:100_000]):
            return whole
        return whole.part(0, before.end()) if (before := _BEFORE_COMMENT.match(text)) else whole

    def _has_hash_for_blank(self, text: str) -> bool:
        """Whether its one # stands among tiles, in a line as wide as the rows around it."""
        first, *rows = (row.split() for row in text.split("/"))
        is_in_row = (
            len(rows) > 1 and "#" not in first and any("#" in row for row in rows) and len({*map(len, rows)}) == 1
        )
        if is_in_row or _HASH_AMONG_CELLS.search(text[:1000]):
            return True
        bare = re.sub(r"^[^#:]*+:", "", text).strip(" \t|")
        cells = re.findall(r"[^\s,;|/]+", bare)
        fits = len(cells) == (self._width or max(len(cells), 3))
        if re.fullmatch(r"[\w#/]++", bare) and not ("/" in bare and "#" in cells):  # a cell to each character
            cells = [*bare.replace("/", "")]
            beside = (self._above.source.text if self._above else "", self._peek())
            fits = spells_board(bare) or any(len(line.strip(" \t|")) == len(bare) for line in beside if "#" not in line)
        tiles = {cell.lstrip("0") for cell in cells if _TILE.fullmatch(cell)} - {""}
        return fits and "#" in cells and len(cells) == len(tiles) + 1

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

    def _with_rest_of_field(self, table: Table, raw: str) -> str:
        """A stray quote must not swallow the lines below it."""
        taken, joined = list[tuple[int, str]](), raw
        while ends_in_quotes(joined) and len(taken) < MAX_SIDE and (numbered := self._next_line()):
            taken.append(numbered)
            more = numbered[1]
            if len(more) > 10_000 or (more.count('"') != 1 and table.holds_board(more)):
                break
            joined += "\n" + more
        if taken and ends_in_quotes(joined):
            self._unread.extendleft(reversed(taken))
            raise InvalidBoardError("a quote is never closed")
        return joined

    def _read_record(self, table: Table, line: Piece) -> Iterator[Item]:
        table.is_certain, record = True, table.record(line)
        if UNREADABLE in line.text:
            raise InvalidBoardError(_NOT_TEXT)
        if (board := record.get(table.board_column)) is None:
            raise InvalidBoardError(f"the column {table.board_column} is empty")
        if board.text.lower() == table.board_column:  # the header again, where files were joined
            return
        context = self._context.with_record(record)
        if OPENING.search(board.text):
            (brackets := Brackets(board.source)).add(board.source)
            yield from record_items(title_in(record), brackets.items(context))
        else:
            (row := split_row(board.source)).context = context
            yield from record_items(title_in(record), iter([row]))

    def _read_text(self, text: Piece) -> Iterator[Item]:
        if UNREADABLE in text.text:
            yield _spoiled(text, text.part(text.text.index(UNREADABLE)).part(0, 1).span.fault(_NOT_TEXT))
        elif moves := self._moves_in(text):
            yield _moves(moves)
        elif (board := _BOARD_BEFORE_MOVES.match(text.text)) and is_moves(text.text[board.end() :]):
            yield from self._read_text(text.part(0, len(board[0].rstrip(" \t,;:|>-"))))
            yield _moves(text.part(board.end()))
        elif OPENING.search(text.text):
            yield from self._read_brackets(text)
        else:
            yield from self._read_cells(text)

    def _moves_in(self, text: Piece) -> Piece | None:
        """Those with a slip in them count too, or a game would be judged without them."""
        if label := MOVES_LABEL.match(text.text):
            value = text.part(label.end())
            is_tiles = label[1] or (self._width and re.fullmatch(r"[0-9]++[ ,][0-9 ,]++", value.text))
            return value if is_moves(value.text) or (is_tiles and not _ABOUT_MOVES.fullmatch(value.text)) else None
        if self._is_row_of_letters(text):
            return None
        if self._context.goal_cells is None:
            return text if is_moves(text.text) or (self._width and is_mistyped(text.text)) else None
        is_tiles = set(re.findall("[A-Z]", text.text.upper())) <= set(str(self._context.settings.goal).upper())
        return text if is_moves(text.text) and not is_tiles else None  # R R R may be a row of red tiles

    def _is_row_of_letters(self, text: Piece) -> bool:
        """As `D L` may be, in a narrow board."""
        cells, above = [piece.text for piece in runs(text.part(0, 100))], self._above.filled if self._above else []
        if not all(map(is_letter, cells)) or len(set(cells)) < len(cells):
            return False
        if len(cells) == 1:
            return not self._width or (len(above) == 1 and isinstance(above[0], str) and not is_word(above[0]))
        return not above or (len(above) == len(cells) and any(is_letter(cell) for cell in {*above} - {"x", "X"}))

    def _read_brackets(self, first: Piece) -> Iterator[Item]:
        """Brackets that are never closed cost their first line, and the others are read again."""
        brackets, taken, comments, last = Brackets(first), [], [], first
        try:
            brackets.add(first)
            while brackets.is_open:
                if numbered := None if first.line.number in self._unclosed else self._next_line():
                    taken.append(numbered)
                    line = Line.of(numbered[0], numbered[1][: MAX_TEXT_CHARACTERS + 1])
                    text = self._uncommented(whole := Piece(line, 0, line.text))
                if not numbered or (brackets.is_in_numbers and _has_same_tiles(text, last)):
                    self._unclosed.update(brackets.open_lines)
                    raise InvalidBoardError("a bracket is never closed")
                comments.append(whole.part(len(text.text)))
                brackets.add(last := text)
        except TaquinError as error:
            self._unread.extendleft(reversed(taken))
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


def _without_end(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def _moves(text: Piece) -> Heading:
    """Above a board, `L2` is its title."""
    moves = text.text.strip()
    return Heading(moves if re.fullmatch("[A-Za-z][0-9]*|[A-Z][a-z]++", moves) else None, moves=moves)


def _spoiled(text: Piece, fault: TaquinError) -> Item:
    """A bad line among the rows of a grid stays one of them, lest the others be taken for a smaller board."""
    row = split_row(replace(text, text=text.text[:1000].translate(NO_BRACKETS).replace(UNREADABLE, " ")))
    return replace(row, fault=fault) if sum(isinstance(cell, int) for cell in row.filled) > 1 else fault


def _has_same_tiles(line: Piece, above: Piece) -> bool:
    numbers, those_above = (set(_NUMBER.findall(each.text)) for each in (line, above))
    return len(numbers & those_above) > max(3, 0.75 * len(numbers))
