"""CURVE keys, kept as ZeroMQ certificate files."""

import os
import re
from typing import TypeAlias

from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.version import KEY_FORMAT

KeyPath: TypeAlias = str | os.PathLike[str]

_Z85_KEY = rb"[-0-9a-zA-Z.:+=^!/*?&<>()\[\]{}@%$#]{40}"


def curve_options(server_key: KeyPath, client_key: KeyPath) -> dict[str, bytes]:
    """The socket options of a client, from the daemon's public key file and its own secret one."""
    server_public, _ = _load(server_key)
    public, secret = _load(client_key)
    if secret is None:
        raise InvalidParamsError(f"{client_key} holds no secret key: the client's key is the file NAME.key_secret")
    return {"curve_serverkey": server_public, "curve_publickey": public, "curve_secretkey": secret}


def _load(path: KeyPath) -> tuple[bytes, bytes | None]:
    from zmq.auth.certs import load_certificate  # it imports asyncio

    try:
        with open(path, "rb") as file:
            version = re.search(rb"taquin-key \d+", file.read())
        keys = load_certificate(path)
    except OSError as error:
        raise InvalidParamsError(f"cannot read the key file {path}: {error.strerror}") from None
    except (ValueError, IndexError):
        keys = b"", None
    if version and version[0].decode() != KEY_FORMAT:
        raise InvalidParamsError(f"{path} has the format {version[0].decode()}, and this taquin reads {KEY_FORMAT}")
    if not all(key is None or re.fullmatch(_Z85_KEY, key) for key in keys):
        raise InvalidParamsError(f"{path} is not a key file: `taquin keys` makes them")
    return keys
