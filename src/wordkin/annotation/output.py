"""Writing the analysed parts of files as one stream of CoNLL-U, or of JSON Lines."""

import re
from collections.abc import Iterator, Sequence

from wordkin.core.errors import InputError, printable
from wordkin.formats.conllu import COLUMNS
from wordkin.formats.document_json import document_object, json_line
from wordkin.formats.document_spacing import with_recorded_text
from wordkin.formats.document_writer import conllu_lines
from wordkin.formats.file_parts import FilePart
from wordkin.formats.token_rows import Block
from wordkin.text.document import Document
from wordkin.text.document_parts import paragraphs_of, with_first_comments, without_empty_sentences

_NUMBER_AS_ID = re.compile(r"#\s*sent_id\s*=\s*([1-9][0-9]{0,17})\s*").fullmatch


class ConlluStream:
    """This writes parts in their order, and numbers the sentences of raw text through all the files."""

    def __init__(self, file_count: int) -> None:
        self._file_count, self._next_id, self._last_id_of_prose = file_count, 1, 0
        self._columns: Sequence[str] = ()

    def lines(self, part: FilePart, document: Document) -> Iterator[str]:
        """Yield the lines of the next part. Among several files, each one's prose starts with `# newdoc`."""
        if document.word_count:
            self._require_same_columns(part)
        if isinstance(part.content, Block):
            lines = conllu_lines(document, declared=part.content.layout.names)
            return lines if self._file_count == 1 else (self._with_own_id(line, part) for line in lines)
        if part.content.offset == 0 and self._file_count > 1:
            document = with_first_comments(document, [f"# newdoc id = {_visible_name(part)}", "# newpar"])
        # The validator forbids SpaceAfter=No before a new document.
        precedes_file = part.content.is_last and part.ordinal < self._file_count
        abrupt_end = {"SpacesAfter": ""} if precedes_file else {"SpaceAfter": "No"}
        document = with_recorded_text(document, first_id=self._next_id, abrupt_end=abrupt_end)
        if document.sentence_count:
            self._next_id += document.sentence_count
            self._last_id_of_prose = self._next_id - 1
        return conllu_lines(document)

    def _with_own_id(self, line: str, part: FilePart) -> str:
        """Keep a given `sent_id` apart from the numbers of earlier prose, and later prose apart from it."""
        if not (match := _NUMBER_AS_ID(line)):
            return line
        self._next_id = max(self._next_id, int(match[1]) + 1)
        return line if int(match[1]) > self._last_id_of_prose else f"{line.rstrip()}-{part.ordinal}"

    def _require_same_columns(self, part: FilePart) -> None:
        """Refuse to join CoNLL-U Plus to rows with other columns, as the result could not be read."""
        columns = part.content.layout.names if isinstance(part.content, Block) else COLUMNS
        self._columns = self._columns or columns
        if columns != self._columns:
            raise InputError(
                f"{part.name}: its rows would have other columns than those of the files before it, as "
                "CoNLL-U Plus names its own. Annotate it separately, or write `format='json'`."
            )


def json_lines(part: FilePart, document: Document) -> Iterator[str]:
    """Yield an object for each paragraph of a part, which says where in its file the paragraph starts."""
    offset = None if isinstance(part.content, Block) else part.content.offset
    for paragraph in paragraphs_of(without_empty_sentences(document)):
        if paragraph.text or offset is not None:
            yield json_line({"file": _visible_name(part), "offset": offset, **document_object(paragraph)})
        if offset is not None:
            offset += len(paragraph.text)


def _visible_name(part: FilePart) -> str:
    """Spell out any control characters in a file's name, and any bytes that are not UTF-8."""
    return printable(part.name.encode(errors="backslashreplace").decode())
