"""Annotating strings and files: nothing of the input is lost, and how it is cut up changes nothing."""

import json
import pickle
import re
import subprocess
import sys
from unicodedata import normalize

import pytest
from annotators import STORY, TREEBANK, small_annotator, text_of_conllu, validate
from helpers import fail, succeed
from hypothesis import example, given
from hypothesis import strategies as st
from treebanks import KEPT, blanked

import wordkin
from wordkin.formats import raw_text
from wordkin.text.document_text import is_blank

WORDS = ["Ann", "naps", ".", "doesn't", "du", "New", "York", "e\u0301", "猫", "#", "_", "|", "\\s", "😀", "1"]
GAPS = [
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\t",
    "\u00a0",
    "\ufeff",
    "\u200b",
    "\u2028",
    "\x85",
    "\0",
    "\f",
]
texts = st.lists(st.sampled_from(WORDS + GAPS) | st.characters(codec="utf-8"), max_size=30).map("".join)
MESSY_TEXT = (
    "\ufeff  Ann doesn't\r\nsing.  New\nYork sees du\u00a0dog.\tBob naps.\r\n\r\n\r\n# a|b \\n _ doesn't"
)


@pytest.fixture(scope="module")
def annotator():
    return small_annotator()


@pytest.fixture(scope="module")
def model(annotator, tmp_path_factory):
    annotator.save(path := tmp_path_factory.mktemp("annotator") / "model")
    return path


