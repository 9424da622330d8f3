"""The four taggers, through the API."""

import math
import random
from itertools import pairwise, product

import pytest
from helpers import BASE, BASE_GROUPS, SHARED, groups, needs_shared, planted_text
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.tagging.evaluation import compare
from wordkin.text.columns import column_of, starts_of

MODELS = ["crf", "memm", "maxent", "hmm"]
TEXT = planted_text(5, 30, 2200)
ENTITIES = [
    [("Ann", "B-PER"), ("Lee", "I-PER"), ("saw", "O"), ("Rome", "B-LOC")],
    [("in", "O"), ("New", "I-LOC"), ("York", "I-LOC"), ("Ann", "B-PER"), ("Bob", "B-PER")],
]


def disguised(text):
    """Words whose spelling says nothing of their class."""
    return [[f"w{random.Random(word).getrandbits(60):x}" for word in line] for line in text]


def labels_of(text):
    return [[word.split("_")[0] for word in line] for line in text]


def is_well_formed(labels):
    return all(
        not label.startswith("I-") or last[2:] == label[2:] for last, label in pairwise(["O", *labels])
    )


@pytest.fixture(params=MODELS, scope="module")
def entity_tagger(request):
    return wordkin.train_tagger(ENTITIES * 40, model=request.param)


def test_entities_are_learned_and_written_as_iob2(entity_tagger):
    assert entity_tagger.tag(["in", "New", "York", "Ann", "Bob"]) == ["O", "B-LOC", "I-LOC", "B-PER", "B-PER"]
    assert entity_tagger.evaluate(ENTITIES)[:1] == (100,)
    assert entity_tagger.tag_all([["Ann", "Lee"], []]) == [["B-PER", "I-PER"], []]


@given(st.lists(st.sampled_from(["Lee", "York", "New", "saw", "Zed"]), min_size=1, max_size=3), st.data())
def test_every_way_of_decoding_agrees(entity_tagger, words, data):
    ranked = entity_tagger.nbest(words, 1000)
    well_formed = filter(is_well_formed, product(entity_tagger.labels, repeat=len(words)))
    assert sorted(tuple(each.labels) for each in ranked) == sorted(well_formed)
    assert sum(each.probability for each in ranked) == pytest.approx(1)
    place, label = data.draw(st.integers(0, len(words) - 1)), data.draw(st.sampled_from(["O", "B-LOC"]))
    fitting = {tuple(labels): probability for labels, probability in ranked if labels[place] == label}
    assert entity_tagger.marginals(words)[place][label] == pytest.approx(sum(fitting.values()))
    assert fitting[tuple(entity_tagger.tag(words, {place: label}))] == pytest.approx(max(fitting.values()))
    assert entity_tagger.marginals(words, {place: label})[place][label] == pytest.approx(1)


@pytest.mark.parametrize(
    ("pinned", "message"),
    [({0: "I-PER"}, "break an entity"), ({0: "B-ORG"}, "no label"), ({2: "O"}, "from 0 to 1")],
)
def test_pins_that_cannot_hold(entity_tagger, pinned, message):
    with pytest.raises(wordkin.InputError, match=message):
        entity_tagger.tag(["Ann", "Lee"], pinned)


@pytest.mark.parametrize("labels", ["B-X I-X E-X O S-X", "B-X I-X L-X O U-X", "B M E S S"])
def test_other_schemes_are_kept(labels):
    tagger = wordkin.train_tagger([list("abcde")] * 9, [labels.split()] * 9)
    assert tagger.tag(list("abcde")) == labels.split()
    assert tagger.tag(["a"])[0][0] in "OSU"


def test_the_memm_has_label_bias_and_the_crf_has_not():
    """After the r, each state has one way on, so an MEMM cannot let the vowel count against it."""
    data = [[("r", "1"), ("i", "2"), ("b", "3")]] * 30 + [[("r", "4"), ("o", "5"), ("b", "3")]] * 10

    def first_label(model):
        tagger = wordkin.train_tagger(data, model=model, templates=["word"], default_features=False, margin=0)
        return tagger.marginals(["r", "o", "b"])[0]["4"]

    assert first_label("memm") < 0.4
    assert first_label("crf") > 0.8


@pytest.mark.parametrize("model", MODELS)
def test_raw_text_helps(model):
    words, labels = disguised(TEXT), labels_of(TEXT)
    plain, helped = (
        wordkin.train_tagger(words[:15], labels[:15], model=model, unlabeled=raw).evaluate(
            words[-200:], labels[-200:]
        )
        for raw in (None, words[:2000])
    )
    assert helped.accuracy_unknown > plain.accuracy_unknown + 10


def test_a_paths_file_gives_classes_of_several_sizes(tmp_path):
    rows = [("00000", "a"), ("00001", "b"), ("11110", "c"), ("11111", "d")]
    (paths := tmp_path / "paths").write_text("".join(f"{bits}\t{word}\t1\n" for bits, word in rows))
    tagger = wordkin.train_tagger([[("a", "X")], [("c", "Y")]] * 5, classes=paths)
    assert tagger.tag_all([["b"], ["d"], ["B"]]) == [["X"], ["Y"], ["X"]]


