"""The daemon's status in Prometheus's text format."""

from typing import Any

_QUANTILES = {"p50": "0.5", "p90": "0.9", "p99": "0.99"}


def exposition(status: dict[str, Any]) -> str:
    """Every name and label is the daemon's own, so none needs escaping."""
    queue, latency = dict(status["queue"]), status["latency"]
    clients = queue.pop("clients")
    summary = {
        f'{{method="{method}",quantile="{quantile}"}}': times[name]
        for method, times in latency.items()
        for name, quantile in _QUANTILES.items()
    }
    summary |= {f'_count{{method="{method}"}}': times["count"] for method, times in latency.items()}
    families = [
        ("info", "gauge", "The daemon's version.", _by("version", {status["version"]: 1})),
        ("uptime_seconds", "gauge", "Time since the daemon started.", {"": status["uptime"]}),
        ("ready", "gauge", "Sizes prepared in every worker.", _by("size", dict.fromkeys(status.get("ready", ()), 1))),
        ("workers", "gauge", "Solver processes.", {"": len(status["workers"])}),
        ("clients", "gauge", "Connected clients.", {"": clients}),
        ("queue_requests", "gauge", "Open requests, and those of them running and waiting.", _by("state", queue)),
        ("memory_bytes", "gauge", "The budget, the part granted, and what is resident.", _by("kind", status["memory"])),
        ("warnings", "gauge", "Warnings in the daemon's status.", {"": len(status["warnings"])}),
        ("latency_seconds", "summary", "Time from a request to its reply, of the latest requests.", summary),
        *(
            (f"{name}_total", "counter", f"The daemon's counter {name}.", {"": count})
            for name, count in status["counters"].items()
        ),
    ]
    lines = []
    for name, kind, meaning, samples in families:
        lines += [f"# HELP taquin_{name} {meaning}", f"# TYPE taquin_{name} {kind}"]
        lines += [f"taquin_{name}{labels} {value}" for labels, value in samples.items()]
    return "\n".join(lines) + "\n"


def _by(label: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f'{{{label}="{key}"}}': value for key, value in values.items()}
