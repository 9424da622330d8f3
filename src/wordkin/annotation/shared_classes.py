"""Storing an annotator's word classes once, although several of its stages carry them.

A stage's lexicon is the shared one with one more grouping, which may bring words of its own. So the stage's
section needs only those words and that grouping.
"""

import numpy as np

from wordkin.core.archive import Archive, Contents
from wordkin.loglinear.lexicon import Lexicon


def without_shared_classes(contents: Contents, shared: Lexicon) -> Contents:
    """Take the shared words and groupings out of the contents of a stage."""
    settings, arrays = contents
    words = arrays["class_words"][len(shared.arrays()["class_words"]) :]
    own_grouping = arrays["classes"].reshape(len(shared) + 1, -1)[-1]
    return settings, arrays | {"class_words": words, "classes": own_grouping}


def with_shared_classes(section: Archive, shared: Lexicon) -> Archive:
    """Put back what `without_shared_classes` took out, so that the stage's own reader can read it."""
    own_grouping, shared_width = section.vector("classes", np.uint32), shared.classes.shape[1]
    section.require(len(own_grouping) >= shared_width, "its classes do not match their words")
    classes = np.zeros((len(shared) + 1, len(own_grouping)), np.uint32)
    classes[:-1, :shared_width], classes[-1] = shared.classes, own_grouping
    words = np.append(shared.arrays()["class_words"], section.vector("class_words", np.uint8))
    return section._replace(arrays=section.arrays | {"class_words": words, "classes": classes.ravel()})
