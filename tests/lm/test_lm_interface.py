"""The forms in which a language model takes its input and gives its results."""

import gzip
import subprocess
import sys

import pytest
from helpers import BASE, MESSY, ROOT, succeed, write_text

import wordkin

SENTENCES = [["the", "cat", "naps"], [], ["zebra", "here"], []]


@pytest.fixture(scope="module")
def model():
    return wordkin.train_lm(BASE, 3)


def test_each_sentence_gets_a_score_in_order(model):
    assert list(model.predict(SENTENCES)) == pytest.approx(list(map(model.score, SENTENCES)))
    assert [line.words[:-1] for line in model.predict_words(SENTENCES)] == SENTENCES
    assert list(model.predict([])) == []


@pytest.mark.parametrize(
    ("options", "flags"), [({}, []), ({"words": True}, ["--words"]), ({"json": True}, ["--json"])]
)
def test_an_output_gets_what_the_command_writes(options, flags, model, tmp_path):
    model.save(tmp_path / "model")
    text = write_text(tmp_path / "text", SENTENCES)
    expected = succeed("lm", "predict", tmp_path / "model", text, *flags).stdout
    assert expected.count(b"\n") == len(SENTENCES)
    for given in text, [text], SENTENCES:
        assert model.predict(given, tmp_path / "scores.gz", **options) == len(SENTENCES)
        assert gzip.decompress((tmp_path / "scores.gz").read_bytes()) == expected


def test_no_sentences_make_an_empty_output(model, tmp_path):
    assert model.predict([], tmp_path / "scores") == 0
    assert (tmp_path / "scores").read_bytes() == b""


def test_a_failed_prediction_leaves_the_files_whole(model, file):
    path = file("the cat naps\n")
    with pytest.raises(wordkin.OutputError, match="also an input"):
        model.predict(path, path)
    with pytest.raises(wordkin.InputError, match="not valid utf-8"):
        model.predict([BASE, MESSY / "latin1.txt"], path)
    assert path.read_text() == "the cat naps\n"


@pytest.mark.parametrize(
    ("arguments", "options", "cure"),
    [
        (["the cat naps"], {}, "list of words"),
        ([["the cat naps"]], {}, "list of words"),
        ([SENTENCES], {"words": True}, "give an `output`"),
        ([SENTENCES], {"json": True}, "predict_words"),
        ([SENTENCES, ["scores"]], {}, "`output` must be the path"),
        ([SENTENCES], {"threads": 0}, "`threads` must be"),
    ],
)
def test_a_call_of_the_wrong_form_fails_before_any_score_is_asked_for(arguments, options, cure, model):
    with pytest.raises(wordkin.InputError, match=cure):
        model.predict(*arguments, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.sample(-1), "`sentences` must be"),
        (lambda model: model.sample(max_words=0), "`max_words` must be"),
        (lambda model: model.sample(seed=-1), "`seed` must be"),
        (lambda model: model.sample(prompt="the cat"), "list of words"),
        (lambda model: model.next_words([], top=0), "`top` must be"),
        (lambda model: model.save("unwritten", "binary"), "`format` must be one of"),
    ],
)
def test_errors_name_the_parameter(call, message, model):
    with pytest.raises(wordkin.InputError, match=message):
        call(model)


def test_the_results_are_public_and_show_briefly():
    model = wordkin.train_lm(BASE, classes=MESSY / "init.tsv", dev=SENTENCES)
    (line,) = model.predict_words([["the", "cat"] * 1000])
    results = {
        wordkin.WordScores: line,
        wordkin.Perplexities: model.evaluate(SENTENCES),
        wordkin.LanguageModelTraining: model.training,
        wordkin.MixtureTrial: model.training.trials[0],
        wordkin.MixturePart: model.parts[0],
    }
    for kind, result in results.items():
        assert type(result) is kind
        assert len(repr(result)) < 500
    assert "'cat', ...]" in repr(line)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            f"wordkin.load({str(ROOT / 'tests/data/formats/lm-mixture-v2.model')!r})",
            {"wordkin.clustering", "wordkin.lm.training", "wordkin.lm.kneser_ney", "wordkin.lm.corpus"},
        ),
        ("import wordkin.cli.lm", {"numpy"}),
    ],
    ids=["loading", "help"],
)
def test_only_what_is_needed_is_imported(code, unwanted):
    program = f"import sys, wordkin; {code}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not unwanted & set(modules.stdout.split())
