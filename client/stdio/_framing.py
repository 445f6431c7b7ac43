"""JSON messages in the Language Server Protocol's `Content-Length` framing."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from taquin.protocol import limits
from taquin.protocol.errors import InvalidRequestError, ParseError, TaquinError, TooLargeError

MAX_BODY_BYTES = 2 * limits.MAX_MESSAGE_BYTES  # JSON takes twice msgpack's bytes for a tile's number
_CHUNK_BYTES = 2**16
# Not anchored, so that the next header is found again after a body of the wrong length.
_LENGTH = re.compile(rb"content-length:\s*(\d{1,18})\s*$", re.IGNORECASE)


def read_messages(source: BinaryIO) -> Iterator[dict[str, Any] | TaquinError]:
    """Each message, or what is wrong with it, until the input ends."""
    length, has_header = None, False
    while line := source.readline(_CHUNK_BYTES):
        if match := _LENGTH.search(line):
            length = int(match[1])
        elif line.strip():
            has_header = True
        elif length is not None:
            yield _read_body(source, length)
            length, has_header = None, False
        elif has_header:
            yield ParseError("a message must start with the header Content-Length and an empty line")
            has_header = False


def frame(message: dict[str, Any]) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def _read_body(source: BinaryIO, length: int) -> dict[str, Any] | TaquinError:
    if length > MAX_BODY_BYTES:
        left = length
        while left and (chunk := source.read(min(left, _CHUNK_BYTES))):
            left -= len(chunk)
        return TooLargeError(f"the message has {length:,} bytes, but the limit is {MAX_BODY_BYTES:,}")
    try:
        message = json.loads(source.read(length))
    except ValueError as error:
        return ParseError(f"the message is not JSON: {error}")
    except RecursionError:
        return TooLargeError(f"the message is nested more than {limits.MAX_NESTING} deep")
    return message if isinstance(message, dict) else InvalidRequestError("a message must be one JSON object")
