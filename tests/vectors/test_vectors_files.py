"""Vector files, ours and others', whole and damaged; and `WordVectors` itself."""

import gzip
import math
import pickle
import re
import struct

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import BASE, CASES, ROOT
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import wordkin
from wordkin import InputError, WordVectors

PAIR = WordVectors(["cat", "café"], [[1, -2.5], [0.125, 4]])

spellings = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f"), min_size=1, max_size=5)


@st.composite
def any_vectors(draw, numbers):
    words = draw(st.lists(spellings | st.sampled_from(["1", "nan", "\ufeffa"]), min_size=1, unique=True))
    return WordVectors(
        words, draw(arrays(np.float32, (len(words), draw(st.integers(2, 6))), elements=numbers))
    )


def binary(header, *rows, end=b"\n"):
    return header + b"".join(word + b" " + struct.pack("<2f", *numbers) + end for word, *numbers in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return wordkin.read_vectors(tmp_path / "file", **options)

    return read


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.xz"])
@given(vectors=any_vectors(st.floats(width=32, allow_nan=False, allow_infinity=False)))
def test_saved_vectors_come_back_exactly(vectors, name, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / name
    vectors.save(path)
    back = wordkin.read_vectors(path)
    assert (back.words, back.matrix.tobytes()) == (vectors.words, vectors.matrix.tobytes())


def test_floats_whose_bytes_are_letters(tmp_path):
    (tmp_path / "v.bin").write_bytes(b"1 2\ncat abcdefgh\n")
    assert wordkin.read_vectors(tmp_path / "v.bin")["cat"].tobytes() == b"abcdefgh"


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_gensim_reads_ours_and_we_read_gensims(name, tmp_path):
    words = ["a\xa0b", "猫", "</s>", "long" * 5000, *map(str, range(400))]
    ours = WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 1500)))
    ours.save(tmp_path / name)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "v.bin")
    assert WordVectors(theirs.index_to_key, theirs.vectors) == ours
    theirs.save_word2vec_format(tmp_path / name, binary=name == "v.bin")
    assert wordkin.read_vectors(tmp_path / name) == ours


@pytest.mark.parametrize("name", ["vectors-v1.txt", "vectors-v1.bin"])
def test_files_of_earlier_releases_open(name):
    vectors = wordkin.load(ROOT / "tests" / "data" / "formats" / name)
    assert vectors.words == ("a", "eats", "here", "naps", "now", "the", "cat", "dog", "fox")
    assert vectors.near("cat", 2) == [("dog", pytest.approx(1)), ("fox", pytest.approx(1))]


def test_a_class_file_that_starts_with_a_number_is_still_loaded_as_one(tmp_path):
    (tmp_path / "classes").write_text("2 1\ncat 0\ndog 0\n")
    assert wordkin.load(tmp_path / "classes") == {"2": 1, "cat": 0, "dog": 0}


@pytest.mark.parametrize(
    "content",
    [
        "cat 1 -2.5\ncafé .125 4e0\n",
        "2 2\ncat 1 -2.5 \ncafé 0.125 4 \n",
        "\ufeff2 2\r\n\r\ncat\t1\t-2.5\r\ncafé  0.125  +4\r\n\r\n",
        "2 2\rcat 1 -2.5\rcafé 0.125 4\r",
        gzip.compress("cat 1 -2.5\ncafé 0.125 4\n".encode(), mtime=0),
        binary(b"2 2\n", (b"cat", 1, -2.5), ("café".encode(), 0.125, 4)),
        binary(b"2 2\n", (b"cat", 1, -2.5), ("café".encode(), 0.125, 4), end=b""),
    ],
)
def test_layouts(content, read, caplog):
    assert read(content) == PAIR
    assert caplog.text == ""


def test_floats_whose_bytes_look_like_text(read):
    vectors = read(b"2 2\ncat 1\n 2 \n\n\xbfdog \n\n\n\n    ")
    assert vectors.matrix.astype("<f4").tobytes() == b"1\n 2 \n\n\xbf\n\n\n\n    "


