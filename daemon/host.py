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
    return math.ceil(min([count, *_cpu_quotas()]))


def default_budget(workers: int) -> int:
    allowed = min([psutil.virtual_memory().total, *_memory_limits()])
    return min(allowed // 2, workers * (SEARCH_BYTES + _WORKER_OVERHEAD))


def search_memory(budget: int, workers: int) -> int:
    """What one worker's searches may allocate between them."""
    part = budget // workers
    return max(part - _WORKER_OVERHEAD, part // 4)


def _cpu_quotas(root: Path = Path("/")) -> list[float]:
    """In cores."""
    limits = _cgroup_limits(root, "", "cpu.max") + _cgroup_limits(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return [quota / period for quota, period in limits]


def _memory_limits(root: Path = Path("/")) -> list[int]:
    limits = _cgroup_limits(root, "", "memory.max") + _cgroup_limits(root, "memory", "memory.limit_in_bytes")
    return [limit for (limit,) in limits]


def _cgroup_limits(root: Path, controller: str, *names: str) -> list[list[int]]:
    """The numbers in these files, for this process's group and each above it that sets a limit.

    Version 1 has a tree for each controller, and version 2 one tree with no name. In a container the top of a tree may
    be the container's own group.
    """
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller not in controllers.split(","):
                continue
            for group in (Path(path), *Path(path).parents):
                folder = root / f"sys/fs/cgroup/{controller}/{group}"
                with suppress(OSError):
                    limits.append([word for name in names for word in (folder / name).read_text().split()])
    return [list(map(int, words)) for words in limits if words[0].isdecimal()]  # no limit is "max", or -1
