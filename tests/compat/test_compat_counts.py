"""Count files in place of text."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from compat_helpers import BYTE_GROUPS, put, rows
from helpers import BASE, MESSY, groups, named_bigrams, planted_text, write_text
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wordkin.compat.count_files import read_mkcls_counts

MKCLS = "mkcls", "-c4", "-Vout", "-P"
CLUSTERCAT = "clustercat", "-c", 6, "--print-freqs", "--out", "out", "--ngram-input", "--in"


def word_groups():
    return groups({word: number for word, number, *_ in rows("out") if not word.startswith(b"<")})


def test_huge_counts(compat):
    said = compat(*MKCLS, MESSY / "counts_huge.mkcls")
    assert word_groups() == BYTE_GROUPS
    assert b"MEAN: 1.88818 " in said.out
    said = compat(*CLUSTERCAT, MESSY / "counts_huge.clustercat")
    assert word_groups() == BYTE_GROUPS
    assert "PP=1.88818" in said.err
    assert "Warning" not in said.err
    stated = {word: times for word, times in rows(MESSY / "counts_huge.clustercat") if b" " not in word}
    assert {word: times for word, _, times in rows("out")} == {**stated, b"<unk>": b"0"}


def test_counts_that_a_float_cannot_hold(compat):
    compat(*CLUSTERCAT, put("counts", b"<s> a\t%d\na </s>\t%d\n" % ((2**53 + 1,) * 2)))
    assert {word: int(times) for word, _, times in rows("out")}[b"a"] == 2**53 + 1


def test_counts_as_scripts_print_them(compat):
    compat(*CLUSTERCAT, put("counts", b"a a\t12.0\nb b\t1.2e+10\n"))
    assert {word: int(times) for word, _, times in rows("out") if int(times)} == {b"a": 12, b"b": 12 * 10**9}


def test_counts_give_the_same_file_as_their_text(compat):
    sentences = [*planted_text(5, 12, 40), ["$", "$", "$", "é\xa0", "é\xa0", "é\xa0"]]
    write_text(Path("text"), sentences)
    mapped = [
        ["mkcls-mapped-dollar-symbol-$" if word == "$" else word for word in line] for line in sentences
    ]
    # A row for each occurrence, so that rows repeat.
    write_text(Path("counts"), [["1", *pair] for line in mapped for pair in pairwise(["$", *line, "$"])])
    assert compat(*MKCLS, "counts", "-m3").out == compat("mkcls", "-c4", "-m3", "-ptext", "-Vtext.out").out
    assert rows("out") == rows("text.out")

    wrapped = [["<s>", *line, "</s>"] for line in sentences]
    ngrams = Counter(ngram for line in wrapped for ngram in [*map(" ".join, pairwise(line)), *line])
    compat(*CLUSTERCAT, put("ngrams", "".join(f"{ngram}\t{n}\n" for ngram, n in ngrams.items()).encode()))
    assert compat("clustercat", "-c", 6, "--print-freqs", "--in", "text").out == Path("out").read_bytes()


@pytest.mark.parametrize(("command", "name"), [(MKCLS, "mkcls"), (CLUSTERCAT, "clustercat")])
def test_counts_without_boundaries_or_saved_on_windows(compat, command, name):
    lines = (MESSY / f"counts_huge.{name}").read_bytes().splitlines()
    compat(*command, put("counts", b"\xef\xbb\xbf" + b" \r\n\r\n".join(lines).replace(b"\t", b"  ")))
    assert word_groups() == BYTE_GROUPS
    inner = [line for line in lines if b"$" not in line and b"s>" not in line]
    said = compat(*command, put("counts", b"\n".join(inner)), "-c", 4)
    assert "missing for 4 words, such as 'the'" in said.err
    assert word_groups() == BYTE_GROUPS


def test_a_word_without_bigrams_keeps_its_count(compat):
    compat(*CLUSTERCAT, put("counts", b"a\t9\nlone\t5\nnever\t0\na b\t4\nb a\t4\n"))
    counts = {word: int(times) for word, _, times in rows("out")}
    assert counts == {b"a": 9, b"lone": 5, b"b": 4, b"<s>": 0, b"</s>": 0, b"<unk>": 0}


def test_counts_that_are_nearly_all_pruned(compat):
    said = compat(*CLUSTERCAT, put("counts", b"a\t1e9\nb\t1e9\nc\t1e9\nd\t1e9\na b\t1\n"), "-c", 2)
    assert "missing for 4 words" in said.err


def test_counts_of_a_cycle_need_no_boundary(compat):
    assert "missing" not in compat(*MKCLS, put("counts", b"2 a x\n2 b x\n2 x a\n2 x b\n"), "-c2").err
    assert word_groups() == {frozenset([b"a", b"b"]), frozenset([b"x"])}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(1, 9), st.sampled_from("abcd"), st.sampled_from("abcd$")), min_size=1))
def test_any_counts_are_balanced_by_the_boundary_alone(tmp_path, table):
    path = write_text(tmp_path / "counts", [map(str, row) for row in table])
    expected, surplus = Counter(), Counter()
    for times, first, second in table:
        expected[first, second.replace("$", "\n")] += times
        surplus[first] += times
        surplus[second] -= times
    for word in "abcd":
        expected[("\n", word) if surplus[word] > 0 else (word, "\n")] += abs(surplus[word])
    counts = read_mkcls_counts(str(path))
    assert named_bigrams(counts) == +expected
    assert list(counts.frequencies[: counts.rare]) == sorted(counts.frequencies[: counts.rare], reverse=True)


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        (MKCLS, BASE.read_bytes(), "counts:1: expected a count and two words, found 'the cat eats now'"),
        (
            MKCLS,
            b"1 a b\n\n1.5 caf\xc3\xa9 b\n",
            "counts:3: expected a count and two words, found '1.5 café b'",
        ),
        (MKCLS, b"-1 a b\n", "counts:1:"),
        (MKCLS, b"1.25e1 a b\n", "counts:1:"),
        (MKCLS, b"1.000 a b\n", "counts:1:"),
        (MKCLS, b"0 a b\n5 $ $\n", "no bigrams"),
        (MKCLS, b"9999999999999999999 a b\n", "more than 2^60"),
        (CLUSTERCAT, b"a\t1\na b c\t1\n", "counts:2: expected one or two words and a count"),
        (CLUSTERCAT, b"a\t1,000\n", "counts:1:"),
        (CLUSTERCAT, b"a\t5\n", "no bigrams"),
        (CLUSTERCAT, b"a\t3\na b\t5\n", "'a' has the count 3, but its bigrams add up to 5"),
    ],
)
def test_bad_counts(compat, command, content, message):
    assert message in compat.fail(*command, put("counts", content))
