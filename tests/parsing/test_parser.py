"""The parser, through the API and the commands."""

import io
import json
import random
import subprocess
import sys

import pytest
from helpers import SHARED, fail, needs_shared, succeed
from treebanks import CROSSING, KEPT, SHAPES, WORDS, blanked, treebank

import wordkin
from wordkin.core.archive import read_model_file, write_archive
from wordkin.parsing.storage import FORMAT


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parser")
    succeed("parse", "train", "-", "-o", folder / "model", stdin=treebank(SHAPES).encode())
    return folder / "model"


@pytest.fixture
def predict(model, file, tmp_path):
    def predict(content, **options):
        wordkin.load(model).predict(file(content), tmp_path / "out", **options)
        return (tmp_path / "out").read_text()

    return predict


@pytest.mark.parametrize("order", [1, 2])
def test_edges_cross_only_if_the_decoder_lets_them(order, file):
    path = file(treebank([*SHAPES, CROSSING], 90))
    parser = wordkin.train_parser(path, order=order)
    for retag in False, True:
        assert parser.evaluate(path, retag=retag)[:3] == (100, 100, 100)
    assert 70 < wordkin.train_parser(path, order=order, decode="eisner").evaluate(path).uas < 100


def test_the_same_bytes_on_any_number_of_threads(model, file, tmp_path):
    wordkin.train_parser(file(treebank(SHAPES)), threads=1).save(tmp_path / "one")
    assert (tmp_path / "one").read_bytes() == model.read_bytes()


def test_all_that_is_not_predicted_is_kept(predict):
    assert predict(blanked(KEPT, 6, 7)) == KEPT
    mixed = blanked(KEPT, 3, 4, 6, 7) + blanked(KEPT, 6, 7) + blanked(KEPT, 3, 6, 7)
    assert predict(mixed) == blanked(KEPT, 4) + KEPT * 2
    assert "Gloss=x|Confidence=0." in predict(KEPT, confidence=True)


def test_given_tags_are_used_unless_it_retags(model, predict):
    odd = KEPT.replace("\tcat\t_\tNOUN", "\tcat\t_\tPROPN")
    assert ("PROPN" in predict(odd), "PROPN" in predict(odd, retag=True)) == (True, False)
    parser = wordkin.load(model)
    assert [word.head for word in parser.parse(["x", "x", "x"], ["NOUN", "VERB", "ADV"])] == [2, 0, 2]
    assert [word.head for word in parser.parse(["x"] * 5, [tag for tag, _, _ in SHAPES[0]])] == [
        2,
        3,
        0,
        5,
        3,
    ]
    assert [len(words) for words in parser.parse_all([[], ["cat"], []])] == [0, 1, 0]


def test_plain_text_and_drawings(predict):
    rows = [
        "1\tfox\t_\tNOUN\t_\t_\t2\tnsubj:pass",
        "2\tsees\t_\tVERB\t_\t_\t0\troot",
        "3\tnow\t_\tADV\t_\t_\t2\tadvmod",
    ]
    expected = "# sent_id = 1-2\n# text = fox sees now\n" + "".join(f"{row}\t_\t_\n" for row in rows) + "\n"
    assert predict("\nfox sees now\n\n") == expected
    assert predict("fox\nsees\nnow\n").split("\n")[1:] == expected.split("\n")[1:]
    assert predict("the cat sees a dog\n", format="tree").splitlines() == [
        "sees  3 VERB root",
        "├─ cat  2 NOUN nsubj",
        "│  └─ the  1 DET det",
        "└─ dog  5 NOUN obj",
        "   └─ a  4 DET det",
        "",
    ]
    assert predict("") == ""


