"""Phrase tables, against their definition."""

import math
import tempfile
from collections import Counter, defaultdict
from itertools import combinations, product
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.alignment import phrase_buckets, phrase_counts, phrase_spans
from wordkin.alignment.phrase_text import _decimals


def spans_of(words, longest):
    return [range(a, b) for a, b in combinations(range(len(words) + 1), 2) if b - a <= longest]


def lexical_weight(pairs, alignments, phrases, links):
    """Compute lex(second phrase | first phrase)."""
    met = []
    for (source, target), own in zip(pairs, alignments, strict=True):
        met += [(source[i], target[j]) for i, j in own]
        met += [(word, None) for i, word in enumerate(source) if i not in [link[0] for link in own]]
        met += [(None, word) for j, word in enumerate(target) if j not in [link[1] for link in own]]
    source, target = (phrase.split() for phrase in phrases)
    totals = Counter(word for word, _ in met)
    return math.prod(
        mean(
            met.count((each, word)) / totals[each]
            for each in [source[i] for i, k in links if k == j] or [None]
        )
        for j, word in enumerate(target)
    )


def turned(links):
    return [(j, i) for i, j in links]


def table_by_definition(pairs, alignments, longest):
    found, sources, targets = defaultdict(Counter), Counter(), Counter()
    for (source, target), links in zip(pairs, alignments, strict=True):
        for ours, theirs in product(spans_of(source, longest), spans_of(target, longest)):
            inside = sorted((i - ours[0], j - theirs[0]) for i, j in links if i in ours)
            if inside and all((i in ours) == (j in theirs) for i, j in links):
                phrases = " ".join(source[i] for i in ours), " ".join(target[j] for j in theirs)
                found[phrases][tuple(inside)] += 1
                sources[phrases[0]] += 1
                targets[phrases[1]] += 1
    backwards = [pair[::-1] for pair in pairs], list(map(turned, alignments))
    for (source, target), ways in sorted(found.items()):
        links, count = max(sorted(ways), key=ways.get), ways.total()
        scores = (
            count / targets[target],
            lexical_weight(*backwards, (target, source), turned(links)),
            count / sources[source],
            lexical_weight(pairs, alignments, (source, target), links),
        )
        yield source, target, pytest.approx(scores), links, (targets[target], sources[source], count)


@st.composite
def linked_pairs(draw):
    source = draw(st.lists(st.sampled_from(["a", "a|"]), min_size=1, max_size=5))
    target = draw(st.lists(st.sampled_from(["é", "x"]), min_size=1, max_size=5))
    cells = list(product(range(len(source)), range(len(target))))
    return (source, target), draw(st.sets(st.sampled_from(cells), max_size=5))


@given(st.lists(linked_pairs(), min_size=1, max_size=6), st.integers(1, 6), st.booleans())
def test_a_table_is_as_defined_in_memory_and_on_disk(tmp_path_factory, rows, longest, is_cramped):
    pairs, links = zip(*rows, strict=True)
    path = tmp_path_factory.getbasetemp() / "phrase-table"
    with pytest.MonkeyPatch.context() as patch:
        if is_cramped:
            patch.setattr(phrase_buckets, "_MOST_BYTES_IN_MEMORY", 1)
            patch.setattr(phrase_buckets, "_KEY_BITS", 11)
            patch.setattr(phrase_counts, "_SPANS_PER_BUCKET", 8)
            patch.setattr(phrase_counts, "_ROWS_PER_PIECE", 3)
            patch.setattr(phrase_spans, "_TOKENS_PER_BATCH", 4)
        table = list(wordkin.phrase_table(pairs, links, max_length=longest))
        assert wordkin.write_phrase_table(pairs, links, path, max_length=longest) == len(table)
    assert table == list(table_by_definition(pairs, links, longest))
    assert path.read_text("utf-8").splitlines() == list(map(str, table))


def test_tiny_weights_and_long_phrases_are_written_as_python_would(tmp_path):
    pairs = [([f"s{i}" for i in range(30)], [f"t{i}" for i in range(30)])]
    links = [[(0, 0), (14, 15), (29, 29)]]
    wordkin.write_phrase_table(pairs, links, tmp_path / "table", max_length=20)
    lines = (tmp_path / "table").read_text().splitlines()
    assert lines == list(map(str, wordkin.phrase_table(pairs, links, max_length=20)))
    assert any("e-28" in line for line in lines)


def test_rounding_at_ties_and_at_powers_of_ten():
    values = [k / n for n in (1024, 5120, 2_000_000) for k in range(1, 1025)] + [0.9999996, 0.001, 1e-160]
    rounded = [f"{d / 1e5:.5f}e{e:+03}" for d, e in zip(*_decimals(np.array(values)), strict=True)]
    assert rounded == [f"{value:.5e}" for value in values]


def test_nothing_to_extract():
    assert list(wordkin.phrase_table([], [])) == list(wordkin.phrase_table([(["a"], [])], [[]])) == []


def test_no_room_for_temporary_files(monkeypatch, tmp_path):
    monkeypatch.setattr(phrase_buckets, "_MOST_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(wordkin.WordkinError, match="Set TMPDIR"):
        wordkin.write_phrase_table([(["a"], ["x"])], [[(0, 0)]], tmp_path / "table")
    assert not list(tmp_path.iterdir())


def test_the_table_replaces_no_input(file):
    bitext, links = file("a ||| x\n", "bitext"), file("0-0\n", "links")
    for path in bitext, links:
        with pytest.raises(wordkin.WordkinError, match="input"):
            wordkin.write_phrase_table(bitext, links, path)
