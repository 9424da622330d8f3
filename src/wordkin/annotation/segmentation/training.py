"""Training a segmenter on a treebank."""

from wordkin.annotation.segmentation.gold import gold_text
from wordkin.annotation.segmentation.model import Segmenter
from wordkin.annotation.segmentation.multiword_training import fit_multiword_model
from wordkin.annotation.segmentation.sentence_training import fit_sentence_model
from wordkin.annotation.segmentation.token_training import fit_token_model, unspaced_scripts
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.text.document import Document

_TASK = "Training the segmenter"


def fit_segmenter(treebank: Document, *, seed: int, progress: OnProgress = ignore_progress) -> Segmenter:
    """Learn to split raw text as a treebank does. Its column `upos` helps, but only `form` is needed."""
    gold = gold_text(treebank, seed)
    scripts = unspaced_scripts(gold)
    progress(Progress(_TASK, 0, "tokens"))
    tokens = fit_token_model(gold, scripts, seed)
    progress(Progress(_TASK, 1 / 3, "sentences"))
    sentences = fit_sentence_model(gold, seed)
    progress(Progress(_TASK, 2 / 3, "multiword tokens"))
    multiwords = fit_multiword_model(gold, seed)
    progress(Progress(_TASK, 1, "multiword tokens"))
    return Segmenter(scripts, tokens, sentences, multiwords)
