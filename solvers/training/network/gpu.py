"""The CUDA device, which only `--device cuda` imports."""

from collections.abc import Callable
from typing import Any

import numba
from numba import cuda

from taquin.solvers.beams.learned.network import ONE, Array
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

    def copy_sums(target: Array, source: Array) -> None:
        for unit in range(cuda.threadIdx.x, len(source), lanes):
            target[unit] = source[unit]

    def move_sums(sums: Array, leaves: Array, enters: Array) -> None:
        for unit in range(cuda.threadIdx.x, len(sums), lanes):
            sums[unit] = int(sums[unit]) - int(leaves[unit]) + int(enters[unit])

    def output_keeping(sums: Array, leaves: Array, enters: Array, output: Array, kept: Array) -> int:
        dot = 0
        for unit in range(cuda.threadIdx.x, len(sums), lanes):
            kept[unit] = raw = int(sums[unit]) - int(leaves[unit]) + int(enters[unit])
            active = min(max(raw, 0), ONE)
            dot += active * active * int(output[unit])
        return dot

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
        step(copy_sums),
        step(move_sums),
        step(output_keeping),
        kernel,
        cuda.device_array,
        cuda.to_device,
        download,
    )
