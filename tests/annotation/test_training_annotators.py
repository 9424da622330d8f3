"""Training an annotator: which stages it gets, and what is refused."""

import threading

import pytest
from annotators import EXAMPLES, NAMES, STORY, TREEBANK, TREES, text_of_conllu
from helpers import ROOT, fail, succeed
from sealing import contents
from treebanks import blanked

import wordkin

LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL = range(2, 8)
CHINESE = ["我们 喜欢 猫 。", "他们 喜欢 狗 。", "猫 喜欢 我们 。", "狗 看见 他们 。", "我们 看见 狗 。"] * 4


@pytest.mark.parametrize(
    ("lacking", "columns"),
    [
        ([], "lemma upos xpos feats head relation"),
        ([LEMMA, XPOS], "upos feats head relation"),
        ([HEAD, DEPREL], "lemma upos xpos feats"),
        ([UPOS, XPOS, FEATS], "lemma head relation"),
        ([LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL], ""),
    ],
)
def test_a_stage_whose_column_is_lacking_is_left_out(lacking, columns, file, tmp_path):
    wordkin.train_annotator(file(blanked(TREEBANK, *lacking))).save(tmp_path / "model")
    annotator = wordkin.load(tmp_path / "model")
    assert annotator.columns == tuple(columns.split())
    assert annotator("Ann naps.").names == ("form", *columns.split())
    assert (annotator.evaluate(TREES).las is None) == (HEAD in lacking)


def test_segmented_text_trains_a_tokenizer(file, tmp_path):
    segmented, model = file("\n".join(CHINESE)), tmp_path / "model"
    succeed("annotate", "train", segmented, "-o", model)
    found = succeed(
        "tokenize", "--tokenizer", model, stdin="他们看见猫。狗喜欢我们。".encode()
    ).stdout.decode()
    assert found == "他们 看见 猫 。\n狗 喜欢 我们 。\n"
    assert wordkin.load(model).evaluate(segmented).words == 100
    wordkin.train_annotator([line.split() for line in CHINESE]).save(tmp_path / "of_lists")
    assert (tmp_path / "of_lists").read_bytes() == model.read_bytes()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wrapped_chinese_has_the_words_of_the_unwrapped(line_end, file, tmp_path):
    annotator = wordkin.train_annotator([line.split() for line in CHINESE])
    text = "他们看见猫。狗喜欢我们。"
    for width in 1, 2, 3, 5:
        wrapped = line_end.join(text[start : start + width] for start in range(0, len(text), width))
        document = annotator(wrapped)
        assert (document.text, document.to_lists()) == (wrapped, annotator(text).to_lists())
        spelled = [wrapped[word.start : word.end] for word in document.words]
        assert [each.replace(line_end, "") for each in spelled] == [word.form for word in document.words]
        assert spelled == list(map(str.strip, spelled))
        annotator.predict(file(wrapped), tmp_path / "output")
        assert text_of_conllu((tmp_path / "output").read_text()) == wrapped
    assert annotator(f"我{line_end}们", line_is_sentence=True).to_lists() == [["我"], ["们"]]
    assert annotator(f"我{line_end}\u200b{line_end}们").to_lists() == [["我"], ["们"]]
    assert annotator(f"New{line_end}York").word_count == 2


def test_files_of_several_kinds_are_used_together(file):
    tagged, words = file("Cats/NOUN nap/VERB ./PUNCT\n" * 3, "tagged"), file("Dogs nap .\n" * 30, "words")
    annotator = wordkin.train_annotator([words, TREES, tagged, file("", "empty")])
    assert annotator("Ann naps.").to_lists("relation") == [["nsubj", "root", "punct"]]


@pytest.mark.parametrize(("learned", "written"), ["'’", "’'"])
def test_any_apostrophe_is_read_as_the_treebanks(learned, written, file):
    annotator = wordkin.train_annotator(file(TREEBANK.replace("'", learned)))
    words = annotator(f"Ann doesn{written}t see ca\u00adt.").words
    assert (words[2].form, words[2].lemma) == (f"n{written}t", "not")
    assert (words[4].form, words[4].lemma) == ("ca\u00adt", "cat")


