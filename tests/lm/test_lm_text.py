"""What a language model makes of text, vocabularies and options."""

import json
import math

import pytest
from helpers import BASE, CASES, MESSY, ROOT, fail, succeed

import wordkin
from wordkin.counting import inputs as text_module

SENTENCES = [line.split() for line in BASE.read_text().splitlines()]


def saved(model, folder):
    model.save(folder / "model")
    return (folder / "model").read_bytes()


@pytest.mark.parametrize(
    "name",
    [
        "crlf.txt",
        "cr_only.txt",
        "bom.txt",
        "blank_lines.txt",
        "spaces_tabs.txt",
        "formfeed.txt",
        "base.txt.gz",
    ],
)
def test_layout_makes_no_difference(name, tmp_path):
    model = wordkin.train_lm(BASE)
    assert saved(wordkin.train_lm(MESSY / name), tmp_path) == saved(model, tmp_path)
    assert model.evaluate(MESSY / name) == pytest.approx(model.evaluate(BASE))


def test_lines_that_span_chunks(tmp_path, monkeypatch):
    model = wordkin.train_lm(SENTENCES * 3)
    scores = list(model.predict(SENTENCES))
    monkeypatch.setattr(text_module, "CHUNK_BYTES", 7)
    assert saved(wordkin.train_lm(SENTENCES * 3), tmp_path) == saved(model, tmp_path)
    assert list(model.predict(SENTENCES)) == scores


@pytest.mark.parametrize("settings", [{}, {"tokenize": True, "lowercase": True}])
def test_lines_in_markers_have_one_boundary(settings, tmp_path):
    wrapped = [["<s>", "<s>", *line, "</s>"] for line in SENTENCES]
    model = wordkin.train_lm(SENTENCES, **settings)
    assert saved(wordkin.train_lm(wrapped, **settings), tmp_path) == saved(model, tmp_path)
    assert list(model.predict(wrapped)) == list(model.predict(SENTENCES))
    assert model.score(wrapped[0] + wrapped[1]) == pytest.approx(sum(model.predict(SENTENCES[:2])))
    assert model.score(["<s>", "</s>"]) == model.score([])


def test_a_literal_unk_is_the_unknown_word():
    model = wordkin.train_lm([["the", "<unk>", "naps"], ["a", "cat"]], tokenize=True)
    assert model.vocabulary == ("</s>", "<unk>", "the", "naps", "a", "cat")
    assert model.score(["the", "zebra", "naps"]) == model.score(["the", "<unk>", "naps"]) > -2
    assert model.evaluate([["<unk>", "zebra", "cat"]]).unknown == 2
    assert ("cat" in model, "zebra" in model) == (True, False)


def test_the_text_settings_stay_with_the_model(tmp_path):
    wordkin.train_lm([["The", "cat,", "(naps)"]], lowercase=True, tokenize=True).save(tmp_path / "model")
    model = wordkin.load(tmp_path / "model")
    (line,) = model.predict_words([["THE", "Cat,"]])
    assert (line.words, line.unknown) == (["the", "cat", ",", "</s>"], 0)
    assert model.step(model.step(model.start(), "THE")[1], "Cat,")[0] == pytest.approx(sum(line.log10[1:3]))


