"""Writing and checking the file of a language model, whose large arrays are mapped and not read."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from wordkin.core.archive import Archive, Format, packed_words
from wordkin.core.arrays import UInt32s
from wordkin.core.reading import FilePath
from wordkin.kernels.children import stored_children
from wordkin.lm.components import Component, SymbolView, word_view
from wordkin.lm.mixture import Mixture
from wordkin.lm.options import MAX_ORDER, Form
from wordkin.lm.symbols import BOUNDARY, FIRST_WORD, MAX_TOKENS, NAMES, UNKNOWN
from wordkin.lm.trie import Ngrams
from wordkin.text.learned_tokenizer import Tokenizer, write_with_tokenizers
from wordkin.text.tokenizing import TextSettings

FORMAT = Format("language model", 5)

_Arrays = dict[str, NDArray[Any]]


def write_mixture(path: FilePath, mixture: Mixture, tokenizer: Tokenizer | None) -> None:
    """Save a mixture, and any tokenizer, as the file of a language model."""
    settings, arrays = mixture_contents(mixture)
    settings["unknown_types"] = mixture.unknown_types
    # A file has the lowest version that can hold it, so that an earlier wordkin opens all that it can.
    if mixture.settings.characters:
        version = 5
    elif any(component.view.own_symbols is not None for component in mixture.components):
        version = 4
    else:
        version = 3 if tokenizer else 2
    file_format = FORMAT._replace(version=version)
    write_with_tokenizers(path, file_format, (settings, arrays), plain_version=version, tokenizer=tokenizer)


def mixture_contents(mixture: Mixture) -> tuple[dict[str, Any], _Arrays]:
    """Give the settings and arrays that store a mixture, in this file or in a classifier's."""
    arrays: _Arrays = {"words": packed_words(mixture.names), "weights": mixture.weights}
    for number, component in enumerate(mixture.components):
        arrays |= {f"{number}.{key}": array for key, array in _arrays(component).items()}
    components = [[component.name, component.view.form] for component in mixture.components]
    return {**mixture.settings.as_dict(), "components": components}, arrays


def _arrays(component: Component) -> _Arrays:
    ngrams = component.ngrams
    arrays: _Arrays = {"log_probs": ngrams.log_probs, "backoffs": ngrams.backoffs, "levels": ngrams.levels}
    for table in ["events"] if ngrams.is_shared else ["events", "contexts"]:
        arrays |= {f"{table}.{key}": array for key, array in getattr(ngrams, table)._asdict().items()}
    if not component.view.is_identity:
        arrays |= {"class_of": component.view.class_of, "emissions": component.emissions}
    if component.view.own_symbols is not None:
        arrays["own_symbols"] = component.view.own_symbols
    return arrays


def mixture_from(archive: Archive) -> Mixture:
    """Make a mixture from the file of a language model."""
    archive.expect(FORMAT)
    mixture = stored_mixture(archive)
    if "unknown_types" not in archive.settings:  # Version 1 gave each unknown word the whole of <unk>.
        return mixture
    unknown_types = archive.setting("unknown_types", int)
    archive.require(1 <= unknown_types <= MAX_TOKENS, "its number of unknown words is out of range")
    return mixture._replace(unknown_types=unknown_types)


def stored_mixture(archive: Archive) -> Mixture:
    """Make a mixture from what `mixture_contents` put in a file of any kind."""
    names = archive.words("words")
    archive.require(names[:FIRST_WORD] == NAMES, "its list of words is broken")
    listed = archive.setting("components", list)
    is_listed = all(type(each) is list and list(map(type, each)) == [str, str] for each in listed)
    archive.require(listed and is_listed, "its list of components is broken")
    components = [
        _component(archive, f"{n}.", name, form, len(names)) for n, (name, form) in enumerate(listed)
    ]
    weights = archive.vector("weights", np.float64)
    archive.require(len(weights) == len(components), "it lacks some weights")
    archive.require(weights.min() >= 0 and np.isclose(weights.sum(), 1), "its weights do not sum to 1")
    characters = "characters" in archive.settings and archive.setting("characters", bool)
    settings = TextSettings(archive.setting("lowercase", bool), archive.setting("tokenize", bool), characters)
    return Mixture(names, settings, components, weights)


def _component(archive: Archive, prefix: str, name: str, form: Any, words: int) -> Component:
    view, emissions = word_view(words), np.zeros(words, np.float32)
    own_symbols = None
    if f"{prefix}own_symbols" in archive.arrays:
        own_symbols = _numbering(archive, f"{prefix}own_symbols", words)
        archive.require(own_symbols[UNKNOWN] == UNKNOWN, "its list of words is broken")
    if form != "words" or own_symbols is not None:
        archive.require(form in ("words", *get_args(Form)), f"it has the unknown form {form!r}")
        view = SymbolView(form, _numbering(archive, f"{prefix}class_of", words), own_symbols)
        is_consistent = form != "words" or np.array_equal(view.class_of, view.symbol_of)
        emissions = archive.vector(f"{prefix}emissions", np.float32)
        archive.require(is_consistent and len(emissions) == words, "its classes do not match its words")
        _check_logarithms(archive, emissions, most=0)
    events = stored_children(archive, f"{prefix}events")
    ngrams = Ngrams(
        contexts=events if view.is_shared else stored_children(archive, f"{prefix}contexts"),
        events=events,
        log_probs=archive.vector(f"{prefix}log_probs", np.float32, mapped=True),
        backoffs=archive.vector(f"{prefix}backoffs", np.float32, mapped=True),
        levels=archive.vector(f"{prefix}levels", np.int64),
    )
    _check_ngrams(archive, ngrams, *view.alphabet_sizes)
    return Component(name, view, emissions, ngrams)


def _numbering(archive: Archive, key: str, words: int) -> UInt32s:
    """Read a number for each word, such as its class. They start at the boundary's 0, and leave no gaps."""
    numbers = archive.vector(key, np.uint32)
    archive.require(len(numbers) == words, "its classes do not match its words")
    is_numbered = numbers.max() < words and numbers[BOUNDARY] == BOUNDARY
    archive.require(is_numbered and np.bincount(numbers).all(), "a class is out of range")
    return numbers


def _check_ngrams(archive: Archive, ngrams: Ngrams, histories: int, targets: int) -> None:
    """Refuse arrays that would lead the kernels, which check no bounds, outside them."""
    contexts, events, log_probs, backoffs, levels = ngrams
    has_levels = 1 <= ngrams.order <= MAX_ORDER and levels[:2].tolist() == [0, 1]
    archive.require(has_levels and (np.diff(levels) >= 0).all(), "its orders are broken")
    sizes = {int(levels[-1]), len(backoffs), len(events.starts) - 1, len(contexts.starts) - 1}
    archive.require(len(sizes) == 1 and len(log_probs) == len(events.symbols), "its arrays differ in length")
    archive.require((contexts.starts[levels[:-1]] == levels[1:]).all(), "its orders are broken")
    archive.require(events.starts[1] == targets + 1, "it lacks some unigrams")
    archive.require(ngrams.order == 1 or levels[2] == histories + 1, "it lacks some unigrams")
    archive.require(events.symbols.max() < targets, "an n-gram names no word")
    _check_logarithms(archive, log_probs, most=0)
    _check_logarithms(archive, backoffs, most=100)


def _check_logarithms(archive: Archive, logarithms: NDArray[Any], most: float) -> None:
    archive.require(logarithms.min() >= -100 and logarithms.max() <= most, "a probability is out of range")
