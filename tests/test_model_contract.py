"""What every kind of trained model promises."""

import json
import math
import pickle
from collections.abc import Callable
from typing import NamedTuple

import joblib
import numpy as np
import pytest
from helpers import BASE, MESSY, ROOT, fail, objects_left_in_cycles, succeed
from sealing import contents, rewrite

import wordkin

SENTENCES = [line.split() for line in BASE.read_text().splitlines()]
CLASSES = MESSY / "init.tsv"
STORED = ROOT / "tests" / "data" / "formats"


class Kind(NamedTuple):
    command: str
    train: Callable
    """From sentences to a model."""
    predict: Callable
    """From a model and a sentence to an answer, and distributions that must each sum to 1."""
    item: Callable = list
    """From a sentence to an item for the model's own `predict`."""
    line: Callable = " ".join
    """From a sentence to a line of a file for it."""


def language_model(**options):
    def predict(model, sentence):
        return model.score(sentence), [model.next_words(sentence, top=None)]

    return Kind("lm", lambda sentences: wordkin.train_lm(sentences, **options), predict)


def tagger(**options):
    def train(sentences):
        return wordkin.train_tagger(sentences, [["B-X", "I-X", "O", "B-Y"] for _ in sentences], **options)

    return Kind("tag", train, lambda model, words: (model.tag(words), model.marginals(words)))


def classifier(**options):
    def train(texts):
        return wordkin.train_classifier(texts, [words[2] for words in texts], **options)

    def predict(model, words):
        model.explain(words)
        return model.classify(words), [model.probabilities(words)]

    return Kind("classify", train, predict)


def aligner(**options):
    def train(sentences):
        return wordkin.train_aligner([(words, words[::-1]) for words in sentences], **options)

    def predict(model, words):
        (alignment,) = model.predict([(words[:300], words[:300][::-1])])
        rows = [row for row in model.lexicon(top=100, threshold=0) if row.word == "the"]
        return alignment.score, [{row.translation: row.probability for row in rows}]

    def line(words):
        return f"{' '.join(words)} ||| {' '.join(words[::-1])}"

    return Kind("align", train, predict, lambda words: (words, words[::-1]), line)


def parser(**options):
    def train(sentences):
        trees = [words if isinstance(words, str) else tree_of(words) for words in sentences]
        return wordkin.train_parser(trees, **options)

    def predict(model, words):
        parsed = model.parse(words)
        heads = [word.head for word in parsed]
        assert [word.form for word in parsed] == words
        assert all(0 <= word.confidence <= 1.001 for word in parsed)
        assert is_tree(heads)
        return heads, []

    return Kind("parse", train, predict)


def annotator(**options):
    def train(sentences):
        if not sentences or isinstance(sentences[0], str):
            return wordkin.train_annotator(sentences)
        _, upos, head, relation = zip(
            *(zip(*tree_of(words), strict=True) for words in sentences), strict=True
        )
        lemma = [[word.removesuffix("s") for word in words] for words in sentences]
        feats = [[None, "Number=Sing", "Number=Sing|Person=3", None] for _ in sentences]
        treebank = wordkin.Document(
            sentences, lemma=lemma, upos=upos, feats=feats, head=head, relation=relation
        )
        entities = [list(zip(words, ["B-X", "I-X", "O", "B-Y"], strict=True)) for words in sentences]
        return wordkin.train_annotator(treebank, entities=entities, **options)

    def predict(model, words):
        assert model(" ".join(words)).text == " ".join(words)
        document = model.annotate(wordkin.Document([words]))
        assert is_tree([word.head for word in document.words])
        return [" ".join(str(word[name]) for name in model.columns) for word in document.words], []

    return Kind("annotate", train, predict, " ".join)


def tree_of(words):
    tags, relations = ["DET", "NOUN", "VERB", "ADV"], ["det", "nsubj", "root", "advmod"]
    return list(zip(words, tags, [2, 3, 0, 3], relations, strict=True))


def is_tree(heads):
    """Tell whether one word has the head 0, and every other word leads to it."""
    below = {}
    for word, head in enumerate(heads, start=1):
        below.setdefault(head, []).append(word)
    reached = [0]
    for word in reached:
        reached += below.get(word, [])
    return len(reached) == len(heads) + 1 and heads.count(0) == min(len(heads), 1)


