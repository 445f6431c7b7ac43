"""A request's `workDoneToken` and `partialResultToken`: LSP's way to follow a request without knowing its id."""

from collections.abc import Callable

from taquin.protocol import names
from taquin.protocol.errors import InvalidParamsError, describe
from taquin.protocol.fields import is_whole
from taquin.protocol.metric import Metric
from taquin.protocol.signatures import Map


class ProgressReporter:
    """It takes its tokens out of `params`, and says nothing where it has none."""

    def __init__(self, params: Map, write: Callable[[Map], None]) -> None:
        self.work_token = _pop_token(params, "workDoneToken")
        self._result_token = _pop_token(params, "partialResultToken")
        self._write = write
        self._best = ""
        self._percentage = 0

    @property
    def is_followed(self) -> bool:
        return self.work_token is not None or self._result_token is not None

    def begin(self, method: str) -> None:
        self._send(self.work_token, {"kind": "begin", "title": f"taquin {method}", "cancellable": True})

    def report(self, method: str, update: Map) -> None:
        """Pass on one of the daemon's notifications."""
        if method == names.PROGRESS:
            self._report_phase(update)
            return
        self._send(self._result_token, update)
        if method == names.SOLUTION and "lower_bound" in update:
            self._best = summary(update)
            self._send(self.work_token, {"kind": "report", "message": self._best})

    def end(self) -> None:
        self._send(self.work_token, {"kind": "end"})

    def _report_phase(self, progress: Map) -> None:
        report: Map = {"kind": "report", "message": ": ".join(filter(None, (progress["phase"], self._best)))}
        # Each phase counts from 0, and LSP wants a percentage that never falls.
        if (percentage := int(100 * (progress.get("fraction") or 0))) > self._percentage:
            report["percentage"] = self._percentage = percentage
        self._send(self.work_token, report)

    def _send(self, token: int | str | None, value: Map) -> None:
        if token is not None:
            self._write({"method": "$/progress", "params": {"token": token, "value": value}})


def summary(solution: Map) -> str:
    length, unit = solution["length"], Metric(solution.get("metric", Metric.SINGLE)).unit
    quality = "optimal" if solution["optimal"] else f"at least {solution['lower_bound']}"
    return f"{length} {unit}{'s' * (length != 1)}, {quality}"


def _pop_token(params: Map, name: str) -> int | str | None:
    token: int | str | None = params.pop(name, None)
    if not (token is None or isinstance(token, str) or is_whole(token)):
        raise InvalidParamsError(f"{name} must be an integer or a string, not {describe(token)}")
    return token
