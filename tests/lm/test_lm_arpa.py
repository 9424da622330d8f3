"""ARPA files, against the format's definition and against KenLM."""

import gzip

import pytest
from helpers import BASE, CASES, MESSY, SHARED, fail, needs_shared, planted_text, small_texts, succeed
from hypothesis import example, given
from hypothesis import strategies as st
from lm_oracles import backed_off

import wordkin
from wordkin.lm import arpa_reader, arpa_writer

ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-1.5\t<unk>\t0
-99\t<s>\t-0.25
-0.75\t</s>\t0
-0.5\ta\t-0.125
-1\tb\t0.5

\\2-grams:
-0.25\t<s> a\t-2
-0.375\ta b\t0
-0.0625\tb </s>\t0

\\3-grams:
-0.03125\t<s> a a

\\end\\
"""
LINES = [["a", "b"], ["a", "a", "z"], ["b", "b"], []]
SCORES = [-0.25 - 2.375 - 0.0625, -0.25 - 0.03125 - 1.625 - 0.75, -1.25 - 0.5 - 0.0625, -1]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "model").write_bytes(content.encode())
        return wordkin.read_lm(tmp_path / "model")

    return read


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        ARPA.replace("\n", "\r\n"),
        "comment\n" * 5000 + ARPA,
        ARPA.replace("1=5", "1=7").replace("1-grams:\n", "1-grams:\n-1\t<UNK>\n-1\ta\fb\n"),
        "\ufeff" + ARPA.rstrip(),
        "Made by a tool that leaves comments.\n\n" + ARPA + "and more\n",
        ARPA.replace("\t", "  ").replace("=", "=   ").replace("\n", " \n\n"),
        ARPA.replace("\t0\n", "\n").replace("-99", "-inf").replace("<unk>", "<UNK>"),
        ARPA.replace("-0.25", "-2.5e-01").replace("0.5\n", "+.05E1\n").replace("</s>\t0", "</s>\t-3"),
        ARPA.replace("2=3", "2=5").replace("2-grams:\n", "2-grams:\n-1\t<s> <s>\t-1\n-1\t</s> a\n"),
    ],
)
def test_the_ways_that_tools_write_it(content, read):
    assert list(read(content).predict(LINES)) == pytest.approx(SCORES)


def test_a_preamble_may_describe_the_format():
    model = wordkin.load(CASES / "preamble.arpa")
    assert list(model.predict([["yes"], ["no"]])) == pytest.approx([-0.2, -0.3 - 1.0 - 0.5])


def test_a_repeated_ngram_keeps_its_first_row(read, caplog):
    model = wordkin.read_lm(CASES / "eos-twice.arpa")
    assert list(model.predict([["owl", "hoots"], ["owl"]])) == pytest.approx([-0.9, -0.4])
    assert "eos-twice.arpa:9: this n-gram is listed again" in caplog.text
    repeats = ARPA.replace("1=5", "1=6").replace("-1\tb", "-3\ta\t-3\n-1\tb")
    repeats = repeats.replace("2=3", "2=4").replace("-0.0625", "-7\t<s> a\t-7\n-0.0625")
    assert list(read(repeats).predict(LINES)) == pytest.approx(SCORES)
    assert "leaves out 2 rows" in caplog.text


def test_kenlm_keeps_the_same_row():
    kenlm = pytest.importorskip("kenlm", reason="it is in the 'peers' extra")
    ours, theirs = wordkin.read_lm(path := CASES / "eos-twice.arpa"), kenlm.Model(str(path))
    for line in "owl", "hoots owl", "", "bat":
        assert ours.score(line.split()) == pytest.approx(theirs.score(line))


def test_an_export_lists_one_unknown_word_s_share(tmp_path):
    kenlm = pytest.importorskip("kenlm", reason="it is in the 'peers' extra")
    text = planted_text(6, 80, 60)
    model = wordkin.train_lm(text, 3, min_count=2)
    model.save(path := tmp_path / "model.arpa")
    theirs, back = kenlm.Model(str(path)), wordkin.load(path)
    assert model.evaluate(text).unknown > 50
    assert [theirs.score(" ".join(line)) for line in text] == pytest.approx(
        list(model.predict(text)), abs=1e-4
    )
    text.append(["<unk>", "0_0", "<unk>"])
    assert list(back.predict(text)) == pytest.approx(list(model.predict(text)), abs=1e-4)
    assert back.distribution(back.start()).sum() == pytest.approx(1)


def test_a_wrong_encoding_is_named_as_the_caller_would_give_it(file):
    path = file(ARPA.replace("\tb\t", "\té\t").replace(" b", " é").replace("\tb ", "\té ").encode("latin-1"))
    with pytest.raises(wordkin.InputError, match="with `encoding`"):
        wordkin.read_lm(path)
    assert "é" in wordkin.read_lm(path, encoding="latin-1")
    assert "with --arpa-encoding." in fail("lm", "eval", path, BASE)
    assert "with --encoding." in fail("lm", "eval", path, MESSY / "latin1.txt", "--arpa-encoding", "latin-1")


def test_a_model_without_an_unknown_word(read, caplog):
    model = read(ARPA.replace("1=5", "1=4").replace("-1.5\t<unk>\t0\n", ""))
    assert model.score(["z"]) == -100.25 - 0.75
    assert "no <unk>" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARPA.split("-0.375")[0], r":13: the header promises 3 2-grams, but 1 follow"),
        (ARPA.replace("\\end\\", ""), r"expected \\end\\ but found the end of the file"),
        (ARPA.replace("-0.375", "0.375"), r":15: expected a log10 probability of 0 or less"),
        (ARPA.replace("-0.375", "-0,375"), r":15: expected"),
        (ARPA.replace("-0.375", "nan"), r":15: expected"),
        (ARPA.replace("a b\t0", "a b\tb"), r":15: expected"),
        (ARPA.replace("a b\t0", "a"), r":15: expected"),
        (ARPA.replace("a b\t0", "a c\t0"), r":15: this n-gram has a word with no unigram"),
        (ARPA.replace("<s> a a", "b a a"), r":19: this n-gram starts with a 2-gram that is not listed"),
        (ARPA.replace("ngram 2", "ngram 7"), r":3: expected 'ngram 2=COUNT'"),
        (ARPA.replace("1=5", f"1={10**17}"), r"promises 100,000,000,000,000,000 1-grams"),
        (ARPA.replace("</s>", "end"), r"must have <s> and </s>"),
        ("mmap lm format version 5\n", "KenLM's binary format"),
        ("iARPA\n\n" + ARPA, "compile-lm"),
        ("the cat naps\n", "not a language model"),
    ],
)
def test_faults_are_named(content, message, read):
    with pytest.raises(wordkin.InputError, match=message):
        read(content)


@given(st.integers(0, len(ARPA)), st.text("\n\t \\-.e019ab<s>", max_size=4), st.integers(0, 30))
@example(0, "", 0)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, start, damage, lost):
    content = ARPA[:start] + damage + ARPA[start + lost :]
    (path := tmp_path_factory.getbasetemp() / "damaged").write_text(content)
    try:
        scores = list(wordkin.read_lm(path).predict(LINES))
    except wordkin.InputError as error:
        assert str(path) in str(error)  # noqa: PT017
        assert content != ARPA
    else:
        assert all(-2000 < score < 2000 for score in scores)


@given(small_texts, st.randoms(), st.integers(1, 4))
def test_any_table_is_scored_by_the_back_off_rule(tmp_path_factory, text, rng, order):
    """These lack some suffixes, as pruned models do, and come in no order."""
    ngrams = {(word,) for word in ["<s>", "</s>", "<unk>", *"abcdefgh"]}
    for line in (("<s>", *line, "</s>") for line in text):
        start = rng.randrange(len(line))
        ngrams |= {line[start : start + length] for length in range(1, order + 1)}
    table = {ngram: (-rng.randrange(64) / 8, rng.randrange(-8, 8) / 8) for ngram in sorted(ngrams)}
    rows = [
        [f"{p} {' '.join(g)} {b}\n" for g, (p, b) in table.items() if len(g) == n + 1] for n in range(order)
    ]
    header = "".join(f"ngram {n}={len(section)}\n" for n, section in enumerate(rows, start=1))
    body = "".join(f"\\{n}-grams:\n{''.join(rng.sample(s, len(s)))}" for n, s in enumerate(rows, start=1))
    (path := tmp_path_factory.getbasetemp() / "table").write_text(f"\\data\\\n{header}{body}\\end\\\n")
    model = wordkin.load(path)
    for line, scored in zip(text, model.predict_words(text), strict=True):
        assert scored.log10 == backed_off(table, order, line)
        state = model.start()
        for word, expected in zip(scored.words, scored.log10, strict=True):
            score, state = model.step(state, word)
            assert score == pytest.approx(expected)


def test_sampling_copes_with_huge_back_offs(read):
    model = read(ARPA.replace("<s>\t-0.25", "<s>\t9").replace("-0.5\ta", "0\ta").replace("-0.75", "-20"))
    assert len(list(model.sample(20, max_words=1))) == 20


@pytest.mark.parametrize("order", range(1, 7))
@pytest.mark.parametrize("prune", [(), (0, 0, 1)])
def test_kenlm_and_we_read_what_we_write(order, prune, tmp_path, monkeypatch):
    kenlm = pytest.importorskip("kenlm", reason="it is in the 'peers' extra")
    monkeypatch.setattr(arpa_writer, "_ROWS_PER_CALL", 50)
    monkeypatch.setattr(arpa_reader, "CHUNK_BYTES", 100)
    text = [*planted_text(6, 40, 320), ["猫", "a\xa0b", "\\end\\", "-1.5", "<unk>"]]
    model = wordkin.train_lm(text[20:], order, prune=prune)
    model.save(path := tmp_path / "model.arpa")
    theirs, expected = kenlm.Model(str(path)), pytest.approx(list(model.predict(text)), abs=1e-4)
    assert [theirs.score(" ".join(line)) for line in text] == expected
    assert list(wordkin.read_lm(path).predict(text)) == expected


def test_export_both_ways(tmp_path):
    succeed("lm", "train", BASE, "-o", tmp_path / "a.lm")
    succeed("lm", "export", tmp_path / "a.lm", "-o", tmp_path / "b.gz")
    succeed("lm", "export", tmp_path / "b.gz", "--format", "wordkin", "-o", tmp_path / "c.lm")
    assert succeed("lm", "export", tmp_path / "c.lm").stdout == gzip.decompress(
        (tmp_path / "b.gz").read_bytes()
    )


def test_a_model_with_classes_is_not_exported(tmp_path):
    wordkin.train_lm(BASE, classes=MESSY / "init.tsv").save(tmp_path / "model")
    (output := tmp_path / "model.arpa").write_text("old")
    assert "ARPA cannot hold" in fail("lm", "export", tmp_path / "model", "-o", output)
    assert "ARPA cannot hold" in fail("lm", "train", BASE, "--induce", "-o", output)
    assert output.read_text() == "old"


@needs_shared
def test_our_estimates_are_those_of_lmplz():
    folder = SHARED / "data" / "reference" / "kneser-ney"
    ours, theirs = wordkin.train_lm(folder / "train.txt.gz", 3), wordkin.read_lm(folder / "order3.arpa.gz")
    totals = gzip.decompress((folder / "test.sentence-scores.gz").read_bytes()).decode().splitlines()[:100]
    assert ours.parts == theirs.parts
    for model in ours, theirs:
        assert model.evaluate(folder / "test.txt.gz")[:4] == pytest.approx(
            (121.8310, 97.9724, 99, 3051), 1e-5
        )
        scores = list(model.predict(folder / "test.txt.gz"))
        assert scores == pytest.approx([float(line.split()[1]) for line in totals], abs=1e-4)
