"""A tagger's statistics of names and of raw text, its gazetteers, and its word vectors."""

import random
from functools import cache

import numpy as np
import pytest
import resource_oracles as oracles
from helpers import ROOT, fail, succeed
from hypothesis import given
from hypothesis import strategies as st
from sealing import contents, rewrite

import wordkin
from wordkin.core.progress import ignore_progress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import scores_of
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.tagging.features import feature_set
from wordkin.tagging.resources import unlabeled
from wordkin.tagging.resources.capitals import headline_column
from wordkin.tagging.resources.compression import compressed
from wordkin.tagging.resources.fitting import NO_RESOURCES, ResourceTrainer
from wordkin.tagging.resources.gazetteer import gazetteer_of
from wordkin.tagging.resources.gazetteer_leaks import without_leaks
from wordkin.tagging.resources.gazetteer_reading import read_gazetteer
from wordkin.tagging.resources.name_counting import NameCounter
from wordkin.tagging.states import task_of
from wordkin.tagging.tokens import labelled_tokens, tokens_of
from wordkin.text.columns import column_of

STORED = ROOT / "tests" / "data" / "formats"
TREES = ROOT / "docs" / "examples" / "trees.conllu"

words = st.text("abA1", min_size=1, max_size=8)
labelled_words = st.lists(st.tuples(words, st.sampled_from(["O", "LOC", "PER", None])), max_size=12)
prose = st.lists(
    st.lists(st.sampled_from(["ab", "Ab", "AB", "c", "C", "1", ",", "."]), min_size=1, max_size=6),
    min_size=1,
    max_size=8,
)


def made_up_words(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices("bdfgklmnprstvzaeiou", k=7)) for _ in range(count)]


PEOPLE, PLACES, THINGS = (made_up_words(60, seed) for seed in range(3))
LABELLED = [
    [("see", "O"), (word, label), ("now", "O")]
    for row in zip(PEOPLE, PLACES, THINGS, strict=True)
    for word, label in zip(row, ["B-PER", "B-LOC", "O"], strict=True)
]
TRAINING, HELD_OUT = LABELLED[:120], LABELLED[120:]
"""Neither spelling nor context says what a held-out word is, so only a resource can."""
TYPE_OF = dict.fromkeys(PEOPLE[5:], "person") | dict.fromkeys(PLACES[5:], "place")


def telling_vectors(dimensions):
    noise = np.random.default_rng(0).normal(0, 0.03, (182, dimensions))
    noise[np.arange(180), dimensions - 1 - np.arange(180) // 60] += 1
    return wordkin.WordVectors([*PEOPLE, *PLACES, *THINGS, "see", "now"], noise)


def sentences_of(text):
    return tokens_of(text, 1).sentences


def statistics_of(text, groupings=range(0)):
    counts = wordkin.count(text, threads=1, as_is=True)
    return unlabeled.UnlabeledStatistics(counts, groupings, 2, 1, ignore_progress)


@cache
def tagger_with_everything():
    raw = [[word for word, _ in sentence] for sentence in LABELLED] * 2
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unlabeled, "_LEAST_TOKENS_FOR_VECTORS", 0)
        return wordkin.train_tagger(TRAINING, unlabeled=raw, gazetteer=TYPE_OF, vectors=telling_vectors(4))


@given(labelled_words, st.lists(words, min_size=1, max_size=5), st.data())
def test_statistics_of_names_are_as_defined(pairs, new_words, data):
    pairs = [("b", "LOC"), ("b", "PER"), ("b", "O"), *pairs]
    labels = {"O": "O", "LOC": "B-LOC", "PER": "B-PER", None: None}
    task = task_of(*labelled_tokens([[(word, labels[name])] for word, name in pairs], None, None))
    is_counted = data.draw(st.lists(st.booleans(), min_size=len(pairs), max_size=len(pairs)))
    counted = [pair for pair, is_kept in zip(pairs, is_counted, strict=True) if is_kept and pair[1]]
    statistics, probes = NameCounter(task).statistics(np.array(is_counted)), [*new_words, *dict(pairs)]
    columns = statistics.stem_columns(column_of(probes))
    assert columns["seen"].tolist() == [oracles.seen(word, counted) for word in probes]
    assert columns["stem"].tolist() == [oracles.stem(word, counted) for word in probes]
    expected = [oracles.type_probabilities(word, counted, ["O", "LOC", "PER"]) for word in probes]
    assert statistics.probabilities(probes) == pytest.approx(np.array(expected), abs=1e-4)