@pytest.mark.parametrize("length", [1, 250, 251, 1000])
def test_any_sentence_gets_one_tree(length, model):
    words = wordkin.load(model).parse(random.Random(0).choices(["the", "cat", "sees", "zebra"], k=length))
    assert [word.relation == "root" for word in words] == [word.head == 0 for word in words]
    reached = {0}
    while below := {place for place, word in enumerate(words, start=1) if word.head in reached} - reached:
        reached |= below
    assert (len(reached), [word.head for word in words].count(0)) == (length + 1, 1)
    assert all(0 <= word.confidence <= 1 for word in words)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t3\tnsubj\t", "\t1\tnsubj\t", "file:4: this word's heads lead back to it"),
        ("\t3\tobj", "\t6\tobj", "file:9: this word's head is not a number from 0 to 5"),
        ("\t3\tobj", "\tx\tobj", "file:9: this word's head is not a number"),
        ("\t3\tobj", "\t0\tobj", "file:9: this word is a second root"),
        ("\n4\ta", "\n7\ta", "file:8: this word has the ID 7"),
    ],
)
def test_faulty_trees(old, new, message, file, caplog):
    faulty = KEPT.replace(old, new)
    parser = wordkin.train_parser(file(faulty + treebank(SHAPES, 8)), order=1)
    assert message in caplog.text
    assert "Skipping 1 faulty tree of 9" in caplog.text
    for refuse in (
        (lambda: parser.evaluate(file(faulty + KEPT))),
        (lambda: wordkin.train_parser(file(faulty * 6 + KEPT))),
    ):
        with pytest.raises(wordkin.InputError, match=message):
            refuse()


@pytest.mark.parametrize("row", ["\n7\ta", "\n0\ta", "\n\n4\ta"])
def test_heads_are_not_written_beside_wrong_ids(row, predict):
    with pytest.raises(wordkin.InputError, match=r"file:[89]: this word has the ID .* Number each"):
        predict(KEPT.replace("\n4\ta", row))


def test_no_column_is_dropped_unasked(predict):
    verse = "fox sees now\ncat bites here\n\n" * 2
    for text in verse, "fox\tNOUN\nsees\tVERB\n", KEPT.replace("\t_\n", "\t\n").replace("Gloss=x", ""):
        with pytest.raises(wordkin.InputError, match=r"file: its rows have \d columns.*`input_format="):
            predict(text)
    assert predict(verse, input_format="text").count("# text = fox sees now\n") == 2
    assert "# text = fox sees\n" in predict("fox\tNOUN\nsees\tVERB\n", input_format="columns")
    with pytest.raises(wordkin.InputError, match="`input_format` must be"):
        predict(verse, input_format="verse")


def test_lines_of_one_word(predict):
    assert predict("Hello!\nThanks.\n", tokenize=True).count("\n2\t") == 2
    with pytest.raises(wordkin.InputError, match="file:7: expected 1 column"):
        predict("the\ncat\nsees\n" * 2 + "New York\n")


def test_a_tag_that_the_treebank_lacked_is_kept_but_not_trusted(model):
    words = wordkin.load(model).parse(["the", "cat", "sees", "a", "dog"], ["DT", "NN", "VBZ", "DT", "NN"])
    assert [word.tag for word in words] == ["DT", "NN", "VBZ", "DT", "NN"]
    assert [word[2:] for word in words] == [
        word[2:] for word in wordkin.load(model).parse(["the", "cat", "sees", "a", "dog"])
    ]


def test_a_treebank_with_few_tags(file, caplog):
    parser = wordkin.train_parser(file(blanked(treebank(SHAPES), 3) + treebank(SHAPES, 12)))
    assert "UPOS is missing in 40 trees of 52" in caplog.text
    assert parser.evaluate(file(treebank(SHAPES)), retag=True)[:3] == (100, 100, 100)
    with_gaps = (
        treebank(SHAPES)
        .replace("1\tthe\t_\tDET", "1\tthe\t_\t_")
        .replace("2\tsees\t_\tVERB", "2\tsees\t_\t_")
    )
    assert wordkin.train_parser(file(with_gaps)).evaluate(file(treebank(SHAPES)), retag=True).upos == 100


@pytest.mark.parametrize("columns", [(3,), (3, 4)])
def test_a_treebank_without_tags(columns, file, caplog):
    parser = wordkin.train_parser(file(blanked(treebank(SHAPES), *columns)))
    assert "has no UPOS" in caplog.text
    for text in treebank(SHAPES), blanked(treebank(SHAPES), *columns):
        assert parser.evaluate(file(text))[:2] == (100, 100)


