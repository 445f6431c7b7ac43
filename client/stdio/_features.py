"""What the editor shows and offers for one board: its inlay hint, its hover text and its code actions."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from taquin.client.stdio._document import Document
from taquin.client.stdio._progress import summary
from taquin.client.stdio._reading import Entry
from taquin.protocol.board import Board
from taquin.protocol.errors import UnsolvableError
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import Replay
from taquin.protocol.rules import read_puzzle
from taquin.protocol.signatures import Map

FIX, INSERT = "quickfix", "refactor.rewrite"
_MAX_SHOWN = 1000  # letters or cells of a solution, in a hover
_MAX_INSERTED = 100_000  # editors ask for the actions, edits included, whenever the cursor moves
_SWAP_CELLS = 100_000  # in all the swapped boards that are tried
_INSERTED = re.compile(r"\s*# \d+ (move|slide)s?, (optimal|at least \d+): [UDLR\d ]*")


def inlay_hint(document: Document, entry: Entry, following: Entry | None) -> Map | None:
    search, span = entry.puzzle.search, entry.span
    if search.is_new:
        return None
    is_last_on_line = following is None or following.span.line > span.end_line
    position = document.text.position(span.end_line, None if is_last_on_line else span.end_column)
    label = "no solution found" if search.best is None else summary(search.best) if search.best["length"] else "solved"
    return {"position": position, "label": label, "paddingLeft": True}


def hover_text(entry: Entry) -> str | None:
    search, written = entry.puzzle.search, entry.written
    if (best := search.best) is None:
        error = entry.puzzle.fault or search.error
        return error.message if error else None
    if not best["length"]:
        return "This board is solved."
    moves, more = best["moves"][:_MAX_SHOWN], " ..." * (len(best["moves"]) > _MAX_SHOWN)
    if not isinstance(moves, str):
        return f"{summary(best)}\n\nEach cell to click, and the blank's: {_spelled(moves)}{more}"
    paragraphs = [summary(best), f"The blank moves: {moves}{more}"]
    if not more and len(set(written.board.tiles)) == len(written.board.tiles):
        tiles = Replay(written.board, Metric(best["metric"])).write(moves, "numbers")
        paragraphs.append(f"Tiles to click: {_spelled([written.labels[int(tile)] for tile in tiles])}")
    return "\n\n".join(paragraphs)


def insertion(document: Document, entry: Entry) -> Map | None:
    """Writes the solution as a comment under the board, in place of one that it wrote before."""
    best, text, last = entry.puzzle.search.best, document.text, entry.span.end_line
    if best is None or not 0 < len(best["moves"]) <= _MAX_INSERTED:
        return None
    indent = text.line(last).removesuffix(text.line(last).lstrip())
    comment = f"{text.line_end}{indent}# {summary(best)}: {_spelled(best['moves'])}"
    is_alone = len(document.reading.between(last, last)) == 1
    replaces = is_alone and last + 1 < len(text.lines) and bool(_INSERTED.fullmatch(text.line(last + 1)))
    edit = {"range": {"start": text.position(last), "end": text.position(last + replaces)}, "newText": comment}
    return {"title": f"Insert the solution ({summary(best)})", "kind": INSERT, "edit": _changes(document, [edit])}


def repair(document: Document, entry: Entry) -> Map | None:
    """Rearranges an unsolvable board's tiles, by one swap if that is enough."""
    written, fault = entry.written, entry.puzzle.fault
    if not isinstance(fault, UnsolvableError):
        return None
    rules, spans = written.rules, written.tile_spans()
    board, goal = read_puzzle(
        written.board.to_rows(), rules.get("goal", "blank-last"), rules.get("alike"), rules.get("locked")
    )
    words = [document.text.line(span.line)[span.column : span.end_column] for span in spans]
    for sources in _rearrangements(board, goal, words):
        tiles = tuple(board.tiles[sources.get(cell, cell)] for cell in range(len(board.tiles)))
        if goal.is_reachable_from(Board(board.rows, board.cols, tiles)):
            break
    else:
        return None
    edits = [{"range": document.range(spans[cell]), "newText": words[sources[cell]]} for cell in sorted(sources)]
    names = [str(written.labels[board.tiles[cell]]) for cell in sorted(sources)]
    how = f"swap {' and '.join(names)}" if len(names) == 2 else "put the tiles in order"
    return {
        "title": f"Make the board solvable: {how}",
        "kind": FIX,
        "diagnostics": [document.diagnostic(entry.span, fault)],
        "isPreferred": True,
        "edit": _changes(document, edits),
    }


def _rearrangements(board: Board, goal: Goal, words: Sequence[str]) -> Iterator[dict[int, int]]:
    """For each cell that changes, the cell whose tile goes there. Blanks and walls stay."""
    tiles = board.tiles
    movable = [cell for cell, tile in enumerate(tiles) if tile and cell not in goal.walls]
    likeliest = sorted(movable, key=lambda cell: (tiles[cell] == goal.tiles[cell], -cell))
    swaps = islice(combinations(likeliest, 2), _SWAP_CELLS // len(tiles))
    # Tiles of one width keep the columns in line, and those may be all that shows where the blank is.
    for first, second in sorted(swaps, key=lambda cells: len(words[cells[0]]) != len(words[cells[1]])):
        yield {first: second, second: first}
    # Along a line, no tile can pass another.
    cells_of: dict[int, list[int]] = {}
    for cell in reversed(movable):
        cells_of.setdefault(tiles[cell], []).append(cell)
    in_order = [cells_of[tile].pop() for tile in goal.tiles if cells_of.get(tile)]
    yield {cell: source for cell, source in zip(movable, in_order, strict=True) if cell != source}


def _changes(document: Document, edits: list[Map]) -> Map:
    return {"changes": {document.uri: edits}}


def _spelled(moves: Sequence[object]) -> str:
    return moves if isinstance(moves, str) else " ".join(map(str, moves))
