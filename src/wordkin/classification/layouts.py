"""What the files of a classifier look like: the usual names of their columns, and fastText's labels."""

import re

from wordkin.classification.options import LabelledTextOptions, TextFileOptions
from wordkin.core.errors import InputError
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.guesses import GUESSES
from wordkin.formats.inputs import first_lines

LABEL = Role("label_column", (GUESSES, "labels?", "class|category|target|sentiment|intent|topic|tag"))
TEXT = Role("text_column", ("text", "sentence|review|content|message|document|question|body|tweet|utterance"))
ID = Role("", (r"(.+_)?(id|index)|no|#",), is_telling=False)
FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
JSON_CURE = "Name its field of texts with `field`"
GUESS_SEPARATOR = ","
"""This is between the guesses for one text, unless the user has a `label_separator`."""

LABEL_PLACE, TEXT_PLACE = 0, 1
"""A table that does not name its columns has the label first, and then the text."""


def head_of(name: str, start: bytes, options: LabelledTextOptions, *more_roles: Role) -> Head:
    """Find a table's separator and header. Texts hold spaces, so the last resort is the tab."""
    roles = [
        LABEL._replace(given=options["label_column"]),
        TEXT._replace(given=options["text_column"]),
        ID,
        *more_roles,
    ]
    separator = "\t" if options["input_format"] == "tsv" else None
    head = read_head(name, start, roles, separator, header=options["header"])
    return head if head.separator else read_head(name, start, roles, "\t", header=options["header"])


def is_header(label: str, text: str) -> bool:
    """Tell whether a row's label and text are the usual names of their columns."""
    return text.isalpha() and bool(TEXT.places([text]) and LABEL.places([label]))


def refuse_table_options(options: TextFileOptions) -> None:
    """Refuse the options of tables, for input that is JSON Lines."""
    for name in "text_column", "header", "input_format":
        if options.get(name) is not None:
            raise InputError(f"`{name}` is not for JSON Lines, and `field` is. Give only one of them.")


def is_fasttext(start: bytes) -> bool:
    """Tell whether the first line that is not blank has one of fastText's labels."""
    return bool(FASTTEXT_LABEL.search(next(filter(str.strip, first_lines(start)), "")))