def test_one_sentence_is_enough():
    document = wordkin.Document([["Ann", "naps"], []], upos=[["PROPN", "VERB"], []], head=[[2, 0], []])
    assert wordkin.train_annotator(document)("Ann naps").to_lists("head") == [[2, 0]]


def test_threads_change_nothing_and_classes_are_stored_once(tmp_path):
    callers = set()
    options = {"entities": NAMES, "unlabeled": [STORY, EXAMPLES / "animals.txt"]}
    for threads in 1, 3:
        annotator = wordkin.train_annotator(
            TREES, threads=threads, progress=lambda _: callers.add(threading.get_ident()), **options
        )
        annotator.save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()
    assert callers == {threading.get_ident()}
    arrays, _ = contents(tmp_path / "1")
    lists = {key: array.tobytes().split() for key, array in arrays.items() if key.endswith("class_words")}
    assert [key for key, words in lists.items() if b"Monday" in words] == ["classes.class_words"]
    loaded = wordkin.load(tmp_path / "1")
    assert loaded(STORY.read_text()) == annotator(STORY.read_text())
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "1").read_bytes()


def test_classes_are_of_the_words_that_the_segmenter_finds(file):
    annotator = wordkin.train_annotator(
        file(TREEBANK), unlabeled=file("New York sees du dog. Ann doesn't sing.\n" * 9, "raw")
    )
    words = annotator._pipeline.lexicon.arrays()["class_words"].tobytes().decode().splitlines()
    assert {"New York", "de", "n't", "."} <= set(words)


def test_a_faulty_tree_is_skipped_but_not_scored(file, caplog):
    faulty = file(TREEBANK.replace("\t3\tnsubj", "\t1\tnsubj", 1))
    annotator = wordkin.train_annotator(faulty)
    assert "file:3: this word's heads lead back to it" in caplog.text
    with pytest.raises(wordkin.InputError, match="file:3"):
        annotator.evaluate(faulty)


def test_refusals_advise_no_option_that_annotators_lack(file):
    ragged = file("word\tupos\nAnn\tPROPN\nnaps\tVERB\tx\n", "ragged")
    for treebank, entities, advice in [
        (EXAMPLES / "film-reviews.tsv", None, "each line. Give CoNLL-U, segmented text"),
        (ragged, None, "like the other rows, found .* Give CoNLL-U"),
        (TREES, TREES, "SpaceAfter. Give `entities` a table"),
    ]:
        with pytest.raises(wordkin.InputError, match=advice) as refusal:
            wordkin.train_annotator(treebank, entities=entities)
        assert "column`" not in str(refusal.value)


def test_refusals(file, tmp_path):
    def refusal(*arguments):
        return fail("annotate", "train", *arguments, "-o", tmp_path / "model")

    assert "raw text as --unlabeled" in refusal(STORY)
    assert "no words in it" in refusal(file(""))
    assert "without its text" in refusal(file(blanked(TREEBANK, 1, LEMMA)))
    assert "do not mark entities" in refusal(TREES, "--entities", file("Ann\tPROPN\nnaps\tVERB\n"))
    assert "no key 'NER'" in refusal(TREES, "--entities", TREES)
    assert "this is CoNLL-U" in refusal(TREES, "--unlabeled", TREES)
    assert "Leave out --unlabeled" in refusal(file("Dogs nap .\nCats sing a song .\n"), "--unlabeled", STORY)
    assert not (tmp_path / "model").exists()


def test_entities_that_go_unused_are_mentioned(caplog):
    names = ROOT / "docs" / "examples" / "names.tsv"
    assert "entity" in wordkin.train_annotator(names, entities=names).columns
    assert "not learned" not in caplog.text
    assert "entity" not in wordkin.train_annotator(names).columns
    assert "give that file as `entities` too" in caplog.text
