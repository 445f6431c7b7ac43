"""Runs the general engine's tasks. Importing this loads all its kernels."""

from taquin.solvers.general.beam import run_beam
from taquin.solvers.general.graph import CellGraph
from taquin.solvers.general.proof import run_proof
from taquin.solvers.general.task import GeneralBeam, GeneralProof, Progress
from taquin.solvers.model.task import Context, Found, Search


def run(task: GeneralBeam | GeneralProof, context: Context) -> Search[Progress | None]:
    assert context.classed is not None
    graph = CellGraph(context.classed)
    if context.classed.is_solved:
        yield Found("")
        return None
    if graph.lacks_tiles:
        return Progress(is_unsolvable=True)
    if isinstance(task, GeneralProof):
        return (yield from run_proof(task, graph, context))
    yield from run_beam(task, graph, context)
    return None
