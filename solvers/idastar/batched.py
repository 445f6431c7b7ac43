"""IDA* on pattern databases: which views it reads. Its kernels are in `batches`."""

from taquin.solvers.idastar.automaton import automaton_for
from taquin.solvers.idastar.batches import BatchTree
from taquin.solvers.idastar.choice import choice_for
from taquin.solvers.idastar.driver import Walker, deepen
from taquin.solvers.idastar.tasks import Deepened, DeepenWithTables
from taquin.solvers.model.task import Context, OutOfMemoryError, Search
from taquin.solvers.tables.layout import MOST_VIEWS
from taquin.solvers.tables.patterns import Views

_MANY_NODES = 10_000  # after which more views than the leading ones are worth their time


def run(task: DeepenWithTables, context: Context) -> Search[Deepened]:
    assert context.tables is not None
    leading, strongest = context.tables.leading_views, context.tables.views
    if len(strongest) > MOST_VIEWS:
        choice = choice_for(context.problem, strongest, leading)
        while context.seconds_left() > 0 and choice.improve(task.nodes_before):
            yield None
        strongest = choice.views
    return (yield from deepen(task, context, _BatchWalker(task, context, leading, strongest)))


class _BatchWalker(Walker):
    slice_nodes = 8_000

    def __init__(self, task: DeepenWithTables, context: Context, leading: Views, strongest: Views) -> None:
        self._task, self._context, self._leading, self._strongest = task, context, leading, strongest
        self._search: BatchTree | None = None

    def begin(self, bound: int, nodes_before: int) -> int:
        search, views = self._search, self._strongest if nodes_before >= _MANY_NODES else self._leading
        if search is None or views is not search.views or bound > search.deepest:
            search = self._new_search(views, bound + 24)  # the next few bounds can use the same tree
            self._search, self.tree = search, search.tree
        if search.estimate <= bound:
            search.begin(bound)
        return search.estimate

    def walk(self, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
        assert self._search is not None
        return self._search.walk(depth, bound, budget)

    def _new_search(self, views: Views, deepest: int) -> BatchTree:
        """More views make a node larger. Where they do not fit in memory, the leading ones still finish the proof."""
        task, context = self._task, self._context
        try:
            return BatchTree(context.problem, views, task.span, automaton_for(task), deepest, context.memory)
        except OutOfMemoryError:
            if views is self._leading:
                raise
        self._strongest = self._leading
        return self._new_search(self._leading, deepest)
