"""Text classifiers, their files, and the estimator."""

import json
import math
import pickle
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import SHARED, fail, needs_shared, succeed
from hypothesis import given
from hypothesis import strategies as st
from lm_oracles import END, UNKNOWN, KneserNey
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import wordkin

ROWS = [
    ("good", 'A fine, "fun" film.'),
    ("bad", "A dull film; too long."),
    ("good", "Fine and fun"),
    ("bad", "dull"),
]
LABELS, TEXTS = map(list, zip(*ROWS, strict=True))
TSV = "".join(f"{label}\t{text}\n" for label, text in ROWS)
CSV = "".join(f'{n},"{text.replace(chr(34), chr(34) * 2)}",{label}\n' for n, (label, text) in enumerate(ROWS))
documents = st.lists(st.sampled_from("abcd"), min_size=1, max_size=6)
examples = st.lists(st.tuples(documents, st.sampled_from("XYZ")), max_size=12).map(
    lambda rows: [(["a"], "X"), (["b", "c"], "Y"), *rows]
)


@pytest.mark.parametrize(("bernoulli", "oracle"), [(False, MultinomialNB), (True, BernoulliNB)])
@given(examples, st.lists(st.sampled_from("abcdz"), max_size=6))
def test_naive_bayes_equals_scikit_learns(bernoulli, oracle, rows, probe):
    texts, labels = zip(*rows, strict=True)
    vectorizer = CountVectorizer(
        analyzer=lambda words: [*words, *map("".join, zip(["^", *words], words, strict=False))]
    )
    theirs = make_pipeline(vectorizer, oracle()).fit(texts, labels).predict_proba([probe])
    ours = wordkin.train_classifier(texts, labels, model="nb", bernoulli=bernoulli)
    assert ours.predict_proba([probe]) == pytest.approx(theirs, abs=1e-4)


@given(examples, st.lists(st.sampled_from("abcdz"), max_size=6))
def test_language_models_follow_bayes_rule(rows, probe):
    known, joint = {word for text, _ in rows for word in text}, {}
    for label in {label for _, label in rows}:
        own = [text for text, other in rows if other == label]
        oracle = KneserNey(own, [*known, END, UNKNOWN], [0, 0])
        words = [(probe[:place], word) for place, word in enumerate([*probe, END]) if word in {*known, END}]
        joint[label] = len(own) * math.prod(oracle.probability(*each) for each in words)
    expected = {label: each / sum(joint.values()) for label, each in joint.items()}
    ours = wordkin.train_classifier(*zip(*rows, strict=True), model="lm")
    assert ours.probabilities(probe) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("model", ["stack", "maxent", "nb", "lm"])
def test_a_texts_clues_account_for_its_odds(model):
    classifier = wordkin.train_classifier(TEXTS, LABELS, model=model)
    text = "A dull but fine film"
    clues, odds = classifier.explain(text, top=100), classifier.probabilities(text)
    product = math.prod(ratio if label == "good" else 1 / ratio for label, _, ratio in clues)
    prior = {"lm": {"good": 1, "bad": 1}}.get(model) or classifier.probabilities("")
    assert product * prior["good"] / prior["bad"] == pytest.approx(odds["good"] / odds["bad"], rel=1e-4)
    assert {("bad", "dull"), ("good", "fine")} <= {clue[:2] for clue in clues}
    assert ("bad", "dull") in [clue[:2] for clue in classifier.explain(top=3)]


@pytest.mark.parametrize("model", ["stack", "maxent", "nb"])
def test_classes_carry_over_to_unseen_words(model):
    classes = {"fine": 1, "great": 1, "dull": 2, "boring": 2}
    classifier = wordkin.train_classifier(TEXTS, LABELS, model=model, classes=classes)
    assert classifier.predict(["Great", "boring"]) == ["good", "bad"]
    assert "{fine, great}" in [clue.feature for clue in classifier.explain("great")]


