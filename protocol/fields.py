"""Reads typed values out of an untrusted map of parameters."""

import math
from collections.abc import Collection
from typing import Any

from taquin.protocol.errors import InvalidParamsError, describe


def is_whole(value: object) -> bool:
    """Encoders of languages with one number type write 3 as 3.0."""
    return type(value) is int or (type(value) is float and value.is_integer())


class Fields:
    """A map of parameters. Nil counts as absent, and an empty array as an empty map."""

    def __init__(self, values: Any, known: Collection[str], owner: str, noun: str = "parameter") -> None:
        if values is None or values == []:
            values = {}
        if not isinstance(values, dict):
            raise InvalidParamsError(f"the {noun}s of {owner} must be a map, not {describe(values)}")
        for name, value in values.items():
            if name not in known and value is not None:
                takes = f"it takes {', '.join(known)}" if known else "it takes none"
                raise InvalidParamsError(f"{owner} has no {noun} {describe(name)}: {takes}")
        self.get = values.get

    def required(self, name: str) -> Any:
        if (value := self.get(name)) is None:
            raise InvalidParamsError(f"the parameter {name} is missing")
        return value

    def flag(self, name: str) -> bool:
        value = self.get(name)
        if value is not None and type(value) is not bool:
            raise InvalidParamsError(f"{name} must be true or false, not {describe(value)}")
        return bool(value)

    def choice(self, name: str, choices: tuple[str, ...]) -> str | None:
        value: str | None = self.get(name)
        if value is not None and value not in choices:
            raise InvalidParamsError(f"{name} must be one of {', '.join(choices)}, not {describe(value)}")
        return value

    def integer(self, name: str, least: int, most: float = math.inf) -> int | None:
        if (value := self.get(name)) is None:
            return None
        if not is_whole(value) or not least <= value <= most:
            span = f"from {least} to {most}" if most < math.inf else f"of at least {least}"
            raise InvalidParamsError(f"{name} must be a whole number {span}, not {describe(value)}")
        return min(int(value), 2**62)

    def seconds(self, name: str, default: float) -> float:
        if (value := self.get(name)) is None:
            return default
        if type(value) not in (int, float) or not 0 <= value < math.inf:
            raise InvalidParamsError(f"{name} must be a finite number of seconds, 0 or more, not {describe(value)}")
        return float(min(value, 1e9))
