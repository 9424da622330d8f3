import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import oracles
import pytest
from compat_helpers import BYTE_GROUPS, names_in, put, rows
from helpers import BASE, MESSY, groups, planted_text, write_text


def classes_in(path):
    return {word: int(number) for word, number in rows(path)}


def end_pp(said):
    """The mean, the least and the greatest."""
    line = re.fullmatch(rb" +end-pp: MEAN: (\S+) \((\S+)-(\S+)\)  SIGMA:\S+\n", said.out)
    return [float(figure) for figure in line.groups()]


def perplexity(text, classes):
    bigrams = oracles.count_bigrams(oracles.split_text(Path(text).read_bytes()))
    return oracles.ClassModel(bigrams, {word.decode(): n for word, n in classes.items()}).perplexity()


def random_text():
    rng = random.Random(1)
    words, weights = [f"w{n}" for n in range(150)], [1 / n for n in range(1, 151)]
    return write_text(Path("random"), [rng.choices(words, weights, k=8) for _ in range(100)])


def test_the_command_that_moses_runs(compat):
    said = compat("mkcls", "-c4", "-n2", f"-p{BASE}", "-Vout", "opt")
    classes = classes_in("out")
    assert groups(classes) == BYTE_GROUPS
    assert set(classes.values()) == {2, 3, 4, 5}
    assert end_pp(said) == [1.88818] * 3
    assert names_in() == ["out", "out.cats"]


def test_cats(compat):
    compat("mkcls", "-c5", "-m2", "-p", put("text", b"a $ a $ a 2$ 2$ rare\n"), "-Vout")
    assert rows("out") == [[b"$", b"3"], [b"2$", b"4"], [b"a", b"2"], [b"rare", b"1"]]
    assert Path("out.cats").read_text().splitlines() == [
        ";KategProblem:cats: 5   words: 5",
        *("0:$,", "1:rare,", "2:a,", "3:mkcls-mapped-dollar-symbol-$,", "4:2$,", "5:", "6:"),
        ";I have 5 categories used.",
    ]


def test_rare_words_are_in_class_1_and_in_the_perplexity(compat):
    text = random_text()
    said = compat("mkcls", "-c6", "-m3", f"-p{text}", "-Vout")
    classes, seen = classes_in("out"), Counter(text.read_bytes().split())
    assert list(classes) == sorted(seen)
    assert {word for word in classes if classes[word] == 1} == {word for word in seen if seen[word] < 3}
    assert end_pp(said)[0] == pytest.approx(perplexity(text, classes), rel=1e-5)


def test_the_best_run_is_kept(compat):
    arguments = "mkcls", "-c8", f"-p{random_text()}", "-Vout"
    alone = [end_pp(compat(*arguments, f"-r{seed}"))[0] for seed in (-1, 0, 1)]
    assert len(set(alone)) > 1
    together = end_pp(compat(*arguments, "-r-1", "-n3"))
    assert together == pytest.approx([sum(alone) / 3, min(alone), max(alone)], rel=1e-5)
    assert perplexity("random", classes_in("out")) == pytest.approx(min(alone), rel=1e-5)


def test_a_start_is_never_made_worse(compat):
    arguments = "mkcls", "-c8", f"-p{random_text()}"
    scores = {seed: end_pp(compat(*arguments, f"-r{seed}", f"-V{seed}"))[0] for seed in range(3)}
    best, worst = min(scores, key=scores.get), max(scores, key=scores.get)
    assert end_pp(compat(*arguments, f"-r{worst}", "-iother", best))[0] <= scores[best] < scores[worst]


def test_notices_are_given_once_and_name_no_foreign_flag(compat):
    said = compat("mkcls", "-n2", f"-p{BASE}", "-iother", put("start", b"the\t2\n"), "-Vout")
    assert said.err.count("only 9 classes, not 100") == said.err.count("the 8 words") == 1
    assert "--" not in said.err


def test_defaults_and_flags_after_opt(compat):
    put("train", BASE.read_bytes())
    assert "not saved" in compat("mkcls").err
    assert names_in() == ["train"]
    compat("mkcls", "opt", "-c", 4, "-V", "out")
    assert groups(classes_in("out")) == BYTE_GROUPS


def test_a_stream_gets_no_cats(compat):
    assert compat("mkcls", "-c4", f"-p{BASE}", "-V-").out.startswith(b"a\t")
    assert names_in() == []


def test_a_failure_writes_nothing_for_moses_to_skip(compat):
    assert "no words" in compat.fail("mkcls", f"-p{MESSY / 'empty.txt'}", "-Vout")
    assert "-m 13: the commonest occurs 12 times" in compat.fail("mkcls", f"-p{BASE}", "-m13", "-Vout")
    assert "none of the words" in compat.fail("mkcls", f"-p{BASE}", "-iother", put("start", b"x\t2\n"))
    assert "also an input" in compat.fail("mkcls", "-p", put("out.cats", b"a b\n"), "-Vout")


@pytest.mark.skipif(not shutil.which("GIZA++"), reason="GIZA++ is not on the PATH")
def test_giza_reads_the_classes(compat):
    odd = b"\xef\xbb\xbfthe $ 2$ <s> caf\xe9 no\xc2\xa0break 1,000\r\n"
    sides = {}
    for seed, language in enumerate("ef"):
        text = odd + write_text(Path(language), planted_text(10, 8, 60, seed)).read_bytes()
        compat("mkcls", "-c50", "-n2", f"-p{put(language, text)}", f"-V{language}.vcb.classes", "opt")
        seen = Counter(text.split())
        ids = {word: number for number, word in enumerate(seen, start=2)}
        put(f"{language}.vcb", b"".join(b"%d %s %d\n" % (ids[word], word, seen[word]) for word in seen))
        sides[language] = [[ids[word] for word in line.split()] for line in text.splitlines()]
    pairs = list(zip(sides["e"], sides["f"], strict=True))
    write_text(Path("snt"), [map(str, line) for pair in pairs for line in ([1], *pair)])
    write_text(
        Path("cooc"), [map(str, p) for p in sorted({(a, b) for e, f in pairs for a in [0, *e] for b in f})]
    )
    command = "GIZA++ -s e.vcb -t f.vcb -c snt -CoocurrenceFile cooc -o giza -m1 1 -mh 1 -m3 1 -m4 1"
    # GIZA++ crashes if USER is not set.
    giza = subprocess.run(
        command.split(), env={"USER": "test", **os.environ}, capture_output=True, check=True
    )
    read = re.findall(rb"Read classes: #words: (\d+) +#classes: (\d+)", giza.stdout)
    # It prints its highest word id, and counts the class of NULL.
    assert set(read) == {(b"%d" % max(map(max, side)), b"51") for side in sides.values()}
    assert b"no word index" not in giza.stderr
    assert Path("giza.A3.final").read_bytes().count(b"# Sentence pair") == len(pairs)
