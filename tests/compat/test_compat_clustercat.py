import math
import re
import struct
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from compat_helpers import BYTE_GROUPS, put, rows
from helpers import BASE, MESSY, groups, planted_text, succeed, write_text

import wordkin

MARKERS = b"<s>", b"</s>", b"<unk>"


def classes_in(path):
    return {word: int(number) for word, number, *_ in rows(path)}


def perplexity_in(said):
    return float(re.search(r"PP=(\S+)", said.err)[1])


class SlowModel:
    """clustercat's view of a text, at its minimum count of 3."""

    def __init__(self, text, class_of, forward):
        seen = Counter(text.split())
        lines = [[w if seen[w] >= 3 else b"<unk>" for w in line.split()] for line in text.splitlines()]
        self.tokens = [word for line in lines for word in (b"<s>", *line, b"</s>")]
        self.pairs = [pair for line in lines for pair in pairwise([b"<s>", *line, b"</s>"])]
        self.class_of, self.forward = class_of, forward
        self.sizes = Counter(map(class_of.get, self.tokens))

    def perplexity(self):
        class_pairs = Counter((self.class_of[a], self.class_of[b]) for a, b in self.pairs)
        bits = sum(math.log2(self.tokens.count(w) / self.sizes[self.class_of[w]]) for w in self.tokens)
        for (c, d), n in class_pairs.items():
            bits += n * math.log2(self.forward * n / self.sizes[c] + (1 - self.forward) * n / self.sizes[d])
        return 2 ** (-bits / len(self.pairs))

    def vector(self, word, classes):
        def growth(old, more):
            return (old + more) * math.log2(old + more) - (old and old * math.log2(old))

        def loss(number):
            total = growth(self.sizes[number], self.tokens.count(word))
            for weight, pairs in (
                (self.forward, self.pairs),
                (1 - self.forward, [p[::-1] for p in self.pairs]),
            ):
                with_class = Counter(v for v, w in pairs if self.class_of[w] == number)
                with_word = Counter(v for v, w in pairs if w == word)
                total -= weight * sum(growth(with_class[v], n) for v, n in with_word.items())
            return math.sqrt(max(total, 0))

        losses = [loss(number) for number in range(classes)]
        return [each - min(losses) for each in losses]


@pytest.fixture
def text(compat):
    return write_text(Path("text"), planted_text(5, 12, 40))


def test_as_a_filter():
    result = succeed("compat", "clustercat", "-c", 6, "-q", "-q", stdin=BASE.read_bytes())
    classes = dict(line.split(b"\t") for line in result.stdout.splitlines())
    assert classes.pop(b"<unk>") == b"0"
    assert groups(classes) == {*BYTE_GROUPS, frozenset([b"<s>"]), frozenset([b"</s>"])}
    assert result.stderr == ""


@pytest.mark.parametrize(("asked", "offset"), [(0, 0), (2, 10), (3, -3), (7, 1000), (500, 0)])
def test_numbering_order_and_counts(compat, text, asked, offset):
    compat("clustercat", "--in", text, "--out", "out", "-c", asked, "--class-offset", offset, "--print-freqs")
    table = [(int(number), -int(times), word) for word, number, times in rows("out")]
    expected = Counter(SlowModel(text.read_bytes(), {}, 1).tokens)
    assert expected[b"<unk>"] > 0
    assert sorted((word, -times) for _, times, word in table) == sorted(expected.items())
    assert table == sorted(table)
    classes = min(asked or int(1.2 * len(expected) ** 0.5), len(expected))
    assert {number for number, _, _ in table} == set(range(offset, offset + classes))


def test_markers_in_the_text_merge_with_the_real_ones(compat):
    compat("clustercat", "--in", MESSY / "markers.txt", "--out", "out", "--print-freqs", "--min-count", 9)
    markers = sorted((word, int(times)) for word, _, times in rows("out") if word in MARKERS)
    assert markers == [(b"</s>", 48), (b"<s>", 48), (b"<unk>", 24)]


