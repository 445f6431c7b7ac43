import pytest

from taquin.protocol.errors import InternalError
from taquin.protocol.requests import read_params
from taquin.solvers.methods.hint import Hinter
from taquin.solvers.methods.hint_memory import HintMemory
from taquin.solvers.methods.request import Host, Request


@pytest.mark.parametrize(("notation", "known"), [("blank", "RR"), ("tile", "LL"), ("numbers", [7, 8])])
def test_a_remembered_line_is_replayed_before_it_is_sent(monkeypatch, notation, known):
    remember = HintMemory.remember
    monkeypatch.setattr(HintMemory, "remember", lambda *given: remember(*given)._replace(moves="UR"))
    params = read_params("hint", {"board": [[1, 2, 3], [4, 5, 6], [0, 7, 8]], "notation": notation, "known": known})
    request = Request("hint", Host())
    request.start(Hinter(submit=bool).hint(request, params))
    assert isinstance(request.outcome, InternalError) and "do not end at the goal" in request.outcome.message
