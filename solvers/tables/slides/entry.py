"""Steps that lead from a slide to the entry of the clique that it enters."""

from typing import Any

from taquin.solvers.compiled.jit import step
from taquin.solvers.tables.intrinsics import read16, read32
from taquin.solvers.tables.slides.layout import CHUNKS, CODE_BITS


@step
def code_after(code: int, slide: Any) -> int:
    """`code` is that of the board's other clique: not the one that the slide is made in."""
    up, down = code & slide.up, code & slide.down
    after: int = code ^ up ^ down | up << (slide.up >> CODE_BITS) | down >> (slide.down >> CODE_BITS)
    return after


@step
def rank_of(index: int, chunk_bits: int, code: int) -> int:
    values = 1 << chunk_bits
    low = read32(index + 4 * (code & values - 1))
    middle = read32(index + 4 * (values + (code >> chunk_bits & values - 1)))
    high = read32(index + 4 * (2 * values + (code >> 2 * chunk_bits)))
    block = index + 4 * CHUNKS * values + 8 * ((low >> 16) + (high >> 16))
    return read32(block) + ((low & 0xFFFF) * read16(block + 4) + middle) * read16(block + 6) + (high & 0xFFFF)


@step
def rises(entry: int, bit: int) -> int:
    """1 if the neighbour that stores `bit` is one above the entry, and 0 if one below. Two bits of `entry` will do."""
    return (entry - 1 >> 1 ^ bit) & 1
