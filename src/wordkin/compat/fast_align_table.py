"""fast_align's table of translations, whose rows are a given word, a generated word and a natural log."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from wordkin.alignment.lexicon import likeliest_translations
from wordkin.alignment.options import LexiconOptions
from wordkin.alignment.pairs import SentencePairs, words_of
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.vocabularies import normalized
from wordkin.core.errors import InputError, excerpt
from wordkin.text.columns import Sentences

NULL_WORD = "<eps>"
ProbabilityTable = dict[str, dict[str, float]]
"""This has P(generated word | given word), under the given word and then the generated one."""

_LEAST_PROBABILITY = 1e-4


def table_rows(parameters: AlignerParameters, cased: SentencePairs, is_reverse: bool) -> Iterator[bytes]:
    """Write one direction of a caseless model, with a row for each way in which the text spells the words."""
    given, generated = map(_spellings, cased[::-1] if is_reverse else cased)
    side = parameters.sides[0 if is_reverse else 1]

    def rows(spellings: Iterable[str], translation: str, probability: float) -> bytes:
        return "".join(
            f"{word}\t{spelling}\t{math.log(probability * share):.6g}\n"
            for word in spellings
            for spelling, share in generated[translation].items()
        ).encode()

    nulls = side.nulls[1:] / side.nulls[1:].sum()  # The table has no row for the unknown word.
    for word, probability in zip(side.vocabulary.words, nulls.tolist(), strict=True):
        yield rows([NULL_WORD], word, probability)
    options = LexiconOptions(reverse=is_reverse, top=len(generated), threshold=_LEAST_PROBABILITY)
    for row in likeliest_translations(parameters, options):
        yield rows(given[row.word], row.translation, row.probability)


def _spellings(side: Sentences) -> dict[str, dict[str, float]]:
    """Give each word in lower case its spellings, each with its share of the word's tokens."""
    spellings, numbers = words_of(side)
    lower = words_of(side).mapped(normalized(spellings, lowercase=True, composes_accents=True))
    word_of_spelling = np.empty(len(spellings), np.int64)
    word_of_spelling[numbers] = lower.numbers
    shares = np.bincount(numbers) / np.bincount(lower.numbers)[word_of_spelling]
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for spelling, word, share in zip(spellings, word_of_spelling.tolist(), shares.tolist(), strict=True):
        found[lower.values[word]][spelling] = share
    return found


def read_table(name: str, lines: Iterable[bytes]) -> ProbabilityTable:
    """Read a table that we or fast_align have written."""
    table: ProbabilityTable = {}
    for number, line in enumerate(lines, start=1):
        if not (fields := [field.decode() for field in line.split()]):
            continue
        try:
            given, generated, text = fields
            log_probability = float(text)
        except ValueError:
            log_probability = math.nan
        if not log_probability <= 0:
            raise InputError(
                f"{name}:{number}: expected two words and a log probability, found {excerpt(line.decode())}. "
                "Give the file that -p wrote."
            )
        given, generated = normalized([given, generated], lowercase=False, composes_accents=True)
        table.setdefault(given, {})[generated] = math.exp(log_probability)
    if not table:
        raise InputError(f"{name}: there are no rows in it. Give the file that -p wrote.")
    return table
