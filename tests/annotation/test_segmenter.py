"""The segmenter, on made-up treebanks that it can learn exactly."""

import itertools
import pickle
import random
from unicodedata import category, normalize

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import wordkin
from wordkin.annotation.segmentation import tokens
from wordkin.annotation.segmentation.dictionary_training import Statistic, commonest_outcome, count_statistics
from wordkin.annotation.segmentation.model import segmenter_from
from wordkin.annotation.segmentation.segmented_text import treebank_of_segmented_text
from wordkin.annotation.segmentation.training import fit_segmenter
from wordkin.core.archive import Archive, Format, read_model_file, write_archive

FORMAT = Format("segmenter", 2)
NAMES = ["Ann", "Bob", "Zoé", "Eve", "Dr. Max", "Dr. Ann", "Kim", "Léa"]
NOUNS = ["cats", "tea", "ice_cream", "cafés", "hot_dogs", "well-water", "l' eau", "3.5 pies"]
CHINESE = [["我们", "他", "学生"], ["喜欢", "看", "学习"], ["北京", "书", "中文", "图书馆"], ["。"]]


def made_up_sentence(rng):
    """Give tokens, each as its form and its words, with an underscore for a space inside a word."""
    name, noun = rng.choice(NAMES), rng.choice(NOUNS)
    shapes = [
        f"{name} likes {noun} .",
        f"{name}'s=@+'s friend talks du=de+le {noun} , too !",
        f"{name} wants du {noun} .",
        f'{name} said " we like {noun} . "',
    ]
    for item in rng.choice(shapes).split():
        form, _, words = item.replace("_", " ").partition("=")
        yield form, words.replace("@", form[:-2]).split("+") if words else [form]


def made_up_treebank(count):
    rng, lines = random.Random(0), []
    for _ in range(count):
        sentence, place = list(made_up_sentence(rng)), 1
        for number, (form, words) in enumerate(sentence):
            following = sentence[number + 1][0] if number + 1 < len(sentence) else ""
            touches = following in (".", ",", "!") or form == "l'" or '"' in (form, following)
            is_outer = following == "" or form == "said"
            misc = "SpaceAfter=No" if touches and not is_outer else "_"
            if len(words) > 1:
                lines.append([f"{place}-{place + len(words) - 1}", form, *"_" * 7, misc])
            for word in words:
                lines.append([str(place), word, *"_" * 7, misc if len(words) == 1 else "_"])
                place += 1
        lines.append([])
    return "".join("\t".join(line) + "\n" for line in lines)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("segmenter")


@pytest.fixture(scope="module")
def treebank(folder):
    (folder / "train.conllu").write_text(made_up_treebank(200), encoding="utf-8")
    return wordkin.read_document(folder / "train.conllu")


@pytest.fixture(scope="module")
def spaced(treebank):
    return fit_segmenter(treebank, seed=0)


@pytest.fixture(scope="module")
def unspaced():
    sentences = list(itertools.product(*CHINESE)) * 2
    random.Random(0).shuffle(sentences)
    return fit_segmenter(treebank_of_segmented_text(wordkin.Document(sentences)), seed=0)


def split(segmenter, text, **options):
    return " // ".join(map("|".join, segmenter.segment(text, **options).to_lists()))


def test_it_gives_its_own_treebank_back(spaced, treebank):
    found = spaced.segment(treebank.text)
    assert found.to_lists() == treebank.to_lists()
    assert found.located.offsets.tolist() == treebank.located.offsets.tolist()
    assert [each.tokens for each in found.sentences] == [each.tokens for each in treebank.sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Kim likes l’eau. Eve likes tea.", "Dr.|Kim|likes|l’|eau|. // Eve|likes|tea|."),
        ("Joe's friend talks du tea, too!", "Joe|'s|friend|talks|de|le|tea|,|too|!"),
        ("Ann wants du tea.", "Ann|wants|du|tea|."),
        ("Ann said « we like tea. » Bob likes tea.", "Ann|said|«|we|like|tea|.|» // Bob|likes|tea|."),
        ("Ann likes\r\nice \n cream.", "Ann|likes|ice cream|."),
        ("Ann likes ice\xa0cream.", "Ann|likes|ice\xa0cream|."),
        ("Ann likes ice\tcream.", "Ann|likes|ice|cream|."),
        ("\ufeffAnn likes ice\r\n \r\ncream", "Ann|likes|ice // cream"),
        ("Ann likes 1,000.25 pies.", "Ann|likes|1,000.25|pies|."),
        ("Ann likes https://a.org/b_(c)?d=e's.", "Ann|likes|https://a.org/b_(c)?d=e's|."),
        ("Ann likes (www.a.org), zoé.b@c.org.", "Ann|likes|(|www.a.org|)|,|zoé.b@c.org|."),
        ("Ann likes👩🏽‍🔬🇫🇷🇩🇪❤️tea.", "Ann|likes|👩🏽‍🔬|🇫🇷|🇩🇪|❤️|tea|."),
        ("Ann likes हिन्दी.", "Ann|likes|हिन्दी|."),
    ],
)
def test_new_text(spaced, text, expected):
    assert split(spaced, text) == expected


