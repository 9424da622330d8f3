"""Plain segmented text, with a sentence of spaced words on each line, as a treebank to learn from."""

from collections import Counter
from itertools import pairwise

from wordkin.annotation.segmentation.characters import UNSPACED_SCRIPTS, CharacterKind, kind_of, script_of
from wordkin.text.document import Document


def treebank_of_segmented_text(document: Document) -> Document:
    """Give sentences of words the raw text that they are likely to have come from.

    If most letters are of scripts without spaces, such as Chinese, Japanese or Thai, that text is assumed to
    have no spaces, within sentences or between them, except between two words or numbers in other scripts,
    as in "New York". Otherwise it is assumed to have a space after each word, and training will attach the
    punctuation. Either way the sentences are one paragraph, and no word holds a space or stands for several.
    """
    sentences = [sentence for sentence in document.to_lists() if sentence]
    words = [word for sentence in sentences for word in sentence]
    if not _is_mostly_unspaced("".join(words)):
        return Document(sentences)
    pieces = (
        f" {word}" if _needs_space(last[-1]) and _needs_space(word[0]) else word
        for last, word in pairwise(words)
    )
    return Document(sentences, text=words[0] + "".join(pieces))


def _is_mostly_unspaced(text: str) -> bool:
    letters = Counter[bool]()
    for character, count in Counter(text).items():
        if kind_of(character) == CharacterKind.LETTER:
            letters[script_of(character) in UNSPACED_SCRIPTS] += count
    return letters[True] > letters[False]


def _needs_space(character: str) -> bool:
    """Tell whether a character is a digit, or a letter of a script that has spaces."""
    return character.isalnum() and script_of(character) not in UNSPACED_SCRIPTS
