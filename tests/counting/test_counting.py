import bz2
import gzip
import lzma
import random
import tracemalloc

import numpy as np
import pytest
from helpers import BASE, named_bigrams, planted_text, small_texts, write_text
from hypothesis import given
from hypothesis import strategies as st
from oracles import count_bigrams, split_text

import wordkin
from wordkin.core import reading
from wordkin.counting import bigrams, tally
from wordkin.counting import inputs as text
from wordkin.text.tokenizing import split_punctuation
from wordkin.text.vocabulary import Vocabulary

PIECES = ["a", "b", "É", "語", "Σ", ",", "'", "1", "x" * 15, "\xa0", "\x1c", "\x85", "\u2028"]
awkward_text = st.lists(st.sampled_from([*PIECES, *"    \t\f\v\n\n\r", "\r\n"]), max_size=120).map("".join)


@given(awkward_text, st.integers(1, 40), st.integers(1, 3), st.booleans(), st.booleans())
def test_counts_match_the_definition_wherever_the_text_is_cut(
    tmp_path_factory, content, size, threads, lowercase, tokenize
):
    path = tmp_path_factory.mktemp("text") / "text"
    path.write_bytes(data := f"{content} a".encode())
    sentences = split_text(data)
    if tokenize:
        sentences = [[part for word in words for part in split_punctuation(word)] for words in sentences]
    if lowercase:
        sentences = [[word.lower() for word in words] for words in sentences]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "_BLOCK_CHARACTERS", size)
        patch.setattr(text, "CHUNK_BYTES", size)
        for module, name in (tally, "_LEAST_BACKLOG"), (tally, "PIECE"), (bigrams, "PIECE"):
            patch.setattr(module, name, 3)
        counts = wordkin.count(path, lowercase=lowercase, tokenize=tokenize, threads=threads)
    assert named_bigrams(counts) == count_bigrams(sentences)
    assert (np.diff(counts.bigrams.pairs) > 0).all()


@given(small_texts, st.integers(1, 4))
def test_rare_words_become_one_token(sentences, min_count):
    sentences = [*sentences, ["z"] * 4]
    expected = count_bigrams(sentences, min_count)
    distinct = {word for sentence in sentences for word in sentence}
    for source in sentences, wordkin.count(sentences):
        counts = wordkin.count(source, min_count=min_count)
        assert named_bigrams(counts) == expected
        assert counts.rare_words == len(distinct - set(counts.words))
        assert counts.tokens == sum(map(len, sentences))


def test_words_are_ranked_by_count_then_spelling():
    once = ["a", "a-long-word-of-many-bytes", "abcdefgh1", "abcdefgh2", "b", "é", "語"]
    assert wordkin.count([["z", *once[::-1], "z"]]).words == ("z", *once)


@given(st.lists(st.lists(st.binary(min_size=1, max_size=40)).map(b" ".join), max_size=4))
def test_a_growing_vocabulary_numbers_words_as_a_dict_does(texts):
    vocabulary, numbers = Vocabulary(capacity=1), {}
    for data in texts:
        expected = [numbers.setdefault(word, len(numbers) + 1) for word in data.split()]
        assert [number for number in vocabulary.encode(data) if number] == expected
    assert vocabulary.as_text().split() == list(numbers)


def test_words_with_the_same_hash_stay_apart():
    def scramble(bits):
        product = (bits ^ bits >> 29) * 0x9E3779B97F4A7C15 % 2**64
        return product ^ product >> 32

    def colliding(start):
        """The second eight bytes cancel what the first did to the hash."""
        return start + scramble(16 ^ int.from_bytes(start, "little")).to_bytes(8, "little")

    first, second = colliding(b"one-word"), colliding(b"another!")
    vocabulary = Vocabulary()
    assert vocabulary.encode(b" ".join([first, second] * 300)).tolist() == [1, 2] * 300
    assert vocabulary._table.keys[1].tolist() == vocabulary._table.keys[2].tolist()