@pytest.mark.parametrize(
    "options",
    [
        {"optimizer": "adagrad"},
        {"l1": 0.01, "ngrams": 3},
        {"l2": 3},
        {"cutoff": 2},
        {"cutoff": 2, "model": "maxent"},
        {"ngrams": 1},
    ],
)
def test_each_way_of_training_learns_and_makes_a_difference(options):
    classifier = wordkin.train_classifier(TEXTS, LABELS, **options)
    assert classifier.predict(TEXTS) == LABELS
    assert classifier.probabilities("fun") != wordkin.train_classifier(TEXTS, LABELS).probabilities("fun")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TSV, {}),
        ("\ufeff" + TSV.replace("\n", "\r\n\r\n").rstrip(), {}),
        ("Label\tText\n" + TSV, {}),
        ("label\tcomment\n" + TSV, {}),
        ("Reviews\t\n\t\nlabel\ttext\n" + TSV, {}),
        ("sep=,\nid,text,label\n" + CSV, {}),
        (CSV, {"label_column": 3, "text_column": "2"}),
        ("".join(f"{text}\t{label}\n" for label, text in ROWS), {"label_column": 2}),
        ("Urteil\tSatz\n" + TSV, {"label_column": "urteil"}),
        (TSV.replace(TEXTS[0], '"A fine, ""fun""\nfilm."'), {}),
        ("\tlabel\ttext\n" + "".join(f"{n}\t{y}\t{text}\n" for n, (y, text) in enumerate(ROWS)), {}),
        ('"Name, first",text,label\n' + CSV, {}),
        ("id,text,label\n" + CSV.replace("\n2,", "\nid,text,label\n2,"), {}),
        ("id,text,label\n" + CSV.replace("too long", "too\nlong") + ",,\n", {}),
        ("id;body;queue\n" + CSV.replace(',"', ';"').replace('",', '";'), {"label_column": "queue"}),
        ("id\ttext\tlabel\n" + CSV.replace(',"', '\t"').replace('",', '"\t'), {}),
        ("".join(f"__label__{label} {text}\n" for label, text in ROWS), {}),
    ],
)
def test_layout_makes_no_difference(content, options, file):
    expected = wordkin.train_classifier(TEXTS, LABELS)
    found = wordkin.train_classifier(file(content), **options)
    assert found.labels == expected.labels
    assert found.predict_proba(TEXTS).tolist() == expected.predict_proba(TEXTS).tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TSV + "no tab here\n", "file:5: expected 2 columns, found 1"),
        (TSV + "\ttext\n", "file:5: the label is empty"),
        ("id,body,queue\n" + CSV, "`label_column`"),
        ("label,text\ngood,fine, fun\n", "file:2: expected 2 columns, found 3"),
        ('label,text\ngood,fine\nbad,"dull\n', "file:3: its quotation marks"),
        ("__label__a one\ntwo\n", "file:2: it has no __label__"),
        ("".join(f"{text}\t{label}\n" for label, text in ROWS), "look like texts"),
        ("".join(f"{n}\tsome text\n" for n in range(30)), "row numbers"),
        ("good\tfine\ngood\tfun\n", "every text has the label 'good'"),
        ("good\t\nbad\t\n", "no words"),
        ("label\t\n", "every text has the label"),
        ("good\tfun\nlabel\ttext\n" + TSV, "file:2: this looks like a header"),
        ("review,body,label\na,b,good\n", "`text_column=1` or `text_column=2`"),
        ("1\tgood\tfine\n2\tbad\tdull\n", "`label_column` and `text_column`"),
        ('{"text": "fine", "label": "good"}\n', "JSON Lines.*`field`"),
    ],
)
def test_faults_are_named(content, message, file):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_classifier(file(content))


@pytest.mark.parametrize("options", [{"optimizer": "lbfgs"}, {"epochs": 9}, {"l1": 0.01}, {"l2": 0.1}])
def test_an_option_of_maxent_chooses_it(options):
    assert wordkin.train_classifier(TEXTS, LABELS, **options).model == "maxent"


def test_stray_quotation_marks_join_no_rows(file):
    path = file('label\ttext\na\t"one\nb\ttwo\na\t12"\n')
    assert wordkin.train_classifier(path).evaluate(path).texts == 3


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Total\t\n", "the label 'Total' never has a text"),
        ("GOOD\tfun\n", "'good' and 'GOOD' would count as two"),
        ("good.\tfun\n", "'good' and 'good.' would count as two"),
        ("1\tfun\n1.0\tfun\n", "'1' and '1.0' would count as two"),
        ("good;bad\tfun\n", "several labels"),
        ("['bad', 'sad']\tfun\n", "several labels"),
        ("Summe\t4\n", "looks like a total"),
    ],
)
def test_doubtful_labels_are_refused_unless_the_user_insists(rows, message, file):
    path = file(TSV * 2 + rows)
    with pytest.raises(wordkin.InputError, match=f"{message}.*`as_is=True`"):
        wordkin.train_classifier(path, model="nb")
    assert len(wordkin.train_classifier(path, model="nb", as_is=True).labels) > 2


