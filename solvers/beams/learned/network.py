"""The evaluator, in the integers that searches run it in, and its file format.

A feature is one tile on one cell, numbered `tile * cells + cell`. The blank's features weigh nothing.

    units = the sum of rows[feature] over the board, clipped to 0..ONE
    score = MOVE * Manhattan distance + the sum of linear[feature] + (output[head] . units ** 2) * scale >> 32

A board's head is the blank's cell. Slides alternate between the axes, and a board is worth more with one to come than
with the other, so their networks have a second head for each cell: `cells` further on, for when a vertical one is next.

A score is near MOVE times the moves left, but it is only meant to rank boards, and never bounds anything.
"""

import struct
import zlib
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.beams.files import WeightsError, replacing
from taquin.solvers.model.problem import Shape

ONE = 127  # what 1.0 is in `rows`
MOVE = 256  # what one move is in a score
UNIT_BLOCK = 64  # the number of units is a multiple of this
MOST_CELLS = 255  # a tile is a byte, and the sum of its rows an int16
# About how long a solution is, for each unit of Manhattan distance
LENGTH_A_DISTANCE = {Metric.SINGLE: 1.4, Metric.MULTI: 0.7}
FORMAT_VERSIONS = {Metric.SINGLE: 1, Metric.MULTI: 2}  # of weights files, in which slides need more tables

Array: TypeAlias = NDArray[Any]

_MAGIC = b"taquin-weights\0\0"
_HEADER = struct.Struct("<16s5IQI")  # magic, version, rows, cols, home, units, scale, CRC-32 of all other bytes
_CHECKSUM_BYTES = 4
_CHUNK_BYTES = 1 << 19
_CACHE_LINE = 64


@dataclass(frozen=True)
class Network:
    shape: Shape
    rows: Array  # int8 [feature, unit]
    output: Array  # int16 [head, unit]
    linear: Array  # int32 [feature]
    scale: int

    @property
    def units(self) -> int:
        return int(self.rows.shape[1])


def count_heads(shape: Shape) -> int:
    return shape.cells * (2 if shape.metric is Metric.MULTI else 1)


def aligned_bytes(count: int) -> Array:
    """Unwritten memory that starts on a cache line, so that no vector load straddles two."""
    memory = np.empty(count + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + count]


def write_network(network: Network, path: Path) -> None:
    shape = network.shape
    fields = _MAGIC, FORMAT_VERSIONS[shape.metric], shape.rows, shape.cols, shape.home, network.units, network.scale
    body = network.rows.tobytes() + network.output.astype("<i2").tobytes() + network.linear.astype("<i4").tobytes()
    checksum = zlib.crc32(body, zlib.crc32(_HEADER.pack(*fields, 0)[:-_CHECKSUM_BYTES]))
    with replacing(path) as file:
        file.write(_HEADER.pack(*fields, checksum) + body)


def read_network(path: Path, *shapes: Shape) -> Generator[None, None, Network]:
    """Read and check a network of one of the shapes, yielding between chunks so that other searches go on."""
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        shape, units, scale, expected = _parse_header(header, path, shapes)
        rows_end = shape.cells**2 * units
        output_end = rows_end + 2 * count_heads(shape) * units
        size = output_end + 4 * shape.cells**2
        if path.stat().st_size != _HEADER.size + size:
            raise WeightsError(f"{path} is damaged: it should have {_HEADER.size + size} bytes")
        body, checksum = aligned_bytes(size), zlib.crc32(header[:-_CHECKSUM_BYTES])
        for start in range(0, size, _CHUNK_BYTES):
            chunk = body[start : start + _CHUNK_BYTES].data
            file.readinto(chunk)
            checksum = zlib.crc32(chunk, checksum)
            yield None
    if checksum != expected:
        raise WeightsError(f"{path} is damaged: its checksum is wrong")
    rows = body[:rows_end].view(np.int8).reshape(-1, units)
    output = body[rows_end:output_end].view("<i2").astype(np.int16, copy=False).reshape(-1, units)
    return Network(shape, rows, output, body[output_end:].view("<i4").astype(np.int32, copy=False), scale)


def _parse_header(header: bytes, path: Path, shapes: tuple[Shape, ...]) -> tuple[Shape, int, int, int]:
    """The shape, the number of units, the scale and the checksum."""
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        raise WeightsError(f"{path} is not a taquin weights file")
    _, version, rows, cols, home, units, scale, checksum = _HEADER.unpack(header)
    metrics = {number: metric for metric, number in FORMAT_VERSIONS.items()}
    if version not in metrics:
        raise WeightsError(f"{path} has format version {version}, and this taquin reads versions 1 to {max(metrics)}")
    if (shape := Shape(rows, cols, home, metrics[version])) not in shapes:
        raise WeightsError(f"{path} holds a network for {shape}, not for {shapes[0]}")
    if units == 0 or units % UNIT_BLOCK or shape.cells > MOST_CELLS or scale >= 1 << 32:
        raise WeightsError(f"{path} is damaged: its header describes no usable network")
    return shape, units, scale, checksum
