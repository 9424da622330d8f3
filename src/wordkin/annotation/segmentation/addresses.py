"""Finding URLs and e-mail addresses, which are tokens whatever the treebank says."""

import re
from collections.abc import Iterator

# In a script without spaces, such as Thai or Chinese, the text goes on straight after an address.
_LETTER = r"[^\W\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uff00-\uffef]"
_IN_URL = rf"(?:{_LETTER}|[-.~:/?#@!$&'*+,;=%\u0300-\u036f\u0900-\u0dff])"
_ADDRESS = re.compile(
    rf"""
      (?<![a-z0-9]) (?: (?:https?|ftps?|file):// | www\. ) (?: {_IN_URL} | \({_IN_URL}*+\) )+ (?<![.,;:!?'*])
    | (?<!{_LETTER}) (?:mailto:)? {_LETTER} (?:{_LETTER}|[-.+%]){{0,63}}+ @ [a-z0-9-]+ (?:\.[a-z0-9-]+)+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HINTS = "://", "@", "www.", "WWW.", "Www."
_CHUNK_WITH_HINT = re.compile(rf"(?<!\S)\S*?(?:{'|'.join(map(re.escape, _HINTS))})\S*")


def address_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each address. Punctuation that follows one is not part of it."""
    if any(hint in text for hint in _HINTS):
        for chunk in _CHUNK_WITH_HINT.finditer(text):
            yield from (address.span() for address in _ADDRESS.finditer(text, *chunk.span()))


def is_address(string: str) -> bool:
    """Tell whether a whole string is one address."""
    return not string.isalnum() and next(address_spans(string), None) == (0, len(string))
