"""The protocol's fixed limits. `initialize` reports them."""

from taquin.protocol.errors import TooLargeError

MAX_SIDE = 100
MAX_TILE = MAX_SIDE**2 - 1
MAX_CELLS_WITH_WALLS = 256  # between long corridors, a larger board's first answer could exceed MAX_MOVES
MAX_MOVES = 8_000_000  # a constructive 100x100 solution has about 2.7 million
MAX_MESSAGE_BYTES = 32 * 2**20  # admits MAX_MOVES as letters or tiles, and 5.5 million as pairs of cells
MAX_BOARD_TEXT = 250_000  # characters; a 100x100 drawn in boxes has 140,000
MAX_BOARD_LINES = 12_000  # of that text; a 100x100 with a tile a line has 10,200
MAX_NESTING = 8
MAX_ID_LENGTH = 256
MAX_SEED = 2**31 - 1
MAX_DISTANCE = 10_000
MAX_TABLE_CELLS = 36
MAX_WEIGHT = 100
MAX_RUNGS = 64
MAX_WIDTH = 10_000_000
MAX_LISTED_SOLUTIONS = 10_000
MAX_REVIEWED_CELLS = 400
MAX_REVIEWED_MOVES = 10_000
MAX_REQUESTS_PER_CLIENT = 1024
MAX_REQUESTS = 8192
MAX_OPEN_CELLS = 1_000_000  # of all open requests' boards; one client may have half

ALIVE_SECONDS = 1.0
SILENCE_SECONDS = 5.0  # after this long without a word, a client gives the daemon up for dead
# ZeroMQ's options for both ends of a TCP connection. A peer that vanished while idle is noticed within two minutes.
KEEPALIVE = {"tcp_keepalive": 1, "tcp_keepalive_idle": 60, "tcp_keepalive_intvl": 5, "tcp_keepalive_cnt": 10}


def check_length(frame_bytes: int) -> None:
    if frame_bytes > MAX_MESSAGE_BYTES:
        raise TooLargeError(f"the message has {frame_bytes:,} bytes, but the limit is {MAX_MESSAGE_BYTES:,}")


def check_walled_size(rows: int, cols: int) -> None:
    if rows * cols > MAX_CELLS_WITH_WALLS:
        raise TooLargeError(
            f"the board is {rows}x{cols}, but one with walls can have at most {MAX_CELLS_WITH_WALLS} cells,"
            " as a 16x16 has"
        )