def test_a_treebank_without_relations(file, caplog):
    parser = wordkin.train_parser(file(blanked(treebank(SHAPES), 7)))
    assert "has no relations" in caplog.text
    assert [word.relation for word in parser.parse(["cat", "sees", "now"])] == ["dep", "root", "dep"]


@pytest.mark.parametrize(("section", "key"), [("plain", "relations"), ("tagger", "states")])
@pytest.mark.parametrize("label", ["", "a\tb", "a\nb"])
def test_a_model_whose_labels_would_break_the_output(section, key, label, model, tmp_path):
    archive = read_model_file(model, FORMAT)
    archive.settings[section][key][0] = label
    write_archive(tmp_path / "damaged", FORMAT, archive.settings, archive.arrays)
    with pytest.raises(wordkin.InputError, match="the file is damaged"):
        wordkin.load(tmp_path / "damaged")


def test_classes_carry_over_to_unseen_words(file):
    classes = {word: number for number, words in enumerate(WORDS.values()) for word in words}
    parser = wordkin.train_parser(file(treebank(SHAPES)), classes=classes | {"zz": 0, "yy": 1, "xx": 2})
    assert [word[1:4] for word in parser.parse(["zz", "yy", "xx", "zz", "yy"])] == SHAPES[0]


def test_the_official_scorer_and_validator_agree(model, predict, file):
    udeval = pytest.importorskip("udtools.udeval", reason="it is in the 'peers' extra")
    gold = file(
        treebank([*SHAPES, CROSSING], 9).replace("nsubj:pass", "nsubj").replace("obj", "iobj", 2), "gold"
    )
    ours = json.loads(succeed("parse", "eval", model, gold, "--json").stdout)
    parsed = file(predict(gold.read_text()), "parsed")
    theirs = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(path.read_text()), path, {}) for path in (gold, parsed))
    )
    assert [ours["uas"], ours["las"]] == pytest.approx([100 * theirs[key].f1 for key in ("UAS", "LAS")])
    assert ours["las"] < ours["uas"] < 100
    for text in (
        predict("the cat sees a zebra\nnow here\n", confidence=True),
        predict(KEPT),
        parsed.read_text(),
    ):
        validator = [
            sys.executable,
            "-m",
            "udtools.cli",
            "--lang",
            "en",
            "--level",
            "2",
            file(text, "checked"),
        ]
        assert "PASSED" in subprocess.run(validator, capture_output=True, text=True).stderr


def test_refusals(file, tmp_path):
    assert "file:1: expected CoNLL-U" in fail("parse", "train", file("the cat\n"), "-o", tmp_path / "model")
    assert "--order must be one of 1, 2" in fail(
        "parse", "train", file(KEPT), "--order", 3, "-o", tmp_path / "model"
    )


@needs_shared
def test_accuracy_on_real_text():
    train, test = (SHARED / f"data/labelled/hu_szeged-ud-{part}.conllu.gz" for part in ("train", "test"))
    scores = wordkin.train_parser(train).evaluate(test)
    assert scores.uas >= 80.7
    assert scores.las >= 76.8


@pytest.mark.parametrize("separator", ",;")
def test_conllu_saved_as_csv_is_refused(separator, predict):
    with pytest.raises(wordkin.InputError, match="save it with tabs"):
        predict(treebank(SHAPES).replace("\t", separator))


def test_a_range_among_numbered_words_is_no_word(predict):
    words = "1\tthe\n2\tcat\n3\tsees\n"
    assert "\n# text = the cat sees\n" in predict(f"1-2\tthecat\n{words}", input_format="columns")


@pytest.mark.parametrize("job", [wordkin.count, wordkin.train_lm])
def test_a_treebank_is_not_taken_for_plain_text(job, file):
    with pytest.raises(wordkin.InputError, match="this is CoNLL-U, but plain text is needed"):
        job(file(KEPT))


