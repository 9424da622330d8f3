"""Telling text that has no spaces between its words."""

import re
from collections.abc import Sequence

from wordkin.core.errors import suspicion

_SPLITTING_CURE = "Name an annotator of its language with `tokenizer`, or run wordkin tokenize on it first"
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
_THAI_LAO_BURMESE_AND_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# A run of letters that is longer than any common word, or that has a stop or a comma stuck to it.
_UNSEGMENTED = re.compile(
    f"[{_HAN_AND_KANA}]{{10,}}|[{_HAN_AND_KANA}]++[。，、！？]|[{_THAI_LAO_BURMESE_AND_KHMER}]{{25,}}"
).findall


def require_spaced_words(name: str, lines: Sequence[str], cure: str = _SPLITTING_CURE) -> None:
    """Refuse lines that have no spaces between their words."""
    if lacks_spaces("\n".join(lines)):
        raise suspicion(
            f"{name}: its words have no spaces between them, so whole phrases would count as words",
            cure,
        )


def lacks_spaces(text: str) -> bool:
    """Tell whether a text is mostly Chinese, Japanese, Thai or the like, with no spaces between words."""
    return 2 * sum(map(len, _UNSEGMENTED(text))) > sum(map(str.isalpha, text))
