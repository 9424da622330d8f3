"""English that every Python installation has: its language reference and its library's docstrings."""

import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

_NOT_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idle_test", "pydoc_data"}
_DOCSTRINGS = re.compile(r'"""(.*?)"""', re.DOTALL).findall
_PARAGRAPHS = re.compile(r"\n\s*\n").split
_SENTENCES = re.compile(r"(?<=[a-z)][.?!]) (?=[A-Z])").split
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z'’-]*[,.;:]?").fullmatch


def sentences() -> list[str]:
    """List the distinct sentences, untokenized, in a fixed order."""
    found = (
        sentence
        for document in _documents()
        for paragraph in _PARAGRAPHS(document)
        for sentence in _SENTENCES(" ".join(paragraph.replace("*", "").replace('"', "").split()))
    )
    return [sentence for sentence in dict.fromkeys(found) if _is_prose(sentence)]


def _documents() -> Iterator[str]:
    yield from topics.values()
    library = Path(sysconfig.get_path("stdlib"))
    packages = (entry for entry in library.iterdir() if entry.name not in _NOT_LIBRARY)
    for path in sorted([*library.glob("*.py"), *(path for entry in packages for path in entry.glob("*.py"))]):
        yield from _DOCSTRINGS(path.read_text(encoding="utf-8", errors="ignore"))


def _is_prose(sentence: str) -> bool:
    words = sentence.split()
    return len(words) >= 4 and sum(map(bool, map(_PLAIN_WORD, words))) >= 0.75 * len(words)