def test_a_text_of_many_chunks_and_words(tmp_path):
    rng = random.Random(0)
    sentences = [[f"w{int(rng.paretovariate(0.1)) % 10**9}" for _ in range(30)] for _ in range(25_000)]
    path, expected = write_text(tmp_path / "text", sentences), count_bigrams(sentences)
    assert path.stat().st_size > 2 * text.CHUNK_BYTES
    first = wordkin.count(path, threads=1)
    assert named_bigrams(first) == expected
    for source, threads in (path, 3), (iter(sentences), 2):
        counts = wordkin.count(source, threads=threads)
        assert counts.words == first.words
        np.testing.assert_array_equal(counts.bigrams, first.bigrams)


def test_a_token_longer_than_a_chunk(tmp_path):
    giant = "x" * (2 * text.CHUNK_BYTES + 1)
    sentences = [["a", giant, "b", giant]]
    assert named_bigrams(wordkin.count(write_text(tmp_path / "text", sentences))) == count_bigrams(sentences)


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_memory_does_not_follow_the_length_of_the_text(tmp_path, monkeypatch, line_end):
    monkeypatch.setattr(text, "CHUNK_BYTES", 1 << 17)
    monkeypatch.setattr(tally, "_LEAST_BACKLOG", 1 << 15)
    copy = line_end.join(map(" ".join, planted_text(30, 30, 4000))) + line_end
    wordkin.count(BASE)

    def peak(copies):
        (tmp_path / "text").write_text(copy * copies)
        tracemalloc.start()
        assert wordkin.count(tmp_path / "text", threads=1).tokens == 40_000 * copies
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100) < 1.2 * peak(10)


def test_files_are_summed_and_do_not_run_together(tmp_path):
    contents = {"a.txt": b"a b", "b.gz": gzip.compress(b"c a\n"), "c.bz2": bz2.compress(b"b"), "empty": b""}
    contents["no-suffix"] = lzma.compress(b"\xef\xbb\xbfa b")
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    counts = wordkin.count(sorted(tmp_path.iterdir()))
    assert named_bigrams(counts) == count_bigrams([["a", "b"], ["c", "a"], ["b"], ["a", "b"]])


@pytest.mark.parametrize(
    ("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)]
)
def test_half_a_compressed_file_is_refused(tmp_path, suffix, compress):
    packed = compress(BASE.read_bytes())
    (path := tmp_path / f"text.{suffix}").write_bytes(packed[: len(packed) // 2])
    with pytest.raises(wordkin.InputError, match=f"text.{suffix}: cannot unpack"):
        wordkin.count(path)


def test_joined_files_lose_their_marks_and_a_stray_nul_stays(tmp_path):
    (path := tmp_path / "text").write_text("a b\r\n\ufeffa a\0 a\ufeffb\n", "utf-8-sig")
    assert wordkin.count(path).words == ("a", "a\0", "a\ufeffb", "b")


def test_a_decoding_error_gives_its_line(tmp_path):
    (path := tmp_path / "text").write_bytes(b"good line\r\n" * 20_000 + b"caf\xe9\n")
    with pytest.raises(wordkin.InputError, match=r"text:20001: .*`encoding`"):
        wordkin.count(path)


def test_utf16_without_a_mark_is_not_taken_for_utf8(tmp_path):
    (path := tmp_path / "text").write_bytes(BASE.read_text().encode("utf-16-le"))
    with pytest.raises(wordkin.InputError, match=r"`encoding`"):
        wordkin.count(path)
    assert wordkin.count(path, encoding="utf-16-le").words == wordkin.count(BASE).words


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        (["the cat naps"], "list of words"),
        ([["a"], "the cat"], "sentence 2 is the string"),
        ([["New York"]], "'New York'"),
        ([["a", ""]], "cannot be empty"),
        ([{"text": "a b"}], "sentence 1 is a dict"),
        ([["a", 1]], "not a list of strings"),
        ([["\ud800"]], "surrogate"),
        ([[], []], "no words"),
        (None, "Expected a text, found 'None'"),
    ],
)
def test_bad_sentences_are_refused(sentences, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.count(sentences)


def test_counts_show_their_size():
    counts = wordkin.count([["a", "b", "a"]], min_count=2)
    assert repr(counts) == "<Counts: 3 tokens in 1 sentence, 1 word, 4 distinct bigrams>"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"min_count": 0}, "^`min_count` must be"), ({"min_count": 99}, "no word reaches `min_count=99`")],
)
def test_errors_name_the_parameter(options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.count(BASE, **options)
