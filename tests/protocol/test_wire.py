import math
import pickle
import tracemalloc

import msgpack
import pytest

from support.fuzz import cases, mutated_messages
from taquin.protocol import limits, wire
from taquin.protocol.errors import BusyError, TaquinError
from taquin.protocol.wire import Cancel, Refusal, Request, read_message

BOARD = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]


def read(method="solve", **params):
    return read_message(msgpack.packb({"id": 7, "method": method, "params": params}))


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    ("params", "time_limit", "max_workers"),
    [
        ({}, 2, 2),
        ({"optimal": True}, math.inf, None),
        ({"all_solutions": 3}, math.inf, None),
        ({"solver": "astar"}, math.inf, 2),
        ({"solver": "idastar", "time_limit": 0, "max_workers": 3.0}, 0, 3),
        ({"time_limit": None, "options": [], "goal": None}, 2, 2),
    ],
)
def test_defaults(params, time_limit, max_workers):
    request = read(board=BOARD, **params)
    assert (request.params.time_limit, request.params.max_workers) == (time_limit, max_workers)


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"timelimit": 1}, "no parameter 'timelimit'"),
        ({"time_limit": -1}, "time_limit"),
        ({"time_limit": math.inf}, "time_limit must be a finite"),
        ({"time_limit": math.nan}, "time_limit"),
        ({"time_limit": True}, "time_limit"),
        ({"solver": "bfs"}, "solver must be one of"),
        ({"stream": 1}, "stream must be true or false"),
        ({"max_workers": 0}, "max_workers"),
        ({"target_length": 1.5}, "target_length"),
        ({"options": {"width": 5}}, "the solver auto has no option 'width'"),
        ({"solver": "astar", "options": {"heuristic": "learned"}}, "heuristic must be one of"),
        ({"solver": "weighted-astar", "options": {"weights": [2, 0.5]}}, "weights must each be from 1"),
        ({"solver": "weighted-astar", "options": {"weights": [2]}, "optimal": True}, "weights end at 1"),
        ({"solver": "beam", "optimal": True}, "optimal needs a proof"),
        ({"solver": "rows", "all_solutions": 1}, "all_solutions needs a proof"),
        ({"known": "RX"}, "'X' at position 1"),
        ({"known": [7, 8]}, "known must be a string"),
        ({"known": [7, "8"], "notation": "numbers"}, "move 1 of known"),
        ({"board": None}, "board is missing"),
    ],
)
def test_a_bad_parameter_is_named(params, words):
    refusal = read(**{"board": BOARD, **params})
    assert (refusal.id, refusal.error.kind) == (7, "invalid_params")
    assert words in refusal.error.message


def test_weights_fall():
    request = read(board=BOARD, solver="weighted-astar", options={"weights": [1, 3, 2, 3]})
    assert request.params.options.weights == (3, 2, 1)


@pytest.mark.parametrize(
    ("frame", "request_id", "kind"),
    [
        (b"", None, "parse_error"),
        (b"\xc1", None, "parse_error"),
        (b'{"id": 1}', None, "parse_error"),
        (msgpack.packb({1: 2}), None, "parse_error"),
        (msgpack.packb({"id": 1, "method": "ping", "params": msgpack.ExtType(1, b"x")}), None, "parse_error"),
        (b"\xdd\xff\xff\xff\xff", None, "parse_error"),
        (msgpack.packb([1]), None, "invalid_request"),
        (msgpack.packb({"id": True, "method": "ping"}), None, "invalid_request"),
        (msgpack.packb({"id": "x" * 257, "method": "ping"}), None, "invalid_request"),
        (msgpack.packb({"id": 1}), 1, "invalid_request"),
        (msgpack.packb({"id": "a", "method": "shutdown"}), "a", "unknown_method"),
        (msgpack.packb({"id": 2.0, "method": "ping", "params": {"x": 1}}), 2, "invalid_params"),
        (msgpack.packb({"id": 1, "method": "initialize", "params": {"x": nested(7)}}), 1, "too_large"),
        (b"\x82\xa2id\x01\xa1x" + b"\x91" * 5000, 1, "too_large"),
        (msgpack.packb({"id": 1, "method": "solve", "params": {"board": [[]] * 5000}}), 1, "too_large"),
        (msgpack.packb({"id": 1, "method": "x" * limits.MAX_MESSAGE_BYTES}), 1, "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_is_refused(frame, request_id, kind):
    refusal = read_message(frame)
    assert (refusal.id, refusal.error.kind) == (request_id, kind)


def test_what_is_ignored():
    assert read("initialize", capabilities=nested(6)) == Request(7, "initialize", None)
    assert read_message(msgpack.packb({"method": "$/unknown"})) is None
    assert read_message(msgpack.packb({"method": "$/cancelRequest", "params": {"id": 3.0}})) == Cancel(3)


def test_moves_that_are_encoded_in_pieces_read_as_one_array():
    pieces = [list(range(size)) for size in (0, 15, 16, 70_000)]
    moves = wire.encode_array([wire.encode(piece) for piece in pieces], sum(map(len, pieces)))
    message = msgpack.unpackb(wire.encode_result("a", {"length": 1}, moves))
    assert message == {"id": "a", "result": {"length": 1, "moves": [tile for piece in pieces for tile in piece]}}


def test_an_error_survives_the_wire_and_a_pickle():
    error = BusyError("later", retry_after=0.5)
    for copy in (TaquinError.from_wire(error.to_wire()), pickle.loads(pickle.dumps(error))):
        assert (type(copy), copy.message, copy.retry_after) == (BusyError, "later", 0.5)
    newer = TaquinError.from_wire({"code": 9, "message": "new", "data": {"kind": "unheard_of"}})
    assert (type(newer), newer.kind, newer.code) == (TaquinError, "unheard_of", 9)


def test_any_message_is_read_or_refused_in_few_words():
    kinds = set()
    for frame in mutated_messages(cases(5000), seed=1):
        message = read_message(frame)
        kinds.add(type(message))
        if isinstance(message, Refusal):
            assert len(wire.encode_error(message.id, message.error)) < 1000
    assert kinds == {Request, Refusal, Cancel, type(None)}


def test_nested_arrays_that_only_claim_to_be_long_get_no_memory():
    frame = (b"\xdc" + (6000).to_bytes(2)) * 1000 + bytes(3000)
    tracemalloc.start()
    try:
        assert read_message(frame).error.kind == "parse_error"
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()