@pytest.fixture(scope="module")
def predict(annotator, tmp_path_factory):
    """Annotate a file for each text, and return what is written."""
    folder = tmp_path_factory.mktemp("texts")

    def run(*texts, **options):
        paths = [folder / f"{number}.txt" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        annotator.predict(paths, run.output, **options)
        return run.output.read_bytes().decode()

    run.output = folder / "output"
    return run


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(raw_text, "PIECE_CHARACTERS", 200)
    monkeypatch.setattr(raw_text, "_WINDOW_CHARACTERS", 100)


def objects(json_lines):
    return list(map(json.loads, json_lines.splitlines()))


@given(texts, st.booleans())
@example(MESSY_TEXT, False)
@example("New\nYork sees du dog. ", False)
def test_the_text_is_rebuilt_exactly(annotator, predict, text, line_is_sentence):
    options = {"input_format": "text", "line_is_sentence": line_is_sentence}
    document = annotator(text, line_is_sentence=line_is_sentence)
    paragraphs = objects(predict(text, format="json", **options))
    assert document.text == "".join(paragraph["text"] for paragraph in paragraphs) == text
    found = [
        (word["form"], paragraph["offset"] + word["start"], paragraph["offset"] + word["end"])
        for paragraph in paragraphs
        for sentence in paragraph["sentences"]
        for word in sentence["words"]
    ]
    assert found == [(word.form, word.start, word.end) for word in document.words]
    if document.word_count:
        assert text_of_conllu(predict(text, **options)) == text
        read = wordkin.read_document(predict.output)
        assert (read.text, read.located.offsets.tolist()) == (text, document.located.offsets.tolist())
        wordkin.write_document(document, predict.output)
        assert wordkin.read_document(predict.output).text == text
    else:
        assert is_blank(text)


@given(st.lists(texts, max_size=4))
def test_a_text_gets_the_same_result_in_a_batch(annotator, several):
    assert annotator.predict(several) == list(map(annotator, several))


def test_the_output_is_valid(predict):
    several = MESSY_TEXT, "", "Ann naps.", "du", STORY.read_text(), "Bob sings. "
    conllu = predict(*several, as_is=True)
    assert text_of_conllu(conllu) == "".join(several)
    assert conllu.count("# newdoc id = ") == 5
    assert "# text = New York sees du\u00a0dog.\n" in conllu
    validate(predict.output)


def test_prose_and_conllu_share_no_sentence_id(predict):
    given = "# sent_id = 2\n# text = Ann\n1\tAnn" + "\t_" * 8 + "\n\n"
    prose = "Ann naps. Bob sings. "
    for files, ids in ((given, prose), "2 3 4"), ((prose, given, prose), "1 2 2-2 3 4"), (("", given), "2"):
        assert re.findall("sent_id = (.*)", predict(*files)) == ids.split()


def test_remembering_words_changes_nothing(annotator, monkeypatch):
    sentences = [sentence.text for sentence in annotator(STORY.read_text() + " Zebras graze.").sentences]
    afresh = [pickle.loads(pickle.dumps(annotator))(sentence) for sentence in sentences]
    monkeypatch.setattr("wordkin.core.caching._MOST_ENTRIES", 6)
    copy = pickle.loads(pickle.dumps(annotator))
    assert list(map(copy, sentences * 2)) == afresh * 2
    assert len(copy._pipeline.lemmatizer._cache._values) <= 6


def test_junk_is_parsed_in_short_pieces(annotator):
    words = annotator("the dog naps " * 400, line_is_sentence=True).words
    (root,) = (word.id for word in words if word.head == 0)
    assert all((word.head - 1) // 50 == (word.id - 1) // 50 for word in words if word.head not in (0, root))


def test_entities_have_offsets(predict):
    _, second = objects(predict("The cat naps.\n\nBob lives in Oslo.\n", format="json"))
    assert second["offset"] == 15
    assert second["entities"] == [
        {"type": "PER", "text": "Bob", "start": 0, "end": 3},
        {"type": "LOC", "text": "Oslo", "start": 13, "end": 17},
    ]


def test_a_line_is_a_sentence_only_if_asked(annotator):
    text = "The dog\nnaps. Ann sings."
    assert [each.text for each in annotator(text).sentences] == ["The dog\nnaps.", "Ann sings."]
    assert [each.text for each in annotator(text, line_is_sentence=True).sentences] == text.split("\n")


def test_accents_may_be_composed_or_not(annotator):
    first, second = (annotator(normalize(form, "Zoë sees the café.")) for form in ("NFC", "NFD"))
    assert [first.to_lists(name) for name in annotator.columns] == list(
        map(second.to_lists, annotator.columns)
    )


@pytest.mark.parametrize("gap", [" ", "\n\n", "\r\n", "\r\n \r\n  ", "\r\r"])
def test_cutting_a_long_text_changes_no_sentence(annotator, predict, gap, request):
    text = gap.join(["The dog sees a bird.", "Ann doesn't sing.", "Bob lives in Oslo."] * 30)
    whole, conllu = annotator(text), predict(text)
    request.getfixturevalue("small_pieces")
    assert len(list(raw_text.pieces_of([text], annotator.segment))) > 5
    assert annotator(text) == whole
    for threads in 1, 3:
        assert predict(text, threads=threads).replace("SpacesAfter=\\s|", "") == conllu


@pytest.mark.parametrize(
    "text",
    [
        "word " * 300,
        "x" * 900,
        " " * 700 + "Ann naps." + "\n" * 700,
        "Ann.\n\n" + "\u200b" * 500,
        "猫。" * 400,
    ],
)
def test_a_text_with_no_good_cut_is_kept_whole(predict, small_pieces, text):
    assert text_of_conllu(predict(text)) == text
    assert "".join(each["text"] for each in objects(predict(text, format="json"))) == text


def test_a_very_long_sentence_gets_one_tree_and_a_warning(predict, caplog):
    assert predict("the dog naps " * 100, line_is_sentence=True).count("\t0\troot") == 1
    assert "1 sentence had over 250 words" in caplog.text


def test_a_long_document_is_annotated_in_parts(annotator, monkeypatch):
    words = annotator.segment(STORY.read_text() * 5)
    whole = annotator.annotate(words)
    monkeypatch.setattr("wordkin.annotation.trained._WORDS_AT_ONCE", 20)
    assert annotator.annotate(words) == whole


def test_small_files_go_through_the_stages_together(annotator, predict, monkeypatch):
    stage, calls = type(annotator._pipeline.parser), []
    annotate = stage.annotate
    monkeypatch.setattr(stage, "annotate", lambda *arguments: calls.append(1) or annotate(*arguments))
    found = objects(predict(*["Ann naps.", KEPT, "The dog sings."] * 20, format="json"))
    assert [each["text"] for each in found] == ["Ann naps.", "thecat sees a dog", "The dog sings."] * 20
    assert len(calls) == 1


def test_conllu_keeps_what_it_has_and_gets_the_rest(predict):
    def without_entities(conllu):
        return re.sub(r"\|NER=.*", "", conllu).replace("NER=O", "_").replace("NER=B-PER", "_")

    given = KEPT.replace("\t3\tobj", "\t2\tnmod")
    filled = without_entities(predict(given.replace("\n", "\r\n")))
    assert blanked(filled, 2, 5, 9) == blanked(given, 2, 5, 9)
    assert "1\tthe\tle\t" in filled
    assert "3\tsees\tsee\t" in filled
    assert "Gloss=x" in filled
    for columns in [7], [6, 7], [2, 3, 4, 5, 6, 7]:
        filled = predict(blanked(TREEBANK, *columns))
        assert blanked(filled, 2, 4, 5, 7, 9) == blanked(TREEBANK, 2, 4, 5, 7, 9)
        assert filled.count("\tnsubj\t") == TREEBANK.count("\tnsubj\t")
    assert predict(filled) == filled
    assert predict("# only a comment\n", input_format="conllu") == "# only a comment\n"


def test_output_is_known_as_conllu_however_long_its_first_sentence(predict):
    text = "я" * 40_000 + " naps"
    output = predict(text)
    assert wordkin.read_document(predict.output).text == text
    assert predict(output) == output


def test_given_entities_stay(annotator):
    given = wordkin.Document([["Ann", "naps"], ["Ann", "naps"]], entity=[["B-CAT", None], [None, None]])
    first, second = annotator.annotate(given).to_lists("entity")
    assert (first, second[0]) == (["B-CAT", None], "B-PER")


def test_conllu_plus_keeps_its_columns_in_every_block(predict, monkeypatch):
    monkeypatch.setattr("wordkin.formats.file_parts.PIECE_CHARACTERS", 10)
    predict("# global.columns = ID FORM MINE\n" + "1\tAnn\tx\n2\tnaps\ty\n\n" * 8000)
    document = wordkin.read_document(predict.output)
    assert document.to_lists("mine") == [["x", "y"]] * 8000
    assert document.to_lists("head") == [[2, 0]] * 8000


def test_conllu_plus_is_joined_only_to_the_same_columns(predict):
    plus = "# global.columns = ID FORM MINE\n1\tAnn\tx\n2\tnaps\ty\n\n"
    for mixed in (plus, "Ann naps."), ("Ann naps.", plus), (plus, KEPT):
        with pytest.raises(wordkin.InputError, match=r"1\.txt: its rows would have other columns"):
            predict(*mixed)
    assert len(objects(predict(plus, "Ann naps.", format="json"))) == 2
    predict("", plus, plus)
    assert wordkin.read_document(predict.output).to_lists("mine") == [["x", "y"]] * 2


def test_part_of_a_tree_is_refused(annotator, predict):
    with pytest.raises(wordkin.InputError, match=r"0\.txt:5: this word's head .* Or empty it"):
        predict(KEPT.replace("\t3\tnsubj", "\t_\tnsubj"))
    with pytest.raises(wordkin.InputError, match="sentence 1, word 1"):
        annotator.annotate(wordkin.Document([["Ann", "naps"]], head=[[2, 1]]))


def test_the_command_reads_standard_input(model, predict, tmp_path):
    assert succeed("annotate", "predict", model, stdin=MESSY_TEXT.encode()).stdout.decode() == predict(
        MESSY_TEXT
    )
    succeed("annotate", "predict", model, STORY, "-o", tmp_path / "story.jsonl")
    assert [each["file"] for each in objects((tmp_path / "story.jsonl").read_text())] == [str(STORY)] * 2


def test_input_that_is_not_prose_is_refused(model, file):
    assert "this is JSON" in fail("annotate", "predict", model, file('{"text": "Ann naps."}\n'))
    assert "a table in CSV" in fail("annotate", "predict", model, file("id,text\n1,Ann naps.\n"))
    assert "--encoding" in fail("annotate", "predict", model, file(b"caf\xe9"))
    assert "binary file" in fail("annotate", "predict", model, model)
    assert "this is not an annotator" in fail("annotate", "predict", STORY, model)


def test_wrong_arguments_in_python(annotator):
    for call, message in [
        (lambda: annotator(["Ann", "naps"]), "no string"),
        (lambda: annotator.predict(["Ann", None]), "text 2"),
        (lambda: annotator.predict(["Ann", "\ud800"]), "text 2 has a lone surrogate"),
        (lambda: annotator.predict(wordkin.Document()), "list of texts"),
        (lambda: annotator.predict(["Ann"], format="json"), "`format` is for files"),
        (lambda: annotator.annotate("Ann naps."), "Expected a Document"),
    ]:
        with pytest.raises(wordkin.InputError, match=message):
            call()


def test_tokenize_writes_a_sentence_on_each_line(annotator, model, file, tmp_path):
    text = b"New\nYork sees du dog. Ann doesn't sing.\n"
    by_model = b"New_York sees de le dog .\nAnn does n't sing .\n"
    assert succeed("tokenize", stdin=text).stdout == b"New York sees du dog .\nAnn doesn't sing .\n"
    assert succeed("tokenize", "--line-is-sentence", stdin=text).stdout.count(b"\n") == 2
    assert succeed("tokenize", "--tokenizer", model, stdin=text).stdout == by_model
    assert wordkin.tokenize([file(text)] * 2, tmp_path / "output", tokenizer=annotator) == 22
    assert (tmp_path / "output").read_bytes() == by_model * 2
    assert succeed("tokenize").stdout == b""


def test_tokenize_refusals(model, file):
    chinese = file("我们今天下午在图书馆看书。他们明天早上去北京开会。\n")
    assert "with --tokenizer" in fail("tokenize", chinese)
    assert succeed("tokenize", chinese, "--as-is").stdout
    assert "this is CoNLL-U" in fail("tokenize", file(KEPT))
    assert "also an input" in fail("tokenize", STORY, "--tokenizer", model, "-o", model)


def test_the_rules_need_no_compiled_code(tmp_path):
    program = (
        "import sys, wordkin; wordkin.tokenize(*sys.argv[1:]); assert 'wordkin.kernels' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, STORY, tmp_path / "output"], check=True)