@given(prose, prose)
def test_capitals_without_some_sentences_are_those_of_the_rest(rest, held_out):
    statistics, probes = statistics_of(rest + held_out), ["ab", "C", "1", "new"]
    for without, text in (None, rest + held_out), (sentences_of(held_out), rest):
        found = statistics.capitals(without).column(column_of(probes)).tolist()
        assert found == [oracles.capital(word, text) for word in probes]


def test_a_word_that_only_the_held_out_sentences_have_loses_its_class_and_its_vector(monkeypatch):
    monkeypatch.setattr(unlabeled, "_LEAST_TOKENS_FOR_VECTORS", 0)
    held_out, rest = [["a", "b", "c"], ["c", "b"]], [["a", "d"], ["d", "a", "b"]]
    statistics, classes = statistics_of(held_out + rest, range(1, 2)), dict.fromkeys("abcd", 0)
    lexicon = lexicon_of([classes, classes])
    left = statistics.classes(lexicon, sentences_of(held_out))
    assert left.classes[:, 1:].tolist() == [[1, 1, 1, 1], [1, 0, 0, 1]]  # The first grouping was given.
    assert lexicon.classes[:, 1:].all()
    assert statistics.contexts().of(list("abCd")).any(axis=1).all()
    vectors = statistics.contexts(sentences_of(held_out)).of(list("abCd"))
    assert vectors.any(axis=1).tolist() == [True, True, False, True]


def test_headlines():
    sentences = sentences_of([["Big", "Cat", "Naps", "!"], [], ["The", "big", "cat", "naps", "on"], ["1"]])
    assert headline_column(sentences).tolist() == ["75-100%"] * 4 + ["0-25%"] * 6


def test_no_sentence_is_described_by_its_own_labels():
    names = [f"name{letter}" for letter in "aabcdefghb"]
    task = task_of(*labelled_tokens([[(name, "B-PER"), ("naps", "O")] for name in names], None, None))
    trainer, table = ResourceTrainer(task, NO_RESOURCES, counts_names=True), KeyTable()
    templates = feature_set(["seen"], 1, lexicon_of([]), {}, ["seen"])
    in_training = trainer.training_features(templates, table.add)
    new = trainer.new_features(templates, tokens_of([["namec", "other"]], 1), table.find)
    known, unknown = new.rows[new.starts[:-1]]
    assert known != unknown
    expected = [known if names.count(name) > 1 else unknown for name in names]
    assert in_training.rows[in_training.starts[:-1:2]].tolist() == expected


@pytest.mark.parametrize(("raw_names", "described"), [("abcdefghij", 0), ("abcde", 5)])
def test_sentences_are_taken_out_only_of_a_text_that_holds_them(raw_names, described):
    task = task_of(*labelled_tokens([[("see", "O"), (name, "B-X")] for name in "abcdefghij"], None, None))
    given = NO_RESOURCES._replace(unlabeled=lambda: statistics_of([["see", name] for name in raw_names]))
    trainer, table = ResourceTrainer(task, given, counts_names=True), KeyTable()
    templates = feature_set(["capital"], 1, lexicon_of([]), {}, ["capital"])
    in_training = trainer.training_features(templates, table.add)
    unknown = trainer.new_features(templates, tokens_of([["other"]], 1), table.find).rows[0]
    assert np.count_nonzero(in_training.rows[in_training.starts[1::2]] != unknown) == described


