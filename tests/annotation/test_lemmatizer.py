import itertools
import pickle
import unicodedata

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wordkin import Document, InputError
from wordkin.annotation.lemma_candidates import LemmaEdits
from wordkin.annotation.lemma_case import LetterCase
from wordkin.annotation.lemma_dictionary import TaggedForm
from wordkin.annotation.lemma_ranking import RankingProblem, ranking_loss
from wordkin.annotation.lemma_training import fit_lemmatizer
from wordkin.annotation.lemmatizer import lemmatizer_from
from wordkin.core.archive import Archive, Format, read_model_file, write_archive

FORMAT = Format("lemmatizer", 2)
STEMS = ["".join(letters) for letters in itertools.product("bdkmp", "aéou", ["lt", "rn", "mp"])]


def document(rows, names=("upos", "feats", "lemma")):
    """Make a sentence of each row, which has a form and then some of the named columns."""
    forms, *others = ([[value] for value in column] for column in zip(*rows, strict=True))
    return Document(forms, **dict(zip(names, others, strict=False)))


def lemmas(model, *rows):
    return model.annotate(document(rows)).columns["lemma"].tolist()


def paradigm(stem):
    return [
        (stem, "NOUN", "Number=Sing", stem),
        (stem + "s", "NOUN", "Number=Plur", stem),
        (stem.title() + "ies", "NOUN", "Number=Plur", stem + "y"),
        ("ge" + stem + "t", "VERB", "Tense=Past", stem + "en"),
        (stem.title() + "os", "PROPN", "_", stem.title() + "os"),
    ]


IRREGULAR = [
    *[("saw", "VERB", "Tense=Past", "see")] * 3,
    ("saw", "VERB", "Tense=Pres", "saw"),
    ("saw", "NOUN", "Number=Sing", "saw"),
    ("ice creams", "NOUN", "Number=Plur", "ice cream"),
    ("gap", "NOUN", "_", None),
]
TREEBANK = document([row for stem in STEMS for row in paradigm(stem)] + IRREGULAR)


@pytest.fixture(scope="module")
def model():
    return fit_lemmatizer(TREEBANK)


def test_known_forms_get_the_lemma_for_their_tags(model):
    rows = ("saw", "VERB", "Tense=Pres"), ("saw", "VERB", "Mood=Imp"), ("saw", "NOUN", "_"), ("saw", "_", "_")
    assert lemmas(model, *rows) == ["saw", "see", "saw", "see"]
    assert lemmas(model, ("Saw", "VERB"), ("SAW", "VERB")) == ["see", "see"]
    assert model.annotate(Document([["saw"]])).to_lists("lemma") == [["see"]]


def test_unknown_forms_are_edited_at_both_ends_and_in_case(model):
    rows = paradigm("zirlt")
    assert lemmas(model, *(row[:3] for row in rows)) == [row[3] for row in rows]


def test_a_wrong_tag_does_not_hide_a_known_lemma(model):
    assert lemmas(model, ("gebaltt", "NOUN", "Number=Sing")) == ["balten"]


def test_given_lemmas_and_the_text_are_kept(model):
    given = Document([["balts", "balts"], []], text=" balts\nbalts", lemma=[["mine", None], []])
    result = model.annotate(given)
    assert (result.to_lists("lemma"), result.text) == ([["mine", "balt"], []], given.text)
    assert model.annotate(Document()).word_count == 0


@pytest.mark.parametrize(("vowel", "expected"), [("ı", ["ışık", "İzmir"]), ("i", ["işık", "İzmir"])])
def test_the_treebank_decides_what_the_small_letter_of_i_is(vowel, expected):
    nouns = [(f"{stem.title()}{vowel}lar", "NOUN", "_", stem + vowel) for stem in STEMS]
    names = [(f"{stem.title()}'de", "PROPN", "_", stem.title()) for stem in STEMS]
    model = fit_lemmatizer(document(nouns + names))
    assert lemmas(model, ("Işıklar", "NOUN"), ("İzmir'de", "PROPN")) == expected
    if vowel == "ı":
        assert lemmas(model, ("İncilar", "NOUN")) == ["inci"]


def test_decomposed_letters_give_the_same_model_and_lemmas(model):
    def decomposed(name):
        return [[unicodedata.normalize("NFD", v or "_") for v in own] for own in TREEBANK.to_lists(name)]

    other = fit_lemmatizer(TREEBANK.with_columns(form=decomposed("form"), lemma=decomposed("lemma")))
    assert pickle.dumps(other.contents()) == pickle.dumps(model.contents())
    assert lemmas(model, ("be\u0301lts", "NOUN"), ("ze\u0301lts", "NOUN")) == ["bélt", "zélt"]


FORMS = st.text("gestiIİıßΣǆ \u0301-1", min_size=1, max_size=9).filter(lambda form: form == form.strip())
WORDS = st.tuples(FORMS, st.sampled_from(["NOUN", "PROPN", "_"]), st.sampled_from(["_", "A=B|Number=Plur"]))


