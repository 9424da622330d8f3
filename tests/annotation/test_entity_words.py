"""An annotator learns entities in its own words, however their file is split."""

import re
from functools import cache

import pytest
from annotators import TREEBANK, TREES
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.annotation.entity_words import in_segmenters_words
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.reading import LabelledTokens
from wordkin.text.columns import Sentences

CHINESE = [
    "我们 喜欢 北京 。",
    "他们 喜欢 上海 。",
    "北京 喜欢 我们 。",
    "上海 看见 他们 。",
    "我们 看见 上海 。",
] * 4


@cache
def chinese_segmenter():
    return wordkin.train_annotator([line.split() for line in CHINESE])._pipeline.segmenter


@pytest.fixture(scope="module")
def english_segmenter(tmp_path_factory):
    (path := tmp_path_factory.mktemp("entity_words") / "treebank").write_text(TREEBANK)
    return wordkin.train_annotator(path)._pipeline.segmenter


def resplit(sentences, labels, segmenter):
    document = wordkin.Document(sentences, entity=labels)
    tokens = Tokens(Sentences(document.starts, [document.columns["form"]]))
    data = in_segmenters_words(LabelledTokens("data", tokens, document.columns["entity"]), segmenter)
    return data.tokens.sentences.split(data.words.tolist()), data.tokens.sentences.split(data.labels.tolist())


@pytest.mark.parametrize(
    ("labels", "words", "expected"),
    [
        ("O O O O B-LOC I-LOC O", "我们 喜欢 北京 。", "O O B-LOC O"),
        ("O O O O I-LOC I-LOC O", "我们 喜欢 北京 。", "O O I-LOC O"),
        ("O O O O B-LOC E-LOC O", "我们 喜欢 北京 。", "O O S-LOC O"),
        ("O O O O LOC-B LOC-I O", "我们 喜欢 北京 。", "O O LOC-B O"),
        ("B-X M-X M-X M-X M-X E-X O", "我们 喜欢 北京 。", "B-X M-X E-X O"),
        ("_ _ O _ B-LOC I-LOC O", "我们 喜 欢 北京 。", "_ O _ B-LOC O"),
        ("O B-PER O O B-LOC B-LOC O", "我 们 喜欢 北 京 。", "O B-PER O B-LOC B-LOC O"),
    ],
)
def test_characters_are_joined_into_words_within_entities(labels, words, expected):
    found = resplit([list("我们喜欢北京。")], [labels.split()], chinese_segmenter())
    assert found == ([words.split()], [expected.split()])


def test_multiword_tokens_are_expanded(english_segmenter):
    sentences, labels = (
        [["New", "York", "sees", "du", "dog", "."]],
        [["B-LOC", "E-LOC", "O", "S-X", "O", "O"]],
    )
    assert resplit(sentences, labels, english_segmenter) == (
        [["New York", "sees", "de", "le", "dog", "."]],
        [["S-LOC", "O", "B-X", "E-X", "O", "O"]],
    )


def labelled_characters(words, labels):
    """Give each visible character its type of entity, and whether an entity starts with it."""
    characters, previous = [], "O"
    for word, label in zip(words, labels, strict=True):
        opens = label[0] == "B" or (label[0] == "I" and label[1:] != previous[1:])
        for place, character in enumerate(re.sub(r"[\s\u200b]", "", word)):
            characters.append((character, label[2:] or label, opens and place == 0))
        previous = label
    return characters


words = st.text("我们喜欢北京。a1 \u2028\u200b", min_size=1, max_size=4)
rows = st.tuples(words, st.sampled_from(["O", "O", "B-X", "I-X", "I-Y", "_"]))


@given(st.lists(st.lists(rows, min_size=1, max_size=8), min_size=1, max_size=4))
def test_every_character_keeps_its_sentence_and_its_entity(sentences):
    given_words, given_labels = ([[row[n] for row in each] for each in sentences] for n in (0, 1))
    found = resplit(given_words, given_labels, chinese_segmenter())
    assert list(map(labelled_characters, *found)) == list(map(labelled_characters, given_words, given_labels))


def test_entities_that_are_labelled_by_character_are_found(file):
    label_of = {"北": "B-LOC", "京": "I-LOC", "上": "B-LOC", "海": "I-LOC"}
    rows = ["".join(f"{c}\t{label_of.get(c, 'O')}\n" for c in line.replace(" ", "")) for line in CHINESE]
    annotator = wordkin.train_annotator([line.split() for line in CHINESE], entities=file("\n".join(rows)))
    assert [entity.text for entity in annotator("他们看见北京。上海喜欢我们。").entities] == ["北京", "上海"]


def test_features_that_prediction_would_lack_are_refused():
    with pytest.raises(wordkin.InputError, match="no features"):
        wordkin.train_annotator(TREES, entities=[[(("Ann", {"listed": True}), "B-PER")]])


def test_entities_are_learned_with_the_apostrophes_of_the_treebank(file, tmp_path):
    for name, apostrophe in ("straight", "'"), ("curly", "’"):
        names = file(f"O{apostrophe}Hara\tB-PER\nnaps\tO\n\nRex\tO\nnaps\tO\n")
        wordkin.train_annotator(TREES, entities=names).save(tmp_path / name)
    assert (tmp_path / "straight").read_bytes() == (tmp_path / "curly").read_bytes()
