"""The errors of the wire, as exceptions."""

from typing import Any, ClassVar


class TaquinError(Exception):
    """The base of every error. `kind`, `code` and `data` are those of the wire."""

    kind: str = "internal"
    code: int = -32603
    _by_kind: ClassVar[dict[str, type["TaquinError"]]] = {}

    def __init_subclass__(cls) -> None:
        TaquinError._by_kind.setdefault(cls.kind, cls)

    def __init__(self, message: str, **data: Any) -> None:
        super().__init__(message)
        self.message = message
        self.data = data

    def to_wire(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "data": {"kind": self.kind, **self.data}}

    @staticmethod
    def from_wire(wire: dict[str, Any]) -> "TaquinError":
        """The exception for an `error` map. A kind from a newer daemon gives a plain `TaquinError`."""
        data = dict(wire.get("data") or {})
        kind = data.pop("kind", TaquinError.kind)
        error = TaquinError._by_kind.get(kind, TaquinError)(wire["message"])
        error.kind, error.code, error.data = kind, wire["code"], data
        return error


class InternalError(TaquinError):
    """A fault of taquin's own."""


class ParseError(TaquinError):
    """The message could not be decoded."""

    kind, code = "parse_error", -32700


class InvalidRequestError(TaquinError):
    """The message is not a request."""

    kind, code = "invalid_request", -32600


class UnknownMethodError(TaquinError):
    """The daemon has no such method."""

    kind, code = "unknown_method", -32601


class InvalidParamsError(TaquinError):
    """A parameter is unknown, missing or has a value that it cannot take."""

    kind, code = "invalid_params", -32602


class InvalidBoardError(InvalidParamsError):
    """The board or the goal is not a sliding-tile board."""

    kind = "invalid_board"


class TooLargeError(InvalidParamsError):
    """The input is past a stated limit."""

    kind = "too_large"


class RequestCancelledError(TaquinError):
    """The request was cancelled before it had any result."""

    kind, code = "cancelled", -32800


class UnsolvableError(TaquinError):
    """No moves lead from the board to the goal."""

    kind, code = "unsolvable", 1

    @property
    def reachable_goals(self) -> list[str]:
        """The standard goals that the board can reach."""
        return list(self.data.get("reachable_goals", ()))


class NotFoundError(TaquinError):
    """Time or memory ran out before there was a result."""

    kind, code = "not_found", 2


class BusyError(TaquinError):
    """The daemon's queue is full."""

    kind, code = "busy", 3

    @property
    def retry_after(self) -> float:
        """Seconds to wait before asking again."""
        return float(self.data.get("retry_after", 0))


class DaemonError(TaquinError):
    """The daemon could not be started or reached. It never travels on the wire."""

    kind = "daemon_failure"


def describe(value: object) -> str:
    """A few words for an unchecked value, which may be huge or deeply nested."""
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    if isinstance(value, str):
        return repr(value if len(value) <= 40 else value[:40] + "...")
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    if isinstance(value, int | float):
        return str(value)
    names: dict[type, str] = {dict: "a map", list: "an array", tuple: "an array", bytes: "binary data"}
    return names.get(type(value), "a value of an unsupported type")