@pytest.mark.parametrize(
    "listing",
    [
        b"cat\nthe\nzebra\n",
        b"the\t1,200\ncat\t-4.5\nzebra\t1e-3\n",
        b"C0 0.5 cat\nC0 0.5 zebra\nC1 1 the\n",
        b"\xef\xbb\xbfcat\r\n\r\nthe zebra <s>",
        b"word\tcount\ncat\t3\nthe\t9\nzebra\t1\n",
        b"word count\ncat 3\nthe 9\nzebra 1\n",
        b"cat,3\nthe,9\nzebra,1\n",
        b"cat,the,zebra\n",
        b"the,NaN\ncat,3\nzebra,1\n",
        b"the,\ncat,3\nzebra,1\n",
        b"cat\tNOUN\nthe\tDET\nzebra\tNOUN\n",
        b'sep=;\r\nMy words;;\r\nCount;Gloss;Word\r\n3;"a; pet";cat\r\n9;;"the"\r\n1;;zebra\r\n',
        b"Wort;Anzahl\ncat;3\nthe;9\nzebra;1\n",
    ],
)
def test_a_fixed_vocabulary(listing, tmp_path):
    (tmp_path / "vocab").write_bytes(listing)
    model = wordkin.train_lm(BASE, vocab=tmp_path / "vocab")
    assert model.vocabulary == ("</s>", "<unk>", "the", "cat", "zebra")
    assert model.evaluate([["zebra", "dog"]]).unknown == 1


@pytest.mark.parametrize("name", ["first.lm", "first.arpa"])
def test_one_model_can_lend_another_its_vocabulary(name, tmp_path):
    first = wordkin.train_lm(MESSY / "rare.txt")
    first.save(tmp_path / name)
    assert set(wordkin.train_lm(MESSY / "numbers.txt", vocab=tmp_path / name).vocabulary) == {
        *first.vocabulary
    }


def test_a_ragged_table_is_no_vocabulary(tmp_path):
    (tmp_path / "vocab").write_text("the 9\ncat 3\nNew York 2\ndog 1\n")
    with pytest.raises(wordkin.InputError, match="vocab:3: expected 2 columns"):
        wordkin.train_lm(BASE, vocab=tmp_path / "vocab")


def test_a_phrase_in_a_table_is_skipped_and_counted(file, caplog):
    assert wordkin.train_lm(BASE, vocab=file("the\t9\nNew York\t2\n")).vocabulary[2:] == ("the",)
    assert "skipped 1 phrase, such as 'New York'" in caplog.text


def test_the_column_of_words_can_be_named(file, tmp_path):
    table = file("Katze\tcat\nder\tthe\n")
    command = "lm", "train", BASE, "--vocab", table, "-o", tmp_path / "model"
    assert "Pass --word-column 1 or --word-column 2" in fail(*command)
    succeed(*command, "--word-column", 2)
    assert wordkin.load(tmp_path / "model").vocabulary[2:] == ("the", "cat")
    table = file("german,english\nKatze,cat\nder,the\n")
    assert wordkin.train_lm(BASE, vocab=table, word_column="english").vocabulary[2:] == ("the", "cat")


@pytest.mark.parametrize("listing", ['the\n"\n,\n1,000\n', 'the\n""""\n","\n"1,000"\n'])
def test_marks_in_a_list_are_words(listing, file):
    assert set(wordkin.train_lm(BASE, vocab=file(listing)).vocabulary[2:]) == {"the", '"', ",", "1,000"}


ENGLISH = [f"the {who} went {where} .".split() for who in ("man", "cat") for where in ("home", "out")] * 2
RARE_WORDS = [[*(f"rare{line}{place}" for place in range(4)), "."] for line in range(50)]
COMMON = {word for line in ENGLISH for word in line}


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 2},
        {"vocab": COMMON},
        {"min_count": 2, "tokenize": True, "sizes": 3},
        {"min_count": 2, "classes": dict.fromkeys(COMMON, 0), "words": False, "form": "predictive"},
    ],
)
def test_an_unknown_word_gets_one_word_s_share(options, tmp_path):
    wordkin.train_lm(ENGLISH + RARE_WORDS, 3, **options).save(tmp_path / "model")
    model = wordkin.load(tmp_path / "model")
    english, junk = model.predict(CASES / "junk.txt")
    words = ["qxz", "jkv", "zzq", "vvk", "."]
    assert junk < english
    assert junk == pytest.approx(model.score([*["<unk>"] * 4, "."]) - 4 * math.log10(200))
    assert junk == pytest.approx(model.score(words))
    assert junk == pytest.approx(model.evaluate([words]).log10)
    whole, state = model.step(model.start(), "<unk>")
    assert model.step(model.start(), "qxz") == (pytest.approx(whole - math.log10(200)), state)
    assert model.next_words([], top=None)["<unk>"] == pytest.approx(10**whole)
    assert model.distribution(state).sum() == pytest.approx(1)


