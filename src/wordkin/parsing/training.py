"""`train_parser` reads and checks a treebank, makes classes from any raw text, and fits a parser."""

from typing import Unpack

import numpy as np

from wordkin.clustering.induction import induced_groupings, unlabeled_text
from wordkin.core.errors import InputError, require_one_of
from wordkin.core.options import with_options
from wordkin.core.progress import log, plural
from wordkin.kernels.decorators import expect_kernels
from wordkin.loglinear.lexicon import check_coverage, given_groupings, lexicon_of
from wordkin.loglinear.limits import check_labels
from wordkin.loglinear.usual_kernels import TRAINING_KERNELS
from wordkin.parsing import decoding, first_order, mira, relatives
from wordkin.parsing.evaluation import require_shared_relations
from wordkin.parsing.fitting import fit_parser
from wordkin.parsing.model import Parser
from wordkin.parsing.options import ParserOrder, ParserTrainingOptions
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.treebank import Trees, read_treebank
from wordkin.parsing.views import INPUT_COLUMNS
from wordkin.text.columns import NO_VALUE
from wordkin.text.document import Document, composed
from wordkin.text.labels import refuse_twins
from wordkin.text.learned_tokenizer import given_tokenizer


@with_options
def train_parser(files: Trees, **options: Unpack[ParserTrainingOptions]) -> Parser:
    """Train a dependency parser, and the tagger that it carries, on a treebank and any raw text.

    A few faulty trees are skipped with a warning, and so are trees of over 250 words. A `tokenizer` splits
    `unlabeled`, and the parser keeps it for the plain text that it will be given.

    Args:
        files: A path of CoNLL-U or a list of paths, a `Document`, or a list of sentences. Each word of such
            a sentence is `(form, tag, head, relation)`, or is what `Parser.parse` gives. Heads count from 1,
            and the root's is 0. `None` or `_` is a head that is not known.
        **options: The keywords of `ParserTrainingOptions`.

    Returns:
        The trained parser.

    Example:
        >>> trees = [[("Ann", "PROPN", 2, "nsubj"), ("naps", "VERB", 0, "root")]]
        >>> parser = wordkin.train_parser(trees)
        >>> [(word.form, word.head, word.relation) for word in parser.parse(["Ann", "naps"])]
        [('Ann', 2, 'nsubj'), ('naps', 0, 'root')]
    """
    require_one_of(ParserOrder, options["order"], "`order`")
    of_order = [mira, first_order] if options["order"] == 2 else [first_order]
    expect_kernels(decoding, *of_order, *TRAINING_KERNELS, relatives)
    groupings = list(given_groupings(options["classes"], options["classes_encoding"], options["as_is"]))
    tokenizer = given_tokenizer(options["tokenizer"])
    treebank = read_treebank(files, options["encoding"], skips_faults=True, takes_partial=True).trees
    treebank = composed(_without_long_trees(treebank), INPUT_COLUMNS)
    words, tags, relations = (treebank.columns[name] for name in ("form", "upos", "relation"))
    check_labels(max(len(tags.values), len(relations.values)), "the treebank")
    _warn_of_missing_annotation(treebank)
    if not options["as_is"]:
        for labels in tags, relations:
            refuse_twins("the treebank", labels.values)
    dev = None if options["dev"] is None else _read_dev(options["dev"], treebank, options)
    if options["unlabeled"] is not None:
        raw = unlabeled_text(options, tokenizer)
        groupings += induced_groupings(raw, words, options["seed"], options["threads"], options["progress"])
    check_coverage(groupings, words)
    return Parser(fit_parser(treebank, lexicon_of(groupings), options, dev), tokenizer)


def _read_dev(trees: Trees, treebank: Document, options: ParserTrainingOptions) -> Document:
    """Read the dev trees as the treebank was read, and refuse them if their relations are not its own."""
    dev = read_treebank(trees, options["encoding"], skips_faults=True).trees
    dev = composed(_without_long_trees(dev), INPUT_COLUMNS)
    if not options["as_is"]:
        require_shared_relations("`dev`", dev, treebank.columns["relation"].values)
    return dev


def _without_long_trees(treebank: Document) -> Document:
    is_short = np.diff(treebank.starts) <= LONGEST
    if not is_short.any():
        raise InputError(f"Every tree has over {LONGEST} words, the limit for training. Give shorter ones.")
    if not is_short.all():
        log.warning(f"Skipping {plural(int((~is_short).sum()), 'tree')} of over {LONGEST} words.")
    return treebank.select(is_short)


def _warn_of_missing_annotation(treebank: Document) -> None:
    has_tag = treebank.columns["upos"].is_given()
    if not has_tag.any():
        log.warning("The treebank has no UPOS, so the parser will neither use those tags nor give them.")
    elif not has_tag.all():
        trees = plural(int(np.logical_or.reduceat(~has_tag, treebank.starts[:-1]).sum()), "tree")
        log.warning(f"UPOS is missing in {trees} of {treebank.sentence_count:,}. A tagger will fill it in.")
    if missing := int((~treebank.columns["head"].is_given()).sum()):
        log.info(
            f"HEAD is missing for {plural(missing, 'word')} of {treebank.word_count:,}, so any will fit."
        )
    has_head = treebank.columns["head"].whole_numbers() > 0
    if set(treebank.columns["relation"].selected(has_head).values) == {NO_VALUE}:
        log.warning("The treebank has no relations in DEPREL, so all but the root's will be dep.")
