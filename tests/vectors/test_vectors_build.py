"""Building vectors, against counts and weights worked out the slow way."""

import json
import math
import resource
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from helpers import BASE, MESSY, fail, planted_text, run, small_texts, succeed, write_text
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.counting import inputs as text_module


def slow_table(sentences, window, sides, contexts, min_count=1):
    """The words, and the counts of their contexts in the columns that the manual describes."""
    frequency = Counter(word for sentence in sentences for word in sentence)
    words = sorted((w for w in frequency if frequency[w] >= min_count), key=lambda w: (-frequency[w], w))
    columns = [*words[:contexts], "OTHER", "BOUNDARY"]
    table = np.zeros((len(words), 2, len(columns)))
    for sentence in sentences:
        padded = ["BOUNDARY", *sentence, "BOUNDARY"]
        for i, word in enumerate(padded):
            for j, neighbour in enumerate(padded):
                if word in words and 0 < abs(i - j) <= window:
                    column = columns.index(neighbour if neighbour in columns else "OTHER")
                    table[words.index(word), int(j > i), column] += 1
    return words, table.reshape(len(words), -1) if sides else table.sum(axis=1)


def slow_ppmi(table):
    def cell(w, c):
        return max(0, math.log(table[w, c] * table.sum() / table[w].sum() / table[:, c].sum()))

    return np.array([[cell(w, c) if n else 0 for c, n in enumerate(row)] for w, row in enumerate(table)])


WEIGHTS = {"raw": np.copy, "sqrt": np.sqrt, "ppmi": slow_ppmi}


