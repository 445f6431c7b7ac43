import gc
import socket
import threading

from support.puzzles import CACHE_DIR
from support.tables import build
from taquin.daemon.workers import process
from taquin.daemon.workers.messages import Forget, Load, Unframer
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables import store
from taquin.solvers.tables.catalog import table_sets


def test_a_slow_check_of_tables_gives_signs_of_life_and_lets_only_kernels_pass(monkeypatch):
    shape, other, all_are_asked = Shape(4, 4), Shape(1, 5), threading.Event()
    build(table_sets(shape, "standard")[0], store.TableStore(CACHE_DIR))
    checksum = store._checksum
    monkeypatch.setattr(store, "_checksum", lambda *file: all_are_asked.wait() and checksum(*file))
    monkeypatch.setattr(store, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(gc, "freeze", bool)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.settimeout(60)
        worker, unframer, answers = process._Worker(theirs), Unframer(), []
        sent, send = [], worker._send
        worker._send = lambda messages: (sent.append(messages), send(messages))
        for command in Load(shape, (CACHE_DIR,)), Forget(shape), Load(other, ()), Load("a.kernel", ()):
            worker._execute(command)
        all_are_asked.set()
        while len(answers) < 3:
            answers += unframer.feed(ours.recv(2**16))
    assert [answer.item for answer in answers] == ["a.kernel", shape, other] and sent[0] == []
    assert answers[1].result.mapped and not worker._loader.resources.tables