@pytest.mark.parametrize(
    ("flags", "method", "forward"),
    [
        ([], "bidirectional", 0.55),
        (["--unidirectional"], "predictive", 0.55),
        (["--forward-lambda", 1], "predictive", 1),
    ],
)
def test_the_criterion(compat, text, flags, method, forward):
    compat("clustercat", "--in", text, "--out", "out", "-c", 12, "--min-count", 1, *flags)
    classes = {word.decode(): number for word, number in classes_in("out").items() if word != b"<unk>"}
    wrapped = [["<s>", *line.split(), "</s>"] for line in text.read_text().splitlines()]
    assert classes == wordkin.cluster(wrapped, 12, method=method)
    said = compat("clustercat", "--in", text, "--out", "out", "-c", 12, *flags)
    expected = SlowModel(text.read_bytes(), classes_in("out"), forward).perplexity()
    assert perplexity_in(said) == pytest.approx(expected, rel=1e-5)


def test_scoring_a_file_of_mkcls(compat):
    compat("mkcls", "-c4", f"-p{BASE}", "-Vgiven")
    scoring = "clustercat", "--in", BASE, "--class-file", "given", "--tune-cycles", 0
    said = compat(*scoring, "--out", "out")
    assert classes_in("out") == {**classes_in("given"), b"<s>": 0, b"</s>": 1, b"<unk>": 0}
    assert "lacks 2 words" in said.err
    assert perplexity_in(said) == 1.88818
    assert "outside 0 to 3" in compat.fail(*scoring, "-c", 4)


def test_a_class_file_is_a_start(compat):
    compat(
        "clustercat",
        "--in",
        BASE,
        "--class-file",
        put("start", b"the 7\ncat 7\nnow 9"),
        "-c",
        6,
        "--out",
        "out",
    )
    assert groups({w: n for w, n in classes_in("out").items() if w not in MARKERS}) == BYTE_GROUPS


@pytest.mark.parametrize(("flags", "forward"), [([], 0.55), (["--unidirectional"], 1)])
def test_word_vectors_against_a_slow_definition(compat, text, flags, forward):
    arguments = "clustercat", "--in", text, "-c", 5, *flags
    compat(*arguments, "--out", "classes")
    model = SlowModel(text.read_bytes(), classes_in("classes"), forward)
    header, *lines = map(bytes.split, compat(*arguments, "--word-vectors", "text").out.splitlines())
    assert header == [b"%d" % len(model.class_of), b"5"]
    assert [model.tokens.count(line[0]) for line in lines] == sorted(Counter(model.tokens).values())[::-1]
    for word, *values in lines:
        assert list(map(float, values)) == pytest.approx(model.vector(word, 5), abs=1e-4)


def test_the_layouts_of_word_vectors(compat):
    arguments = "clustercat", "--in", BASE, "-c", 4, "--word-vectors"
    _, *lines = compat(*arguments, "text").out.splitlines()
    assert lines[-1] == b"<unk> 0 0 0 0"
    counted = compat(*arguments, "text", "--print-freqs").out.splitlines()
    assert [line.split(b" ", 1)[1] for line in counted] == lines
    assert [int(line.split()[0]) for line in counted] == [24, 24, *[12] * 6, 8, 8, 8, 0]
    header, rest = compat(*arguments, "binary").out.split(b"\n", 1)
    assert header == b"12 4"
    for word, *values in map(bytes.split, lines):
        found, rest = rest.split(b" ", 1)
        assert found == word
        assert struct.unpack("4f", rest[:16]) == pytest.approx(list(map(float, values)), rel=1e-5)
        rest = rest[16:]
    assert rest == b""


def test_a_minimum_above_every_word(compat):
    assert "--min-count 13: the commonest occurs 12" in compat.fail(
        "clustercat", "--in", BASE, "--min-count", 13
    )