@given(small_texts, st.integers(1, 9), st.booleans(), st.integers(1, 9), st.sampled_from(sorted(WEIGHTS)))
def test_weights_equal_the_slow_ones(sentences, window, sides, contexts, weight):
    words, table = slow_table(sentences, window, sides, contexts)
    vectors = wordkin.build_vectors(
        sentences, window=window, sides=sides, contexts=contexts, weight=weight, dimensions=0
    )
    assert list(vectors) == words
    np.testing.assert_allclose(vectors.matrix, WEIGHTS[weight](table), rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("window", [1, 3, 12])
def test_windows_span_chunks_and_see_tokenized_and_rare_words(window, tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.core.reading._BLOCK_CHARACTERS", 7)
    monkeypatch.setattr(text_module, "CHUNK_BYTES", 5)
    (tmp_path / "text").write_text("The cat, (the dog)\n\n\nand THE fox, the cat\nyak\nthe dog, the end")
    lines = ["the cat , ( the dog )", "and the fox , the cat", "yak", "the dog , the end"]
    words, table = slow_table([line.split() for line in lines], window, True, 3, min_count=2)
    settings = {"min_count": 2, "lowercase": True, "tokenize": True}
    vectors = wordkin.build_vectors(
        tmp_path / "text", window=window, contexts=3, weight="raw", dimensions=0, **settings
    )
    assert (list(vectors), vectors.matrix.tolist()) == (words, table.tolist())


@pytest.mark.parametrize(("weight", "dimensions"), [("sqrt", 6), ("ppmi", 6), ("raw", 200)])
def test_cosines_equal_those_of_an_exact_svd(weight, dimensions):
    sentences = planted_text(6, 5, 300)
    table = WEIGHTS[weight](slow_table(sentences, 1, True, 1000)[1])
    u, s, _ = np.linalg.svd(table / np.sqrt(table.sum(axis=0) + 50), full_matrices=False)
    exact = (u * s)[:, :dimensions]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    built = wordkin.build_vectors(sentences, weight=weight, dimensions=dimensions).matrix
    assert built.shape == (30, dimensions)
    np.testing.assert_allclose(built @ built.T, exact @ exact.T, atol=1e-3)


@pytest.mark.parametrize("name", ["one_word", "one_type", "one_per_line"])
@pytest.mark.parametrize("weight", WEIGHTS)
def test_texts_with_next_to_nothing_in_them(name, weight, caplog):
    assert wordkin.build_vectors(MESSY / f"{name}.txt", weight=weight, window=2).dimensions == 50
    assert ("No two words are adjacent" in caplog.text) == (name != "one_type")


def test_counts_stand_in_for_text_only_where_bigrams_suffice(tmp_path):
    wordkin.count(BASE).save(tmp_path / "counts")
    assert wordkin.build_vectors(tmp_path / "counts") == wordkin.build_vectors(BASE)
    for text in tmp_path / "counts", [tmp_path / "counts", BASE], [BASE, wordkin.count(BASE)]:
        with pytest.raises(wordkin.InputError, match=r"counts: counts hold only adjacent words.*`window=1`"):
            wordkin.build_vectors(text, window=2)


def test_a_pipe_and_any_threads_give_the_same_bytes(tmp_path):
    text = write_text(tmp_path / "text", planted_text(40, 40, 3000))
    options = "--window", 3, "--format", "binary"
    first = succeed("vectors", "build", text, *options, "--threads", 1, env={"OPENBLAS_NUM_THREADS": "1"})
    second = succeed("vectors", "build", "-", *options, "--threads", 3, stdin=text.read_bytes())
    assert first.stdout == second.stdout
    assert first.stdout.startswith(f"{len(wordkin.count(text).words)} 50\n".encode())


def test_sentences_may_come_from_a_generator():
    sentences = (line.split() for line in BASE.read_text().splitlines())
    assert wordkin.build_vectors(sentences, window=2) == wordkin.build_vectors(BASE, window=2)


def test_no_room_for_the_copy_of_a_pipe():
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    line = fail("vectors", "build", "-", "--window", 2, stdin=BASE.read_bytes(), preexec_fn=small_files)
    assert "set TMPDIR" in line


@pytest.mark.parametrize(
    ("option", "value"),
    [("window", 0), ("window", 101), ("contexts", 0), ("weight", "tfidf")]
    + [("dimensions", value) for value in (-1, 1, 1001, 2.5)],
)
def test_bad_options_are_refused_before_the_text_is_read(option, value):
    with pytest.raises(wordkin.InputError, match=f"^`{option}` "):
        wordkin.build_vectors("no-such-file", **{option: value})


def test_too_large_a_result_is_refused():
    with pytest.raises(wordkin.InputError, match=r"about 7.2 GB of memory, and the limit is 4 GB"):
        wordkin.build_vectors([list(map(str, range(30_000)))], contexts=30_000, dimensions=0)


def test_build_and_near_from_the_command_line(tmp_path):
    built = succeed("vectors", "build", BASE, "-d", 8, "-o", tmp_path / "v.bin.gz", "--json")
    assert json.loads(built.stdout).items() >= {"dimensions": 8, "words": 9, "tokens": 96}.items()
    piped = succeed(
        "vectors", "near", "-", "cat", "a", "--top", 2, stdin=(tmp_path / "v.bin.gz").read_bytes()
    )
    assert piped.stdout.startswith(b"cat\tdog\t1.0000\ncat\tfox\t1.0000\na\tthe\t1.0000\na\t")
    as_json = succeed("vectors", "near", tmp_path / "v.bin.gz", "eats", "--top", 1, "--json")
    assert json.loads(as_json.stdout) == {"eats": {"naps": pytest.approx(1)}}
    assert fail("vectors", "near", tmp_path / "v.bin.gz", "cat", "Dog").endswith("list 'Dog'. Try 'dog'.")
    assert "also an input" in fail("vectors", "build", tmp_path / "v.bin.gz", "-o", tmp_path / "v.bin.gz")
    assert "needs -o FILE" in fail("vectors", "build", BASE, "--json")


@pytest.mark.parametrize(("flags", "columns"), [([], 22), (["--sides"], 22), (["--no-sides"], 11)])
def test_both_flags_for_sides(flags, columns):
    assert succeed("vectors", "build", BASE, "-d", 0, *flags).stdout.startswith(b"9 %d\n" % columns)


def test_the_commands_name_flags_in_their_errors():
    assert fail("vectors", "build", BASE, "-d", 1).startswith("wordkin: --dimensions must be from 2 to 1,000")
    refused = run("vectors", "near", "no-such-file", "cat", "--top", 0)
    assert (refused.returncode, "--top" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("cli.vectors", {"numpy"}),
        ("vectors.vector_reader", {"wordkin.kernels", "scipy"}),
        ("clustering.cluster", {"scipy.sparse", "scipy.cluster", "sklearn"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(module, unwanted):
    code = f"import sys, wordkin.{module}; print(*sys.modules)"
    assert not unwanted & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
