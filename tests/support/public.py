"""Describes what programs can rely on, as lines. Run under a release, it prints that release's record."""

import contextlib
import inspect
import io
import re

import taquin.client
from taquin.client.cli import main

COMMANDS = (
    *("", "solve", "batch", "hint", "scramble", "verify", "play", "keys", "stdio", "train", "train staged"),
    *("daemon run", "daemon start", "daemon stop", "daemon status", "tables build", "tables list", "tables clear"),
)


def python_names():
    for name in taquin.client.__all__:
        thing = getattr(taquin.client, name)
        yield from parameters(name, thing)
        if inspect.isclass(thing):
            bases = [base.__name__ for base in thing.__mro__[1:-1] if base.__name__ in taquin.client.__all__]
            yield from (f"{name} is a {base}" for base in bases)
            for member in sorted(set(dir(thing)) - set(dir(Exception))):
                if not member.startswith("_") or re.fullmatch("__a?(enter|exit|iter|next)__", member):
                    yield from parameters(f"{name}.{member}", getattr(thing, member))


def parameters(name, thing):
    """A parameter's line changes if it moves, is renamed, or has another default."""
    yield name
    if inspect.isfunction(thing) or inspect.isfunction(getattr(thing, "__init__", None)):
        for place, each in enumerate(inspect.signature(thing).parameters.values()):
            default = "" if each.default is each.empty else f"={each.default!r}"
            if each.name != "self" and not name.endswith("__"):
                yield f"{name}({'*' if each.kind is each.KEYWORD_ONLY else place}: {each.name}{default})"


def flags():
    for command in COMMANDS:
        with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
            main([*command.split(), "--help"])
        for invocation in re.findall(r"^  (-\S+(?: \S+)*)", text.getvalue(), re.MULTILINE):
            for flag, choices in re.findall(r"(?<!\S)(--?[a-z][a-z-]*)(?: \{(.*?)\})?", invocation):
                yield from (" ".join(f"taquin {command} {flag} {choice}".split()) for choice in choices.split(","))


if __name__ == "__main__":
    print(*python_names(), *flags(), sep="\n")
