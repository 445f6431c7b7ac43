"""What the machine, or the control group that the daemon runs in, allows."""

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil

SEARCH_BYTES = 2**31  # for each worker, unless the budget is set or the machine is small
_WORKER_OVERHEAD = 200 * 2**20  # Python, Numba and the kernels


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [int(quota) / int(period) for quota, period in _cgroup_limits("cpu.max")]
    return math.ceil(min([count, *quotas]))


def default_budget(workers: int) -> int:
    limits = _cgroup_limits("memory.max") + _cgroup_limits("memory.limit_in_bytes", "memory")
    allowed = min([psutil.virtual_memory().total, *(int(limit) for (limit,) in limits)])
    return min(allowed // 2, workers * (SEARCH_BYTES + _WORKER_OVERHEAD))


def search_memory(budget: int, workers: int) -> int:
    """What one worker's searches may allocate between them."""
    part = budget // workers
    return max(part - _WORKER_OVERHEAD, part // 4)


def _cgroup_limits(name: str, controller: str = "", root: Path = Path("/")) -> list[list[str]]:
    """The words of each limit that is set on this process's group or a group above it."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller not in controllers.split(","):
                continue
            for group in (Path(path), *Path(path).parents):
                with suppress(OSError):
                    limits.append((root / f"sys/fs/cgroup/{controller}/{group}" / name).read_text().split())
    return [words for words in limits if words[0].isdecimal()]
