"""The task of shortening a solution."""

from taquin.protocol.metric import Metric
from taquin.solvers.model.task import Task


class Shorten(Task):
    """Cut the loops out of a solution, then solve ever longer stretches of it again until the time is up."""

    module = "taquin.solvers.shorten.search"
    solver = "shorten"

    moves: str


class ShortenSlides(Shorten):
    module = "taquin.solvers.shorten.slides"


SHORTENINGS = {Metric.SINGLE: Shorten, Metric.MULTI: ShortenSlides}
