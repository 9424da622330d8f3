"""The stage that fills in UPOS, XPOS and FEATS, on a small made-up language."""

import itertools
import pickle
import random
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin import Document, InputError
from wordkin.annotation import morphology
from wordkin.annotation.morphology import morphology_from
from wordkin.annotation.morphology_training import fit_morphology
from wordkin.core.archive import Archive, Format
from wordkin.core.progress import ignore_progress
from wordkin.loglinear.lexicon import lexicon_of

NAMES = "upos", "xpos", "feats"
CASES = {"": "Nom", "ót": "Acc", "ban": "Ine", "nak": "Dat", "hoz": "All"}
NUMBERS = {"": "Sing", "ekik": "Plur"}
TEXTS = st.lists(
    st.lists(st.sampled_from(["az", "lumpót", "Vizekik", "fut", "9", "é b"]), max_size=5), max_size=4
)


def made_up_treebank(repeats=12):
    """Make sentences whose article agrees with the noun but does not show it."""
    rng, sentences = random.Random(1), []
    for (case, case_name), (number, number_name) in repeats * [
        *itertools.product(CASES.items(), NUMBERS.items())
    ]:
        noun = "".join(rng.choices("lmprsuvz", k=4)) + number + case
        article = "az", "DET", "D", f"Number={number_name}"
        words = (
            article,
            (noun, "NOUN", "N", f"Case={case_name}|Number={number_name}"),
            ("fut", "VERB", "V", None),
        )
        sentences.append(list(zip(*words, strict=True)))
    forms, *columns = zip(*sentences, strict=True)
    return Document(forms, **dict(zip(NAMES, columns, strict=True)))


def fit(treebank, classes=(), **options):
    return fit_morphology(treebank, lexicon_of(classes), seed=1, progress=ignore_progress, **options)


def tags_of(document):
    return [(word.upos, word.xpos, word.feats) for word in document.words]


def reloaded(model, **changes):
    settings, arrays = model.contents()
    for key, change in changes.items():
        (settings if key in settings else arrays)[key] = change((settings | arrays)[key])
    return morphology_from(Archive("model", Format("annotator", 2), settings, arrays))


@pytest.fixture(scope="module")
def treebank():
    return made_up_treebank()


@pytest.fixture(scope="module")
def model(treebank):
    return fit(treebank, [{"az": 1, "fut": 2}])


def test_unknown_words_get_their_features_and_neighbours_agree(model):
    assert tags_of(model.annotate(Document([["az", "lumpekikót", "fut"]]))) == [
        ("DET", "D", "Number=Plur"),
        ("NOUN", "N", "Case=Acc|Number=Plur"),
        ("VERB", "V", None),
    ]


def test_an_unseen_combination_can_be_given():
    rng, cases, numbers = (
        random.Random(1),
        {"ót": "Acc", "ban": "Ine", "nak": "Dat"},
        {"mu": "Sing", "wa": "Plur"},
    )
    seen = 10 * list(itertools.product(cases, numbers))[:-1]
    forms = [[number + "".join(rng.choices("lmprsuvz", k=4)) + case] for case, number in seen]
    feats = [[f"Case={cases[case]}|Number={numbers[number]}"] for case, number in seen]
    tagged = fit(Document(forms, feats=feats)).annotate(Document([["walumpnak"]]))
    assert tagged.words[0].feats == "Case=Dat|Number=Plur"


def test_given_values_are_kept_and_steer_the_rest(model):
    words = [["az", "lump", "fut"]]
    tagged = model.annotate(Document(words, upos=[[None, "VERB", "INTJ"]]))
    assert tags_of(tagged)[1] == ("VERB", "V", None)
    assert tagged.words[2].upos == "INTJ"
    tagged = model.annotate(Document(words, feats=[[None, "Case=New", "Case=Acc|Number=Sing"]]))
    assert [word.feats for word in tagged.words][1:] == ["Case=New", "Case=Acc|Number=Sing"]
    assert tagged.words[0].feats
    assert tagged.words[2].upos == "NOUN"


