"""`draw` and `Picture`, and the writing of many results as one picture."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import NamedTuple

from wordkin.core.errors import InputError, require_at_least
from wordkin.core.pictures import picture_format_by_name
from wordkin.core.reading import FilePath
from wordkin.core.writing import output_name, writing
from wordkin.display.pictures.direction import as_formula, as_sentence
from wordkin.display.pictures.pages import (
    PAGE_END,
    Caption,
    Part,
    html_of,
    notebook_fragment,
    page_start,
    svg_file,
)
from wordkin.display.pictures.svg import Drawing

MOST_DRAWINGS_IN_SVG = 200
"""An image starts with its size, so it cannot be streamed."""


class _Kind(NamedTuple):
    """This says how one type of result is drawn."""

    module: str
    """It is imported only when needed, so that a derivation loads no code for arrays."""
    function: str
    """It takes the result and a limit, which is None for all of it, and gives the parts."""
    notebook_limit: int


_KINDS = {
    "Document": _Kind("documents", "document_parts", 20),
    "Sentence": _Kind("documents", "sentence_parts", 20),
    "Alignment": _Kind("alignments", "alignment_parts", 100),
    "AlignedPair": _Kind("alignments", "pair_parts", 100),
    "Tree": _Kind("derivations", "tree_parts", 500),
    "Forest": _Kind("derivations", "forest_parts", 5),
    "WordClasses": _Kind("classes", "class_parts", 50),
    "ChosenClasses": _Kind("classes", "chosen_class_parts", 50),
    "TaggerScores": _Kind("scores", "tagger_parts", 50),
    "ParserScores": _Kind("scores", "parser_parts", 50),
    "AnnotatorScores": _Kind("scores", "annotator_parts", 50),
    "ClassifierScores": _Kind("scores", "classifier_parts", 50),
    "AlignmentScores": _Kind("scores", "aligner_parts", 50),
    "Perplexities": _Kind("scores", "perplexity_parts", 50),
    "Scores": _Kind("scores", "clustering_parts", 50),
}


class Picture:
    """A picture of a result shows itself in a notebook, and can be saved. `draw` makes one."""

    def __init__(self, result: object, limit: int | None = None) -> None:
        self._result, self._kind, self._limit = result, _kind_of(result), limit

    def __repr__(self) -> str:
        return f"<Picture: {type(self._result).__name__}>"

    def _repr_html_(self) -> str:
        return self.html

    @property
    def html(self) -> str:
        """This is the HTML that a notebook shows. It can be put into any page."""
        return notebook_fragment(_parts_of(self._result, self._limit or self._kind.notebook_limit))

    def save(self, path: FilePath) -> None:
        """Write the picture to a file. It is of the whole result, unless `draw` was given a limit.

        Args:
            path: A name that ends in `.html` for a web page, or in `.svg` for an image of the trees or the
                grid. `-` writes a page to standard output.
        """
        file_format = "html" if path == "-" else picture_format_by_name(path)
        if not file_format:
            raise InputError(f"{path}: a picture is a web page or an SVG. End its name in .html or .svg.")
        with writing_pictures(path, file_format, type(self._result).__name__) as write:
            write(self)


def draw(result: object, limit: int | None = None) -> Picture:
    """Make the picture of a result, to save it or to see more of it than a notebook shows by itself.

    Args:
        result: A `Document`, `Sentence`, `Alignment`, `Tree`, `Forest` or `WordClasses`, the result of any
            `evaluate` or of `score_classes`, or a `Picture`.
        limit: The most sentences, parses, classes or rows of a table to draw; for a `Tree`, the most nodes;
            and for an alignment, the most words of each side.

    Returns:
        The picture.

    Example:
        >>> document = wordkin.read_document("trees.conllu")
        >>> wordkin.draw(document).save("trees.html")
        >>> wordkin.draw(document.sentences[0]).save("first.svg")
    """
    if limit is not None:
        require_at_least(1, limit, "`limit`")
    if isinstance(result, Picture):
        return Picture(result._result, limit or result._limit)
    return Picture(result, limit)


@contextmanager
def writing_pictures(output: FilePath, file_format: str, title: str) -> Iterator[Callable[[object], None]]:
    """Open a page or an image, and give a function that draws a whole result.

    That function makes a caption of a string, or of a list of a sentence's words.
    """
    with writing(output) as write:
        if file_format == "html":

            def add_to_page(result: object) -> None:
                for part in _whole_parts(result):
                    write(html_of(part).encode())

            write(page_start(title).encode())
            yield add_to_page
            write(PAGE_END.encode())
        else:
            image = _Image(output_name(output))
            yield image.add
            write(image.svg(title).encode())


class _Image:
    """An image gathers the drawings and the captions of some results."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._parts: list[Drawing | Caption] = []
        self._drawings, self._has_html = 0, False

    def add(self, result: object) -> None:
        for part in _whole_parts(result):
            if isinstance(part, str):
                self._has_html = True
                continue
            self._parts.append(part)
            self._drawings += isinstance(part, Drawing)
            if self._drawings > MOST_DRAWINGS_IN_SVG:
                raise InputError(
                    f"{self._name}: an SVG holds at most {MOST_DRAWINGS_IN_SVG} drawings. Write HTML, which "
                    "holds any number, or draw fewer."
                )

    def svg(self, title: str) -> str:
        if self._has_html and not self._drawings:
            raise InputError(f"{self._name}: there is no tree or grid to draw as SVG. Write HTML.")
        return svg_file(self._parts, title)


def _whole_parts(result: object) -> Iterable[Part]:
    if isinstance(result, str):
        return [Caption(as_formula(result))]
    if isinstance(result, list):
        return [Caption(as_sentence(result))]
    if isinstance(result, Picture):
        return _parts_of(result._result, result._limit)
    return _parts_of(result, limit=None)


def _parts_of(result: object, limit: int | None) -> Iterable[Part]:
    kind = _kind_of(result)
    module = import_module(f"wordkin.display.pictures.{kind.module}")
    parts: Iterable[Part] = getattr(module, kind.function)(result, limit)
    return parts


def _kind_of(result: object) -> _Kind:
    for own_type in type(result).__mro__:
        if own_type.__module__.startswith("wordkin.") and own_type.__name__ in _KINDS:
            return _KINDS[own_type.__name__]
    raise InputError(
        f"There is no picture of a {type(result).__name__}. Give one Document, Sentence, Alignment, Tree, "
        "Forest or WordClasses, or the result of an evaluation."
    )
