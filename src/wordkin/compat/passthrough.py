"""Reading and writing words as bytes, whatever their encoding.

Latin-1 gives each byte the code point of its value, so any bytes come back unchanged and sort as bytes do.
"""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from wordkin.classes.class_file import parse_classes
from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import OnProgress, log
from wordkin.core.reading import Encoding, Source, display_name, is_archive, open_source
from wordkin.core.writing import write_file
from wordkin.counting.count import count
from wordkin.counting.counts import Counts

BYTES = "latin-1"

_BOM = BOM_UTF8.decode(BYTES)
_MOST_STRAY_NULS = 15


def count_text(path: str, threads: int | None, progress: OnProgress) -> Counts:
    """Count a text as bytes. A BOM stays part of its word, as the next program will see it there too."""
    with _open_text(path) as source:
        # The old programs read any file as text, and have no flag with which to insist.
        counts = count(source, as_is=True, encoding=BYTES, threads=threads, progress=progress)
    if marked := next((word for word in counts.words if word.startswith(_BOM)), None):
        log.warning(
            f"{display_name(path)}: a byte order mark (BOM) is kept as part of the word {quoted(marked)}, "
            "where other programs will see it too. Save the file without a BOM."
        )
    return counts


def read_rows(path: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the fields of each line that is not blank."""
    with _open_table(path) as source:
        lines = source.stream.read().splitlines()
    for number, line in enumerate(lines, start=1):
        if fields := line.split():
            yield number, [field.decode(BYTES) for field in fields]


def read_starting_classes(path: str, counts: Counts) -> dict[str, int]:
    """Read a class file to start from, which must list some of the counted words."""
    with _open_table(path) as source:
        classes = parse_classes(source, Encoding(BYTES, option=None), as_is=True)
    if not any(word in classes for word in counts.words):
        raise InputError(
            f"{source.name}: it lists none of the words to cluster. Check that it is for this text."
        )
    return dict(classes)


def write_lines(path: str, lines: Iterable[str]) -> None:
    """Write lines whose words get back the bytes that they were read as."""
    write_file(path, "".join(f"{line}\n" for line in lines).encode(BYTES))


def ignoring_boms(class_of: Mapping[str, int]) -> dict[str, int]:
    """Give a word with a BOM the class of the word without, or readers that drop BOMs would find two."""
    return {word: class_of.get(word.removeprefix(_BOM), number) for word, number in class_of.items()}


def quoted(text: str) -> str:
    """Quote bytes in a message, showing them as the UTF-8 that they most likely are."""
    return excerpt(text.encode(BYTES).decode(errors="replace"))


@contextmanager
def _open_text(path: str) -> Iterator[Source]:
    """Open a file, unless it is plainly not text in an encoding that extends ASCII."""
    with open_source(path) as source:
        if is_archive(source):
            raise InputError(f"{source.name}: this is one of wordkin's binary files. Give text here.")
        start = source.stream.peek(1000)[:1000]
        is_utf16 = start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) and 0 in start
        if is_utf16 or start.count(0) > _MOST_STRAY_NULS:
            raise InputError(
                f"{source.name}: it is full of NUL bytes, as UTF-16 text and archives are. "
                "Convert it to UTF-8, or unpack it."
            )
        yield source


@contextmanager
def _open_table(path: str) -> Iterator[Source]:
    """Open a file of counts, classes or words, and skip a BOM at its start."""
    with _open_text(path) as source:
        if source.stream.peek(len(BOM_UTF8)).startswith(BOM_UTF8):
            source.stream.read(len(BOM_UTF8))
            log.info(f"{source.name}: skipped the byte order mark (BOM) at its start.")
        yield source
