"""The tasks for a shape that has an exact table."""

from taquin.protocol.metric import Metric
from taquin.solvers.model.task import Task


class Descend(Task):
    """Find a shortest solution by always stepping to a lower entry. `tables` must be an exact set."""

    module = "taquin.solvers.tables.descend"
    solver = "table"


class DescendSlides(Descend):
    module = "taquin.solvers.tables.slides.descend"


DESCENTS: dict[Metric, type[Descend]] = {Metric.SINGLE: Descend, Metric.MULTI: DescendSlides}
