"""Zobrist hashing with no table, which a 100x100 could not afford."""

from taquin.solvers.compiled.jit import step


@step
def _key(tile: int, cell: int) -> int:
    mixed = (tile << 16 | cell) * 0x5851F42D4C957F2D
    mixed = (mixed ^ mixed >> 32 & 0xFFFFFFFF) * 0x2545F4914F6CDD1D
    return mixed ^ mixed >> 32 & 0xFFFFFFFF


@step
def key_change(tile: int, source: int, target: int) -> int:
    """What a board's key is xored with when the tile slides."""
    return _key(tile, source) ^ _key(tile, target)
