"""Find word classes in raw text.

>>> classes = wordkin.cluster("corpus.txt", classes=200)
>>> classes.kin("Monday")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from wordkin.core.errors import InputError, OutputError, WordkinError
from wordkin.core.progress import Progress
from wordkin.corpus.summary import TextSummary

if TYPE_CHECKING:
    from wordkin.alignment.biparsing import Biparse, biparse
    from wordkin.alignment.decoding import Alignment
    from wordkin.alignment.links import AlignmentScores, score_links, symmetrize
    from wordkin.alignment.model import Aligner
    from wordkin.alignment.phrases import phrase_table
    from wordkin.alignment.training import train_aligner
    from wordkin.classification.estimator import TextClassifier
    from wordkin.classification.model import Classifier, ClassifierScores
    from wordkin.classification.training import train_classifier
    from wordkin.clustering.cluster import cluster
    from wordkin.clustering.extension import extend_classes
    from wordkin.clustering.hierarchy import cut_classes
    from wordkin.clustering.scoring import Scores, score_classes
    from wordkin.corpus.applying import apply_classes
    from wordkin.corpus.class_file import read_classes
    from wordkin.corpus.classes import WordClasses
    from wordkin.corpus.counting import count
    from wordkin.corpus.counts import Counts
    from wordkin.lm.model import LanguageModel, read_lm
    from wordkin.lm.prediction import Perplexities
    from wordkin.lm.training import train_lm
    from wordkin.loading import load
    from wordkin.parsing.model import Parser, ParserScores
    from wordkin.parsing.training import train_parser
    from wordkin.report.writing import write_report
    from wordkin.semantics.grammars.forest import Forest
    from wordkin.semantics.grammars.grammar import Grammar
    from wordkin.semantics.grammars.reading import read_grammar
    from wordkin.semantics.grammars.trees import Tree
    from wordkin.semantics.logic.reading import read_term
    from wordkin.semantics.logic.terms import Term
    from wordkin.semantics.worlds.reading import read_world
    from wordkin.semantics.worlds.world import World
    from wordkin.tagging.evaluation import TaggerScores
    from wordkin.tagging.model import Tagger
    from wordkin.tagging.training import train_tagger
    from wordkin.vectors.build import build_vectors
    from wordkin.vectors.vector_reader import read_vectors
    from wordkin.vectors.word_vectors import WordVectors

__version__ = "0.1.0"
__all__ = [
    "Aligner",
    "Alignment",
    "AlignmentScores",
    "Biparse",
    "Classifier",
    "ClassifierScores",
    "Counts",
    "Forest",
    "Grammar",
    "InputError",
    "LanguageModel",
    "OutputError",
    "Parser",
    "ParserScores",
    "Perplexities",
    "Progress",
    "Scores",
    "Tagger",
    "TaggerScores",
    "Term",
    "TextClassifier",
    "TextSummary",
    "Tree",
    "WordClasses",
    "WordVectors",
    "WordkinError",
    "World",
    "apply_classes",
    "biparse",
    "build_vectors",
    "cluster",
    "count",
    "cut_classes",
    "extend_classes",
    "load",
    "phrase_table",
    "read_classes",
    "read_grammar",
    "read_lm",
    "read_term",
    "read_vectors",
    "read_world",
    "score_classes",
    "score_links",
    "symmetrize",
    "train_aligner",
    "train_classifier",
    "train_lm",
    "train_parser",
    "train_tagger",
    "write_report",
]

# Loaded on first use, so that `import wordkin` and `--help` do not wait for NumPy and Numba.
_HOME_OF = {
    "Aligner": "alignment.model",
    "Alignment": "alignment.decoding",
    "AlignmentScores": "alignment.links",
    "Biparse": "alignment.biparsing",
    "Classifier": "classification.model",
    "ClassifierScores": "classification.model",
    "Counts": "corpus.counts",
    "Forest": "semantics.grammars.forest",
    "Grammar": "semantics.grammars.grammar",
    "LanguageModel": "lm.model",
    "Parser": "parsing.model",
    "ParserScores": "parsing.model",
    "Perplexities": "lm.prediction",
    "Scores": "clustering.scoring",
    "Tagger": "tagging.model",
    "TaggerScores": "tagging.evaluation",
    "Term": "semantics.logic.terms",
    "TextClassifier": "classification.estimator",
    "Tree": "semantics.grammars.trees",
    "WordClasses": "corpus.classes",
    "WordVectors": "vectors.word_vectors",
    "World": "semantics.worlds.world",
    "apply_classes": "corpus.applying",
    "biparse": "alignment.biparsing",
    "build_vectors": "vectors.build",
    "cluster": "clustering.cluster",
    "count": "corpus.counting",
    "cut_classes": "clustering.hierarchy",
    "extend_classes": "clustering.extension",
    "load": "loading",
    "phrase_table": "alignment.phrases",
    "read_classes": "corpus.class_file",
    "read_grammar": "semantics.grammars.reading",
    "read_lm": "lm.model",
    "read_term": "semantics.logic.reading",
    "read_vectors": "vectors.vector_reader",
    "read_world": "semantics.worlds.reading",
    "score_classes": "clustering.scoring",
    "score_links": "alignment.links",
    "symmetrize": "alignment.links",
    "train_aligner": "alignment.training",
    "train_classifier": "classification.training",
    "train_lm": "lm.training",
    "train_parser": "parsing.training",
    "train_tagger": "tagging.training",
    "write_report": "report.writing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'wordkin' has no attribute {name!r}")
        return getattr(import_module(f"wordkin.{_HOME_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