def as_tuples(text):
    sentences = ([line.split("\t") for line in lines.splitlines()] for lines in text.strip().split("\n\n"))
    return [[(row[1], row[3], int(row[6]), row[7]) for row in rows if row[0].isdigit()] for rows in sentences]


def stored(parser, path):
    parser.save(path)
    return path.read_bytes()


def test_trees_in_memory_give_the_same_parser_as_a_file(model, file, tmp_path):
    document = wordkin.read_document(file(treebank(SHAPES)))
    for trees in document, document.sentences:
        assert stored(wordkin.train_parser(trees), tmp_path / "new") == model.read_bytes()
    text = blanked(treebank(SHAPES), 4)
    of_tuples = stored(wordkin.train_parser(iter([[], *as_tuples(text)])), tmp_path / "new")
    assert of_tuples == stored(wordkin.train_parser(file(text)), tmp_path / "new")


def test_trees_in_memory_get_the_same_figures_as_a_file(model, file):
    parser, text = wordkin.load(model), blanked(treebank([*SHAPES, CROSSING], 9), 4)
    expected = parser.evaluate(file(text))
    assert expected.uas < 100
    assert parser.evaluate(as_tuples(text)) == parser.evaluate(wordkin.read_document(file(text))) == expected
    assert parser.evaluate(parser.predict([["cat", "sees", "now"]]))[:4] == (100, 100, 100, 3)


@pytest.mark.parametrize(
    ("trees", "message"),
    [
        (
            [[], [("a", "X", 0, "root"), ("b", "X", 0, "dep")]],
            "sentence 2, word 2: this word is a second root",
        ),
        ([[("a", "X", 2, "dep"), ("b", "X", 1, "dep")]], "sentence 1, word 1: .* in a cycle"),
        ([[("a", "X", 2, "root")]], "not a number from 0 to 1"),
        ([[("a", "X", 0.0, "root")]], "0.0 as a word's head"),
        ([[("a", "X\tY", 0, "root")]], "as a word's upos"),
        ([[("a", "X", 0, "root"), ("b", "x", 1, "dep")]], "would count as two labels"),
        ([["the", "cat"]], r"\(form, tag, head, relation\)"),
        ([[]], "no trees"),
        (wordkin.Document([["the", "cat"]]), "has no trees"),
    ],
)
def test_trees_in_memory_are_checked(trees, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_parser(trees)


def test_predict_gives_a_result_for_each_sentence(model, file):
    parser, sentences = wordkin.load(model), [["cat", "sees", "now"], [], ["fox"]]
    expected = [parser.parse(words) for words in sentences]
    assert parser.predict(iter(sentences)) == parser.predict(wordkin.Document(sentences)) == expected
    assert parser.predict([]) == []
    for call, message in [
        (lambda: parser.predict(file("cat\n")), "Give an `output`"),
        (lambda: parser.predict(["cat", "sees"]), "list of words"),
        (lambda: parser.predict(sentences, file("")), "and no output"),
        (lambda: parser.predict(sentences, format="tree"), "`format` is for files"),
        (lambda: parser.annotate(sentences), "Expected a Document"),
    ]:
        with pytest.raises(wordkin.InputError, match=message):
            call()


@pytest.mark.parametrize("options", [{}, {"retag": True}, {"confidence": True}])
def test_annotating_a_document_is_parsing_its_file(options, model, predict, file, tmp_path):
    text = blanked(KEPT, 3, 4, 6, 7) + blanked(KEPT, 6, 7).replace("\tcat\t_\tNOUN", "\tcat\t_\tPROPN")
    document = wordkin.read_document(file(text))
    wordkin.write_document(wordkin.load(model).annotate(document, **options), tmp_path / "parsed")
    assert (tmp_path / "parsed").read_text() == predict(text, **options)
    assert "head" not in document.names


def test_a_parser_keeps_the_text_of_a_document(model):
    document = wordkin.load(model).annotate(wordkin.Document.from_text(" cat  sees now\n"))
    assert [(word.start, word.head) for word in document.words] == [(1, 2), (6, 0), (11, 2)]
    assert wordkin.load(model).annotate(wordkin.Document()).words == ()
