"""An LSTM that reads sentences from left to right, and its gradients.

Its input gate is 1 less its forget gate, which saves a quarter of the work (Greff et al. 2017).
"""

from typing import NamedTuple

import numpy as np

from wordkin.annotation.network.products import add_product, aligned_copy, matrix_product, zero_matrix
from wordkin.core.arrays import Bools, Float32s, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH, Lanes

GATES = 3
"""These are the forget gate, the output gate and the cell's new content."""


class LstmRun(NamedTuple):
    """These are the values of an LSTM, in a row for each word of some sentences."""

    continues: Bools
    """This is false for the first word of a sentence."""
    gates: Matrix[np.float32]
    cells: Matrix[np.float32]
    states: Matrix[np.float32]


def run_lstm(inputs: Float32s, weights: Float32s, continues: Bools) -> LstmRun:
    """Read some words, given what each adds to the gates, and the weights from a state to the next gates."""
    cells, states = (zero_matrix(len(inputs), len(weights)) for _ in range(2))
    run = LstmRun(continues.copy(), aligned_copy(inputs), cells, states)
    _forward(run, weights)
    return run


def lstm_gradients(run: LstmRun, weights: Float32s, of_states: Float32s) -> tuple[Float32s, Float32s]:
    """Find the gradients of the inputs and of the weights, from that of the states."""
    of_inputs, of_cell = zero_matrix(*run.gates.shape), np.zeros(len(weights), np.float32)
    _backward(run, aligned_copy(weights.T), aligned_copy(of_states), of_cell, of_inputs)
    return of_inputs, matrix_product(run.states[:-1].T * run.continues[1:], of_inputs[1:])


@kernel
def _forward(run: LstmRun, weights: Matrix[np.float32]) -> None:
    """Work out cell = forget * last cell + (1 - forget) * content, and state = output * tanh(cell)."""
    size = len(weights)
    for word, gates in enumerate(run.gates):
        if run.continues[word]:
            for first in range(0, GATES * size, WIDTH):
                add_product(run.states[word - 1], weights, gates, first)
        for first in range(0, size, WIDTH):
            forget, output, content = _gate_values(gates, first)
            cell = content + forget * (_last_cell(run, word, first) - content)
            lanes.store(run.cells[word], first, cell)
            lanes.store(run.states[word], first, output * _tanh(cell))


@kernel
def _backward(
    run: LstmRun,
    transposed: Matrix[np.float32],
    of_states: Matrix[np.float32],
    of_cell: Float32s,
    of_inputs: Matrix[np.float32],
) -> None:
    """Propagate gradients back through time. `of_cell` carries that of the cell from word to word."""
    size = len(of_cell)
    for word in range(len(run.gates) - 1, -1, -1):
        of_gates = of_inputs[word]
        for first in range(0, size, WIDTH):
            forget, output, content = _gate_values(run.gates[word], first)
            squashed, of_state = _tanh(lanes.load(run.cells[word], first)), lanes.load(of_states[word], first)
            whole = lanes.load(of_cell, first) + of_state * output * (1 - squashed * squashed)
            of_content = whole * (1 - forget)
            lanes.store(of_gates, first, of_content * forget * (_last_cell(run, word, first) - content))
            lanes.store(of_gates, size + first, of_state * squashed * output * (1 - output))
            lanes.store(of_gates, 2 * size + first, of_content * (1 - content * content))
            lanes.store(of_cell, first, whole * forget * np.float32(run.continues[word]))
        if run.continues[word]:
            for first in range(0, size, WIDTH):
                add_product(of_gates, transposed, of_states[word - 1], first)


@inline
def _gate_values(gates: Float32s, first: int) -> tuple[Lanes, Lanes, Lanes]:
    size = len(gates) // GATES
    forget, output = _sigmoid(lanes.load(gates, first)), _sigmoid(lanes.load(gates, size + first))
    return forget, output, _tanh(lanes.load(gates, 2 * size + first))


@inline
def _last_cell(run: LstmRun, word: int, first: int) -> Lanes:
    return lanes.load(run.cells[max(word - 1, 0)], first) * np.float32(run.continues[word])


@inline
def _sigmoid(values: Lanes) -> Lanes:
    odds_against: Lanes = lanes.exp(0 - lanes.maximum(values, -20.0))
    return np.float32(1) / (1 + odds_against)


@inline
def _tanh(values: Lanes) -> Lanes:
    return 2 * _sigmoid(2 * values) - 1
