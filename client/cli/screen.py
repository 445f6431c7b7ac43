"""The screen and the keys of `taquin play`."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest

from taquin.client import system
from taquin.client.cli import output
from taquin.client.cli.drawing import cell_at, goal_picture, picture, visible_width
from taquin.client.cli.game import Game
from taquin.protocol.moves import opposite

_KEY = re.compile(r"\x1b[\[O]<?[0-9;]*[A-Za-z~]|.", re.DOTALL)
_CLICK = re.compile(r"\x1b\[<0;([0-9]+);([0-9]+)M")  # the left button goes down at this column and line, from 1
_LINES_ABOVE_BOARD = 2
_DIRECTIONS = {
    **{f"\x1b{kind}{code}": letter for kind in "[O" for code, letter in zip("ABCD", "UDRL", strict=True)},
    **dict(zip("wsda", "UDRL", strict=True)),
}
_QUIT = ("q", "\x04")
_WORDS = {"U": "up", "D": "down", "L": "left", "R": "right"}
_HELP = "click or arrows  space hint  p play the rest  u undo  h hints  n new  q quit"
_THINKING_SECONDS, _STEP_SECONDS, _LONGEST_REPLAY_SECONDS = 0.5, 0.12, 20


def play(game: Game, arrows_move: str) -> None:
    """Until the player quits. `arrows_move` is "tile" or "blank"."""
    shows_hints, step_seconds = True, None  # a pause between moves while the game plays itself
    actions: dict[str, Callable[[], None]] = {
        " ": game.follow_hint,
        "u": game.undo,
        "n": game.scramble,
        "\t": game.select_next_blank,
    }
    with system.unbuffered_keys(), _full_screen(), suppress(KeyboardInterrupt):
        while True:
            drawn = _draw(game, shows_hints)
            keys = _read_keys(step_seconds or _THINKING_SECONDS)
            if not keys and step_seconds:
                game.follow_hint()
            elif not keys:
                game.think_again()
            for key in keys:
                was_playing, step_seconds = step_seconds is not None, None
                if key in _QUIT:
                    return
                if key in _DIRECTIONS and not game.is_solved:
                    game.move(_DIRECTIONS[key] if arrows_move == "blank" else opposite(_DIRECTIONS[key]))
                elif (click := _CLICK.fullmatch(key)) and drawn and not game.is_solved:
                    cell = cell_at(drawn, game.board, int(click[2]) - 1 - _LINES_ABOVE_BOARD, int(click[1]) - 1)
                    if cell is not None:
                        game.click(cell)
                elif key in ("p", "\n") and not was_playing:
                    step_seconds = min(_STEP_SECONDS, _LONGEST_REPLAY_SECONDS / max(game.hint.remaining, 1))
                elif key == "h":
                    shows_hints = not shows_hints
                elif action := actions.get(key):
                    action()
            if game.is_solved:
                step_seconds = None


@contextmanager
def _full_screen() -> Iterator[None]:
    try:
        print("\x1b[?1049h\x1b[?25l\x1b[?1000;1006h", end="")  # the alternate screen, with clicks and no cursor
        yield
    finally:
        print("\x1b[?1000;1006l\x1b[?25h\x1b[?1049l", end="", flush=True)


def _read_keys(seconds: float) -> list[str]:
    return [key if len(key) > 1 else key.lower() for key in _KEY.findall(system.read_keys(seconds))]


def _draw(game: Game, shows_hints: bool) -> list[str] | None:
    """Returns the picture of the board, if one fits."""
    puzzle, (columns, lines) = game.puzzle, shutil.get_terminal_size()
    has_several_blanks = game.board.has_several_blanks
    marked = [game.blank] * has_several_blanks + ([move.clicked] if shows_hints and (move := game.hinted) else [])
    colour = output.has_colour(sys.stdout)
    drawn = picture(
        game.board, puzzle.goal, puzzle.labels, (columns, lines - 5), colour=colour, marked=marked, large=True
    )
    seed = "" if game.seed is None else f", seed {game.seed}"
    screen = [
        f"taquin {game.board.rows}x{game.board.cols}{seed}: {game.counted(len(game.moves))}, par {game.par}",
        "",
        *(_beside_goal(drawn, game, columns, colour) if drawn else ["The window is too small for this board."]),
        "",
        _advice(game)[:columns] if shows_hints or game.is_solved else "",
        (_HELP + "  tab next blank" * has_several_blanks)[: columns - 1],
    ]
    print("\x1b[H" + "\x1b[K\n".join(screen) + "\x1b[J", end="", flush=True)
    return drawn


def _beside_goal(drawn: list[str], game: Game, columns: int, colour: bool) -> list[str]:
    """A goal that has no name is shown, if there is room."""
    puzzle, heading = game.puzzle, "   goal "
    room = columns - visible_width(drawn[0]) - len(heading), len(drawn) + 2 * colour
    goal = None if puzzle.goal_name else goal_picture(puzzle.goal, puzzle.labels, room, colour=colour)
    margins = [heading, *[" " * len(heading)] * (len(goal) - 1)] if goal else []
    return list(map("".join, zip_longest(drawn, margins, goal or (), fillvalue="")))


def _advice(game: Game) -> str:
    hint, move = game.hint, game.hinted
    if move is None:
        return "Solved!" + " q quits, with a review of the game." * bool(game.moves)
    left = f"{'exactly' if hint.optimal else 'at most'} {game.counted(hint.remaining)} to go"
    tile = game.puzzle.labels[game.board.tiles[move.clicked]]
    return f"Hint: slide {tile} {_WORDS[opposite(game.direction(move))]}, {left}"