def test_a_version_1_model_gives_an_unknown_word_the_whole_even_when_saved_again(tmp_path):
    old = wordkin.load(ROOT / "tests" / "data" / "formats" / "lm-v1.model")
    old.save(tmp_path / "model")
    assert wordkin.load(tmp_path / "model").score(["qxz"]) == old.score(["qxz"]) == old.score(["<unk>"])


def test_rare_words_can_be_trained_as_unknown():
    assert wordkin.train_lm(MESSY / "rare.txt", min_count=2).evaluate(MESSY / "rare.txt").unknown == 1


def test_predict_and_eval(tmp_path):
    succeed("lm", "train", "-", "--order", 3, "-o", (model := tmp_path / "model"), stdin=BASE.read_bytes())
    lines = b"the cat naps\n\n \nzebra here"
    totals = list(map(float, succeed("lm", "predict", model, stdin=lines).stdout.splitlines()))
    by_word = succeed("lm", "predict", model, "--words", stdin=lines).stdout.splitlines()
    assert [len(line.split()) for line in by_word] == [4, 1, 1, 3]
    assert [sum(map(float, line.split())) for line in by_word] == pytest.approx(totals, abs=1e-5)
    last = json.loads(succeed("lm", "predict", model, "--json", stdin=lines).stdout.splitlines()[-1])
    assert (last["words"], last["unknown"]) == (["zebra", "here", "</s>"], 1)
    figures = json.loads(succeed("lm", "eval", model, "--json", stdin=lines).stdout)
    total = totals[0] + totals[3]
    assert (figures["unknown"], figures["tokens"], figures["sentences"]) == (1, 7, 2)
    assert math.log10(figures["perplexity"]) == pytest.approx(-total / 7)
    assert math.log10(figures["perplexity_known"]) == pytest.approx((last["log10"][0] - total) / 6)
    assert succeed("lm", "predict", model).stdout == b""
    assert "no words" in fail("lm", "eval", model)
    sampled = succeed("lm", "sample", model, "-n", 3, "--prompt", "the cat").stdout.splitlines()
    assert [line[:7] for line in sampled] == [b"the cat"] * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "`order` must be"),
        ({"order": 10**9}, "the limit is 32"),
        ({"prune": [1]}, "`min_count`"),
        ({"prune": [0, 2, 1]}, "may not fall"),
        ({"min_count": 1000}, "reaches `min_count=1000`"),
        ({"vocab": ["the"], "min_count": 2}, "only one"),
        ({"word_column": 2}, "a column of the `vocab` file"),
        ({"vocab": ["zebra"]}, "is in `vocab`"),
        ({"vocab": ["two words"]}, "white space"),
        ({"dev": MESSY / "empty.txt"}, "empty.txt: there are no words"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_lm(BASE, **options)


def test_refusals_on_the_command_line(tmp_path):
    wordkin.count(BASE).save(tmp_path / "counts")
    output = "-o", tmp_path / "model"
    assert "order of words" in fail("lm", "train", tmp_path / "counts", *output)
    assert "with commas" in fail("lm", "train", BASE, "--prune", 0, 0, 1, *output)
    assert "--encoding" in fail("lm", "train", MESSY / "latin1.txt", *output)
    assert "not a language model" in fail("lm", "eval", BASE, BASE)
    assert "--no-words is for models with classes. Add --classes or --induce." in fail(
        "lm", "train", BASE, "--no-words", *output
    )
    assert "reaches --min-count 1000" in fail("lm", "train", BASE, "--min-count", 1000, *output)
    assert not (tmp_path / "model").exists()