@given(st.lists(WORDS, min_size=1, max_size=8))
def test_lemmas_are_never_blank_and_do_not_depend_on_other_sentences(model, rows):
    together = lemmas(model, *rows)
    assert together == [lemmas(model, row)[0] for row in rows]
    assert all(lemma and lemma == lemma.strip() for lemma in together)


def test_many_and_very_long_words_keep_their_places(model):
    stems = ["zi" + "".join(letters) + "lt" for letters in itertools.product("abcdfghjk", repeat=3)]
    long = "s" * 100_000
    rows = [(form, "NOUN", "Number=Plur") for stem in stems for form in (stem + "s", stem * 20)]
    assert lemmas(model, *rows) == [lemma for stem in stems for lemma in (stem, stem * 20)]
    assert lemmas(model, (long, "NOUN")) == [long]


@pytest.mark.parametrize("row", [("a", "X", "_", "a"), ("went", "_", "_", "go"), ("a" * 99, "X", "_", "b")])
def test_a_treebank_of_one_word_leaves_other_words_as_they_are(row):
    model = fit_lemmatizer(document([row]))
    model = lemmatizer_from(Archive("model", FORMAT, *model.contents()))
    assert lemmas(model, row[:2], ("Cats", "X"), ("iPod", "X")) == [row[3], "Cats", "iPod"]


def test_a_treebank_with_no_lemmas_is_refused():
    with pytest.raises(InputError, match="no lemmas"):
        fit_lemmatizer(Document([["a"]]))


def test_saved_pickled_and_read_only_copies_agree(model, tmp_path):
    rows = [row[:3] for stem in ("zirlt", "balt") for row in paradigm(stem)]
    expected = lemmas(model, *rows)
    write_archive(tmp_path / "model", FORMAT, *model.contents())
    joblib.dump(model, tmp_path / "dump")
    for copy in (
        lemmatizer_from(read_model_file(tmp_path / "model", FORMAT)),
        joblib.load(tmp_path / "dump", "r"),
    ):
        assert lemmas(copy, *rows) == expected
        assert np.array_equal(copy.weights, model.weights)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("entries", lambda array: array[:-1]),
        ("entries", lambda array: array[:0]),
        ("entries", lambda array: np.frombuffer(b"a\t_\t_\t_\t_\t\n", np.uint8)),
        ("suffixes", lambda array: np.frombuffer(b"a\t\xff\n", np.uint8)),
        ("prefixes", lambda array: np.frombuffer(b"a\n", np.uint8)),
        ("features", np.zeros_like),
        ("weights", lambda array: array[1:]),
        ("weights", lambda array: np.full_like(array, 0x7E00)),
    ],
)
def test_damage_is_refused(model, name, damage):
    settings, arrays = model.contents()
    with pytest.raises(InputError, match="damaged"):
        lemmatizer_from(Archive("model", FORMAT, settings, arrays | {name: damage(arrays[name])}))


EDITS = st.lists(st.tuples(st.text("ab", max_size=2), st.text("abc", max_size=2)), max_size=5)


@given(EDITS, EDITS, st.lists(st.text("abA", min_size=1, max_size=5), min_size=1, max_size=3))
def test_candidates_are_all_the_pairs_of_edits_that_apply(prefixes, suffixes, forms):
    def oracle(form):
        for (old, prefix), (trigger, suffix) in itertools.product(
            [("", ""), *prefixes], [("", ""), *suffixes]
        ):
            for stop in range(len(old) + 1, len(form) + 1):
                if form.lower().startswith(old) and form.lower()[stop:][:2] == trigger:
                    lemma = prefix + form[len(old) : stop] + suffix
                    yield lemma.lower()
                    if not form.islower():
                        yield lemma.capitalize()
                    if form not in (form.lower(), form.capitalize()):
                        yield lemma

    edits = LemmaEdits(prefixes, suffixes, LetterCase(has_dotless_i=False))
    candidates = edits.candidates([TaggedForm(form) for form in forms])
    for form, scripts in zip(forms, np.split(candidates.scripts, candidates.starts[1:-1]), strict=True):
        found = [edits.apply(script, form) for script in scripts]
        assert found[0] == form
        assert sorted(found) == sorted(oracle(form))


def test_the_loss_and_its_gradient_follow_their_definition():
    random = np.random.default_rng(0)
    matrix, weights = random.integers(2, size=(7, 4)).astype(np.float32), random.normal(size=4)
    is_right = np.array([1, 0, 1, 0, 0, 1, 0], bool)

    def loss(weights):
        potentials = np.exp(matrix @ weights)
        words = slice(0, 4), slice(4, 7)
        return -sum(np.log(potentials[own][is_right[own]].sum() / potentials[own].sum()) for own in words)

    problem = RankingProblem(csr_array(matrix), np.array([0, 4, 7]), is_right)
    value, gradient = ranking_loss(problem, weights.astype(np.float32))
    assert value == pytest.approx(loss(weights), abs=1e-5)
    slopes = [(loss(weights + step) - loss(weights - step)) / 2e-5 for step in 1e-5 * np.eye(4)]
    assert gradient == pytest.approx(slopes, abs=1e-4)
