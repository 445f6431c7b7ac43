"""The CUDA device, which only `--device cuda` imports."""

from collections.abc import Callable
from typing import Any

import numba
from numba import cuda

from taquin.solvers.beams.learned.network import Array
from taquin.solvers.training.network.devices import Compiled, Device, NoDeviceError

_WARP = 32
_WHOLE_WARP = 0xFFFFFFFF


def gpu() -> Device:
    if not cuda.is_available():
        raise NoDeviceError("--device cuda needs an NVIDIA GPU, and the package numba-cuda")
    lanes = 1 if numba.config.ENABLE_CUDASIM else _WARP  # Numba's simulator has no warps
    halvings = lanes.bit_length() - 1
    step = cuda.jit(device=True, fastmath=True)

    def total(value: Any) -> Any:
        for halving in range(halvings):
            value += cuda.shfl_xor_sync(_WHOLE_WARP, value, 1 << halving)
        return value

    def add(array: Array, index: Any, value: float) -> None:
        cuda.atomic.add(array, index, value)

    def download(array: Any) -> Any:
        return array.copy_to_host()

    def kernel(body: Compiled, size: int) -> Callable[[int, Any], None]:
        def run_team(job: Any) -> None:
            body(cuda.blockIdx.x, cuda.local.array(size, numba.float32), job)

        compiled = cuda.jit(run_team, fastmath=True)
        return lambda teams, job: compiled[teams, lanes](job)

    return Device(
        lanes,
        step,
        step(lambda: cuda.threadIdx.x % lanes),
        step(lambda: cuda.syncthreads()),
        step(total),
        step(lambda value: cuda.popc(value)),
        step(add),
        step(lambda array, index, value: cuda.atomic.exch(array, index, value)),
        kernel,
        cuda.device_array,
        cuda.to_device,
        download,
    )
