"""A small feed-forward network, and fitting it by Adam."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray


class Schedule(NamedTuple):
    steps: int
    batch: int
    rate: float
    pull: float  # toward the weights that the fit starts from


# Given some rows and the network's outputs for them, the gradient of their summed loss.
LossGradient = Callable[[np.ndarray, np.ndarray], np.ndarray]

_GRID = np.float32(256)  # steps to a unit


def input_record(*names: str, **groups: int) -> np.dtype:
    """A network's inputs by name, for a kernel to fill: single ones parted by spaces, and groups with their sizes."""
    singles = [(name, np.float32) for name in " ".join(names).split()]
    return np.dtype([*singles, *((name, np.float32, size) for name, size in groups.items())])


def as_inputs(records: np.ndarray) -> np.ndarray:
    return records.view(np.float32).reshape(len(records), records.itemsize // 4)


def compacted(inputs: np.ndarray) -> np.ndarray:
    """Inputs in half the memory, as whole steps of the grid that `apply` rounds them to."""
    steps = inputs * _GRID
    return np.rint(steps.clip(-32767, 32767, out=steps), out=steps).astype(np.int16)


def _as_floats(inputs: np.ndarray) -> np.ndarray:
    return inputs * (1 / _GRID) if inputs.dtype == np.int16 else inputs.astype(np.float32, copy=False)


def random_network(inputs: int, hidden: int, outputs: int, rng: np.random.Generator) -> Network:
    shapes = (inputs, hidden), (hidden,), (hidden, outputs), (outputs,)
    return Network(
        *(rng.normal(0, shape[0] ** -0.5 * (len(shape) - 0.9), shape).astype(np.float32) for shape in shapes)
    )


def apply(network: Network, inputs: np.ndarray) -> np.ndarray:
    """The outputs for inputs along the last axis, which it rounds in place.

    BLAS rounds a row by its place in the matrix. On a grid the sums are exact, so no answer depends on its batch.
    """
    rows, weights = _as_floats(inputs).reshape(-1, inputs.shape[-1]), network.hidden_weights.copy()
    _round_to_grid(rows)
    _round_to_grid(weights)
    outputs = _finish(rows @ weights, network)
    return outputs.reshape(*inputs.shape[:-1], outputs.shape[1])


def probabilities(network: Network, rows: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-apply(network, rows).clip(-30, 30)))


@kernel
def _round_to_grid(matrix: np.ndarray) -> None:
    values = matrix.reshape(-1)
    for i in range(len(values)):
        values[i] = np.rint(values[i] * _GRID) / _GRID


@kernel
def _finish(hidden: np.ndarray, network: Network) -> np.ndarray:
    """Adds the bias to `hidden` and rectifies it in place, then works out the outputs."""
    weights = np.empty((len(network.output_bias), hidden.shape[1]), np.float32)
    outputs = np.empty((len(hidden), len(weights)), np.float32)
    for k in range(len(weights)):
        for j in range(hidden.shape[1]):
            weights[k, j] = network.output_weights[j, k]
    for i in range(len(hidden)):
        for j in range(hidden.shape[1]):
            hidden[i, j] = max(hidden[i, j] + network.hidden_bias[j], np.float32(0))
        for k in range(len(weights)):
            total = network.output_bias[k]
            for j in range(hidden.shape[1]):
                total += hidden[i, j] * weights[k, j]
            outputs[i, k] = total
    return outputs


def fit(
    start: Network,
    inputs: np.ndarray,
    rows: np.ndarray,
    loss: LossGradient,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Network:
    """Fit on these rows of `inputs`. A row may hold several inputs, such as a text's candidates."""
    network = Network(*(array.copy() for array in start))
    means, squares = ([np.zeros_like(array) for array in start] for _ in range(2))
    passes = schedule.steps * schedule.batch // len(rows) + 1
    order = np.concatenate([rng.permutation(rows) for _ in range(passes)])
    for step in range(schedule.steps):
        batch = order[step * schedule.batch : (step + 1) * schedule.batch]
        x = _as_floats(inputs[batch]).reshape(-1, inputs.shape[-1])
        hidden = x @ network.hidden_weights
        outputs = _finish(hidden, network).reshape(len(batch), *inputs.shape[1:-1], -1)
        slope = loss(batch, outputs).reshape(len(x), -1) / np.float32(len(batch))
        back = slope @ network.output_weights.T
        back *= hidden > 0
        ones = np.ones(len(x), np.float32)
        rate = schedule.rate * (1 - step / schedule.steps) * (1 - 0.99 ** (step + 1)) ** 0.5
        for i, gradient in enumerate((x.T @ back, ones @ back, hidden.T @ slope, ones @ slope)):
            gradient += schedule.pull * (network[i] - start[i])
            means[i] += 0.1 * (gradient - means[i])
            squares[i] += 0.01 * (gradient**2 - squares[i])
            network[i][...] -= rate * means[i] / (np.sqrt(squares[i]) + 1e-5)
    return network