def test_the_scorer_adds_up_the_features_that_training_extracts():
    scorer = tagger_with_everything()._trained.scorer
    trainer = ResourceTrainer(task_of(*labelled_tokens(TRAINING, None, None)), NO_RESOURCES, False)
    trainer.resources = scorer.resources
    text = [[word for word, _ in sentence] for sentence in LABELLED] + [[], ["", "x" * 500, "İ ß"]]
    tokens = tokens_of(text, 1)
    slow = scores_of(trainer.new_features(scorer.features, tokens, scorer.table.find), scorer.weights)
    assert scorer.scores(tokens) == pytest.approx(slow, abs=1e-4)
    alone = [scorer.scores(tokens_of([sentence], 1)) for sentence in text]
    assert np.array_equal(np.concatenate(alone), scorer.scores(tokens))


def test_a_name_is_found_inside_affixes():
    def sentences(prefix, suffix):
        return [[(prefix + word + suffix, label), ("now", "O")] for _, (word, label), _ in TRAINING]

    training = sentences("", "") + sentences("ye", "n")[:60]
    new = sentences("be", "m")[60:]
    assert wordkin.train_tagger(training).evaluate(new).f1 > 95
    assert wordkin.train_tagger(training, default_features=False, templates="prefix4").evaluate(new).f1 < 70


def test_only_taggers_of_entities_need_the_later_format(tmp_path):
    chunks = [[("the", "B-NP"), ("cat", "I-NP"), ("has", "B-VP"), ("a", "B-NP"), ("nap", "I-NP"), (".", "O")]]
    for data, version in (TREES, 2), (chunks, 2), (TRAINING, 4):
        wordkin.train_tagger(data).save(tmp_path / "model")
        assert contents(tmp_path / "model")[1]["version"] == version


@given(
    st.lists(st.lists(st.sampled_from("abc"), max_size=8), min_size=1, max_size=4),
    st.lists(st.tuples(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), st.sampled_from("XY"))),
)
def test_the_longest_names_are_marked_from_left_to_right(text, entries):
    gazetteer = gazetteer_of((" ".join(name), kind) for name, kind in entries)
    expected = [mark for sentence in text for mark in oracles.listed(sentence, entries)]
    assert gazetteer.column(sentences_of(text)).tolist() == expected


@pytest.mark.parametrize(
    ("name", "tokens", "is_found"),
    [
        ("St. Louis", ["ST", ".", "LOUIS"], True),
        ("St. Louis", ["St.", "Louis"], True),
        ("Co\u0302te d’Ivoire", ["Côte", "d'", "Ivoire"], True),
        ("Hà Nội", ["Hà_Nội"], True),
        ("北京大学", ["北京", "大", "学"], True),
        ("India", ["in", "dia"], False),
        ("York", ["New-York"], False),
    ],
)
def test_a_name_is_found_however_it_is_tokenized(name, tokens, is_found):
    marks = gazetteer_of([(name, "LOC")]).column(sentences_of([tokens])).tolist()
    assert [mark != "(none)" for mark in marks] == [is_found] * len(tokens)