KINDS = {
    "lm": language_model(),
    "lm-mixture": language_model(classes=CLASSES),
    "lm-predictive": language_model(classes=CLASSES, form="predictive", order=3),
    "lm-conditional": language_model(classes=CLASSES, form="conditional", order=1, words=False),
    "tagger-crf": tagger(classes=CLASSES),
    "tagger-memm": tagger(model="memm", templates=["word"], default_features=False),
    "tagger-hmm": tagger(model="hmm"),
    "classifier-maxent": classifier(model="maxent", classes=CLASSES),
    "classifier-stack": classifier(classes=CLASSES, class_weight="balanced"),
    "classifier-nb": classifier(model="nb"),
    "classifier-lm": classifier(model="lm"),
    "aligner-hmm": aligner(jump_classes=3),
    "aligner-ibm1": aligner(model="ibm1"),
    "parser": parser(),
    "annotator": annotator(classes=CLASSES),
}
VERSIONS = {name: [1, 2] for name in KINDS} | {"annotator": [2], "classifier-stack": [4]}
VERSIONS["aligner-hmm"] += [4, 5]
PROBES = [["the", "cat", "naps", "here"], ["now", "a", "zebra", "eats"]]


@pytest.fixture(params=KINDS, scope="module")
def name(request):
    return request.param


@pytest.fixture(scope="module")
def kind(name):
    return KINDS[name]


@pytest.fixture(scope="module")
def model(kind):
    return kind.train(SENTENCES)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def test_no_training_items(kind):
    with pytest.raises(wordkin.InputError, match="no "):
        kind.train([])


def test_a_bare_string_is_not_a_sentence(kind, model):
    if kind.command in ("classify", "annotate"):  # To which it is a text, and not a list of them.
        with pytest.raises(wordkin.InputError, match="list of texts"):
            model.predict("the cat naps")
        return
    with pytest.raises(wordkin.InputError, match="list of words"):
        kind.train(["the cat naps"])
    with pytest.raises(wordkin.InputError, match="list of words"):
        kind.predict(model, "the cat naps")


@pytest.mark.parametrize(
    "sentence", [[], ["zebra", "ζέβρα"], ["the", "cat"] * 2500], ids=["empty", "unknown", "long"]
)
def test_any_sentence_gets_an_answer(kind, model, sentence):
    answer, distributions = kind.predict(model, sentence)
    if kind.command in ("tag", "parse", "annotate"):
        assert len(answer) == len(sentence)
    elif kind.command == "classify":
        assert answer in model.labels
    else:
        assert math.isfinite(answer)
    for distribution in distributions:
        assert sum(distribution.values()) == pytest.approx(1, abs=1e-4)


def test_predict_gives_each_item_the_result_that_it_gets_alone(kind, model):
    items = [kind.item(words) for words in [PROBES[0], [], PROBES[1], PROBES[0][:2]]]
    alone = [repr(result) for item in items for result in model.predict([item])]
    assert len(alone) == len(items)
    assert len(set(alone)) > 1
    assert list(map(repr, model.predict(items))) == alone
    assert list(map(repr, model.predict(iter(items)))) == alone
    assert list(model.predict([])) == []


def test_predict_writes_what_the_command_prints(kind, model, path, file, tmp_path):
    given = file("".join(f"{kind.line(words)}\n" for words in PROBES))
    assert model.predict(given, tmp_path / "output") in (len(PROBES), sum(map(len, PROBES)))
    assert (tmp_path / "output").read_bytes() == succeed(kind.command, "predict", path, given).stdout
    with pytest.raises(wordkin.InputError, match="`output` must be the path"):
        model.predict(given, [1])


def test_predicting_leaves_nothing_for_the_garbage_collector(kind, model, file, tmp_path):
    given = file("".join(f"{kind.line(words)}\n" for words in PROBES))
    model.predict(given, tmp_path / "output")
    assert objects_left_in_cycles(lambda: model.predict(given, tmp_path / "output")) == 0


def test_a_copy_predicts_the_very_same(kind, model, path, tmp_path):
    model.save(tmp_path / "model.gz")
    expected = [kind.predict(model, probe) for probe in PROBES]
    for copy in wordkin.load(path), wordkin.load(tmp_path / "model.gz"), pickle.loads(pickle.dumps(model)):
        assert [kind.predict(copy, probe) for probe in PROBES] == expected


def test_read_only_arrays_predict_the_very_same(kind, model, path, tmp_path):
    """A write to one of these arrays would end the process."""
    for original in model, wordkin.load(path):
        expected = [kind.predict(original, probe) for probe in PROBES]
        joblib.dump(original, dump := tmp_path / f"{id(original)}.joblib")
        copy = joblib.load(dump, mmap_mode="r")
        assert [kind.predict(copy, probe) for probe in PROBES] == expected
        copy.save(tmp_path / "copy")
        assert (tmp_path / "copy").read_bytes() == path.read_bytes()


def test_joblib_workers_predict_the_very_same(kind, model):
    parallel = joblib.Parallel(n_jobs=2, max_nbytes=0)  # Every array is mapped, and not only large ones.
    found = parallel(joblib.delayed(kind.predict)(model, probe) for probe in PROBES)
    assert found == [kind.predict(model, probe) for probe in PROBES]


