import pytest

from taquin.daemon.transport.router import MAX_ENVELOPE_BYTES, MAX_FRAMES
from taquin.protocol.wire import encode

PING = encode({"id": 1, "method": "ping"})


@pytest.mark.parametrize(
    "envelope", [[b"a"] * MAX_FRAMES + [b""], [b""] * 20_000, [bytes(MAX_ENVELOPE_BYTES + 1), b""], [bytes(2**20), b""]]
)
def test_an_envelope_past_its_limits_is_refused_and_not_sent_back(daemon, envelope):
    connection = daemon.connect()
    connection.socket.send_multipart([*envelope, PING])
    assert connection.reply(None)["error"]["data"]["kind"] == "invalid_request"
    assert connection.call("ping")["instance"]


def test_an_envelope_within_them_comes_back(daemon):
    socket, envelope = daemon.connect().socket, [bytes(MAX_ENVELOPE_BYTES)] * (MAX_FRAMES - 2) + [b""]
    socket.send_multipart([*envelope, PING])
    assert socket.recv_multipart()[:-1] == envelope
