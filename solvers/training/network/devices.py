"""Where training runs. The same source is compiled for the CPU and for a CUDA GPU.

Training kernels are written for a team of `lanes` threads that works on one game or one example, and shares out its
loops as `range(lane(), count, lanes)`. On a GPU a team is a warp. On the CPU it is one thread, and LLVM turns the same
loops into vector code.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numba
import numpy as np

from taquin.solvers.beams.learned.network import Array, aligned_bytes
from taquin.solvers.beams.learned.vectors import copy_board, move_sums, output_keeping
from taquin.solvers.compiled.pipeline import KernelCompiler, StepCompiler

Compiled: TypeAlias = Callable[..., Any]


class NoDeviceError(Exception):
    """The device that was asked for is not there."""


@dataclass(frozen=True)
class Device:
    lanes: int

    # For kernels
    step: Callable[[Compiled], Compiled]  # compiles a part of a kernel
    lane: Compiled  # (): this thread's number in its team
    barrier: Compiled  # (): waits for the team, and shows it this thread's writes
    total: Compiled  # (value): the sum over the team
    count_bits: Compiled  # (value), which has one bit a lane
    add: Compiled  # (array, index, value), atomically
    exchange: Compiled  # (array, index, value), atomically; returns what was there
    # This thread's share of the functions in `vectors`
    copy_sums: Compiled
    move_sums: Compiled
    output_keeping: Compiled

    # For the host. `kernel(body, size)(teams, job)` has each team run `body(team, scratch, job)`, where `scratch` is
    # `size` floats of each thread's own.
    kernel: Callable[[Compiled, int], Callable[[int, Any], None]]
    empty: Callable[[tuple[int, ...], Any], Array]
    upload: Callable[[Array], Array]
    download: Callable[[Array], Array]


def cpu() -> Device:
    options = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    step = numba.njit(pipeline_class=StepCompiler, forceinline=True, no_cpython_wrapper=True, _nrt=False, **options)

    def add(array: Array, index: Any, value: float) -> None:
        array[index] += value

    def exchange(array: Array, index: Any, value: int) -> Any:
        old, array[index] = array[index], value
        return old

    def kernel(body: Compiled, size: int) -> Callable[[int, Any], None]:
        def run_teams(teams: int, scratch: Array, job: Any) -> None:
            for team in range(teams):
                body(team, scratch, job)

        compiled = numba.njit(run_teams, pipeline_class=KernelCompiler, nogil=True, **options)
        return lambda teams, job: compiled(teams, empty((size,), np.float32), job)

    def empty(size: tuple[int, ...], kind: Any) -> Array:
        array: Array = aligned_bytes(math.prod(size) * np.dtype(kind).itemsize).view(kind)
        return array.reshape(size)

    def upload(array: Array) -> Array:
        aligned = empty(array.shape, array.dtype)
        aligned[...] = array
        return aligned

    same = step(lambda value: value)
    return Device(
        1, step, step(lambda: 0), step(lambda: None), same, same, step(add), step(exchange),
        copy_board, move_sums, output_keeping, kernel, empty, upload, np.copy,
    )  # fmt: skip