def test_each_line_can_be_a_sentence(spaced):
    document = spaced.segment("Ann likes tea. Bob likes ice\r\ncream\n\ntoo", line_is_sentence=True)
    assert [each.text for each in document.sentences] == ["Ann likes tea. Bob likes ice", "cream", "too"]
    assert [each.comments for each in document.sentences] == [("# newpar",), (), ("# newpar",)]


def test_a_script_without_spaces(unspaced):
    assert split(unspaced, "他喜欢图书馆。我们学习中文。") == "他|喜欢|图书馆|。 // 我们|学习|中文|。"
    assert split(unspaced, "“他看书。”他看\n中文。") == "“|他|看|书|。|” // 他|看|中文|。"
    assert split(unspaced, "他看https://a.cn/b中文。") == "他|看|https://a.cn/b|中文|。"


@pytest.mark.parametrize("seed", range(6))
def test_four_sentences_show_that_a_gap_ends_no_sentence(seed):
    lines = "我们 喜欢 猫 。", "他们 看见 狗 。", "狗 喜欢 他们 。", "猫 看见 我们 。"
    treebank = treebank_of_segmented_text(wordkin.Document(list(map(str.split, lines))))
    segmenter, expected = fit_segmenter(treebank, seed=seed), "他们|喜欢|猫|。 // 狗|看见|我们|。"
    for gap in "\n", " \n", "\r\n  ", " ":
        assert split(segmenter, f"他们{gap}喜欢猫。{gap}狗看见{gap}我们。") == expected


def test_segmented_text_keeps_only_the_spaces_that_raw_text_has():
    mixed = wordkin.Document([["他们", "喜欢", "New", "York", "的", "图书馆", "。"], [], ["3", "本", "书"]])
    assert treebank_of_segmented_text(mixed).text == "他们喜欢New York的图书馆。3本书"
    assert treebank_of_segmented_text(wordkin.Document([["Hi", "Ann", "!"]])).text == "Hi Ann !"


def test_words_alone_teach_it_punctuation_and_clitics():
    names, verbs = ["Ann", "Bob", "Eve", "Kim"], ["does", "is", "did", "was"]
    pairs = list(itertools.product(names, verbs)) * 3
    sentences = [[name, verb, "n't", ",", "too", "."] for name, verb in pairs]
    text = " ".join(f"{name} {verb}n't , too ." for name, verb in pairs)
    segmenter = fit_segmenter(wordkin.Document(sentences, text=text), seed=0)
    (sentence,) = segmenter.segment("Bob hasn't, too.").sentences
    assert sentence.tokens == ["Bob", "has", "n't", ",", "too", "."]


@pytest.mark.parametrize("sentences", [[["a"]], [["."], ["."]], [[], ["a b", "\u200b", "\u0301"]]])
def test_the_smallest_treebanks(sentences):
    segmenter = segmenter_from(archive_of(fit_segmenter(wordkin.Document(sentences), seed=0)))
    assert "".join(word.form for word in segmenter.segment("Hi, you").words).replace(" ", "") == "Hi,you"


def test_bad_input_is_refused(spaced):
    with pytest.raises(wordkin.InputError, match="no words"):
        fit_segmenter(wordkin.Document([[]]), seed=0)
    with pytest.raises(wordkin.InputError, match="surrogate at offset 1"):
        spaced.segment("a\udc80")