@pytest.mark.parametrize(
    "content", ['text\nfun\n""\ndull\n', "text\nfun\n\ndull\n", "id,topic\n1,fun\n2,\n\n3,dull\n"]
)
def test_an_empty_cell_still_gets_its_row(content, file):
    column = "topic" if "topic" in content else "text"
    blocks = wordkin.train_classifier(TEXTS, LABELS).predict_files(file(content), text_column=column)
    assert sum(map(len, blocks)) == 3


def test_dev_data_chooses_the_pass(caplog):
    caplog.set_level("INFO")
    wordkin.train_classifier(TEXTS, LABELS, model="maxent", dev=["fun", "fun"], dev_labels=["good", "bad"])
    assert "best figure on `dev` was 50.00" in caplog.text


def test_scores_equal_scikit_learns():
    rng, classifier = random.Random(0), wordkin.train_classifier(["a", "b", "c"], ["X", "Y", "Z"])
    texts, gold = rng.choices("abc", k=40), rng.choices("WXY", k=40)
    scores, predicted = classifier.evaluate(texts, gold), classifier.predict(texts)
    assert scores.f1 == pytest.approx(100 * f1_score(gold, predicted, average="macro"))
    table = confusion_matrix(gold, predicted, labels=list("XYZW"))
    assert [list(row.values()) for row in scores.confusion.values()] == table[:, :3].tolist()
    assert scores.accuracy == pytest.approx(100 * table.trace() / 40)


def test_the_estimator_works_in_scikit_learn():
    texts, numbers = np.array(TEXTS * 3), [2 if label == "good" else 10 for label in LABELS] * 3
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), wordkin.TextClassifier())
    assert cross_val_score(pipeline, texts, numbers, cv=3, scoring="roc_auc").tolist() == [1, 1, 1]
    search = GridSearchCV(wordkin.TextClassifier(), {"model": ["nb", "lm"]}, cv=2).fit(texts, numbers)
    assert pickle.loads(pickle.dumps(search)).predict(["fun", "dull"]).tolist() == [2, 10]


def test_the_commands(file, tmp_path):
    succeed("classify", "train", "-", "-o", (model := tmp_path / "model"), stdin=TSV.encode())
    lines = succeed(
        "classify", "predict", model, "--confidence", stdin=b"fun\n\ndull\ttoo"
    ).stdout.splitlines()
    assert (len(lines), lines[0][:5], lines[2][:4]) == (3, b"good\t", b"bad\t")
    row = json.loads(succeed("classify", "predict", model, "--json", stdin=b"fun").stdout)
    assert f"{row['probabilities']['good']:.4f}".encode() == lines[0][5:]
    table = file("id,text,label\n" + CSV)
    assert (
        succeed("classify", "predict", model, table, "--text-column", "text").stdout.decode().split()
        == LABELS
    )
    assert json.loads(succeed("classify", "eval", model, table, "--json").stdout)["accuracy"] == 100
    assert succeed("classify", "eval", model, table).stdout.split()[-6:] == b"bad 2 0 good 0 2".split()
    assert b"dull" in succeed("classify", "explain", model).stdout
    assert b" : 1" in succeed("classify", "explain", model, "fun").stdout
    assert "--model stack takes no --bernoulli" in fail(
        "classify", "train", table, "--bernoulli", "-o", model
    )


def test_punctuation_is_split_off_unless_the_last_flag_says_not(file, tmp_path):
    def trained(*flags):
        succeed("classify", "train", file(TSV), "-o", tmp_path / "model", *flags)
        return (tmp_path / "model").read_bytes()

    assert trained() == trained("--no-tokenize", "--tokenize") != trained("--no-tokenize")


@pytest.fixture(scope="module")
def classifier():
    return wordkin.train_classifier(TEXTS, LABELS)


def test_each_text_in_memory_gets_a_label(classifier):
    texts = ["fun", "", ["dull"], [], "fine\nfun"]
    empty = classifier.classify("")
    assert classifier.predict(iter(texts)) == ["good", empty, "bad", empty, "good"]
    assert classifier.predict([]) == []


