"""Several labels for a text, class and sample weights, JSON Lines, and finding what to mend or to label."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, fail, succeed
from scipy import sparse
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import cross_val_score

import wordkin
from wordkin.classification import trained

NAMES = ["food", "money", "sport"]
WORDS = {"food": ["bread", "soup"], "money": ["price", "bank"], "sport": ["goal", "match"]}


def tagged(count, seed, least=1):
    rng = random.Random(seed)
    labels = [sorted(rng.sample(NAMES, rng.randint(least, 2))) for _ in range(count)]
    words = [[*(rng.choice(WORDS[each]) for each in own), *rng.choices("abcdef", k=3)] for own in labels]
    return [" ".join(rng.sample(each, len(each))) for each in words], labels


def indicator(labels):
    return np.array([[name in own for name in NAMES] for own in labels], int)


TEXTS, LABELS = tagged(60, 0)
ROWS = list(zip(TEXTS, LABELS, strict=True))


@pytest.fixture(scope="module")
def several():
    return wordkin.train_classifier(TEXTS, LABELS)


@pytest.fixture(scope="module")
def single():
    return wordkin.train_classifier(["fine fun", "dull slow", "fun film", "slow film"], ["good", "bad"] * 2)


def test_a_text_gets_each_label_that_reaches_its_threshold(several):
    texts, labels = tagged(30, 1)
    assert list(map(sorted, several.predict(texts))) == labels
    probabilities = several.probabilities("a soup b goal c")
    assert several.classify("a soup b goal c") == [
        n for n, p in probabilities.items() if p >= several.thresholds[n]
    ]
    assert sum(probabilities.values()) > 1.5


def test_no_label_is_an_answer_only_if_it_was_one_in_training(several):
    assert len(several.classify("a b c")) == 1
    assert wordkin.train_classifier(*tagged(60, 0, least=0)).classify("a b c") == []


@pytest.mark.parametrize("text", ["", "ζέβρα λέων"])
def test_a_text_of_unknown_words_is_unlikely_to_have_any_label(text, several):
    assert max(several.probabilities(text).values()) < 0.2


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ([set(own) for own in LABELS], {}),
        (pd.Series([[*own, own[0]] for own in LABELS]), {}),
        (indicator(LABELS), {"label_names": NAMES}),
        (indicator(LABELS).tolist(), {"label_names": iter(NAMES)}),
        (sparse.csr_matrix(indicator(LABELS)), {"label_names": NAMES}),
        (pd.DataFrame(indicator(LABELS) > 0, columns=NAMES)[NAMES[::-1]], {}),
    ],
)
def test_every_form_of_labels_in_memory_gives_the_same(labels, options, several):
    found = wordkin.train_classifier(TEXTS, labels, **options)
    assert found.labels == several.labels
    assert np.array_equal(found.predict_proba(TEXTS), several.predict_proba(TEXTS))


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ([" ".join([*(f"__label__{each}" for each in own), text]) for text, own in ROWS], {}),
        (["text,tags", *(f'{text},"{", ".join(own)}"' for text, own in ROWS)], {"label_separator": ","}),
        (["labels,text", *(f'"{own}",{text}' for text, own in ROWS)], {"label_separator": ","}),
        (["text,labels", *(f"{text},{'|'.join(own)}" for text, own in ROWS)], {"label_separator": "|"}),
        ([f"{' '.join(own)}\t{text}" for text, own in ROWS], {"label_separator": " "}),
        ([json.dumps({"labels": own, "body": text}) for text, own in ROWS], {"field": "body"}),
        (
            ["\ufeff", *(json.dumps({"a": {"b": text, "c": ";".join(own)}}) + "\r" for text, own in ROWS)],
            {"field": "a.b", "label_column": "a.c", "label_separator": ";"},
        ),
    ],
)
def test_every_layout_gives_the_same(lines, options, several, file):
    found = wordkin.train_classifier(path := file("\n".join(lines)), **options)
    assert np.array_equal(found.predict_proba(TEXTS), several.predict_proba(TEXTS))
    options.pop("label_separator", None)  # The model keeps it.
    assert found.evaluate(path, **options) == several.evaluate(TEXTS, LABELS)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([["a"], "b"], {}, "give every text a list"),
        ([[0, 2], [1, 0]], {}, "matrix of 0s and 1s"),
        ([[0, 1], [1]], {}, "matrix of 0s and 1s"),
        ([[0, 1], [1, 0]], {"label_names": ["a"]}, "as many distinct `label_names`"),
        ([[], []], {}, "no text has a label"),
        ([["a"], ["b"]], {"model": "nb"}, "lists of labels, which `model='nb'` cannot learn"),
        (["a", "b"], {"dev": ["x"], "dev_labels": [["a", "b"]]}, "text 1: expected one label, found 2"),
        (["a", "b"], {"sample_weight": [1]}, "as many numbers"),
        (["a", "b"], {"sample_weight": [1, -1]}, "text 2: its weight is '-1'"),
        (["a", "b"], {"sample_weight": [1, np.nan]}, "text 2: its weight is 'nan'"),
        (["a", "b"], {"sample_weight": [0, 0]}, "every text has the weight zero"),
        (["a", "b"], {"sample_weight": [1, 1], "model": "lm"}, "takes no `sample_weight`"),
        (["a", "b"], {"weight_column": "w"}, "`weight_column` is for files"),
        (["a", "b"], {"class_weight": {"c": 2}}, "'c', which no text has"),
        (["a", "b"], {"class_weight": "a=0"}, "Give a number above 0"),
        (["a", "b"], {"class_weight": "even"}, "such as spam=5"),
        (["a", "b"], {"class_weight": 3}, "such as spam=5"),
    ],
)
def test_wrong_labels_and_weights_are_named(labels, options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_classifier(["one", "two"], labels, **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a", "label": "x"}\n\n{"text": "b"}\n', "file:3: it has no field 'label'.*`label_column`"),
        ('{"body": "a", "label": "x"}\n', "file:1: it has no field 'text', only 'body, label'"),
        ('{"text": "a", "label": null}\n', "file:1: 'null' is not a label"),
        ('{"text": ["a"], "label": "x"}\n', "file:1: its field 'text' is"),
        ('[\n{"text": "a", "label": "x"}\n]\n', "file:1: .* jq -c"),
        ('{"text": "a", "label": "x"}\n{"text": "b", "lab', "file:2: .* cannot be read as JSON"),
        ('{"text": "a", "label": "x\\ud800"}\n', "file:1: .* surrogate"),
    ],
)
def test_faults_in_json_lines_are_named(content, message, file):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_classifier(file(content), field="text")


def test_a_model_of_one_label_is_not_judged_by_several(single, file):
    with pytest.raises(wordkin.InputError, match="file:2: expected one label, found 2"):
        single.evaluate(file("__label__good fun\n__label__good __label__bad film\n"))


def test_scores_of_several_labels_equal_scikit_learns(several):
    texts, (_, labels) = tagged(50, 1)[0], tagged(50, 2, least=0)
    right, predicted = indicator(labels), indicator(several.predict(texts))
    scores = several.evaluate(texts, labels, errors=True)
    assert scores.f1 == pytest.approx(100 * f1_score(right, predicted, average="macro"))
    assert scores.micro_f1 == pytest.approx(100 * f1_score(right, predicted, average="micro"))
    assert scores.accuracy == pytest.approx(100 * accuracy_score(right, predicted))
    assert scores.confusion["food"]["sport"] == ((right > predicted)[:, 0] & (right < predicted)[:, 2]).sum()
    missed = {(each.item, NAMES.index(each.right)) for each in scores.errors if each.kind == "missed"}
    assert missed == set(zip(*np.nonzero(right > predicted), strict=True))
    assert len(scores.errors) == (right != predicted).sum()


def test_the_commands_write_several_labels(several, tmp_path):
    several.save(model := tmp_path / "model")
    first, second = several.classify("soup goal")

    def printed(*flags):
        return succeed("classify", "predict", model, *flags, stdin=b"soup goal\n").stdout.decode()

    assert printed() == f"{first}\t{second}\n"
    assert printed("--confidence").split("\t")[::2] == [first, second]
    assert json.loads(printed("--json")) == {
        "labels": [first, second],
        "probabilities": several.probabilities("soup goal"),
    }
    assert {each.label for each in several.explain("soup goal")} == {first, second}
    assert b"micro F1" in succeed("classify", "eval", model, "-", stdin=b"__label__food soup\n").stdout


def test_a_stored_model_of_several_labels_opens_whole():
    stored = wordkin.load(ROOT / "tests/data/formats/classifier-multilabel-v4.model")
    assert stored.predict(["a soup b goal c", "a b c"]) == [["food", "sport"], []]
    assert stored.probabilities("soup")["money"] == pytest.approx(0.0035118, abs=1e-5)


@pytest.mark.parametrize("form", [indicator, lambda labels: sparse.csr_array(indicator(labels)), list])
def test_the_estimator_answers_as_it_was_taught(form):
    predicted = wordkin.TextClassifier().fit(TEXTS, form(LABELS)).predict(TEXTS)
    assert (indicator(predicted) if form is list else predicted).tolist() == indicator(LABELS).tolist()


def test_the_estimator_is_cross_validated_on_several_labels():
    assert (
        min(cross_val_score(wordkin.TextClassifier(), TEXTS, indicator(LABELS), cv=2, scoring="f1_micro"))
        > 0.9
    )


@pytest.mark.parametrize("model", ["stack", "maxent", "nb", "lm"])
@pytest.mark.parametrize(("class_weight", "factor"), [({"b": 5}, 5), (["a=2", "b=1"], 0.5), ("balanced", 3)])
def test_a_class_weight_multiplies_the_odds(model, class_weight, factor, tmp_path):
    def odds(**options):
        wordkin.train_classifier(["x", "x y", "x z", "y"], list("aaab"), model=model, **options).save(
            tmp_path / "m"
        )
        a, b = wordkin.load(tmp_path / "m").predict_proba(["y z"])[0]
        return b / a

    assert odds(class_weight=class_weight) == pytest.approx(factor * odds())


def test_a_sample_weight_settles_a_disagreement(file):
    texts, labels = ["fine", "dull", "so so", "so so"], ["good", "bad", "good", "bad"]
    for weights, expected in ([1, 1, 9, 1], "good"), ([1, 1, 1, 9], "bad"):
        classifier = wordkin.train_classifier(texts, labels, sample_weight=weights)
        assert classifier.classify("so so") == expected
        rows = "".join(f"{w},{y},{text}\n" for w, y, text in zip(weights, labels, texts, strict=True))
        from_file = wordkin.train_classifier(file("n,y,text\n" + rows), weight_column="n")
        assert from_file.probabilities("so") == classifier.probabilities("so")


def test_a_weight_of_zero_drops_a_text_and_only_ratios_matter(several):
    found = wordkin.train_classifier([*TEXTS, "soup"], [*LABELS, ["sport"]], sample_weight=[7] * 60 + [0])
    assert np.array_equal(found.predict_proba(TEXTS), several.predict_proba(TEXTS))


def test_json_lines_are_passed_through(single, tmp_path):
    single.save(model := tmp_path / "model")
    given = '{"id": 1.10, "text":"fun\\nfilm"}\n\n{"text": null, "label" : {"label": 1}, "input_label": 2}\n'
    first, second = succeed(
        "classify", "predict", model, "--field", "text", stdin=given.encode()
    ).stdout.splitlines()
    assert first == b'{"id": 1.10, "text":"fun\\nfilm", "label": "good"}'
    kept = {"text": None, "input_input_label": {"label": 1}, "input_label": 2}
    assert json.loads(second) == kept | {"label": single.classify("")}
    assert "--field" in fail("classify", "predict", model, stdin=given.encode())


@pytest.mark.parametrize("layout", ["csv", "jsonl"])
def test_files_are_predicted_as_a_stream(layout, single, file, monkeypatch):
    """The first rows come before the reader has got to a fault at the end."""
    monkeypatch.setattr(trained, "_SCORES_IN_A_BLOCK", 20)
    text = "fun " * 500
    if layout == "csv":
        path, options = file("id,text\n" + f'1,"{text}\n"\n' * 5000 + "1,2,3\n"), {}
    else:
        path, options = file(f'{{"text": "{text}"}}\n' * 5000 + "{\n"), {"field": "text"}
    blocks = single.predict_files(path, threads=1, **options)
    assert len(next(blocks)) == 10
    monkeypatch.setattr(trained.TrainedClassifier, "probabilities", lambda *_: None)
    with pytest.raises(wordkin.InputError, match=r"file:(5001|10002): "):
        list(blocks)


def test_a_wrong_label_comes_first_among_the_mistakes(single, file):
    path = file('label,text\ngood,fun\ngood,slow film fun\nbad,"Fine, fun"\nbad,dull\n')
    errors = single.evaluate(path, errors=True).errors
    assert (errors[0].line, errors[0].text, errors[0].right, errors[0].predicted) == (
        4,
        "Fine, fun",
        "bad",
        "good",
    )
    assert errors[0].probability == single.probabilities("Fine, fun")["good"]
    assert single.evaluate(path, errors=True, top=1).errors == errors[:1]
    assert single.evaluate(path).errors is None


def test_the_closest_calls_are_chosen_once_each(single, monkeypatch):
    monkeypatch.setattr(trained, "_SCORES_IN_A_BLOCK", 4)
    texts = ["fine fun", "", "zebra", "dull slow", "zebra ", "fun slow"]
    chosen = single.to_label(texts, 2)
    assert {(each.place, each.item) for each in chosen} == {(2, "zebra"), (5, "fun slow")}
    assert [each.guess for each in chosen] == single.predict([each.item for each in chosen])
    assert len(single.to_label(texts, 10)) == 4


@pytest.mark.parametrize("field", [None, "body"])
def test_training_reads_the_texts_to_label(field, several, file, tmp_path):
    texts, _ = tagged(40, 1)
    path = file("\n".join(json.dumps({field: text}) if field else text for text in texts))
    chosen = tmp_path / "chosen"
    assert several.predict(path, chosen, to_label=12, field=field) == 12
    scores = several.evaluate(chosen, field=field, label_separator=",")
    assert (scores.texts, scores.accuracy) == (12, 100)


@pytest.mark.parametrize(
    ("labelled", "options"),
    [
        ("id,queue,note\n1,x,one\n2,y,two\n", {"label_column": "queue", "text_column": "note"}),
        ("one\tx\ntwo\ty\n", {"label_column": 2, "text_column": 1, "header": False}),
        ("text,label,w\none,x,1\ntwo,y,2\n", {"weight_column": "w"}),
        ("__label__x one\n__label__x __label__y two\n", {"input_format": "fasttext"}),
        ('{"t": "one", "k": "x"}\n{"t": "two", "k": "y"}\n', {"field": "t", "label_column": "k"}),
    ],
)
@pytest.mark.parametrize("separator", ["\t", ";"])
def test_the_choice_is_trained_on_with_the_options_of_the_users_own_file(
    labelled, options, separator, file, tmp_path
):
    own, chosen = file(labelled, "own"), tmp_path / "chosen.tsv"
    wordkin.train_classifier(own, **options).predict(file("one zebra\n"), chosen, to_label=1)
    chosen.write_text(chosen.read_text().replace("\nx", "\nz").replace("\t", separator))
    found = wordkin.train_classifier([own, chosen], **options)
    assert found.labels == ("x", "y", "z")
    assert "z" in found.classify("zebra")


def test_a_corrected_guess_in_json_counts_and_an_older_label_does_not(file, tmp_path):
    own = file('{"t": "one", "k": "x", "w": 1}\n{"t": "two", "k": "y", "w": 1}\n', "own")
    options, chosen = {"field": "t", "label_column": "k", "weight_column": "w"}, tmp_path / "chosen"
    first = wordkin.train_classifier(own, **options)
    first.predict(file('{"t": "one zebra", "k": "stale"}\n'), chosen, to_label=1, field="t")
    chosen.write_text(chosen.read_text().replace('"x"', '"z"'))
    assert wordkin.train_classifier([own, chosen], **options).labels == ("x", "y", "z")


def test_a_guess_that_holds_a_comma_stays_one_label(file, tmp_path):
    classifier = wordkin.train_classifier(["one", "two"], [["arts, crafts"], ["law"]])
    classifier.predict(file("one\ntwo\n"), chosen := tmp_path / "chosen", to_label=2)
    assert wordkin.train_classifier(chosen).labels == classifier.labels


@pytest.mark.parametrize(
    ("cell", "separator", "labels"),
    [
        ("('a', 'b')", ",", ["a", "b"]),
        ("('a',)", ",", ["a"]),
        ("{'a', 'b'}", ",", ["a", "b"]),
        ("set()", ",", []),
        ("['a' 'b']", ",", ["a", "b"]),
        ("[np.str_('a'), np.str_('b')]", ",", ["a", "b"]),
        ("['a, b', \"c's\"]", ",", ["a, b", "c's"]),
        ("['a', 'b']", ";", ["a", "b"]),
        ("[1, 2]", ",", ["1", "2"]),
        ("[bug];[ui]", ";", ["[bug]", "[ui]"]),
        ("(other)", ";", ["(other)"]),
    ],
)
def test_a_cell_may_hold_a_list_as_python_prints_it(cell, separator, labels, file):
    path = file(f"{cell}\tone\nx\ttwo\ny\tthree\n")
    found = wordkin.train_classifier(path, label_separator=separator, input_format="tsv")
    assert found.labels == (*labels, "x", "y")


@pytest.mark.parametrize(
    "labels",
    [
        pd.DataFrame({"labels": LABELS}),
        [iter(own) for own in LABELS],
        [";".join(own) for own in LABELS],
        np.asmatrix(indicator(LABELS)),
        sparse.coo_array(indicator(LABELS)),
    ],
)
def test_less_usual_forms_of_labels_lose_nothing(labels, several):
    found = wordkin.train_classifier(TEXTS, labels, label_names=NAMES, label_separator=";")
    assert np.array_equal(found.predict_proba(TEXTS), several.predict_proba(TEXTS))


def test_a_sparse_matrix_is_not_made_dense(monkeypatch):
    matrix = sparse.csr_matrix(indicator(LABELS))
    monkeypatch.setattr(matrix, "toarray", None)
    assert wordkin.train_classifier(TEXTS, matrix).labels == ("0", "1", "2")


def test_a_separator_splits_fasttexts_labels(file):
    path = file("__label__a,b one\n__label__c,__label__a two\n")
    assert wordkin.train_classifier(path, label_separator=",").labels == ("a", "b", "c")


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([{"a": 1, "b": 0}, {"a": 0, "b": 1}], {}, "give every text a list"),
        ([["0", "1", "0"], ["1", "0", "1"]], {}, "3 marks such as 0 and 1"),
        (pd.DataFrame({"text": ["one", "two"], "label": ["a", "b"]}), {}, "not a matrix of 0s and 1s"),
        (pd.DataFrame({"a": [1, None], "b": [0, 1]}).convert_dtypes(), {}, "no missing value"),
        ([["a"], []], {}, "the only label is 'a'"),
        (["a", "b"], {"sample_weight": {1: 5, 2: 1}}, "as many numbers"),
        (["a", "b"], {"sample_weight": [1, 0]}, "only one class of texts has any weight"),
    ],
)
def test_labels_and_weights_that_would_be_misread_are_refused(labels, options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_classifier(["one", "two"], labels, **options)


def test_rows_of_an_indicator_matrix_in_a_file_are_refused(file):
    path = file('{"text": "one", "labels": [0, 1, 0]}\n{"text": "two", "labels": [1, 0, 1]}\n')
    with pytest.raises(wordkin.InputError, match="file: the labels of each text are 3 marks"):
        wordkin.train_classifier(path, field="text")


def test_class_weights_may_be_a_series():
    found, expected = (
        wordkin.train_classifier(["x", "y"], ["a", "b"], class_weight=form({"a": 3})).probabilities("z")
        for form in (pd.Series, dict)
    )
    assert found == expected


def test_the_estimator_scores_lists_of_labels():
    estimator = wordkin.TextClassifier().fit(TEXTS, LABELS)
    assert estimator.score(TEXTS[:2], [LABELS[0][::-1], ["other"]], sample_weight=[3, 1]) == 0.75


@pytest.mark.parametrize("labels", [[[0], [0, 1]], np.array([["a", "p"], ["b", "q"]])])
def test_the_estimator_refuses_other_nested_labels(labels):
    with pytest.raises(wordkin.InputError):
        wordkin.TextClassifier().fit(["one", "two"], labels)


def test_a_mistake_is_printed_though_its_text_has_half_an_emoji(single, tmp_path):
    single.save(model := tmp_path / "model")
    given = b'{"text": "fine fun \\ud83d", "label": "bad"}\n'
    printed = succeed("classify", "eval", model, "-", "--field", "text", "--errors", stdin=given).stdout
    assert printed.endswith(b"  fine fun ?\n")