def test_extra_columns_templates_and_dictionaries():
    rng = random.Random(0)
    labels = [rng.choices("XY", k=9) for _ in range(60)]
    for token in (
        (lambda y: ("w", y)),
        (lambda y: {"sign": 1 if y == "X" else -1}),
        (lambda y: ("w", {"is": y})),
    ):
        sentences = [list(map(token, each)) for each in labels]
        assert wordkin.train_tagger(sentences[:50], labels[:50]).tag_all(sentences[50:]) == labels[50:]
    shifted = [[*"wwww", *each[:5]] for each in labels]
    tagger = wordkin.train_tagger(shifted[:50], labels[:50], templates="word[4]")
    assert [each[:5] for each in tagger.tag_all(shifted[50:])] == [each[:5] for each in labels[50:]]
    with pytest.raises(wordkin.InputError, match="without dictionaries"):
        tagger.tag([("w", {"is": "X"})])


@pytest.mark.parametrize(
    "options",
    [{"optimizer": "lbfgs"}, {"l1": 0.1}, {"l2": 0.1}, {"dev": ENTITIES}, {"cutoff": 6}, {"seed": 1}],
)
def test_each_way_of_training_learns_and_makes_a_difference(options):
    tagger, plain = wordkin.train_tagger(ENTITIES * 5, **options), wordkin.train_tagger(ENTITIES * 5)
    assert tagger.evaluate(ENTITIES).f1 == 100
    assert tagger.marginals(["Ann", "Lee"]) != plain.marginals(["Ann", "Lee"])


def test_labels_that_are_only_letters_are_not_spans():
    assert wordkin.train_tagger([list("vwxyz")] * 9, [list("BBEEB")] * 9).tag(list("vwxyz")) == list("BBEEB")


def test_one_endless_sentence_trains_as_well_as_many():
    words, labels = (
        [item for line in lines[:300] for item in line] for lines in (disguised(TEXT), labels_of(TEXT))
    )
    assert wordkin.train_tagger([words], [labels], epochs=2).evaluate([words], [labels]).accuracy > 97


def test_an_hmm_is_a_distribution_over_sentences():
    tagger = wordkin.train_tagger([[("a", "X")], [("b", "Y"), ("a", "Y")]] * 200, model="hmm")
    sentences = [words for length in range(1, 6) for words in product("abz", repeat=length)]
    assert sum(10 ** tagger.score(words) for words in sentences) == pytest.approx(1, abs=0.01)
    assert tagger.score(["b", "a"]) == pytest.approx(math.log10(0.5), abs=0.02)


def test_baum_welch_mends_a_wrong_class():
    wrong = {word: number for number, group in enumerate(sorted(map(sorted, BASE_GROUPS))) for word in group}
    sentences = [line.split() for line in BASE.read_text().splitlines()]
    wrong["fox"] = wrong["naps"]
    for options in {"classes": wrong, "input_format": "text", "epochs": 30}, {"states": 4}:
        tagger = wordkin.train_tagger(
            BASE if "input_format" in options else sentences, model="hmm", **options
        )
        assert (
            groups({w: y for line in sentences for w, y in zip(line, tagger.tag(line), strict=True)})
            == BASE_GROUPS
        )


sentence_labels = st.lists(
    st.sampled_from(["O", "O", "B-A", "I-A", "B-B", "I-B", "E-A", "S-B"]), min_size=1, max_size=6
)


@given(st.lists(st.tuples(sentence_labels, sentence_labels), min_size=1, max_size=6))
def test_entity_scores_equal_seqevals(pairs):
    metrics = pytest.importorskip("seqeval.metrics", reason="it is in the 'peers' extra")
    pairs = [(["B-A"], ["B-A"]), (["I-B"], ["B-B"]), *((a[: len(b)], b[: len(a)]) for a, b in pairs)]
    gold, predicted = zip(*pairs, strict=True)
    columns = [column_of(label for labels in side for label in labels) for side in (gold, predicted)]
    ours = compare(*columns, starts_of(map(len, gold)), columns[0].numbers < 0)
    theirs = metrics.classification_report(list(gold), list(predicted), output_dict=True, zero_division=0)
    for name, row in [*ours.by_type.items(), ("micro avg", (ours.precision, ours.recall, ours.f1))]:
        assert row[:3] == pytest.approx(
            [100 * theirs[name][key] for key in ("precision", "recall", "f1-score")]
        )


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([["a", "b"]],), {}, r"\(word, label\)"),
        (([["a", "b"]], [["X"]]), {}, "differ in length"),
        (([["a"]], [[1]]), {}, "printable string"),
        (([["a", ("b", {"f": 1})]], [["X", "Y"]]), {}, "all or none"),
        ((ENTITIES,), {"model": "hmm", "dev": ENTITIES}, "takes no `dev`"),
        (([[("a", "b"), ("a", "b", "c")]], [["X", "Y"]]), {}, "2 strings"),
        ((ENTITIES,), {"states": 3}, "only `model='hmm'`"),
        ((ENTITIES,), {"dropout": 1}, "`dropout`"),
        ((ENTITIES,), {"l1": math.nan}, "`l1`"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_tagger(*arguments, **options)


@needs_shared
@pytest.mark.parametrize(("model", "least"), [("crf", 95.5), ("hmm", 92.6)])
def test_accuracy_on_real_text(model, least):
    train, test = (SHARED / f"data/labelled/en_ewt-ud-{part}.conllu.gz" for part in ("train", "test"))
    assert wordkin.train_tagger(train, model=model).evaluate(test).accuracy >= least
