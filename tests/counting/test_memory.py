"""--memory: spilling gives the same counts, and what cannot fit is refused."""

import re
import subprocess
import sys
import tempfile
from collections import Counter

import numpy as np
import pytest
from helpers import (
    BASE,
    ROOT,
    fail,
    named_bigrams,
    peak_megabytes,
    planted_text,
    succeed,
    write_text,
)
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.core.paging import is_mapped
from wordkin.counting import inputs as text
from wordkin.counting import spilling, tally
from wordkin.counting.bigrams import Bigrams


@given(st.lists(st.dictionaries(st.integers(0, 40), st.integers(1, 2**40)), min_size=1, max_size=6))
def test_runs_are_summed(tables):
    runs = [Bigrams(*np.array(sorted(each.items()), np.int64).reshape(-1, 2).T.copy()) for each in tables]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spilling, "PIECE", 3)
        total = spilling.write_run(spilling.merge_runs([spilling.write_run(run.pieces(4)) for run in runs]))
    assert list(zip(*total, strict=True)) == sorted(sum(map(Counter, tables), Counter()).items())


@pytest.fixture
def tiny_memory(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 1)
    monkeypatch.setattr(tally, "_LEAST_BACKLOG", 100)
    monkeypatch.setattr(tally, "_BYTES_PER_BIGRAM", 1 << 60)
    monkeypatch.setattr(tally, "_MOST_RUNS", 4)


@pytest.mark.parametrize("options", [{}, {"min_count": 5}, {"tokenize": True, "lowercase": True}])
def test_spilled_counts_are_the_same(tmp_path, request, options):
    sentences = [[f"{word}.X" for word in sentence] for sentence in planted_text(20, 30, 400)]
    expected = wordkin.count(sentences, **options)
    request.getfixturevalue("tiny_memory")
    wordkin.count(sentences[:100]).save(tmp_path / "part")
    found = wordkin.count([tmp_path / "part", write_text(tmp_path / "rest", sentences[100:])], **options)
    assert is_mapped(found.bigrams.pairs)
    assert (found.words, named_bigrams(found)) == (expected.words, named_bigrams(expected))
    assert wordkin.cluster(found, 5, effort="fast") == wordkin.cluster(expected, 5, effort="fast")


@pytest.mark.usefixtures("tiny_memory")
def test_nowhere_to_spill(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(wordkin.OutputError, match="Set TMPDIR"):
        wordkin.count(planted_text(20, 30, 100))


def test_the_limit_is_kept(tmp_path):
    # All are five bytes long, so the array's memory is the text.
    words = np.array([f"{number:04x} " for number in range(50_000)] + ["    \n"] * 2000, "S")
    np.random.default_rng(0).choice(words, 10_000_000).tofile(path := tmp_path / "text")
    free, limited = tmp_path / "free", tmp_path / "limited"
    options = "--threads", 2, "--quiet", "-o"
    assert peak_megabytes("count", path, *options, free) > 350
    assert peak_megabytes("count", path, "--memory", "350M", *options, limited) < 350
    assert limited.read_bytes() == free.read_bytes()
    assert peak_megabytes("count", free, limited, "--memory", "350M", *options, tmp_path / "sum") < 350


def test_refusals_give_a_size_that_is_enough(tmp_path):
    message = fail("count", BASE, "-o", tmp_path / "counts", "--memory", "50M")
    needed = re.search(r"needs ([\d,]+) MB of memory, but --memory is 50 MB", message)[1].replace(",", "")
    succeed("count", BASE, "-o", tmp_path / "counts", "--memory", f"{int(needed) + 1} MB")
    assert "20,000 classes needs 6,550 MB" in fail(
        "cluster", tmp_path / "missing", "-c", 20_000, "--memory", "1GiB"
    )
    options = tmp_path / "missing", "-c", 5000, "--memory", "600M"
    assert "A tree over 5,000 classes needs 800 MB" in fail("cluster", *options, "--format", "paths")
    assert "5,000 classes needs 908 MB" in fail("cluster", *options, "--method", "agglomerative")
    assert "such as 500M" in fail("cluster", BASE, "--memory", "lots")


def test_clustering_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr("wordkin.clustering.memory_estimates._BYTES_PER_WORD", 10**9)
    with pytest.raises(wordkin.InputError, match=r"distinct bigrams into 4 classes needs 9,151 MB"):
        wordkin.cluster(BASE, 4, memory="1G")


def test_synthetic_text_is_seeded_and_keeps_growing():
    def generate(tokens, seed):
        return subprocess.check_output(
            [sys.executable, ROOT / "benchmarks/synthetic.py", str(tokens), f"--seed={seed}"]
        )

    words = generate(400_000, 0).split()
    assert len(words) == 400_000
    assert generate(400_000, 0).split() == words != generate(400_000, 1).split()
    assert len(set(words)) > 1.8 * len(set(words[:100_000]))
