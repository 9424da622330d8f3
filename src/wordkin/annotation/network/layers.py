"""The layers of the network. Each maps a matrix with a row for each word to another."""

from collections.abc import Callable, Mapping

import numpy as np

from wordkin.annotation.network.lstm import lstm_gradients, run_lstm
from wordkin.annotation.network.products import matrix_product
from wordkin.core.arrays import Bools, Float32s, Ints

_LEAK = 0.1
_DROPOUT = 0.33


class Tape:
    """A tape applies a chain of layers, and can then take a gradient back through them."""

    def __init__(self, weights: Mapping[str, Float32s], random: np.random.Generator | None = None) -> None:
        """Take the matrices of weights by their names. Without `random` there is no dropout."""
        self._weights, self._random = weights, random
        self._steps_back: list[Callable[[Float32s], Float32s]] = []
        """No step refers to the tape, since that cycle would keep its arrays until a garbage collection."""
        self.gradients: dict[str, Float32s] = {}

    def backpropagate(self, gradient: Float32s) -> Float32s:
        """Turn the gradient of the last output into that of the first input, and fill in `gradients`."""
        while self._steps_back:
            gradient = self._steps_back.pop()(gradient)
        return gradient

    def dense(self, name: str, inputs: Float32s) -> Float32s:
        """Multiply by a matrix whose last row is the bias."""
        weights, with_ones = self._weights[name], np.hstack([inputs, np.ones((len(inputs), 1), np.float32)])
        gradients = self.gradients

        def step_back(gradient: Float32s) -> Float32s:
            gradients[name] = matrix_product(with_ones.T, gradient)
            return matrix_product(gradient, weights[:-1].T)

        self._steps_back.append(step_back)
        return matrix_product(with_ones, weights)

    def bilstm(self, name: str, inputs: Float32s, starts: Ints) -> Float32s:
        """Read sentences in both directions. Each has half of the inputs' columns, and of a matrix's rows."""
        continues: Bools = np.ones(len(inputs) + 1, bool)
        continues[starts] = False
        weights, halves = np.vsplit(self._weights[name], 2), np.hsplit(inputs, 2)
        rightward = run_lstm(halves[0], weights[0], continues[:-1])
        leftward = run_lstm(halves[1][::-1], weights[1], continues[:0:-1])
        gradients = self.gradients

        def step_back(gradient: Float32s) -> Float32s:
            of_states = np.hsplit(gradient, 2)
            of_rightward, of_upper = lstm_gradients(rightward, weights[0], of_states[0])
            of_leftward, of_lower = lstm_gradients(leftward, weights[1], of_states[1][::-1])
            gradients[name] = np.vstack([of_upper, of_lower])
            return np.hstack([of_rightward, of_leftward[::-1]])

        self._steps_back.append(step_back)
        return np.hstack([rightward.states, leftward.states[::-1]])

    def leaky_relu(self, inputs: Float32s) -> Float32s:
        """Shrink the negative values."""
        return self._scaled(inputs, np.sign(inputs).clip(min=_LEAK))

    def dropout(self, inputs: Float32s) -> Float32s:
        """Clear some values at random, and scale up the others."""
        if not self._random:
            return inputs
        is_kept = self._random.random(inputs.size, np.float32).reshape(inputs.shape) >= _DROPOUT
        return self._scaled(inputs, is_kept.astype(np.float32) / np.float32(1 - _DROPOUT))

    def _scaled(self, inputs: Float32s, factors: Float32s) -> Float32s:
        self._steps_back.append(lambda gradient: gradient * factors)
        return inputs * factors
