"""Gives each board its moves, its goal and its rules, and refuses one that the text around it contradicts."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TaquinError, describe
from taquin.protocol.goal import GOALS, standard_goal
from taquin.protocol.text.cells import Heading
from taquin.protocol.text.context import GOAL_TITLE, NO_CONTEXT, Context, Facts, Settings
from taquin.protocol.text.grids import WrittenBoard
from taquin.protocol.text.layout import Layout, Reading
from taquin.protocol.text.moves import is_moves, lengths
from taquin.protocol.text.rules import count_goal_cells, is_default_goal, read_rules
from taquin.protocol.text.scan import Scanner
from taquin.protocol.text.source import Span

T = TypeVar("T")

_NO_FLAGS = Settings()
_LIKE_A_GOAL = re.compile(r"blank|snail|spiral|\b(?:[0-9]{1,2}+[ ,/]++){3}|^[0-8]{9}$")


def read_boards(lines: Iterable[str], settings: Settings = _NO_FLAGS) -> Iterator[WrittenBoard | TaquinError]:
    """Each board in order, or what is wrong with it, and at least one of either. Reads only a few boards ahead."""
    results, announced, drawn_goal = 0, None, None
    items = Scanner(lines, Context(settings, count_goal_cells, settings)).items()
    for reading, following, later in _with_what_follows(Layout(items).readings()):
        results += 1
        if isinstance(written := reading.result, TaquinError):
            yield written
            continue
        if following or results > 1:
            drawn_goal = _if_goal(written) or _if_goal(following) or drawn_goal
        numbers, header = reading.unexplained, reading.header.source.span if reading.header else Span()
        numbers = () if len(numbers) == 1 and written.moves and numbers[0] in lengths(written.moves) else numbers
        try:
            if len(numbers) == results == 1 and following:
                announced = header, numbers[0]
            elif numbers:
                raise header.fault(
                    f"{' '.join(map(str, numbers))} is neither a whole row nor the size of the board below it,"
                    f" which is {written.board.rows}x{written.board.cols}"
                )
            _check_surroundings(written, later, drawn_goal, is_last=following is None)
            written.rules = read_rules(written)
        except InvalidParamsError as error:
            yield written.place(error)
        else:
            yield written
    if announced and announced[1] != results:
        yield announced[0].fault(f"{announced[1]} is neither the boards' size nor their number, which is {results}")
    if not results:
        yield InvalidBoardError("there is no board here: write one as in 1 2 3/4 0 6/7 5 8")


def only_board(boards: Iterator[T | TaquinError]) -> T:
    first, second = next(boards), next(boards, None)
    if isinstance(first, TaquinError):
        raise first
    if second:
        raise second if isinstance(second, TaquinError) else InvalidBoardError("give one board, and not several")
    return first


def _with_what_follows(
    found: Iterator[Reading | Heading],
) -> Iterator[tuple[Reading, WrittenBoard | TaquinError | None, Context]]:
    """Each with the moves under it, the next board, and all that the text has said up to that."""
    held, moves, context = None, list[str](), NO_CONTEXT
    for each in chain(found, [None]):
        if isinstance(each, Heading):
            moves += [each.moves] if each.moves else []
            context = context if each.context is NO_CONTEXT else each.context
        else:
            following = each.result if each else None
            context = following.context if isinstance(following, WrittenBoard) else context
            if held and isinstance(written := held.result, WrittenBoard):
                moves = moves[:-1] if moves[-1:] == [getattr(following, "title", None)] else moves
                field = written.context.record.get("moves")
                written.moves = "\n".join(moves) or (field.text if field and is_moves(field.text) else None)
            if held:
                yield held, following, context
            held, moves = each, []


def _if_goal(written: WrittenBoard | TaquinError | None) -> WrittenBoard | None:
    return written if isinstance(written, WrittenBoard) and GOAL_TITLE.fullmatch(written.title or "") else None


def _check_surroundings(written: WrittenBoard, later: Context, goal: WrittenBoard | None, *, is_last: bool) -> None:
    """A goal in free text may be meant for the board above it or below it, so it is never applied."""
    context = written.context
    if is_last and later.directive != context.directive and later.directive:
        raise later.directive.fault("a `# taquin:` line holds for the boards below it, and there is none")
    if goal and not context.settings.goal and goal.board != standard_goal(GOALS[0], goal.board.rows, goal.board.cols):
        raise _not_applied("the text draws a goal", goal.span, "pass it as --goal, or in a line `# taquin: goal=...`")
    for facts in filter(None, (context.record, context.remarks, later.remarks)):
        _check_rules(written, facts)
    for facts in filter(None, (context.record, context.remarks, later.remarks if is_last else None)):
        _check_blank(written, facts)
        _check_size(written, facts)


def _check_rules(written: WrittenBoard, facts: Facts) -> None:
    settings = written.context.settings
    how = "pass --own-rules to apply it" if facts is written.context.record else "write it in a `# taquin:` line"
    for key in ("goal", "target") if settings.goal is None else ():
        fact = facts.get(key)
        if fact and (key == "goal" or _LIKE_A_GOAL.search(fact.text)) and not is_default_goal(fact.text, written):
            raise _not_applied(f"the text gives the goal {describe(fact.text)}", fact.source.span, f"{how}, or --goal")
    for key in ("locked", "alike"):
        if (fact := facts.get(key)) and getattr(settings, key) is None and re.search("[1-9]", fact.text):
            raise _not_applied(f"the text gives {key} tiles, {describe(fact.text)}", fact.source.span, how)


def _check_blank(written: WrittenBoard, facts: Facts) -> None:
    """The number may be its name, or its place. Beside a cell that is no tile, no number can be the blank."""
    is_guessed = written.context.settings.blank is None and str(written.labels[0]).isdecimal()
    if (fact := facts.get("blank")) and is_guessed and fact.text.isdecimal():
        place = written.board.tiles.index(0) if 0 in written.board.tiles else 0
        if fact.text in map(str, written.labels[1:]) and fact.text not in (str(place), str(place + 1)):
            raise fact.source.span.fault(f"the text says that the blank is {fact.text[:9]}: if so, pass it as --blank")


def _check_size(written: WrittenBoard, facts: Facts) -> None:
    rows, cols = written.board.rows, written.board.cols
    for key in () if written.shows_shape else sorted(facts.keys() & {"size", "rows", "cols"}):
        sides = [int(side) for side in re.findall("[0-9]{1,9}", facts[key].text[:40])]
        sides += [rows * cols // sides[0]] if key != "size" and len(sides) == 1 and sides[0] else []
        if len(sides) == 2 and sides[0] * sides[1] == rows * cols and sorted(sides) != sorted((rows, cols)):
            raise facts[key].source.span.fault(
                f"the text speaks of {sides[0]} by {sides[1]} cells, but the board would be read as {rows}x{cols}:"
                " give its rows and columns with --size"
            )


def _not_applied(what: str, where: Span, advice: str) -> InvalidParamsError:
    return InvalidParamsError(f"{what}, which is not applied by itself: {advice}", **where._asdict())
