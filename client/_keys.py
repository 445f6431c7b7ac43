"""CURVE keys, kept as ZeroMQ certificate files."""

import os
import re
from pathlib import Path

import zmq
from zmq.auth.certs import load_certificate

from taquin.client._address import KeyPath
from taquin.protocol.errors import InvalidParamsError

_FORMAT = "taquin-key 1"
_Z85_KEY = re.compile(rb"[-0-9a-zA-Z.:+=^!/*?&<>()\[\]{}@%$#]{40}")


def make_keys(directory: KeyPath, name: str) -> tuple[str, str]:
    """Write NAME.key and NAME.key_secret, and return their paths. No file is ever replaced."""
    public, secret = (key.decode() for key in zmq.curve_keypair())
    text = f'metadata\n    format = "{_FORMAT}"\ncurve\n    public-key = "{public}"\n'
    public_path, secret_path = Path(directory, f"{name}.key"), Path(directory, f"{name}.key_secret")
    try:
        secret_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _create(secret_path, f'# A secret key: show it to nobody.\n{text}    secret-key = "{secret}"\n', 0o600)
        try:
            _create(public_path, text, 0o644)
        except OSError:
            secret_path.unlink()
            raise
    except FileExistsError as error:
        raise InvalidParamsError(f"{error.filename} already exists: choose another name, or remove it") from None
    except OSError as error:
        raise InvalidParamsError(f"cannot write {error.filename or secret_path}: {error.strerror}") from None
    return str(public_path), str(secret_path)


def curve_options(server_key: KeyPath, client_key: KeyPath) -> dict[int, bytes]:
    """The socket options of a client, from the daemon's public key file and its own secret one."""
    server_public, _ = _load(server_key)
    public, secret = _load(client_key)
    if secret is None:
        raise InvalidParamsError(f"{client_key} holds no secret key: the client's key is the file NAME.key_secret")
    return {zmq.CURVE_SERVERKEY: server_public, zmq.CURVE_PUBLICKEY: public, zmq.CURVE_SECRETKEY: secret}


def _create(path: Path, text: str, mode: int) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "w", encoding="ascii") as file:
        file.write(text)


def _load(path: KeyPath) -> tuple[bytes, bytes | None]:
    try:
        version = re.search(rb"taquin-key \d+", Path(path).read_bytes())
        keys = load_certificate(path)
    except OSError as error:
        raise InvalidParamsError(f"cannot read the key file {path}: {error.strerror}") from None
    except (ValueError, IndexError):
        keys = b"", None
    if version and version[0].decode() != _FORMAT:
        raise InvalidParamsError(f"{path} has the format {version[0].decode()}, and this taquin reads {_FORMAT}")
    if not all(key is None or _Z85_KEY.fullmatch(key) for key in keys):
        raise InvalidParamsError(f"{path} is not a key file: `taquin keys` makes them")
    return keys
