"""`read_grammar`, which tells the formalism by how the rules look."""

import re
from unicodedata import normalize

from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath
from wordkin.semantics.grammars.ccg.reading import read_ccg
from wordkin.semantics.grammars.cfg.reading import read_cfg
from wordkin.semantics.grammars.grammar import Grammar
from wordkin.semantics.grammars.tag.reading import read_tag
from wordkin.semantics.syntax import read_text

_FIRST_RULE = re.compile(r"^[^\S\n]*([^\s#%\\].*)", re.MULTILINE)
_LEXICON_LINE = re.compile(r":-|[^\s\[]+\s*(?:::|=>)")


def read_grammar(path: FilePath, encoding: str = "utf-8", *, as_is: bool = False) -> Grammar:
    """Read a context-free grammar, with features or without, a tree-adjoining grammar or a CCG lexicon.

    Unless `as_is`, a meaning that uses a variable outside its binder is refused.
    """
    text, place = read_text(path, encoding)
    if not (first := _FIRST_RULE.search(text)):
        raise InputError(f"{place.name}: it has no rules. Write one on each line, such as S -> NP VP.")
    read = read_tag if first[1].startswith("(") else read_ccg if _LEXICON_LINE.match(first[1]) else read_cfg
    return read(normalize("NFC", text) + "\n", place, as_is)
