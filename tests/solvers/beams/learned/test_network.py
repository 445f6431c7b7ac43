import numpy as np
import pytest

from support.puzzles import CACHE_DIR, shuffled
from taquin.protocol.metric import Metric
from taquin.protocol.pausing import complete
from taquin.solvers.beams.files import WeightsError
from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.network import MOVE, ONE, read_network, write_network
from taquin.solvers.beams.learned.state import SCORE, new_beam
from taquin.solvers.beams.learned.task import LEARNED_BEAMS, SHIPPED_WEIGHTS, weights_path
from taquin.solvers.compiled import kernels
from taquin.solvers.model.paths import letters_of
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.training.network.parameters import OUTPUT_GAIN, ParameterLayout

FIVE = Shape(5, 5)


def random_matrix(layout):
    rng = np.random.default_rng(0)
    matrix = layout.initial(rng)
    _, output, linear = layout.split(matrix)
    output[:] = rng.normal(0, 0.3, output.shape)
    linear[:] = rng.normal(0, 1, linear.shape)
    linear.reshape(layout.shape.cells, -1)[layout.shape.home] = 0
    return matrix


def features(problem):
    return np.array(problem.tiles) * problem.shape.cells + np.arange(problem.shape.cells)


def score(network, problem, last_move="U"):
    """The formula of the format, in plain integers."""
    shape, units = problem.shape, network.rows[features(problem)].sum(axis=0, dtype=np.int64).clip(0, ONE)
    head = problem.blank + shape.cells * (shape.metric is Metric.MULTI and last_move in "LR")
    output = int(network.output[head] @ units**2) * network.scale >> 32
    return MOVE * problem.manhattan + network.linear[features(problem)].sum() + output


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("size", [(3, 4, 5), (5, 5, 0), (8, 9, 0)], ids=str)
def test_the_kernel_scores_children_as_the_format_says(size, metric):
    shape, advance = Shape(*size, metric), kernels.load(LEARNED_BEAMS[metric].module, CACHE_DIR).advance
    layout = ParameterLayout(shape, 128)
    network = layout.quantised(random_matrix(layout))
    net, starts = Evaluator.of(network), [shuffled(shape, seed) for seed in range(30)]
    beam = new_beam(shape, network.units, np.array([start.tiles for start in starts], np.uint8), 30, 2000)
    beam.status["limit"] = 2000
    while beam.status["phase"] == SCORE:
        advance(net, beam, 1)
    count = beam.status["items"][0]
    assert count > 2 * len(starts) if metric is Metric.SINGLE else count == (shape.rows + shape.cols - 2) * len(starts)
    for child, found in zip(beam.children[:count], beam.scores[:count], strict=True):
        start, move = divmod(child, 4 if metric is Metric.SINGLE else 512)
        moves = letters_of(np.array([move], np.uint16))
        assert found == score(network, starts[start].after(moves), moves[-1])


def test_integers_score_nearly_as_floats_and_convert_back():
    layout = ParameterLayout(FIVE, 64)
    matrix = random_matrix(layout)
    network, (rows, output, linear) = layout.quantised(matrix), layout.split(matrix)
    for problem in (shuffled(FIVE, seed) for seed in range(10)):
        units = rows[features(problem)].sum(axis=0).clip(0, 1)
        exact = problem.manhattan + linear[features(problem)].sum() + OUTPUT_GAIN * output[problem.blank] @ units**2
        assert score(network, problem) / MOVE == pytest.approx(exact, abs=0.3)
    assert layout.restored(network) == pytest.approx(matrix, abs=1 / ONE)


def test_no_dot_product_can_overflow():
    layout = ParameterLayout(FIVE, 1024)
    matrix = random_matrix(layout)
    layout.split(matrix)[1][3] = -7.7
    assert abs(layout.quantised(matrix).output.sum(axis=1, dtype=np.int64)).max() * ONE**2 < 2**31


@pytest.mark.parametrize("metric", Metric)
def test_a_shipped_file_is_written_back_byte_for_byte(tmp_path, metric):
    shape = Shape(5, 5, 0, metric)
    network = complete(read_network(weights_path(shape), shape))
    write_network(network, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == weights_path(shape).read_bytes()
    assert abs(score(network, Problem(shape, tuple(range(25))))) < 10 * MOVE


def test_a_network_for_single_tiles_becomes_one_for_slides_that_scores_half_as_much():
    single, shape = complete(read_network(weights_path(FIVE), FIVE)), Shape(5, 5, 0, Metric.MULTI)
    layout = ParameterLayout(shape, single.units)
    slides = layout.quantised(layout.restored(single))
    for seed, move in enumerate("UL" * 3):
        half = score(single, shuffled(FIVE, seed)) / 2
        assert score(slides, shuffled(shape, seed), move) == pytest.approx(half, abs=MOVE / 4)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "not a taquin weights file"),
        (lambda data: b"PK" + data[2:], "not a taquin weights file"),
        (lambda data: data[:16] + b"\x09" + data[17:], "format version 9"),
        (lambda data: data[:16] + b"\x02" + data[17:], "for 5x5-multi, not for 5x5"),
        (lambda data: data[:20] + b"\x04" + data[21:], "for 4x5, not for 5x5"),
        (lambda data: data[:32] + b"\x01" + data[33:], "no usable network"),
        (lambda data: data[:36] + bytes([data[36] ^ 1]) + data[37:], "checksum"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (lambda data: data[:-1], "should have"),
        (lambda data: data + b"\0", "should have"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, spoil, message):
    path = tmp_path / "bad.weights"
    path.write_bytes(spoil(weights_path(FIVE).read_bytes()))
    with pytest.raises(WeightsError, match=rf"bad\.weights.*{message}"):
        complete(read_network(path, FIVE))


def test_the_users_own_weights_come_first(untrained, tmp_path):
    assert weights_path(untrained(FIVE)).parent == tmp_path
    assert weights_path(Shape(7, 7)).parent == SHIPPED_WEIGHTS
