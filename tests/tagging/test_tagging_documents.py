"""Taggers as stages over a `Document`, and `predict` on sentences in memory."""

import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st
from treebanks import KEPT, SHAPES, blanked, treebank

import wordkin
from wordkin.loglinear.lexicon import lexicon_of

WORDS = [["Ann", "Lee", "naps"], ["see", "Rome"]]
LABELS = [["B-PER", "I-PER", "O"], ["O", "B-LOC"]]


@pytest.fixture(scope="module")
def tagger():
    return wordkin.train_tagger(WORDS * 3, LABELS * 3)


@pytest.fixture
def stored(tmp_path):
    def stored(tagger):
        tagger.save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    return stored


def test_predict_gives_a_result_for_each_sentence(tagger):
    assert tagger.predict(iter([WORDS[0], [], WORDS[1]])) == [LABELS[0], [], LABELS[1]]
    assert tagger.predict(wordkin.Document(WORDS)) == LABELS
    assert tagger.predict([]) == []


def test_calls_of_the_wrong_form_get_a_cure(tagger, file):
    for call, message in [
        (lambda: tagger.predict(file("Ann naps\n")), "Give an `output`"),
        (lambda: tagger.predict(["see", "Ann"]), "list of words"),
        (lambda: tagger.predict(WORDS, file("")), "and no output"),
        (lambda: tagger.predict(wordkin.Document(WORDS), file("")), "write_document"),
        (lambda: tagger.predict(WORDS, nbest=2), "`nbest` is for files"),
        (lambda: tagger.annotate("see Ann"), "Document.from_text"),
        (lambda: tagger.nbest(["Ann"], 0), "`n` must be"),
        (lambda: wordkin.train_tagger(wordkin.Document(WORDS)), "no labels in the column 'upos'"),
        (lambda: wordkin.train_tagger(wordkin.Document(WORDS, a=LABELS, b=LABELS)), "form, a, b.*`column`"),
        (lambda: wordkin.train_tagger(wordkin.Document(WORDS, a=LABELS), column="b"), "the column 'b'"),
        (lambda: wordkin.train_tagger(wordkin.Document(WORDS, a=LABELS), feature_columns=["a"]), "as input"),
    ]:
        with pytest.raises(wordkin.InputError, match=message):
            call()


def test_a_stage_returns_a_new_document_with_the_same_text(tagger):
    document = wordkin.Document.from_text("Ann  Lee naps\n\nsee Rome\n")
    tagged = tagger.annotate(document, confidence=True)
    assert (document.names, tagged.names, tagged.text) == (
        ("form",),
        ("form", "entity", "confidence"),
        document.text,
    )
    assert [entity[:4] for entity in tagged.entities] == [("PER", "Ann  Lee", 0, 8), ("LOC", "Rome", 19, 23)]
    assert tagged.words[0].confidence == pytest.approx(tagger.marginals(WORDS[0])[0]["B-PER"])
    assert tagger.annotate(document, column="mine").to_lists("mine") == LABELS
    assert tagger.annotate(wordkin.Document(), confidence=True).entities == ()


def test_the_labels_of_a_document_can_be_pinned(tagger):
    document = wordkin.Document(WORDS, entity=[[None] * 3, [None, "B-PER"]])
    assert tagger.annotate(document, pinned=True).to_lists("entity") == [LABELS[0], ["O", "B-PER"]]
    assert tagger.annotate(document).to_lists("entity") == LABELS
    with pytest.raises(wordkin.InputError, match="sentence 2, word 2: the tagger has no label"):
        tagger.annotate(document.with_columns(entity=[[None] * 3, [None, "B-ORG"]]), pinned=True)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (treebank(SHAPES, 6), {}),
        (treebank(SHAPES, 6), {"column": "xpos", "model": "hmm"}),
        ((CASES / "ner-misc.conllu").read_text(), {"column": "Tag"}),
        (
            (CASES / "ner-misc.conllu").read_text().replace("Tag=O", "_").replace("Tag", "NER"),
            {"column": "NER"},
        ),
        ((CASES / "partial.tsv").read_text(), {}),
        ("Ann NNP B-NP B-PER\nnaps VBZ B-VP O\n\n" * 3, {}),
        ("word,shape,upos\n" + "a,N,X\na,V,Y\n\n" * 3, {"feature_columns": ["shape"]}),
        ("Ann/PROPN naps/VERB\n\nsee/VERB Ann/PROPN\n", {}),
    ],
)
def test_a_document_gives_the_same_tagger_and_figures_as_its_file(content, options, file, stored):
    document, tagger = wordkin.read_document(path := file(content)), wordkin.train_tagger(path, **options)
    assert stored(wordkin.train_tagger(document, **options)) == stored(tagger)
    assert tagger.evaluate(document) == tagger.evaluate(path)


def test_a_document_gives_the_same_tagger_as_lists(tagger, stored):
    with_labels = wordkin.Document([[], *WORDS * 3], entity=[[], *LABELS * 3])
    assert stored(wordkin.train_tagger(with_labels)) == stored(tagger)
    assert stored(wordkin.train_tagger(wordkin.Document(WORDS * 3), LABELS * 3)) == stored(tagger)


def test_a_tagger_fills_the_column_that_it_learned_from():
    labelled = wordkin.Document(WORDS * 3, chunk=LABELS * 3)
    tagger = wordkin.train_tagger(labelled, dev=labelled)
    assert tagger.annotate(wordkin.Document(WORDS)) == wordkin.Document(WORDS, chunk=LABELS)


def test_one_stage_reads_the_column_of_another():
    document = wordkin.Document(
        [["a", "a"]] * 6, upos=[["N", "V"], ["V", "N"]] * 3, role=[["X", "Y"], ["Y", "X"]] * 3
    )
    tagger = wordkin.train_tagger(document, column="role", feature_columns=["upos"])
    assert tagger.annotate(wordkin.Document([["a", "a"]], upos=[["V", "N"]])).to_lists("role") == [["Y", "X"]]
    with pytest.raises(wordkin.InputError, match="reads the column 'upos', which the document lacks"):
        tagger.annotate(wordkin.Document([["a"]]))


@pytest.mark.parametrize("options", [{}, {"confidence": True}, {"column": "xpos"}, {"column": "misc:Tag"}])
def test_annotating_a_document_is_tagging_its_file(options, tagger, file, tmp_path):
    tagger.predict(path := file(blanked(KEPT, 4) * 2), tmp_path / "streamed", **options)
    wordkin.write_document(tagger.annotate(wordkin.read_document(path), **options), tmp_path / "whole")
    assert (tmp_path / "whole").read_text() == (tmp_path / "streamed").read_text()


def test_an_hmm_learns_from_a_document_with_no_labels(stored):
    of_lists, of_document = (
        wordkin.train_tagger(text, model="hmm", states=2) for text in (WORDS * 3, wordkin.Document(WORDS * 3))
    )
    assert stored(of_lists) == stored(of_document)


@given(st.lists(st.dictionaries(st.sampled_from("abcdé"), st.integers(0, 9)), min_size=1, max_size=3))
def test_a_lexicon_that_grows_is_the_one_made_at_once(groupings):
    grown, whole = lexicon_of(groupings[:-1]).with_grouping(groupings[-1]), lexicon_of(groupings)
    assert [each.tolist() for each in grown.arrays().values()] == [
        each.tolist() for each in whole.arrays().values()
    ]