def test_other_encodings_must_be_named(read):
    as_binary = binary(b"2 2\n", (b"cat", 1, -2.5), (b"caf\xe9", 0.125, 4))
    for content, where in (b"2 2\ncat 1 -2.5\ncaf\xe9 0.125 4\n", "file:3"), (as_binary, "binary row 2"):
        with pytest.raises(InputError, match=f"{where}: this is not valid utf-8.*`encoding`"):
            read(content)
        with pytest.raises(InputError, match="not a text encoding"):
            read(content, encoding="klingon")
        assert read(content, encoding="latin-1") == PAIR
    assert read("cat 1 -2.5\ncafé 0.125 4\n".encode("utf-16"), encoding="utf-16") == PAIR


@pytest.mark.parametrize(
    ("name", "words", "where"),
    [("cut-word.bin", ("сова", "мышь"), ": binary row 2"), ("space-token.vec", ("owl", "bat"), ":3")],
)
def test_a_row_with_no_usable_word_is_skipped_and_counted(name, words, where, caplog):
    vectors = wordkin.load(CASES / name)
    assert vectors == WordVectors(words, [[1, 0.1], [0.9, 0.2]])
    assert re.search(f"{name}{where}: .* Skipped 1 such row", caplog.text)


@pytest.mark.parametrize("word", [b" ", b"\t", b"\n", b"", "яя".encode()[:-1], b"a" * 97 + b"\xe4\xb8"])
def test_such_a_row_may_come_first_in_any_layout(word, read, caplog):
    rows = (word, 0.5, 0.5), (b"cat", 1, -2.5), ("café".encode(), 0.125, 4)
    text = b"".join(b"%s %g %g\n" % row for row in rows)
    for content in text, b"3 2\n" + text, binary(b"3 2\n", *rows), binary(b"3 2\n", *rows, end=b""):
        assert read(content) == PAIR
    assert caplog.text.count("Skipped 1 such row") == 4


def test_a_file_that_stops_inside_its_last_number_is_refused(read):
    content = "the" + " -0.125" * 11 + "\ncat" + " 0.375" * 11
    assert read(content)["cat"][-1] == 0.375
    with pytest.raises(wordkin.InputError, match="file:2: the file stops inside a number"):
        read(content[:-1])
    assert read(content[:-2] + "\n")["cat"][-1] == pytest.approx(0.3)


def test_odd_and_repeated_words(read, caplog, tmp_path):
    vectors = read("the 1 2\n. . . 3 4\nat\xa0home 5 6\nthe 7 8\n\x85 9 0\n1990 1 1\nthe 0 0")
    assert vectors == {"the": [1, 2], ". . .": [3, 4], "at\xa0home": [5, 6], "\x85": [9, 0], "1990": [1, 1]}
    assert re.search(r"file:4: 'the' is listed again.* leaves out 2 rows", caplog.text)
    assert "file:7: no line end follows" in caplog.text
    with pytest.raises(wordkin.OutputError, match=r"cannot hold the word '\. \. \.'"):
        vectors.save(tmp_path / "copy")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "file: expected a header or a vector, found nothing"),
        ("cat\t3\ndog\t3\n", "file:1: expected a header or a vector"),
        ("the cat naps\n", "file:1: 'cat' is not a number"),
        ("0.5 1 2\n-1.25e-01 1 2\n", "file: its rows have numbers but no words"),
        ("a 1 2\nb 1 nan\n", "file:2: the vector of 'b' holds NaN"),
        ("a 1 2\nb 1 -1e39\n", "file:2: the vector of 'b' holds NaN, an infinity or a number too large"),
        ("a 1 2\n\nb 1\n", "file:3: expected 2 numbers after 'b', found 1"),
        ("a 1 2\nb 1 2 3\n", "file:2: expected 2 numbers after 'b', found 3"),
        ("a 1 2\nb 1,5 2,5 3,5 4\n", "file:2: '3,5' is not a number"),
        ("1 3\na 1 2\n", "file:2: expected 3 numbers after 'a', found 2"),
        ("1 2\na 1 x\n", "file:2: 'x' is not a number"),
        ("3 2\na 1 2\nb 1 2\n", "file:1: the header promises 3 vectors, but the file ends after 2"),
        ("1 2\na 1 2\nb 1 2\n", "file:3: the header promises 1 vector, and this is one more"),
        ("999999999 999999\n", "file:1: the header promises 999,999,999 vectors, but the file ends after 0"),
        ("0 2\n", "file:1: the header promises 0 vectors of 2 numbers, but"),
        ("1 -2\na 1 2\n", "file:1: the header promises 1 vector of -2 numbers, but"),
        (b"1 99999999999999999999\na \0\0\0\0", "file:1: the header promises 1 vector of 99,999"),
        (binary(b"1 2\n", (b"a", 1, math.inf)), "file: binary row 1: the vector of 'a' holds NaN"),
        (binary(b"2 1\n", (b"a", 1, 2), (b"b", 1, 2)), "file: binary row 2: expected a word here"),
        (b"PK\3\4 an archive", "file: this is not a word2vec or GloVe file"),
        (pickle.dumps({"a": [1, 2]}), "file: this is not a word2vec or GloVe file"),
    ],
)
def test_faults_are_named_with_their_place(content, message, read):
    with pytest.raises(InputError, match=re.escape(message)):
        read(content)


