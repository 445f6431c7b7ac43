import pytest

from taquin.protocol.errors import InternalError
from taquin.protocol.pausing import complete
from taquin.protocol.requests import read_params
from taquin.solvers.methods.hint import Hinter
from taquin.solvers.methods.hint_memory import HintMemory
from taquin.solvers.methods.request import Host, Request
from taquin.solvers.plans.solve import QUICK_MOVES
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive


@pytest.mark.parametrize("detours", [0, QUICK_MOVES])
@pytest.mark.parametrize(("notation", "known"), [("blank", "RR"), ("tile", "LL"), ("numbers", [7, 8])])
def test_a_remembered_line_is_replayed_before_it_is_sent(monkeypatch, notation, known, detours):
    remember, wrong = HintMemory.remember, "UD" * detours + "UR"
    monkeypatch.setattr(HintMemory, "remember", lambda *given: remember(*given)._replace(moves=wrong))
    params = read_params("hint", {"board": [[1, 2, 3], [4, 5, 6], [0, 7, 8]], "notation": notation, "known": known})
    request = Request("hint", Host())
    request.start(Hinter(submit=None).hint(request, params))
    with pytest.raises((InternalError, ValueError), match="do not end at the goal"):
        complete(drive(request, Loader(), 2**24))
        request.result()
