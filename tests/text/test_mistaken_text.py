"""Text that is of the wrong kind, or is spelled unlike the model or the classes that it is given to."""

from functools import partial
from unicodedata import normalize

import pytest
from helpers import BASE, CASES, MESSY, fail, succeed

import wordkin

CLASSES = MESSY / "init.tsv"
COMMANDS = [
    "count TEXT -o OUT",
    "cluster TEXT -c 2",
    "classes apply CLASSES TEXT",
    "classes extend CLASSES TEXT",
    "classes cut CLASSES TEXT -c 2",
    "classes score CLASSES TEXT",
    "classes score CLASSES BASE --heldout TEXT",
    "classes report CLASSES TEXT -o OUT",
    "vectors build TEXT",
    "vectors build TEXT --window 2",
    "lm train TEXT -o OUT",
    "lm train BASE --dev TEXT -o OUT",
    "lm predict MODEL TEXT",
    "lm eval MODEL TEXT",
]


@pytest.fixture
def arguments(tmp_path):
    def arguments(command, text):
        wordkin.train_lm(BASE).save(model := tmp_path / "model.arpa")
        files = {"TEXT": text, "BASE": BASE, "CLASSES": CLASSES, "MODEL": model, "OUT": tmp_path / "out"}
        return [files.get(word, word) for word in command.split()]

    return arguments


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_refuses_json_lines_and_can_be_told_to_read_them(command, arguments, file):
    given = arguments(command, file('{"text": " the cat naps here "}\n' * 3))
    line = fail(*given)
    assert "JSON" in line
    assert "--as-is" in line
    succeed(*given, "--as-is")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("docs.jsonl", "JSON"), ("preamble.arpa", "ARPA"), ("reviews.csv", "CSV"), ("zh3.txt", "no spaces")],
)
def test_other_kinds_of_file_are_refused_by_name(name, cause):
    with pytest.raises(wordkin.InputError, match=f"{name}: .*{cause}.*`as_is=True`"):
        wordkin.count(CASES / name)
    assert wordkin.count(CASES / name, as_is=True).tokens == len((CASES / name).read_bytes().split())


@pytest.mark.parametrize("sentence", ["Ann B-PER\nnaps O\n. O\n\n", "Ann NNP B-NP\nnaps VBZ B-VP\n. . O\n\n"])
def test_spaced_columns_of_tags_are_not_text(sentence, file):
    columns = file(sentence * 4)
    for command in ["count", columns, "-o", "-"], ["tokenize", columns]:
        assert "each row is a word and its tags" in fail(*command)


@pytest.mark.parametrize("line", ["A C G T", "C12 C4", "the cat naps .", "we all went on to the BBC"])
def test_lines_of_one_length_may_still_be_text(line, file):
    assert wordkin.count(file(f"{line}\n" * 12)).sentences == 12


@pytest.mark.parametrize("command", ["cluster TEXT -c 2", "lm train TEXT -o OUT", "vectors build TEXT"])
def test_training_on_raw_prose_gives_a_notice(command, arguments):
    assert succeed(*arguments(command, RAW)).stderr.count("raw.txt is raw prose") == 1
    assert "raw prose" not in succeed(*arguments(command, RAW), "--tokenize").stderr
    assert "raw prose" not in succeed(*arguments(command, BASE)).stderr


TOKENIZED = 'see you on monday , " bob " .\nthe café opens on monday .\nyou see it , the café .\n'
RAW = CASES / "raw.txt"
BOTH = {"lowercase": True, "tokenize": True}


def classes_of(text):
    return {word: number % 3 for number, word in enumerate(dict.fromkeys(text.split()))}


def uses(tmp_path):
    """Give each function that looks up the words of a text, with known words from TOKENIZED."""
    sentences, classes = [line.split() for line in TOKENIZED.splitlines()], classes_of(TOKENIZED)
    model = wordkin.train_lm(sentences)
    model.save(tmp_path / "model.arpa")
    return {
        "eval": model.evaluate,
        "predict": lambda text, **how: list(model.predict(text, **how)),
        "arpa": wordkin.read_lm(tmp_path / "model.arpa").evaluate,
        "apply": lambda text, **how: wordkin.apply_classes(classes, text, tmp_path / "out", **how),
        "extend": partial(wordkin.extend_classes, classes),
        "cut": partial(wordkin.cut_classes, classes, 2),
        "score": partial(wordkin.score_classes, classes),
        "heldout": lambda text, **how: wordkin.score_classes(classes, sentences, heldout=text, **how),
        "report": lambda text, **how: wordkin.write_report(classes, tmp_path / "out", text, **how),
        "init": partial(wordkin.cluster, init=classes),
        "classes": lambda text, **how: wordkin.train_lm(text, classes=classes, **how).vocabulary,
        "vocab": lambda text, **how: wordkin.train_lm(text, vocab=classes, **how).vocabulary,
        "dev": lambda text, **how: wordkin.train_lm(sentences, dev=text, **how).training,
    }