PIECES = [
    *(
        "Ann",
        "Zoé's",
        "talks du",
        "ice",
        "cream",
        "l'",
        "我们",
        "书",
        "。",
        "한글",
        "İ",
        "ß",
        "\u0958",
        "≠",
        "Ω",
    ),
    *(".", '"', "(", "3", ",", "www.a.b", "a@b.c", "👩", "🇫", "\u200d", "\u0301", "\u0323", "\u1161"),
    *(" ", " ", " ", "\n", "\r\n", "\n\n", "\t", "\xa0", "\u2000", "\u200b", "\u2028", "\0"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=25).map("".join)


@given(TEXTS, st.booleans())
@example("", False)
@example("Zoe\u0301's friend talks du ice\r\n\tcream, too! ", False)
def test_no_character_is_lost(spaced, unspaced, folder, text, line_is_sentence):
    for segmenter in spaced, unspaced:
        document, end = segmenter.segment(text, line_is_sentence=line_is_sentence), 0
        assert document.text == text
        for start, stop in sorted({(word.start, word.end) for word in document.words}):
            assert end <= start < stop
            assert all(category(each) in ("Zs", "Zl", "Zp", "Cc", "Cf") for each in text[end:start])
            assert not (start == end > 0 and category(text[start]).startswith("M"))
            end = stop
        assert not any(map(str.isprintable, text[end:].replace(" ", "")))
        for word in document.words:
            assert word.form.splitlines() == [word.form.strip().replace("\t", "")]
            form, written = word.form.split(), text[word.start : word.end].split()
            is_unwrapped = segmenter is unspaced and "".join(form) == "".join(written)
            assert form == written or is_unwrapped or word.form in ("de", "le")
        if document.word_count:
            wordkin.write_document(document, folder / "out.conllu")
            again = wordkin.read_document(folder / "out.conllu")
            assert (again.text, again.to_lists()) == (text, document.to_lists())


@given(TEXTS)
def test_both_normal_forms_give_the_same_words(spaced, unspaced, text):
    for segmenter in spaced, unspaced:
        assert normalize("NFC", split(segmenter, normalize("NFD", text))) == split(
            segmenter, normalize("NFC", text)
        )


@given(TEXTS, TEXTS)
def test_paragraphs_do_not_affect_each_other(spaced, unspaced, first, second):
    for segmenter in spaced, unspaced:
        apart = segmenter.segment(first).to_lists() + segmenter.segment(second).to_lists()
        assert segmenter.segment(f"{first}\n\n{second}").to_lists() == apart


def test_a_long_paragraph_is_split_as_its_parts_are(unspaced):
    assert unspaced.segment("他喜欢图书馆。" * 3000).to_lists() == [["他", "喜欢", "图书馆", "。"]] * 3000


def archive_of(segmenter):
    return Archive("model", FORMAT, *segmenter.contents())


def test_the_same_seed_gives_the_same_bytes_and_copies_work(spaced, treebank, folder):
    for name, segmenter in ("first", spaced), ("second", fit_segmenter(treebank, seed=0)):
        write_archive(folder / name, FORMAT, *segmenter.contents())
    assert (folder / "first").read_bytes() == (folder / "second").read_bytes()
    for copy in segmenter_from(read_model_file(folder / "first", FORMAT)), pickle.loads(pickle.dumps(spaced)):
        assert copy.segment(treebank.text) == spaced.segment(treebank.text)
        assert np.array_equal(copy.tokens.emissions.weights, spaced.tokens.emissions.weights)


def test_damaged_arrays_are_refused(spaced):
    archive = archive_of(spaced)
    for name, array in archive.arrays.items():
        broken = array.astype(np.float64) if name.endswith("inner_contexts") else array[1:]
        with pytest.raises(wordkin.InputError, match="damaged"):
            segmenter_from(archive._replace(arrays=archive.arrays | {name: broken}))


@pytest.mark.parametrize(
    ("part", "changes"),
    [
        ("multiwords", {"rules": [["", "a", "", "b\tc d", False]]}),
        ("multiwords", {"rules": [["", "a", "", "b ", False]]}),
        ("multiwords", {"rules": [3]}),
        ("sentences", {"classifier": {"templates": ["colour[1]"]}}),
        ("sentences", {"may_touch": 9}),
    ],
)
def test_damaged_settings_are_refused(spaced, part, changes):
    archive = archive_of(spaced)
    archive.settings[part].update(changes)
    with pytest.raises(wordkin.InputError, match="damaged"):
        segmenter_from(archive)


def test_a_fold_sees_only_what_the_others_have_shown():
    keys, folds = np.array([7, 7, 7, 8], np.uint64), np.array([0, 0, 1, 1])
    dictionary = count_statistics(keys, folds, [Statistic(np.array([2, 2, 4, 0]), commonest_outcome)])
    assert dictionary.whole.look_up(keys).ravel().tolist() == [3, 3, 3, 1]
    assert dictionary.held_out(folds)(keys).ravel().tolist() == [5, 5, 3, 0]


@given(st.lists(st.lists(st.booleans(), min_size=4, max_size=4), min_size=1, max_size=8))
def test_longest_matches_agree_with_a_list_of_all_matches(is_known):
    size, matches = len(is_known), np.zeros((len(is_known), 3), np.uint32)
    tokens._longest_matches(np.array(is_known), matches)
    spans = [range(u, u + n + 1) for u in range(size) for n in range(4) if is_known[u][n] and u + n < size]
    for unit in range(size):
        kinds = [[unit == span[0], unit == span[-1], unit in span[1:]] for span in spans]
        lengths = np.array(kinds, int).reshape(-1, 3) * np.array(list(map(len, spans)), int)[:, None]
        assert matches[unit].tolist() == lengths.max(axis=0, initial=0).tolist()