def test_a_loaded_model_can_replace_its_own_file(kind, model, path):
    before, loaded = path.read_bytes(), wordkin.load(path)
    loaded.save(path)
    assert path.read_bytes() == before
    assert kind.predict(loaded, PROBES[0]) == kind.predict(model, PROBES[0])


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize(("stored", "version"), [(name, each) for name in KINDS for each in VERSIONS[name]])
def test_each_version_opens_whole(stored, version, is_saved_again, tmp_path):
    expected = json.loads((STORED / "answers.json").read_text())[f"{stored}-v{version}.model"]
    kind, model = KINDS[stored], wordkin.load(STORED / f"{stored}-v{version}.model")
    if is_saved_again:
        model.save(tmp_path / "model")
        model = wordkin.load(tmp_path / "model")
    for probe, (answer, peaks) in zip(PROBES, expected, strict=True):
        found, distributions = kind.predict(model, probe)
        assert found == pytest.approx(answer, abs=1e-5)
        assert [max(each.values()) for each in distributions] == pytest.approx(peaks, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "file_name"),
    [("tagger-crf", "tagger-resources-v4.model"), ("annotator", "annotator-v3.model")],
)
def test_the_versions_with_resources_open_whole(name, file_name):
    model, expected = wordkin.load(STORED / file_name), json.loads((STORED / "answers.json").read_text())
    for probe, (answer, peaks) in zip(PROBES, expected[file_name], strict=True):
        found, distributions = KINDS[name].predict(model, probe)
        assert found == answer
        assert [max(each.values()) for each in distributions] == pytest.approx(peaks, abs=1e-5)


def test_half_a_file(kind, path):
    content = path.read_bytes()
    for length in 20, len(content) // 2, len(content) - 1:
        path.write_bytes(content[:length])
        with pytest.raises(wordkin.InputError, match="cut short"):
            wordkin.load(path)
    assert "cut short" in fail(kind.command, "predict", path, BASE)


def test_another_kind_or_a_later_version(kind, path):
    arrays, header = contents(path)
    rewrite(path, arrays, header | {"version": header["version"] + 10})
    assert "Upgrade wordkin" in fail(kind.command, "predict", path, BASE)
    assert "its kind is 'counts'" in fail(kind.command, "predict", STORED / "counts-v1.counts", BASE)


def test_a_zeroed_block_is_refused(kind, path):
    content = path.read_bytes()
    for start in range(0, len(content), 4096):
        block = content[start : start + 4096]
        if any(block):
            path.write_bytes(content[:start] + bytes(len(block)) + content[start + 4096 :])
            with pytest.raises(wordkin.InputError, match="the file is damaged"):
                wordkin.load(path)
    assert "the file is damaged" in fail(kind.command, "predict", path, BASE)


def test_wrong_values_under_a_right_checksum_are_refused_or_harmless(kind, model, path):
    """The tests' kernels check their bounds, so an index that slipped through would raise."""
    arrays, header = contents(path)
    rewrite(path, arrays, header)
    assert kind.predict(wordkin.load(path), PROBES[0]) == kind.predict(model, PROBES[0])
    rng, refused = np.random.default_rng(0), 0
    for key, array in arrays.items():
        changed = [array[:-1], array[:0]]
        for wrong in [np.nan, np.inf] if array.dtype.kind == "f" else [0, 1, 7, np.iinfo(array.dtype).max]:
            for place in rng.integers(array.size, size=3) if array.size else []:
                changed.append(array.copy())
                changed[-1].flat[place] = wrong
        for damaged in changed:
            rewrite(path, arrays | {key: damaged}, header)
            try:
                model = wordkin.load(path)
            except wordkin.InputError as error:
                refused += "checksum" not in str(error).removeprefix(str(path))
                continue
            for probe in PROBES:
                answer, distributions = kind.predict(model, probe)
                assert not isinstance(answer, list) or len(answer) == len(probe)
                assert all(math.isfinite(sum(each.values())) for each in distributions)
    assert refused > len(arrays)


def test_a_version_or_a_count_that_overflows(tmp_path):
    (path := tmp_path / "model").write_bytes((STORED / "aligner-hmm-v1.model").read_bytes())
    arrays, header = contents(path)
    huge = arrays | {"0.sources": np.full_like(arrays["0.sources"], 3e38)}
    for damaged in (arrays, header | {"version": math.inf}), (huge, header):
        rewrite(path, *damaged)
        with pytest.raises(wordkin.InputError):
            wordkin.load(path)


def test_a_label_that_cannot_be_written(tmp_path):
    arrays, header = contents(STORED / "tagger-memm-v1.model")
    header["settings"]["states"] = [f"{label}\ud800" for label in header["settings"]["states"]]
    rewrite(tmp_path / "model", arrays, header)
    assert r"'\ud800' cannot be written as utf-8" in fail("tag", "predict", tmp_path / "model", BASE)