@pytest.mark.parametrize(
    "name",
    "eval predict arpa apply extend cut score heldout report init classes vocab dev".split(),  # noqa: SIM905
)
def test_raw_prose_is_refused_with_the_flags_that_mend_it(name, tmp_path, file):
    use = uses(tmp_path)[name]
    with pytest.raises(wordkin.InputError, match=r"Add `lowercase=True` and `tokenize=True`.*`as_is=True`"):
        use(RAW)
    with pytest.raises(wordkin.InputError, match=r"Add `tokenize=True`\."):
        use(RAW, lowercase=True)
    with pytest.raises(wordkin.InputError, match=r"Add `lowercase=True`\."):
        use(RAW, tokenize=True)
    with pytest.raises(wordkin.InputError, match="form NFC"):
        use(file(normalize("NFD", TOKENIZED)))
    assert use(RAW, **BOTH) == use(file(TOKENIZED.splitlines()[0]))
    use(RAW, as_is=True)


def test_as_is_takes_the_words_as_they_stand(tmp_path):
    assert uses(tmp_path)["eval"](RAW, as_is=True).unknown == 3
    assert uses(tmp_path)["apply"](RAW, as_is=True) == (5, 3)


def test_raw_prose_on_the_command_line(file):
    wordkin.train_lm(file(TOKENIZED)).save(model := file("", "model"))
    line = fail("lm", "predict", model, stdin=RAW.read_bytes())
    assert "standard input: words such as 'Monday,' would be unknown" in line
    expected = succeed("lm", "predict", model, file(TOKENIZED.splitlines()[0])).stdout
    assert succeed("lm", "predict", model, RAW, "--lowercase", "--tokenize").stdout == expected


def test_each_input_is_checked_whatever_its_form(file):
    matching = file(TOKENIZED * 2000)
    for text in [matching, RAW], [matching, wordkin.count(RAW)], [RAW.read_text().split()]:
        with pytest.raises(wordkin.InputError, match="`tokenize=True`"):
            wordkin.extend_classes(classes_of(TOKENIZED), text)


@pytest.mark.parametrize(
    ("known", "text", "unknown"),
    [
        (TOKENIZED, "you see qxz jkv", 2),
        (TOKENIZED, "you see dr. zork", 2),
        (TOKENIZED, "see it. com , bob :) www.café.org .", 4),
        (TOKENIZED, TOKENIZED * 10 + "See", 1),
        ("See you on Monday . you see it", "You see It", 2),
        ("see you on monday, bob. you see it , monday", "you see, bob, it.", 3),
        ("café été " + normalize("NFD", "thé"), normalize("NFD", "café thé"), 1),
    ],
)
def test_text_that_merely_has_unknown_words_is_read(known, text, unknown):
    assert wordkin.train_lm([known.split()]).evaluate([text.split()]).unknown == unknown


def test_gold_words_must_be_cased_like_the_classes(file):
    gold = file("1\tMonday\t_\tPROPN\t_\t_\t0\troot\t_\t_\n2\t.\t_\tPUNCT\t_\t_\t1\tpunct\t_\t_\n")
    score = partial(wordkin.score_classes, classes_of(TOKENIZED), gold=gold)
    with pytest.raises(wordkin.InputError, match=r"Add `lowercase=True`\."):
        score()
    assert (score(lowercase=True).gold_unlisted, score(as_is=True).gold_unlisted) == (0, 50)


def test_vectors_need_tokenized_text_but_not_lower_case():
    vectors = wordkin.build_vectors([TOKENIZED.split()])
    with pytest.raises(wordkin.InputError, match=r"Add `tokenize=True`\."):
        wordkin.cluster(RAW, 2, method="kmeans", vectors=vectors)
    assert "Monday" in wordkin.cluster(RAW, 2, method="kmeans", vectors=vectors, tokenize=True)


def test_classes_are_not_cut_by_a_text_in_another_language():
    classes, other = classes_of(TOKENIZED), [["wir", "sehen", "uns", "."]]
    with pytest.raises(wordkin.InputError, match=r"75% of the text's tokens have no class.*`as_is=True`"):
        wordkin.cut_classes(classes, 2, other)
    assert wordkin.score_classes(classes, other, as_is=True).unlisted == 3
    assert wordkin.score_classes({"cat": 0, "the": 1}, BASE).unlisted == 7


def test_spelling_alone_extends_classes_only_on_demand():
    with pytest.raises(wordkin.InputError, match=r"spelling alone.*`as_is=True`"):
        wordkin.extend_classes(CLASSES, [["zebra", "runs"]])
    assert "zebra" in wordkin.extend_classes(CLASSES, [["zebra", "runs"]], as_is=True)


@pytest.mark.parametrize(("dev", "cause"), [(BASE, "also training text"), ([["wir", "uns"]], "none of the")])
def test_a_dev_text_that_cannot_judge_the_models(dev, cause):
    with pytest.raises(wordkin.InputError, match=f"{cause}.*`as_is=True`"):
        wordkin.train_lm(BASE, classes=CLASSES, dev=dev)
    assert len(wordkin.train_lm(BASE, classes=CLASSES, dev=dev, as_is=True).parts) == 2