@pytest.mark.parametrize("options", [{}, {"confidence": True}, {"json": True}])
def test_files_get_what_the_command_writes(options, classifier, file, tmp_path):
    classifier.save(model := tmp_path / "model")
    paths = [file("fun\n\ndull\n" * 100, "lines"), file("id,text,label\n" + CSV, "table")]
    assert classifier.predict(paths, tmp_path / "out", **options) == 304
    printed = succeed("classify", "predict", model, *paths, *(f"--{name}" for name in options)).stdout
    assert (tmp_path / "out").read_bytes() == printed
    assert len(printed.splitlines()) == 304


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["a fine film"], {}, "Put a single text in a list"),
        ([Path("texts.txt")], {}, "give an `output` too"),
        ([None], {}, "list of texts"),
        ([TEXTS], {"confidence": True}, "`confidence` applies only to files"),
        ([TEXTS, LABELS], {}, "`output` must be the path of a file"),
        ([TEXTS, "-"], {}, "leave out the output"),
        ([[["fun"]], "-"], {}, "leave out the output"),
    ],
)
def test_a_call_of_the_wrong_form_gets_its_cure(arguments, options, message, classifier):
    with pytest.raises(wordkin.InputError, match=message):
        classifier.predict(*arguments, **options)


def test_the_output_may_not_replace_the_input(classifier, file):
    with pytest.raises(wordkin.OutputError, match="also an input"):
        classifier.predict(path := file("fun\n"), path)
    assert path.read_text() == "fun\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "svm"}, "`model` must be one of stack, maxent, nb, lm"),
        ({"ngrams": 0}, "`ngrams` must be a whole number"),
        ({"ngrams": 4}, "`ngrams` is 4, and the limit is 3"),
        ({"input_format": "xls"}, "`input_format` must be one of"),
        ({"l2": -1}, "`l2` must be at least 0"),
        ({"model": "lm", "cutoff": 2}, "`model='lm'` takes no `cutoff`"),
        ({"model": "lm", "classes": {"fun": 1}}, "takes no `classes` or `unlabeled`"),
        ({"model": "nb", "dev": TEXTS, "dev_labels": LABELS}, "`model='nb'` takes no `dev`"),
        ({"model": "stack", "l2": 1}, "`model='stack'` takes no `l2`"),
        ({"dev": TEXTS}, "as dev_labels"),
        ({"dev_labels": LABELS}, "`dev_labels` needs `dev`"),
    ],
)
def test_a_wrong_option_is_named_as_python_spells_it(options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_classifier(TEXTS, LABELS, **options)


def test_features_are_named_as_the_manual_shows():
    classifier = wordkin.train_classifier(["Which wonderful Paris 7", "no"], ["X", "Y"], model="maxent")
    names = {each.feature for each in classifier.explain(top=100)}
    assert {"<s> which", "paris 0", "wonde*", "wonderful <Xx>", "<s> … paris", "<s> which … 0"} <= names
    with pytest.raises(wordkin.InputError, match="`top` must be"):
        classifier.explain(top=0)


def test_scores_have_a_short_repr_however_many_labels_there_are():
    words = [f"w{letter}" for letter in "abcdefghijklmnopqrst"]
    scores = wordkin.train_classifier(words, words, model="nb").evaluate(words, words)
    assert repr(scores) == "<ClassifierScores: accuracy 100.00%, mean F1 100.00%, on 20 texts with 20 labels>"


def test_loading_imports_no_trainer_and_no_other_kind_of_model(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    code = "import sys, wordkin; wordkin.load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True).split()
    assert "wordkin.classification.stack.scorer" in modules
    assert "scipy" not in modules
    unwanted = "clustering", "lm", "loglinear.training", "loglinear.objective", "classification.fitting"
    assert [name for name in modules if name.removeprefix("wordkin.").startswith(unwanted)] == []


@needs_shared
@pytest.mark.parametrize(
    ("task", "least"), [("labelled/movie_reviews", 88), ("labelled/trec", 90), ("languages/news-lin", 85)]
)
def test_mean_f1_on_real_text(task, least):
    train, test = (SHARED / f"data/{task}-{part}.tsv.gz" for part in ("train", "test"))
    assert wordkin.train_classifier(train).evaluate(test).f1 >= least
