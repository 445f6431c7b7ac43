"""The method `verify`."""

from taquin.protocol import verify as replaying
from taquin.protocol.requests import VerifyParams
from taquin.solvers.methods.request import SMALL_CELLS, Reply, Request, Steps, call


def verify(request: Request, params: VerifyParams) -> Steps[Reply]:
    is_small = len(params.moves) + len(params.board.tiles) <= SMALL_CELLS
    return Reply((yield from call(request, "a verdict", replaying.verify, params, is_small=is_small)))