@pytest.mark.parametrize(
    ("content", "types"),
    [
        ("New York\tLOC\nAnn\tPER\n", ["LOC", "PER"]),
        ("\ufeffNew York\tLOC\r\n\r\nAnn\tPER\r\n", ["LOC", "PER"]),
        ("New York,LOC\nAnn,PER", ["LOC", "PER"]),
        ("name\ttype\nNew York\tLOC\nAnn\tPER\n", ["LOC", "PER"]),
        ('id;Type;Name\n1;LOC;"New York"\n2;PER;Ann\n', ["LOC", "PER"]),
        ("New York\tLOC\nAnn\nOslo\nRome\n", ["LOC", "list1"]),
        ("New York\nAnn\nWashington, D.C.\n", ["list1", "list1"]),
        ("name\nNew York\nAnn\n", ["list1", "list1"]),
        ("New York\tLOC\nAnn\tPER\nnew york\tORG\n", ["LOC|ORG", "PER"]),
    ],
)
def test_the_layouts_of_a_list(file, content, types):
    gazetteer = read_gazetteer(file(content), ["LOC", "PER"], "utf-8", as_is=False)
    marks = gazetteer.column(sentences_of([["New", "York", "name", "Ann"]])).tolist()
    assert marks == [f"B-{types[0]}", f"E-{types[0]}", "(none)", f"S-{types[1]}"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "it has no names"),
        ("Oslo\tLOC\nRome\tLOC\t3\n", ":2: expected a name and at most a type"),
        ("Oslo\tLOC\n\tLOC\n", ":2: the row has no name"),
        ("LOC\tOslo\nPER\tAnn\n", ":1: the column of types"),
        ("".join(f"{word}, {word[::-1]}\n" for word in PEOPLE), ":1: the column of types has 60 values"),
        ("LOC New York\nPER Ann\n", ":1: 'LOC New York' looks like a name and a type"),
        ("Atlantis\n", "No name of --gazetteer is in the training data"),
    ],
)
def test_a_list_that_cannot_be_used(file, tmp_path, content, message):
    data = file("Ann\tB-PER\nnaps\tO\n\nOslo\tB-LOC\n", "data")
    assert message in fail("tag", "train", data, "--gazetteer", file(content), "-o", tmp_path / "model")


@pytest.mark.parametrize(
    "options",
    [
        {"gazetteer": TYPE_OF},
        {"gazetteer": [set(PEOPLE[5:]), dict.fromkeys(PLACES[5:])]},
        {"gazetteer": TYPE_OF, "model": "memm", "dev": HELD_OUT, "cutoff": 2},
        {"vectors": telling_vectors(3)},
        {"vectors": telling_vectors(100)},
    ],
)
def test_a_resource_tells_of_words_that_the_labels_lack(options):
    assert wordkin.train_tagger(TRAINING).evaluate(HELD_OUT).f1 < 70
    assert wordkin.train_tagger(TRAINING, **options).evaluate(HELD_OUT).f1 > 90


@pytest.mark.parametrize(
    ("people", "others", "kept"), [(40, 0, 0), (40, 20, 10), (40, 500, 20), (36, 0, 0), (35, 0, 35)]
)
def test_names_that_seem_to_come_from_the_training_data_are_hidden(people, others, kept):
    tokens, labels = labelled_tokens(TRAINING, None, None)
    unsuspected = {*PLACES[:20], *made_up_words(others, seed=9)}
    gazetteer = gazetteer_of((name, "X") for name in [*PEOPLE[:people], *unsuspected])
    left = set(without_leaks(gazetteer, tokens.sentences, labels).names)
    assert left >= unsuspected
    assert len(left - unsuspected) == kept


def test_a_list_of_the_training_names_does_not_hide_new_names():
    own_names, new = {*PEOPLE[:40], *PLACES[:40]}, [[word for word, _ in each] for each in HELD_OUT]
    found = wordkin.train_tagger(TRAINING, gazetteer=own_names).predict(new)
    assert sum(labels[1] != "O" for labels in found) > 30


def test_resources_serve_other_labels_and_tokens_with_dictionaries():
    def retagged(sentences):
        return [[((word, {"own": 1}), label[-1]) for word, label in sentence] for sentence in sentences]

    for options in {"gazetteer": TYPE_OF}, {"vectors": telling_vectors(3)}:
        assert (
            wordkin.train_tagger(retagged(TRAINING), **options).evaluate(retagged(HELD_OUT)).accuracy == 100
        )


def test_compression_keeps_the_angles_between_centred_directions():
    matrix = np.random.default_rng(0).normal(1, 1, (30, 5)).astype(np.float32)
    matrix[-1] = 0
    directions = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    centred = (directions - directions.mean(axis=0))[:-1]
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    found = compressed(PEOPLE[:30], matrix).of([*map(str.upper, PEOPLE[:30]), "new"])
    assert found[:-2] @ found[:-2].T == pytest.approx(centred @ centred.T, abs=0.02)
    assert not found[-2:].any()


