"""Training a segmenter on a treebank."""

from wordkin.annotation.segmentation.gold import gold_text, with_whole_units
from wordkin.annotation.segmentation.model import Segmenter
from wordkin.annotation.segmentation.multiword_training import fit_multiword_model
from wordkin.annotation.segmentation.sentence_training import fit_sentence_model
from wordkin.annotation.segmentation.token_training import fit_token_model, unspaced_scripts
from wordkin.annotation.segmentation.units import units_of
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.text.document import Document

_TASK = "Training the segmenter"


def fit_segmenter(treebank: Document, *, seed: int, progress: OnProgress = ignore_progress) -> Segmenter:
    """Learn to split raw text as a treebank does. Its column `upos` helps, but only `form` is needed."""
    gold = gold_text(treebank, seed)
    scripts, has_multiword_tokens = unspaced_scripts(gold), bool(gold.multiwords)
    units = units_of(gold.text, scripts)
    gold = with_whole_units(gold, units)
    progress(Progress(_TASK, 0, "tokens"))
    tokens = fit_token_model(gold, units, seed)
    progress(Progress(_TASK, 1 / 3, "sentences"))
    sentences = fit_sentence_model(gold, seed)
    progress(Progress(_TASK, 2 / 3, "multiword tokens"))
    multiwords = fit_multiword_model(gold, seed)
    progress(Progress(_TASK, 1, "multiword tokens"))
    return Segmenter(scripts, tokens, sentences, multiwords, has_multiword_tokens)
