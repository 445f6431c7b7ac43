"""What a table of slides holds, and where.

Tiles of one *class* look alike, which leaves few enough boards to search them all. The boards that differ only by a
slide along the blank's row are a *clique*, and so are those that differ by a slide along its column. Every board joins
two cliques, one of each kind, so a solution is a path that alternates between the kinds.

An entry is a clique's distance from the goal's row clique: the slides of a solution that ends with a horizontal one,
less that last. A solution that ends with a vertical one is looked up on the transposed board. Neighbours differ by
exactly 1, so the table keeps only bit 1, which tells up from down.

*Lines* are numbered: the rows, and then the columns. A clique is the blank's line and a *code*: the tiles' classes,
from the lowest bits up, read along the lines of that kind and skipping the blank. A code is ranked in three chunks. The
codes in which each chunk has the same number of each class are a *block*.

A file is a header, an index, and a bit for each line and rank. The index holds, one after another:

    chunks   3 x uint32           by the chunk's bits: a part of the block's number << 16 | its rank among its like
    blocks   uint32, 2 x uint16   the block's first rank, and how many values its second and third chunks can take
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

FORMAT = 1
MOST_VIEWS = 32  # in a set of tables, for each axis of the last slide
CHUNKS = 3
MOST_CHUNK_BITS = 16
CODE_BITS = CHUNKS * MOST_CHUNK_BITS
CODE_MASK = (1 << CODE_BITS) - 1


@dataclass(frozen=True, order=True)
class SlideTableSpec:
    """One file: the table of the goal that has the blank in row `blank_row`, and the other cells in these classes."""

    rows: int
    cols: int
    blank_row: int
    classes: tuple[int, ...]  # in reading order. The largest class is 0.

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(labelling: str) -> "SlideTableSpec":
        """A labelling is a picture of the goal, such as ".aa bbc bcc": a letter for each tile's class."""
        rows, letters = labelling.split(), labelling.replace(" ", "").replace(".", "")
        by_size = [letter for letter, _ in Counter(letters).most_common()]
        blank_row = ["." in row for row in rows].index(True)
        return SlideTableSpec(len(rows), len(rows[0]), blank_row, tuple(map(by_size.index, letters)))

    @property
    def filename(self) -> str:
        size = "x".join(map(str, sorted((self.rows, self.cols))))
        letters = "".join(chr(ord("a") + each) for each in self.classes)
        return f"{size}-multi-{letters}-line{self.blank_row}of{self.rows}-v{FORMAT}.table"

    @cached_property
    def class_sizes(self) -> tuple[int, ...]:
        return tuple(size for _, size in Counter(self.classes).most_common())

    @property
    def class_bits(self) -> int:
        return max(self.classes).bit_length()

    @property
    def chunk_tiles(self) -> int:
        return math.ceil(len(self.classes) / CHUNKS)

    @property
    def chunk_bits(self) -> int:
        return self.class_bits * self.chunk_tiles

    @cached_property
    def line_words(self) -> int:
        """The 64-bit words that hold one line's entries."""
        return (arrangements(self.class_sizes) + 63) // 64

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        return table_bytes(self.rows + self.cols, self.class_sizes)


def table_bytes(lines: int, class_sizes: tuple[int, ...]) -> int:
    classes, chunk_tiles = len(class_sizes), math.ceil(sum(class_sizes) / CHUNKS)
    censuses = math.comb(classes + (chunk_tiles - 1 if class_sizes[0] > 1 else 0), chunk_tiles)  # at most
    index = (4 * CHUNKS << (classes - 1).bit_length() * chunk_tiles) + 8 * censuses**2
    return index + lines * arrangements(class_sizes) // 8


def arrangements(class_sizes: tuple[int, ...]) -> int:
    return math.factorial(sum(class_sizes)) // math.prod(map(math.factorial, class_sizes))


def reading_order(rows: int, cols: int, by_columns: bool) -> list[int]:
    return sorted(range(rows * cols), key=lambda cell: cell % cols * by_columns)
