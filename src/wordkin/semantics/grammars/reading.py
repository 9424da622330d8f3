"""`read_grammar`, which tells the formalism by how the rules look."""

import re
from collections.abc import Callable
from typing import Unpack
from unicodedata import normalize

from wordkin.core.common_options import InputEncoding
from wordkin.core.errors import InputError
from wordkin.core.options import default_of, with_options
from wordkin.core.reading import FilePath
from wordkin.semantics.grammars.ccg.reading import read_ccg
from wordkin.semantics.grammars.cfg.reading import read_cfg
from wordkin.semantics.grammars.formalism import Formalism
from wordkin.semantics.grammars.grammar import Grammar
from wordkin.semantics.grammars.options import GrammarOptions
from wordkin.semantics.grammars.tag.reading import read_tag
from wordkin.semantics.syntax import Place, read_text

_FIRST_RULE = re.compile(r"^[^\S\n]*([^\s#%\\].*)", re.MULTILINE)
_LEXICON_LINE = re.compile(r":-|[^\s\[]+\s*(?:::|=>)")


@with_options
def read_grammar(
    path: FilePath, encoding: InputEncoding = default_of(InputEncoding), **options: Unpack[GrammarOptions]
) -> Grammar:
    r"""Read a context-free grammar, a tree-adjoining grammar or a CCG lexicon.

    The file's first rule tells which it is, whatever its name. NLTK's .cfg, .pcfg and .fcfg files and its
    lexicons are read unchanged, unless their meanings are discourse representation structures.

    Unless `as_is` is true, likely mistakes are refused: a meaning that uses a variable outside its binder,
    probabilities that do not sum to 1, and a weighted rule that is given twice.

    Args:
        path: The file, which may be compressed.
        encoding: The encoding of the file.
        **options: The keywords of `GrammarOptions`.

    Returns:
        The grammar, ready to parse.

    Example:
        >>> with open("naps.cfg", "w") as file:
        ...     print("S -> NP 'naps'", "NP -> 'Ann' | 'Bob'", sep="\n", file=file)
        >>> wordkin.read_grammar("naps.cfg")
        <Grammar: context-free, 3 words, without meanings>
    """
    text, place = read_text(path, encoding)
    if not (first := _FIRST_RULE.search(text)):
        raise InputError(f"{place.name}: it has no rules. Write one on each line, such as S -> NP VP.")
    read = _reader_for(first[1])
    return Grammar(read(normalize("NFC", text) + "\n", place, options["as_is"]))


def _reader_for(first_rule: str) -> Callable[[str, Place, bool], Formalism]:
    if first_rule.startswith("("):
        return read_tag
    return read_ccg if _LEXICON_LINE.match(first_rule) else read_cfg
