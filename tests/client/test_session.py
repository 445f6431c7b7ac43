"""The core's timers and bounds, on a clock of the test's own."""

import msgpack

from support.faulty_daemon import BOARD, solution
from taquin.client._call import MAX_UNREAD_UPDATES, Call
from taquin.client._session import OVERDUE_SECONDS, TICK_SECONDS, Session
from taquin.protocol import names, wire

ALIVE = msgpack.packb({"method": names.ALIVE, "params": {}})


def sent(**params):
    session, call = Session(), Call("solve", {"board": BOARD, **params})
    session.submit(call)
    session.frames_to_send(0)
    return session, call


def listen(session, start, seconds, frame=None):
    for tick in range(int(seconds / TICK_SECONDS)):
        session.tick(now := start + tick * TICK_SECONDS)
        if frame:
            session.receive(frame, now)


def test_time_in_which_nobody_listened_is_not_silence():
    session, _ = sent()
    listen(session, 3600, 4)
    assert not session.is_silent
    listen(session, 3604, 2)
    assert session.is_silent


def test_a_live_daemon_cannot_withhold_a_timed_reply_for_ever():
    (session, timed), (other_session, proof) = sent(time_limit=10), sent(optimal=True)
    listen(session, 0, OVERDUE_SECONDS + 9, ALIVE)
    assert timed.outcome is None
    listen(session, OVERDUE_SECONDS + 9, 2, ALIVE)
    assert "overdue" in timed.outcome.message
    assert [msgpack.unpackb(frame)["method"] for frame in session.frames_to_send(100)] == [names.CANCEL]
    listen(other_session, 0, 10 * OVERDUE_SECONDS, ALIVE)
    assert proof.outcome is None


def test_unread_updates_are_bounded_and_the_newest_are_kept():
    session, call = sent(stream=True)
    for length in range(2000, 2, -2):
        session.receive(wire.encode_notification(names.SOLUTION, {"id": call.id, **solution(length)}), 0)
        session.receive(wire.encode_notification(names.PROGRESS, {"id": call.id, "phase": "searching"}), 0)
    assert len(call.updates) == MAX_UNREAD_UPDATES
    assert call.updates[-2][1]["length"] == 4


def test_only_time_with_a_daemon_comes_off_the_limit():
    session, _ = sent()
    session.lose_connection(1, was_up=False)
    session.frames_to_send(10)
    session.lose_connection(10.5, was_up=True)
    [frame] = session.frames_to_send(20)
    assert msgpack.unpackb(frame)["params"]["time_limit"] == 1.5


def test_one_daemons_bound_proves_the_next_ones_solution():
    session, call = sent(stream=True)
    session.receive(wire.encode_notification(names.PROGRESS, {"id": call.id, "phase": "proving", "lower_bound": 8}), 0)
    session.lose_connection(1, was_up=True)
    session.frames_to_send(1)
    session.receive(wire.encode_result(call.id, solution(8, 4, stop="time_limit")), 2)
    assert [call.result()[name] for name in ("lower_bound", "optimal", "stop")] == [8, True, "optimal"]


def test_the_moves_of_a_lost_daemon_keep_their_counts():
    session, call = sent(stream=True, metric="multi")
    earlier = solution(4, counts={"single": 6, "multi": 4})
    session.receive(wire.encode_notification(names.SOLUTION, {"id": call.id, **earlier}), 0)
    session.lose_connection(1, was_up=True)
    [frame] = session.frames_to_send(1)
    assert msgpack.unpackb(frame)["params"]["metric"] == "multi"
    later = solution(4, moves="LRRR", counts={"single": 4, "multi": 4}, stop="time_limit")
    session.receive(wire.encode_result(call.id, later), 2)
    assert (call.result()["moves"], call.result()["counts"]) == (earlier["moves"], earlier["counts"])
