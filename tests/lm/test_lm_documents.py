"""Scoring documents, alone and against a general model."""

import json
import logging

import pytest
from helpers import BASE, fail, small_texts, succeed
from hypothesis import given
from hypothesis import strategies as st
from lm_oracles import END, UNKNOWN, KneserNey, word_scores

import wordkin
from wordkin.lm import documents

SENTENCES = [line.split() for line in BASE.read_text().splitlines()]
lines = st.lists(st.sampled_from("abcdz"), max_size=4)


@pytest.fixture(scope="module")
def model():
    return wordkin.train_lm(SENTENCES, 3)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.lm")
    return tmp_path / "model.lm"


def write_records(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


@given(small_texts, st.lists(st.lists(lines, max_size=3), max_size=4), st.sampled_from(["\n", "\r\n", "\r"]))
def test_documents_score_as_defined(text, given_documents, line_end):
    known, other = {word for line in text for word in line}, [line[::-1] for line in text]
    oracles = [KneserNey(each, [*known, END, UNKNOWN], [0, 0]) for each in (text, other)]
    model, general = wordkin.train_lm(text, 2), wordkin.train_lm(other, 2)
    texts = [line_end.join(map(" ".join, document)) for document in given_documents]
    found = model.predict_documents(texts, general=general)
    for document, scores in zip(given_documents, found, strict=True):
        if not (words := [word for line in document for word in line]):
            assert scores == (None, None, None)
            continue
        own, theirs = (
            [score for line in filter(None, document) for score in word_scores(oracle.probability, line)]
            for oracle in oracles
        )
        unknown = sum(word not in known for word in words)
        expected = 10 ** (-sum(own) / len(own)), unknown / len(words), (sum(theirs) - sum(own)) / len(own)
        assert scores == pytest.approx(expected, rel=1e-4, abs=1e-5)


def test_the_command_adds_fields_and_keeps_the_rest(model, path, tmp_path):
    sources = [
        '{"n":1.50,"text":"the cat naps\\nthe zebra","perplexity":"é"}',
        '{"text": null}',
        '{"text": " "}',
    ]
    (file := tmp_path / "docs.jsonl").write_text("\ufeff" + "\r\n\r\n".join(sources), encoding="utf-8")
    first, *empty = succeed("lm", "predict", path, file, "--field", "text").stdout.decode().splitlines()
    perplexity = round(model.evaluate([["the", "cat", "naps"], ["the", "zebra"]]).perplexity, 6)
    kept = sources[0][:-1].replace("perplexity", "input_perplexity")
    assert first == f'{kept}, "perplexity": {perplexity}, "unknown_rate": 0.2}}'
    assert empty == [f'{source[:-1]}, "perplexity": null, "unknown_rate": null}}' for source in sources[1:]]


def test_blocks_and_threads_change_nothing(model, tmp_path, monkeypatch):
    texts = [" ".join(words[: n % 5]) + "\n" * (n % 3) for n, words in enumerate(SENTENCES)]
    file = write_records(tmp_path / "docs.jsonl", [{"page": {"body": text}} for text in texts])
    assert model.predict([file, file], tmp_path / "one", field="page.body", threads=1) == 2 * len(texts)
    monkeypatch.setattr(documents, "CHUNK_BYTES", 100)
    model.predict([file, file], tmp_path / "many", field="page.body", threads=2)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "many").read_bytes()
    (tmp_path / "empty.jsonl").touch()
    assert model.predict(tmp_path / "empty.jsonl", tmp_path / "none", field="text") == 0


def test_a_general_model_is_not_blamed_on_the_encoding_of_the_text(path, tmp_path):
    wordkin.train_lm([["café"]]).save(general := tmp_path / "general.arpa")
    general.write_bytes(general.read_text("utf-8").encode("latin-1"))
    assert "Save the file as UTF-8" in fail("lm", "predict", path, BASE, "--general", general)


def test_the_difference_of_each_line(model, path, tmp_path):
    general = wordkin.train_lm([words[::-1] for words in SENTENCES], 2)
    general.save(tmp_path / "general.arpa")
    expected = [(general.score(words) - model.score(words)) / (len(words) + 1) for words in SENTENCES]
    assert list(model.predict(SENTENCES, general=general)) == pytest.approx(expected)
    printed = succeed("lm", "predict", path, BASE, "--general", tmp_path / "general.arpa").stdout.split()
    assert list(map(float, printed)) == pytest.approx(expected, abs=1e-5)
    assert max(expected) < 0


def test_one_vocabulary_compares_the_whole_of_the_unknown_word(caplog):
    model = wordkin.train_lm([*SENTENCES, ["the", "yak"], ["the", "gnu"]], 2, min_count=2)
    crawl = [*SENTENCES, *([f"junk{n}"] for n in range(500))]
    general = wordkin.train_lm(crawl, 2, vocab=model)
    with caplog.at_level(logging.WARNING):
        caplog.clear()
        junk, literal = model.predict([["qxz"], ["<unk>"]], general=general)
        assert junk == pytest.approx(literal)
        assert junk > 0
        assert not caplog.text
    with pytest.raises(wordkin.InputError, match="know different words"):
        model.predict([["qxz"]], general=wordkin.train_lm(crawl, 2))


def test_refusals(model, path, tmp_path):
    file = write_records(tmp_path / "docs.jsonl", [{"text": "the cat naps"}, {"body": "a dog"}])
    raw = write_records(tmp_path / "raw.jsonl", [{"text": "The cat naps here."}] * 9)
    wordkin.train_lm(SENTENCES, 2, lowercase=True).save(lower := tmp_path / "lower.lm")
    for arguments, message in [
        ([file], "with --field"),
        ([file, "--field", "text"], "docs.jsonl:2: it has no field"),
        ([BASE, "--field", "text"], "cannot be read as JSON"),
        ([file, "--field", "text", "--words"], "leave out --words"),
        ([raw, "--field", "text"], "Add --lowercase and --tokenize"),
        ([BASE, "--general", lower], "differ in --lowercase"),
        ([BASE, "--general", path, "--json"], "one number for each line"),
        ([BASE, "--general", lower, "--lowercase", "-o", lower], "input"),
        ([file, "--field", "text", "-o", file], "input"),
    ]:
        assert message in fail("lm", "predict", path, *arguments)
    with pytest.raises(wordkin.InputError, match="list of texts"):
        model.predict_documents("the cat naps")
    with pytest.raises(wordkin.InputError, match="document 2 is"):
        list(model.predict_documents(["the cat", ["the", "cat"]]))
    with pytest.raises(wordkin.InputError, match="needs an `output`"):
        model.predict(file, field="text")
