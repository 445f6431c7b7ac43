"""What the flags, a `# taquin:` line, a record's fields and remarks in prose say of a board."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from taquin.protocol.errors import TaquinError, describe
from taquin.protocol.goal import GOALS
from taquin.protocol.text.source import Piece, Span

Size: TypeAlias = tuple[int, int]

SIZE = re.compile(r"(?<![0-9.])([0-9]{1,9}) ?[x\N{MULTIPLICATION SIGN}] ?([0-9]{1,9})(?![0-9])", re.IGNORECASE)
_KEYS = ("goal", "metric", "locked", "alike", "wall", "blank", "size")
# With a setting, or with nothing: the puzzle's French name may begin any other comment.
DIRECTIVE = re.compile(
    rf"(?i)(?:(?<!#)#++|//|^;?)\s*+taquin\b(?:\s*+:\s*+$|:?(?=.{{0,40}}?=|\W++(?:{'|'.join(_KEYS)})\b))"
)
GOAL_TITLE = re.compile(
    r"(?i)\W*+(?:the )?(?:goal|target|(?:goal|target|final|end|desired)[ _-]?(?:state|board|position|config\w*+))"
    r"(?: is)?\W*+"
)

_SETTING = re.compile(r"[^\s:,;].*?(?=[\s,;][a-z_-]++ ?=|$)", re.IGNORECASE)
_AFTER_SETTINGS = re.compile(r"\s(?:#|//)\s*+[a-z]{3,}+(?! ?=)", re.IGNORECASE)
_OTHER_NAMES = {"height": "rows", "h": "rows", "width": "cols", "w": "cols", "columns": "cols", "shape": "size"}
_OTHER_NAMES |= {"solution": "moves", "walls": "locked", "end": "target", "final": "target"}
_REMARK = re.compile(
    r"""(?ix) \b(rows|height|cols|columns|width|blank|w(?=.*\bh\b)) (?:\ *[:=,;\t]\ *|\ is\ )
        ([0-9]{1,9}) (?![\w.]|,?\ ?[0-9])
    | \b(?=[0-9]++\ is\ the\ (blank)) ([0-9]{1,9})
    | \b(size|shape) [\ :=,;\t(\[]{1,5} ([0-9]{1,9} [\ ,]{1,3} [0-9]{1,9})
    | \b(locked|alike|walls) \ *[:=][\ \[]* ([0-9][0-9\ ,]*)
    | \b(goal|target) \b .{0,20}?
        (blank.first|blank.last|snail|spiral|(?<=[:=])(?!.*\.\.\.\ [0-9])(?:[^\w?]++(?:[0-9]++|\?)){4,100}\W*+$
        | (?<=[:=])\ *+(?:[0-8]{9}|[\w.?]{3,5}(?:/[\w.?]{3,5}){2,4})\W*+$)"""
)
_SIDES_IN_WORDS = re.compile(r"(?i)\b([0-9]{1,9})(?: (?:rows?|col\w*+|wide|high|by)\b[^0-9]{1,8}|\*)([0-9]{1,9})\b")


@dataclass(frozen=True, slots=True)
class Settings:
    """The flags of these names. Tiles go by the text's own names, as in `locked="5,9"` and `alike="1,2/7,8"`."""

    size: Size | None = None
    blank: str | None = None
    wall: str | None = None
    goal: str | None = None  # a name, or a board
    metric: str | None = None
    locked: str | None = None
    alike: str | None = None
    own_rules: bool = False  # whether a record's goal and rules are applied


class Fact(NamedTuple):
    text: str
    source: Piece


Facts: TypeAlias = Mapping[str, Fact]


@dataclass(slots=True, eq=False)
class Context:
    """Shared by all rows for which the same holds."""

    flags: Settings
    count_goal_cells: Callable[[Settings], int | None]
    settings: Settings  # the flags, and for those not given, the `# taquin:` line or the record
    directive: Span | None = None
    stated: Mapping[str, Any] = field(default_factory=dict)  # by that line
    fault: TaquinError | None = None  # of that line
    remarks: Facts = field(default_factory=dict)
    record: Facts = field(default_factory=dict)

    @property
    def goal_cells(self) -> int | None:
        """None, unless the goal lets a board have any numbers, repeats included. 0 in such a goal's own text."""
        return self.count_goal_cells(self.settings) if self.settings.goal else None

    def with_directive(self, comment: Piece) -> "Context":
        """It ends what the last one said, unless it goes on from that on the next line."""
        goes_on = self.directive and comment.span[:2] == (self.directive.line + 1, 0) and not self.directive.column
        stated, fault = (dict(self.stated), self.fault) if goes_on else ({}, None)
        settings = comment.part(comment.text.lower().index("taquin") + len("taquin"))
        for setting in settings.part(0, len(_AFTER_SETTINGS.split(settings.text)[0])).find_all(_SETTING):
            key, _, value = setting.text.partition("=")
            key, value = key.strip().lower(), value.strip(" \t,;\"'")
            if key not in _KEYS or not value or (key in stated and key != "alike"):
                wanted = f"{', '.join(_KEYS)}, each once and as in goal=snail"
            elif key == "size" and not read_size(value):
                wanted = "a size such as 3x4"
            else:
                value = f"{stated[key]}/{value}" if key in stated else value
                stated[key] = read_size(value) if key == "size" else value
                continue
            fault = fault or setting.span.fault(f"a `# taquin:` line takes {wanted}, not {describe(setting.text)}")
        return replace(
            self, settings=_filled_in(self.flags, stated), directive=comment.span, stated=stated, fault=fault
        )

    def with_remarks(self, prose: Piece, *, is_comment: bool = False) -> "Context":
        """Only a title can give a size. All else is noted so that a board that it contradicts can be refused."""
        text, said = prose.text[:500], {}
        for found in _REMARK.finditer(text):
            key, value = filter(None, found.groups())
            said[field_name(key) if key.lower() != "target" else "goal"] = value
        if size := SIZE.search(text):
            said["size"] = f"{size[1]}{' ' if is_comment else 'x'}{size[2]}"
        elif sides := _SIDES_IN_WORDS.search(text):
            said["size"] = f"{sides[1]} {sides[2]}"
        if not said:
            return self
        stale = ("rows", "cols") if "size" in said else ("size",) * bool(said.keys() & {"rows", "cols"})
        kept = {key: fact for key, fact in self.remarks.items() if key not in stale}
        return replace(self, remarks=kept | {key: Fact(value, prose) for key, value in said.items()})

    def with_record(self, record: Facts, **settled: Any) -> "Context":
        """`record` is a table's row or a JSON object, by `field_name`."""
        if self.settings.own_rules:
            settled |= {key: record[key].text for key in ("goal", "metric", "locked", "alike") if key in record}
        settings = _filled_in(self.settings, {"size": _size_in(record), **settled})
        return replace(self, settings=settings, record=record)

    def likely_sizes(self, title: str | None) -> list[Size]:
        """For a line or a column of cells, which does not show its shape."""
        texts = [title or "", *(facts["size"].text for facts in (self.record, self.remarks) if "size" in facts)]
        sizes = [(int(size[1]), int(size[2])) for size in map(SIZE.search, texts) if size]
        return [*sizes, *filter(None, [_size_in(self.remarks)])]


NO_CONTEXT = Context(Settings(), lambda settings: None, Settings())


def read_size(text: str) -> Size | None:
    """Rows and columns from `3x4`, or from `4` for a square."""
    match = SIZE.fullmatch(text.strip()) or re.fullmatch(r"(?=([0-9]{1,9}))(\1)", text.strip())
    return match and (int(match[1]), int(match[2]))


def goal_name(goal: str | None) -> str | None:
    """The standard goal that a setting names, which is the default if there is none. None for a board."""
    name = (goal or GOALS[0]).strip(" \t\r\n.").lower().replace("_", "-").replace(" ", "-")
    return name if name in GOALS else None


def field_name(key: str) -> str:
    key = key.lower()
    return "goal" if key != "target" and GOAL_TITLE.fullmatch(key) else _OTHER_NAMES.get(key, key)


def _size_in(facts: Facts) -> Size | None:
    with suppress(KeyError, ValueError):  # a spreadsheet may write 3 as 3.0 or 3,00E+00
        return read_size("x".join(f"{float(facts[side].text.replace(',', '.')):g}" for side in ("rows", "cols")))
    return None


def _filled_in(settings: Settings, stated: dict[str, Any]) -> Settings:
    absent = {key: value for key, value in stated.items() if value is not None and getattr(settings, key) is None}
    return replace(settings, **absent) if absent else settings
