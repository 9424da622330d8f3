"""The segmenter, which turns raw text into a `Document` of words."""

from dataclasses import dataclass
from unicodedata import normalize

from wordkin.annotation.segmentation.assembly import Segmentation, assembled_document, wordless_document
from wordkin.annotation.segmentation.multiwords import MultiwordModel, multiword_model_from
from wordkin.annotation.segmentation.sentences import SentenceModel, sentence_model_from
from wordkin.annotation.segmentation.tokens import TokenModel, token_model_from
from wordkin.annotation.segmentation.units import units_of
from wordkin.annotation.segmentation.wrapping import joined_lines
from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.errors import require_encodable
from wordkin.text.document import Document


@dataclass(frozen=True, eq=False)
class Segmenter:
    """A segmenter cuts a text into units, joins those into tokens, and then finds sentences and words."""

    unspaced_scripts: frozenset[str]
    """In these scripts, a token may end after any letter."""
    tokens: TokenModel
    sentences: SentenceModel
    multiwords: MultiwordModel
    has_multiword_tokens: bool
    """If the treebank has none, the words that a rule splits a token into are written as plain tokens."""

    def segment(self, text: str, *, line_is_sentence: bool = False) -> Document:
        """Split a text into sentences and words. No paragraph affects how another is split.

        A blank line ends a paragraph. Unless `line_is_sentence`, a single line break is a space, or in a
        script without spaces, nothing.
        """
        require_encodable(text, "The text")
        if not line_is_sentence and (joined := joined_lines(text, self.unspaced_scripts)):
            return joined.relocated(self._segment(joined.text, line_is_sentence=False))
        return self._segment(text, line_is_sentence=line_is_sentence)

    def _segment(self, text: str, *, line_is_sentence: bool) -> Document:
        composed = normalize("NFC", text)
        units = units_of(composed, self.unspaced_scripts, line_is_sentence=line_is_sentence)
        if not units.strings:
            return wordless_document(text)
        tokens = units.merged(composed, self.tokens.first_units(units))
        opens_sentence = tokens.opens_passage() if line_is_sentence else self.sentences.first_tokens(tokens)
        segmentation = Segmentation(composed, tokens, opens_sentence, self.multiwords.expand(tokens))
        return assembled_document(text, segmentation, marks_multiwords=self.has_multiword_tokens)

    def contents(self) -> Contents:
        """Return the settings and arrays that `segmenter_from` reads."""
        settings, arrays = nested(
            {
                "tokens": self.tokens.contents(),
                "sentences": self.sentences.contents(),
                "multiwords": self.multiwords.contents(),
            }
        )
        settings["unspaced_scripts"] = sorted(self.unspaced_scripts)
        settings["has_multiword_tokens"] = self.has_multiword_tokens
        return settings, arrays


def segmenter_from(archive: Archive) -> Segmenter:
    """Read and check a segmenter."""
    scripts = archive.setting("unspaced_scripts", list)
    archive.require(all(type(script) is str for script in scripts), "its list of scripts is broken")
    return Segmenter(
        frozenset(scripts),
        token_model_from(archive.section("tokens")),
        sentence_model_from(archive.section("sentences")),
        multiword_model_from(archive.section("multiwords")),
        archive.setting("has_multiword_tokens", bool),
    )
