"""The kernels that the default trainer needs, to learn from some words. A first run compiles them early."""

from wordkin.kernels import keys
from wordkin.loglinear import adagrad, features, orthography, rows, template_table
from wordkin.text import vocabulary

TRAINING_KERNELS = adagrad.learn_from_labels, vocabulary, keys, orthography, template_table, features, rows
