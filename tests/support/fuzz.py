"""Seeded, malformed and mutated messages."""

import copy
import math
import os
import random

import msgpack

_BOARD = [[4, 1, 3], [7, 2, 6], [0, 5, 8]]
_WIDE = [[1, 2, 3, 4], [5, 6, 0, 8], [9, 10, 7, 11]]
_SOLVE = {"board": _BOARD, "time_limit": 0.002, "stream": True, "priority": "interactive", "max_workers": 1}
_SEEDS = [
    ("solve", {**_SOLVE, "known": "UURDDR", "target_length": 6, "goal": "blank-last"}),
    ("solve", {**_SOLVE, "notation": "numbers", "known": [7, 4, 1, 2, 5, 8], "all_solutions": 2}),
    ("solve", {**_SOLVE, "solver": "beam", "options": {"width": 3, "heuristic": "manhattan"}}),
    ("solve", {**_SOLVE, "board": _WIDE, "solver": "weighted-astar", "options": {"weights": [2, 1.5, 1]}}),
    ("solve", {**_SOLVE, "solver": "idastar", "optimal": True, "goal": [[1, 2, 3], [4, 5, 6], [7, 0, 8]]}),
    ("hint", {"board": _BOARD, "notation": "tile", "time_limit": 0, "known": "DDLUUL"}),
    ("scramble", {"rows": 2, "cols": 3, "seed": 5, "distance": 4, "time_limit": 0.01, "goal": "snail"}),
    ("verify", {"board": _BOARD, "moves": "U2RD2R", "notation": "blank"}),
    ("solve", {**_SOLVE, "metric": "multi", "notation": "cells", "known": [0, 6, 1, 0, 7, 1, 8, 7]}),
    ("hint", {"board": _BOARD, "metric": "multi", "notation": "numbers", "time_limit": 0, "known": [4, 1, 5, 8]}),
    ("scramble", {"rows": 2, "cols": 3, "seed": 5, "distance": 4, "time_limit": 0.01, "metric": "multi"}),
    ("verify", {"board": _BOARD, "moves": [0, 6, 1, 0], "notation": "cells", "metric": "multi"}),
    ("solve", {**_SOLVE, "alike": [[1, 2], [0, 8]], "locked": [3], "goal": [[1, 2, 3], [4, -1, -1], [7, 8, 0]]}),
    ("hint", {"board": [[1, 0, 1], [0, 2, 3]], "goal": [[1, 1, 2], [0, -1, 3]], "locked": [3], "time_limit": 0}),
    ("scramble", {"rows": 2, "cols": 3, "distance": 2, "time_limit": 0.01, "alike": [[1, 2]], "locked": [3]}),
    ("verify", {"board": [[1, 0, 1], [0, 2, 3]], "goal": [[1, 1, 2], [0, 0, 3]], "moves": [2, 1, 4, 3]}),
    ("prepare", {"rows": 1, "cols": 1, "tier": "standard"}),
    ("initialize", {"capabilities": {"a": [1]}}),
    ("ping", {}),
    ("$/cancelRequest", {"id": 3}),
]
_VALUES = [
    *(None, True, False, 0, 1, -1, 2, 3, 101, 2**31, 2**64 - 1, -(2**63), 0.5, 2.0, 1e308, math.inf, math.nan),
    *("", "a", "UDLR", "R" * 300, "R99999999999999999999", "\0\x1b[31m", "\N{SNAIL}", "snail", "numbers", "astar"),
    *("multi", "cells"),
    *(b"", b"bytes", [], [[]], [[0]], [[1, 0]], [1, 2], [None], {}, {"a": 1}, {1: 2}, [[[[[[[[[[1]]]]]]]]]]),
    *(msgpack.ExtType(5, b"x"), msgpack.Timestamp(1)),
]


def cases(default):
    """Set TAQUIN_FUZZ_CASES for a long run by hand."""
    return int(os.environ.get("TAQUIN_FUZZ_CASES", default))


def mutated_messages(count, seed):
    rng = random.Random(seed)
    for number in range(count):
        method, params = rng.choice(_SEEDS)
        message = {"id": number, "method": method, "params": copy.deepcopy(params)}
        if method.startswith("$"):
            del message["id"]
        for _ in range(rng.randrange(3)):
            _mutate_value(message, rng)
        frame = msgpack.packb(message)
        yield _mutate_bytes(frame, rng) if rng.random() < 0.3 else frame


def _mutate_value(container, rng):
    if not container:
        return
    key = rng.choice([*container, "params", "params"] if "params" in container else _keys(container))
    if isinstance(container[key], dict | list) and rng.random() < 0.8:
        _mutate_value(container[key], rng)
    elif rng.random() < 0.2:
        del container[key]
    else:
        container[key] = copy.deepcopy(rng.choice(_VALUES))


def _keys(container):
    return list(container) if isinstance(container, dict) else range(len(container))


def _mutate_bytes(frame, rng):
    start = rng.randrange(len(frame))
    end = rng.choice([start, start + 1, start + 1, start + 4, len(frame)])
    return frame[:start] + rng.randbytes(rng.choice([0, 1, 1, 5])) + frame[end:]
