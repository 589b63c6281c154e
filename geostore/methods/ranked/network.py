"""A small feed-forward network, and fitting it by Adam."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from geostore.kernels import kernel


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

_BLOCK = 32


def random_network(inputs: int, hidden: int, outputs: int, rng: np.random.Generator) -> Network:
    shapes = (inputs, hidden), (hidden,), (hidden, outputs), (outputs,)
    return Network(
        *(rng.normal(0, shape[0] ** -0.5 * (len(shape) - 0.9), shape).astype(np.float32) for shape in shapes)
    )


def apply(network: Network, inputs: np.ndarray) -> np.ndarray:
    """The outputs for inputs along the last axis.

    Rows are multiplied in blocks of one size, so that rounding, and with it an answer, never depends on the batch.
    """
    rows = inputs.reshape(-1, inputs.shape[-1])
    whole = len(rows) - len(rows) % _BLOCK
    hidden = np.empty((whole // _BLOCK + 1, _BLOCK, len(network.hidden_bias)), np.float32)
    np.matmul(rows[:whole].reshape(-1, _BLOCK, rows.shape[1]), network.hidden_weights, out=hidden[:-1])
    rest = np.zeros((_BLOCK, rows.shape[1]), np.float32)
    rest[: len(rows) - whole] = rows[whole:]
    np.matmul(rest, network.hidden_weights, out=hidden[-1])
    outputs = _finish(hidden.reshape(-1, hidden.shape[2])[: len(rows)], network)
    return outputs.reshape(*inputs.shape[:-1], outputs.shape[1])


def probabilities(network: Network, inputs: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-apply(network, inputs).clip(-30, 30)))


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
        x = inputs[batch].reshape(-1, inputs.shape[-1]).astype(np.float32, copy=False)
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