def test_a_tagged_word_keeps_its_lack_of_features_only_where_its_sentence_has_some(model):
    document = Document(
        2 * [["az", "lump"]], upos=2 * [["DET", "NOUN"]], feats=[["Number=Sing", None], [None, None]]
    )
    assert [words[1] for words in model.annotate(document).to_lists("feats")] == [
        None,
        "Case=Nom|Number=Sing",
    ]


@given(TEXTS)
def test_tags_depend_only_on_the_sentence_and_not_on_how_accents_are_spelled(model, sentences):
    tagged = model.annotate(Document(sentences))
    decomposed = [[unicodedata.normalize("NFD", word) for word in words] for words in sentences]
    alone = [model.annotate(Document([words])) for words in decomposed]
    assert tags_of(tagged) == [tag for each in alone for tag in tags_of(each)]
    assert [each.to_lists()[0] for each in alone] == decomposed
    assert model.annotate(tagged) == tagged


def test_blocks_and_pieces_of_long_sentences_cover_every_word(model, treebank, monkeypatch):
    monkeypatch.setattr(morphology, "_WORDS_AT_ONCE", 6)
    some = treebank.select(slice(9))
    for sentences in [[], *some.to_lists(), []], [[], [word.form for word in some.words], []]:
        assert [word.upos for word in model.annotate(Document(sentences)).words] == [
            "DET",
            "NOUN",
            "VERB",
        ] * 9


@pytest.mark.parametrize("names", [["upos"], ["xpos"], ["feats"], ["upos", "feats"]])
def test_only_the_columns_of_the_treebank_are_learned(treebank, names):
    bare = Document(treebank.to_lists())
    partial = bare.with_columns(**{name: treebank.columns[name] for name in names})
    assert fit(partial).annotate(bare) == partial


def test_a_treebank_without_tags_is_refused():
    with pytest.raises(InputError, match="no UPOS, XPOS or FEATS"):
        fit(Document([["a"]]))


def test_a_single_word_is_enough():
    assert tags_of(fit(Document([[], ["a"]], upos=[[], ["X"]])).annotate(Document([["b"]]))) == [
        ("X", None, None)
    ]


def test_gaps_in_upos_and_xpos_are_not_learned(treebank):
    upos, xpos = treebank.to_lists("upos"), treebank.to_lists("xpos")
    upos[30:], xpos[20:] = [[None, *each[1:]] for each in upos[30:]], [[None] * 3] * len(xpos[20:])
    tagged = fit(treebank.with_columns(upos=upos, xpos=xpos), quick=True).annotate(
        Document(treebank.to_lists())
    )
    assert all(word.upos and word.xpos for word in tagged.words)


def test_features_come_out_sorted_with_each_name_once():
    model = fit(Document([["a"]], feats=[["NumType=Card|Number=Sing|Case=Nom|Case=Acc"]]))
    assert model.annotate(Document([["a"]])).words[0].feats == "Case=Acc,Nom|Number=Sing|NumType=Card"


def test_training_again_storing_and_pickling_change_nothing(model, treebank):
    settings, arrays = model.contents()
    words = Document([["az", "Vizban", "fut", "9"]])
    for copy in fit(treebank, [{"az": 1, "fut": 2}]), reloaded(model), pickle.loads(pickle.dumps(model)):
        assert copy.contents()[0] == settings
        assert all(np.array_equal(array, arrays[key]) for key, array in copy.contents()[1].items())
        assert copy.annotate(words) == model.annotate(words)


@pytest.mark.parametrize(
    "changes",
    [
        {"columns": lambda names: names[1:]},
        {"tags": lambda tags: ["X", *tags]},
        {"parts": lambda parts: parts[1:]},
        {"weight_labels": lambda labels: labels + 1000},
        {"weight_halves": lambda halves: halves | 0x7FFF},
        {"row_lengths": lambda lengths: lengths[1:]},
        {"dictionary_words": lambda text: text[text != ord(" ")]},
        {"dictionary_stems": lambda text: text | 0xF0},
    ],
)
def test_damage_is_refused(model, changes):
    with pytest.raises(InputError, match="damaged"):
        reloaded(model, **changes)
