import numpy as np
import pytest
import safetensors.numpy
from helpers import BASE, MESSY, ROOT, named_bigrams
from hypothesis import given
from hypothesis import strategies as st
from oracles import count_bigrams, split_text
from sealing import contents, rewrite

import wordkin

STORED = ROOT / "tests" / "data" / "formats" / "counts-v1.counts"


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_opens_whole(version):
    counts = wordkin.load(STORED.with_name(f"counts-v{version}.counts"))
    assert named_bigrams(counts) == count_bigrams(split_text((MESSY / "rare.txt").read_bytes()), min_count=2)
    assert (counts.summary.min_count, counts.summary.lowercase, counts.summary.tokenize) == (2, True, False)


@pytest.mark.parametrize("name", ["counts", "counts.gz", "counts.zst"])
def test_saved_counts_stand_in_for_the_text(tmp_path, name):
    text = MESSY / "nbsp.txt"
    wordkin.count(text).save(tmp_path / name)
    assert named_bigrams(wordkin.load(tmp_path / name)) == named_bigrams(wordkin.count(text))
    assert wordkin.cluster(tmp_path / name, 3).members == wordkin.cluster(text, 3).members


def test_the_file_does_not_depend_on_the_order_of_lines(tmp_path):
    sentences = split_text(BASE.read_bytes())
    wordkin.count(sentences).save(tmp_path / "forward")
    wordkin.count(sentences[::-1]).save(tmp_path / "backward")
    assert (tmp_path / "forward").read_bytes() == (tmp_path / "backward").read_bytes()


def test_counts_can_be_lowercased_tokenized_and_added_to_text():
    counts = wordkin.count([["The", "cat,", "the", "Cat"]])
    both = wordkin.count([counts, BASE, counts], lowercase=True, tokenize=True)
    expected = [["the", "cat", ",", "the", "cat"]] * 2 + split_text(BASE.read_bytes())
    assert named_bigrams(both) == count_bigrams(expected)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (STORED, {"min_count": 1}, "lack the words under `min_count=2`"),
        (STORED, {"tokenize": True}, "cannot be lowercased, tokenized"),
        ([STORED, BASE], {"lowercase": True}, "added to other input"),
    ],
)
def test_pooled_counts_are_not_passed_off_as_whole(inputs, options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.count(inputs, **options)


def test_inputs_must_agree_on_settings():
    with pytest.raises(wordkin.InputError, match=r"made with .*lowercase"):
        wordkin.count([wordkin.count(BASE, lowercase=True), BASE])


@pytest.mark.parametrize(
    ("header", "message"),
    [({"version": 4}, "Upgrade wordkin"), ({"kind": "oracle"}, "'oracle'"), ({"settings": {}}, "damaged")],
)
def test_another_kind_or_version_is_named(tmp_path, header, message):
    arrays, stored = contents(STORED)
    rewrite(tmp_path / "file", arrays, stored | header)
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.load(tmp_path / "file")


def test_half_a_file_and_a_foreign_one_are_refused(tmp_path):
    (tmp_path / "half").write_bytes(STORED.read_bytes()[:400])
    with pytest.raises(wordkin.InputError, match="cut short"):
        wordkin.cluster(tmp_path / "half")
    safetensors.numpy.save_file({"weights": np.ones(3)}, tmp_path / "foreign")
    with pytest.raises(wordkin.InputError, match="not one of wordkin's"):
        wordkin.cluster(tmp_path / "foreign")


@given(st.sampled_from(["pairs", "counts"]), st.integers(0, 19), st.integers(0, 63))
def test_any_flipped_bit_in_the_bigrams_is_caught(tmp_path_factory, name, place, bit):
    counts, path = wordkin.count(BASE), tmp_path_factory.mktemp("damaged") / "counts"
    getattr(counts.bigrams, name).view(np.uint64)[place] ^= np.uint64(1 << bit)
    counts.save(path)
    with pytest.raises(wordkin.InputError, match="damaged"):
        wordkin.load(path)
