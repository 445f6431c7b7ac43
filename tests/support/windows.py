"""The window network's formula, written plainly, to check its kernels against."""

import numpy as np

from taquin.solvers.beams.windows.network import OUTPUT_GAIN, SIZES, SQUARE, WindowNetwork, zones_of

_STEPS = [0, 1, 2, 3, 4, 5, 5] + [6] * 30


def random_network(seed):
    """Its taps and biases are whole numbers of 127ths, so that rounding leaves them as they are."""
    rng = np.random.default_rng(seed)
    network = WindowNetwork._make(rng.normal(0, 0.15, size).astype(np.float32) for size in SIZES)
    return network._replace(taps=np.rint(127 * network.taps) / 127, bias=np.rint(127 * (network.bias + 0.4)) / 127)


def score(network, rows, cols, tiles):
    """Without the potentials."""
    zones, sums, total = zones_of(rows, cols), np.zeros((2, rows + 2, cols + 2, 32)), 0.0
    for cell, tile in enumerate(map(int, tiles)):
        if tile:
            down, right = cell // cols - tile // cols, cell % cols - tile % cols
            look = 13 * (6 + np.sign(down) * _STEPS[abs(down)]) + 6 + np.sign(right) * _STEPS[abs(right)]
            total += network.by_look[look] + network.slopes @ [abs(down) + abs(right), SQUARE * (down**2 + right**2)]
            for plane, (row, col) in enumerate([divmod(cell, cols), divmod(tile, cols)]):
                sums[plane, row : row + 3, col : col + 3] += network.taps[plane, look].reshape(3, 3, -1)
    units = (sums[:, 1:-1, 1:-1] + network.bias[:, zones].reshape(2, rows, cols, -1)).clip(0, 1) ** 2
    row, col = divmod(blank := list(tiles).index(0), cols)
    around = np.pad(units[0], ((1, 1), (1, 1), (0, 0)))[row : row + 3, col : col + 3]
    output = units.ravel() @ network.output[:, zones].ravel() + around.ravel() @ network.head.ravel()
    return total + OUTPUT_GAIN * output + network.by_zone[zones[blank]]