@pytest.mark.parametrize("option", ["--gazetteer", "--vectors"])
@pytest.mark.parametrize("command", ["tag", "annotate"])
def test_a_model_keeps_the_file_and_never_replaces_it(file, tmp_path, command, option):
    data = file("\n".join("".join(f"{word}\t{label}\n" for word, label in each) for each in TRAINING), "data")
    resource, model = file("".join(f"{name}\t{kind}\n" for name, kind in TYPE_OF.items())), tmp_path / "model"
    if option == "--vectors":
        telling_vectors(3).save(resource)
    before = resource.read_bytes()
    arguments = [command, "train", *([data] if command == "tag" else [TREES, "--entities", data])]
    assert "input" in fail(*arguments, option, resource, "-o", resource)
    assert resource.read_bytes() == before
    succeed(*arguments, option, resource, "-o", model)
    resource.unlink()
    found = wordkin.load(model).annotate(
        wordkin.Document([["see", PLACES[-1], "now"], ["see", PEOPLE[-1], "now"]])
    )
    assert [entity.type for entity in found.entities] == ["LOC", "PER"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (TRAINING, {"model": "hmm", "gazetteer": TYPE_OF}, "takes no `gazetteer`"),
        (TRAINING, {"model": "hmm", "vectors": telling_vectors(3)}, "takes no `vectors`"),
        (TRAINING, {"gazetteer": ["New York", "Oslo"]}, "give names as a set"),
        (TRAINING, {"gazetteer": {("New", "York")}}, "each name as one string"),
        (TRAINING, {"gazetteer": {"Oslo\ud800"}}, "lone surrogate"),
        (TRAINING, {"vectors": {"see": [1.0]}}, "wordkin.WordVectors"),
        (TRAINING, {"templates": "listed[-2]"}, "needs `gazetteer`"),
        ([[({"a": 1}, "O")]], {"gazetteer": TYPE_OF}, "need words"),
    ],
)
def test_options_that_cannot_be_used(data, options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_tagger(data, **options)


def test_an_array_of_names_is_refused_with_the_forms_that_are_taken():
    with pytest.raises(wordkin.InputError, match="give names as a set"):
        wordkin.train_tagger(LABELLED, gazetteer=np.array(PEOPLE))


def test_an_annotator_takes_resources_only_for_entities():
    with pytest.raises(wordkin.InputError, match="serve only entities"):
        wordkin.train_annotator(TREES, gazetteer=TYPE_OF)


def test_explain_names_what_each_resource_says():
    _, word, _ = tagger_with_everything().explain(["see", PLACES[-1], "now"], top=1000)
    clues = {clue.feature for clue in word.clues}
    of_word = {f"{name}[0]=(as for {PLACES[-1]})" for name in ("spelling", "contexts", "vector")}
    assert clues >= {"listed[0]=S-place", "seen[-1]=O", "capital[-1]=never", *of_word}
    assert "(other features)" not in clues


def test_a_tagger_with_resources_lends_its_tokenizer(tmp_path):
    wordkin.train_tagger(TRAINING, tokenizer=wordkin.train_annotator(TREES)).save(tmp_path / "model")
    assert contents(tmp_path / "model")[1]["version"] == 4
    assert (
        succeed("tokenize", "--tokenizer", tmp_path / "model", stdin=b"Ann naps.").stdout == b"Ann naps .\n"
    )


def test_wrong_values_under_a_right_checksum_are_refused_or_harmless(tmp_path):
    arrays, header = contents(STORED / "tagger-resources-v4.model")
    refused = 0
    for key, array in arrays.items():
        if not key.startswith("resources."):
            continue
        worst = np.nan if array.dtype.kind == "f" else np.iinfo(array.dtype).max
        for damaged in array[:-1], array[:0], np.full_like(array, worst):
            rewrite(tmp_path / "model", arrays | {key: damaged}, header)
            try:
                tagger = wordkin.load(tmp_path / "model")
            except wordkin.InputError:
                refused += 1
                continue
            assert sum(tagger.marginals(["the", "cat"])[0].values()) == pytest.approx(1)
    assert refused > 30