def test_a_binary_file_cut_anywhere_is_refused(read):
    whole = binary(b"2 2\n", (b"cat", 1, -2.5), (b"dog", 0.125, 4), end=b"")
    for size in range(len(whole)):
        with pytest.raises(InputError):
            read(whole[:size])


@given(any_vectors(st.sampled_from([-3, -1, 0, 1, 2, 2.0**120, 2.0**-120])), st.integers(1, 5))
def test_near_gives_the_highest_cosines(vectors, top):
    def cosine(first, second):
        a, b = vectors[first].tolist(), vectors[second].tolist()
        return sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b) or 1)

    word, *others = vectors
    if not vectors[word].any():
        with pytest.raises(InputError, match="all zeros"):
            vectors.near(word)
        return
    best = sorted((cosine(word, other) for other in others), reverse=True)[:top]
    nearest = vectors.near(word, top)
    assert [similarity for _, similarity in nearest] == pytest.approx(best)
    assert [cosine(word, other) for other, _ in nearest] == pytest.approx(best)
    assert len(dict(nearest).keys() - {word}) == len(best)


def test_vectors_are_read_only_even_after_pickling():
    vectors = pickle.loads(pickle.dumps(wordkin.build_vectors(BASE)))
    for numbers in vectors["cat"], vectors.matrix:
        with pytest.raises(ValueError, match="read-only"):
            numbers[0] = 1
    assert vectors != PAIR
    assert vectors != WordVectors(vectors, -vectors.matrix)


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (["a", "b"], [[1, 2]], "each of 2 words"),
        (["a"], [1], "found shape"),
        (["a", "b"], [[1], [1, 2]], "rows of numbers"),
        (["a", "a"], [[1], [2]], "distinct strings"),
        (["a", 7], [[1], [2]], "word 1 is 7"),
        (["a", "b"], [[1], [math.nan]], "'b' holds NaN"),
        (["a", "b"], [[1e300], [1]], "'a' holds NaN or an infinity"),
    ],
)
def test_vectors_made_by_hand_are_checked(words, matrix, message):
    with pytest.raises(InputError, match=message):
        WordVectors(words, matrix)


def test_bad_options_are_named_as_parameters(tmp_path):
    with pytest.raises(InputError, match=r"^`top` must be a whole number, 1 or more"):
        PAIR.near("cat", top=0)
    with pytest.raises(InputError, match=r"^`format` must be one of text, binary"):
        PAIR.save(tmp_path / "vectors", "glove")
