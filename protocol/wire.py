"""Messages as bytes: one msgpack map each, in JSON-RPC's shapes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import msgpack

from taquin.protocol import limits
from taquin.protocol.errors import (
    InvalidParamsError,
    InvalidRequestError,
    ParseError,
    TaquinError,
    TooLargeError,
    describe,
)
from taquin.protocol.fields import is_whole
from taquin.protocol.goal import GOALS
from taquin.protocol.names import CANCEL
from taquin.protocol.requests import Params, read_params

RequestId: TypeAlias = int | str

_SHORT_BYTES = 300
_PEEKED_BYTES = 2048
_MAX_MAP_ENTRIES = 256
_MAX_CONTAINERS = 4096  # a board and a goal have 202; millions of empty arrays would take seconds and gigabytes
_CONTAINERS = frozenset((list, dict))
# The key, and then the first byte of a string, unless that is a goal's name.
_NAMED_GOAL = b"|".join(msgpack.packb(name) for name in GOALS)
_TEXT_PARAM = re.compile(rb"(?:board|goal(?!%b))[\xa0-\xbf\xd9-\xdb]" % _NAMED_GOAL)


@dataclass(slots=True)
class Request:
    id: RequestId
    method: str
    params: Params


@dataclass(slots=True)
class Cancel:
    id: RequestId


@dataclass(slots=True)
class Refusal:
    """A message that gets an error. `id` is None if it could not be read."""

    id: RequestId | None
    error: TaquinError


Incoming: TypeAlias = Request | Cancel | Refusal | None


def may_hold_text(frame: bytes) -> bool:
    """False only if it has no board or goal as text, which takes far longer to read than rows do."""
    return _TEXT_PARAM.search(frame) is not None


def read_message(frame: bytes) -> Incoming:
    """Decode and validate what a client sent. None is a notification to ignore."""
    request_id = None
    try:
        message = _decode(frame)
        method, params = message.get("method"), message.get("params")
        if message.get("id") is not None and (request_id := read_id(message["id"])) is None:
            raise InvalidRequestError(
                f"id must be an integer or a string of up to {limits.MAX_ID_LENGTH} characters,"
                f" not {describe(message['id'])}"
            )
        if not isinstance(method, str):
            raise InvalidRequestError(f"method must be a string, not {describe(method)}")
        if request_id is None:
            target = read_id(params.get("id")) if method == CANCEL and isinstance(params, dict) else None
            return None if target is None else Cancel(target)
        return Request(request_id, method, _read_params(method, params))
    except TooLargeError as error:
        return Refusal(peek_id(frame) if request_id is None else request_id, error)
    except TaquinError as error:
        return Refusal(request_id, error)


def _read_params(method: str, params: Any) -> Params:
    """Parameters that pass are shallow, except for those of `initialize`, which are ignored."""
    try:
        typed = read_params(method, params)
    except InvalidParamsError:
        _check_nesting(params)
        raise
    if method == "initialize":
        _check_nesting(params)
    return typed


def peek_id(frame: bytes) -> RequestId | None:
    """The id of a message that is refused unread, if it comes before the bulk."""
    unpacker = msgpack.Unpacker(max_buffer_size=_PEEKED_BYTES)
    unpacker.feed(frame[:_PEEKED_BYTES])
    with suppress(ValueError, TypeError, msgpack.UnpackException):
        for _ in range(unpacker.read_map_header()):
            if unpacker.unpack() == "id":
                return read_id(unpacker.unpack())
            unpacker.skip()
    return None


def _decode(frame: bytes) -> dict[Any, Any]:
    limits.check_length(len(frame))
    # Each container takes a byte at least, so a short message needs no count.
    count = _container_counter() if len(frame) > _MAX_CONTAINERS else None
    try:
        if len(frame) > _SHORT_BYTES:
            _require_whole(frame)
        message = msgpack.unpackb(
            frame,
            ext_hook=_refuse_extension,
            list_hook=count,
            object_hook=count,
            max_array_len=len(frame),
            max_map_len=_MAX_MAP_ENTRIES,
            max_ext_len=0,
        )
    except msgpack.StackError:
        raise _too_deep() from None
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        cause = "more bytes follow it" if isinstance(error, msgpack.ExtraData) else str(error)[:100] or "bad type byte"
        raise ParseError(f"the message is not one msgpack map with string keys ({cause})") from None
    if not isinstance(message, dict):
        raise InvalidRequestError(f"a message must be a map, not {describe(message)}")
    return message


def _require_whole(frame: bytes) -> None:
    """msgpack makes room for an array before it reads it, so nested ones that only claim to be long cost much."""
    unpacker = msgpack.Unpacker(max_buffer_size=len(frame))
    unpacker.feed(frame)
    unpacker.skip()


def _refuse_extension(code: int, data: bytes) -> None:
    raise ParseError("msgpack's extension types are not supported")


def _container_counter() -> Any:
    room = iter(range(_MAX_CONTAINERS))

    def count(container: Any) -> Any:
        if next(room, None) is None:
            raise TooLargeError(f"the message has more than {_MAX_CONTAINERS:,} arrays and maps")
        return container

    return count


def _too_deep() -> TooLargeError:
    return TooLargeError(f"the message is nested more than {limits.MAX_NESTING} deep")


def _check_nesting(params: Any) -> None:
    level = [params] if type(params) in _CONTAINERS else []
    for _ in range(limits.MAX_NESTING - 1):
        deeper = []
        for container in level:
            values = container.values() if type(container) is dict else container
            if not _CONTAINERS.isdisjoint(map(type, values)):
                deeper += [value for value in values if type(value) in _CONTAINERS]
        if not (level := deeper):
            return
    raise _too_deep()


def read_id(value: Any) -> RequestId | None:
    if isinstance(value, str):
        return value if len(value) <= limits.MAX_ID_LENGTH else None
    return int(value) if is_whole(value) and -(2**63) <= value < 2**64 else None


def encode(message: Any) -> bytes:
    packed: bytes = msgpack.packb(message)
    return packed


def encode_array(pieces: list[bytes], length: int) -> bytes:
    """Join encoded arrays into one of `length` items, so that a long one can be encoded a piece at a time."""
    header_bytes = {0xDC: 3, 0xDD: 5}
    items = [piece[header_bytes.get(piece[0], 1) :] for piece in pieces]
    return b"".join([msgpack.Packer().pack_array_header(length), *items])


def encode_error(request_id: RequestId | None, error: TaquinError) -> bytes:
    return encode({"id": request_id, "error": error.to_wire()})


def encode_result(request_id: RequestId, result: dict[str, Any], moves: bytes | None = None) -> bytes:
    """A reply. `moves`, already encoded, becomes the result's field of that name."""
    return _encode_with_moves({"id": request_id}, "result", result, moves)


def encode_notification(method: str, params: dict[str, Any], moves: bytes | None = None) -> bytes:
    """A notification. `moves`, already encoded, becomes the parameter of that name."""
    return _encode_with_moves({"method": method}, "params", params, moves)


def _encode_with_moves(message: dict[str, Any], name: str, fields: dict[str, Any], moves: bytes | None) -> bytes:
    """Millions of moves are encoded once, by a worker, and only copied here, in place of a closing nil."""
    message[name] = fields if moves is None else {**fields, "moves": None}
    return encode(message) if moves is None else encode(message)[:-1] + moves
