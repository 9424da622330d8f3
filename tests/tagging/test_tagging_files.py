"""The files that taggers read, and give back."""

import json

import pytest
from helpers import fail, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.formats import token_files as tables
from wordkin.formats.fields import find_fields

ROWS = [[("Ann", "B-PER"), ("#", "O"), ("naps", "O")], [("#", "O"), ("New", "B-LOC"), ("York", "I-LOC")]] * 3
COLUMNS = "".join("".join(f"{word}\t{label}\n" for word, label in rows) + "\n" for rows in ROWS)
CONLLU = """# text = Don't go to New York
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\tVB\t_\t3\taux\t_\t_
2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t_\tSpaceAfter=No
2.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t3:conj\t_
3\tNew York\t_\tPROPN\tNNP\t_\t0\troot\t_\t_

"""


@pytest.fixture
def predict(file, tmp_path):
    def predict(tagger, content, **options):
        tagger.predict(file(content), tmp_path / "out", **options)
        return (tmp_path / "out").read_text()

    return predict


@pytest.fixture(scope="module")
def tagger():
    return wordkin.train_tagger(ROWS)


@given(st.text("ab \t\n\f", max_size=30), st.booleans())
def test_fields_are_those_of_a_plain_split(text, at_tabs):
    fields = find_fields(f"{text}\n".encode(), at_tabs)
    found = [text[start:stop] for start, stop in zip(fields.starts, fields.stops, strict=True)]
    lines = [line.split("\t" if at_tabs else None) for line in text.split("\n")]
    for line, first, last in zip(lines, fields.firsts[:-1], fields.firsts[1:], strict=True):
        assert found[first:last] == [cell.strip() for cell in line if cell.strip()]


@pytest.mark.parametrize(
    "content",
    [
        COLUMNS,
        "\ufeff" + COLUMNS.replace("\n", "\r\n"),
        COLUMNS.replace("\t", "  ").rstrip(),
        COLUMNS.replace("\n\n", "\n\t\n\n"),
        COLUMNS.replace("\n", "\t\n").replace("\tO", " \t O"),
        "-DOCSTART- -X- O\n\n" + COLUMNS.replace("\t", " ").replace("\n\n", "\n-DOCSTART- O\n", 1),
        "token\tlabel\n" + COLUMNS,
        "# id = 1\n" + COLUMNS.replace("\n\n", "\n\n# a comment, in words\n"),
        COLUMNS.replace("B-LOC", "I-LOC"),
        "".join("".join(f"{n}\t{w}\t{y}\n" for n, (w, y) in enumerate(rows, 1)) + "\n" for rows in ROWS),
        "".join(" ".join(map("/".join, rows)) + "\n\n" for rows in ROWS),
        ("word\tlabel\n" + COLUMNS).replace("\n\n", "\n\nword\tlabel\n", 1),
        COLUMNS.replace("\tO", "\tO\xa0"),
        COLUMNS.replace("\tO", "\t\t\tO"),
        COLUMNS.replace("\t", ", "),
        "V1,V2\n" + COLUMNS.replace("\t", ","),
        "# doc1\n" + COLUMNS.replace("\t", " "),
        "word,tag,text_id\n" + "".join(f"{w},{y},{n}\n" for n, rows in enumerate(ROWS) for w, y in rows),
        '"sent"\t"word"\t"label"\n'
        + "".join(
            f'"{3 * n + k}"\t{n}\t"{w}"\t"{y}"\n'
            for n, rows in enumerate(ROWS)
            for k, (w, y) in enumerate(rows, 1)
        ),
        "sentence,word,tag\n" + "".join(f"{n},{w},{y}\n,,\n" for n, rows in enumerate(ROWS) for w, y in rows),
        "My names\t\n\t\nWord\tNER tag\n" + COLUMNS,
        "sep=;\n" + COLUMNS.replace("\t", ";").replace("\n\n", "\n;\n"),
        "".join("".join(f'"{w}"\t"{y}"\n' for w, y in rows) + "\n" for rows in ROWS),
        "".join(f"s{n}\t{w}\t{y}\n" for n, rows in enumerate(ROWS) for w, y in rows),
        "label;notes;token;sent_id\n"
        + "".join(f'{y};"a;\nb";{w};{n}\n' for n, rows in enumerate(ROWS) for w, y in rows),
        "Sentence #,Word,POS,Tag\n"
        + "".join(
            f"{'' if k else f'Sentence: {n}'},{w},N,{y}\n"
            for n, rows in enumerate(ROWS)
            for k, (w, y) in enumerate(rows)
        ),
        "\tid\tword\tlabel\tnotes\n"
        + "".join(
            f"{3 * n + k}\t{k + 1}.0\t{w}\t{y}\n"
            for n, rows in enumerate(ROWS)
            for k, (w, y) in enumerate(rows)
        ),
    ],
)
def test_layout_makes_no_difference(content, file, tagger, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 40)
    tagger.save(tmp_path / "expected")
    wordkin.train_tagger(file(content)).save(tmp_path / "found")
    assert (tmp_path / "found").read_bytes() == (tmp_path / "expected").read_bytes()


def test_sentences_that_span_blocks(file, tagger, predict, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 1)
    content = COLUMNS * 3000
    assert predict(tagger, content) == predict(tagger, COLUMNS) * 3000
    with pytest.raises(wordkin.InputError, match=f"file:{24 * 3000 + 1}: expected 2 columns"):
        tagger.evaluate(file(content + "stray\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tX\nb\nc\tY\n", "file:2: expected 2 columns"),
        ("a N X\nb Y\n\nc N Y\n", "file:2: expected 3 columns"),
        ("a\nb\n", "file:1: the first row, 'a', has no label"),
        ("1-1\tAnn\tB-PER\n1-2\tnaps\tO\n\n2-1\tBob\tB-PER\n", "looks like ids"),
        ("".join(f"news\t{word}\tX\n" for word in "abcdef"), "looks like ids"),
        ("".join(f"{n * 7}\tT{n % 2}\n" for n in range(200)), "all numbers"),
        ("The\tDT\tthe\nowls\tNNS\towl\nbats\tNNS\tbat\n", "`label_column=2` or"),
        ('tokens,tags\n"[""Ann"",""naps""]","[1,0]"\n', "where words belong"),
        ("id,text,label\n1,Ann naps,X\n2,Bob naps,Y\n", "where words belong"),
        ("WORT;KLASSE\n" + COLUMNS.replace("\t", ";"), "looks like a header. Pass .*header"),
        ("word\ttag\tner\na\tN\tO\n", "`label_column=2` or `label_column=3`"),
        ("word\tlabel\na\tX\nb\t\n", "file:3: the label is empty"),
        ("word,label\na,X\n,,Y\n", "file:3: expected 2 columns"),
        ("text,label\nfar too long for me,bad\n", "texts, such as"),
        ("Wort\tWortart\n" + COLUMNS, "looks like a header"),
        (COLUMNS + "Total\t18\n", "looks like a total"),
        (COLUMNS * 2 + "word\tlabel\n" + COLUMNS, "file:49: this looks like a header"),
        (COLUMNS + "Bob\tB-per\n", "'B-PER' and 'B-per' would count as two"),
        (COLUMNS + "Bob\tB_PER\n", "would count as two"),
        ("".join(f"{y}\t{w}\n" for rows in ROWS for w, y in rows), "looks like labels"),
        ("Ann\tB-PER\tchecked\nnaps\tO\tchecked\n", "`label_column=2` or"),
        ('{"tokens": ["a"], "tags": ["X"]}\n', "JSON Lines"),
        ("the cat naps\nhere\nand now\n", "file:1: 'the' has no label"),
        (CONLLU.replace("\tRB", ""), "file:4: expected CoNLL-U"),
        (CONLLU.replace("\t", " "), "file:2: expected CoNLL-U"),
        ("".join(f"{n * 7}\tword\tT{n % 2}\n" for n in range(200, 400)), "looks like ids"),
        ("".join(f"tag\tword{n}\n" for n in range(200)), "label last"),
        ('a,X\n",Q\nb,Y\n",Q\n' + "a,X\n" * 20, "file:2: a quotation mark here runs on"),
        ("\n\n", "no labelled words"),
    ],
)
def test_faults_are_named(content, message, file):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_tagger(file(content))


def test_cells_that_a_spreadsheet_quoted(file, predict):
    content = '""""\tQUOTE\n","\tCOMMA\n"1,000"\tNUMBER\n"\tQUOTE\n"so"\tWORD\n'
    tagger = wordkin.train_tagger(file(content))
    assert json.loads(predict(tagger, content, json=True))["words"] == ['"', ",", "1,000", '"', '"so"']
    assert predict(tagger, content).startswith('""""\tQUOTE\tQUOTE\n')


@pytest.mark.parametrize("first", [0, 1])
def test_token_numbers_end_sentences_without_blank_lines(first, tagger, predict):
    content = "".join(f"{n}\t{w}\t{y}\n" for rows in ROWS for n, (w, y) in enumerate(rows, first))
    assert len(predict(tagger, content, json=True).splitlines()) == len(ROWS)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ann\nnaps\n\n\nNew\nYork", "Ann\tB-PER\nnaps\tO\n\n\nNew\tB-LOC\nYork\tI-LOC\n"),
        ("-DOCSTART- O\n\nAnn O\nnaps O\n", "-DOCSTART- O O\n\nAnn O B-PER\nnaps O O\n"),
        ("word\ttag\nAnn\tO\n#\tO\n", "word\ttag\tpredicted\nAnn\tO\tB-PER\n#\tO\tO\n"),
        ("Ann naps\n\n# New York\n", "Ann/B-PER naps/O\n\n#/O New/B-LOC York/I-LOC\n"),
        ("Ann naps\n", "Ann/B-PER naps/O\n"),
        ("Ann N\nnaps V\n\nNew N\nYork N\n", "Ann N B-PER\nnaps V O\n\nNew N B-LOC\nYork N I-LOC\n"),
        ("1 Ann\n2 naps\n", "1 Ann B-PER\n2 naps O\n"),
        ("Ann/O naps/O\n", "Ann/O/B-PER naps/O/O\n"),
        ('word,notes\nAnn,\nnaps,"a,\nb"\n,\n', 'word,notes,predicted\nAnn,,B-PER\nnaps,"a,\nb",O\n,\n'),
        (
            "Title\ntoken\ttag\tnotes\nAnn\tO\nnaps\t\tx\t\n",
            "Title\ntoken\ttag\tnotes\tpredicted\nAnn\tO\t\tB-PER\nnaps\t\tx\tO\n",
        ),
        ("", ""),
        ("\n", "\n"),
    ],
)
def test_the_layout_comes_back(content, expected, tagger, predict):
    assert predict(tagger, content) == expected


@pytest.mark.parametrize(("column", "blanked"), [("upos", "\tPART\t"), ("xpos", "\tRB\t")])
def test_conllu_keeps_all_but_the_predicted_column(column, blanked, file, predict):
    tagger = wordkin.train_tagger(file(CONLLU * 3), column=column)
    assert len(tagger.labels) == 3
    assert predict(tagger, CONLLU.replace(blanked, "\t_\t")) == CONLLU
    assert "SpaceAfter=No|Confidence=0.9" in predict(tagger, CONLLU, confidence=True)


def test_conllu_sentences_without_labels_are_skipped(file, caplog):
    caplog.set_level("INFO")
    bare = "1\tzebra\t_\t_\t_\t_\t_\t_\t_\t_\n"
    assert "_" not in wordkin.train_tagger(file(CONLLU.rstrip() + "\n" + bare)).labels
    assert "file: there is no label for 1 word" in caplog.text


def test_extra_columns_are_needed_once_learned(file, predict):
    path = file("a N X\na V Y\n\na V Y\na N X\n\n" * 3)
    tagger = wordkin.train_tagger(path)
    assert predict(tagger, "a V\na N\n") == "a V Y\na N X\n"
    for content in "a\na\n", "a X\na Y\n":
        with pytest.raises(wordkin.InputError, match="reads 2 columns"):
            predict(tagger, content)
    assert predict(wordkin.train_tagger(path, words_only=True), "a\n")[:2] == "a\t"


def test_pins_confidences_and_json(tagger, predict):
    assert predict(tagger, "Ann\tB-LOC\nnaps\t_\n", pinned=True) == "Ann\tB-LOC\tB-LOC\nnaps\t_\tO\n"
    with pytest.raises(wordkin.InputError, match="file:3: this sentence's pins break"):
        predict(tagger, "Ann\t_\n\nnaps\tI-PER\n", pinned=True)
    expected = tagger.marginals(["Ann", ",", "naps"])[0]["B-PER"]
    assert predict(tagger, "Ann\n,\nnaps\n", confidence=True).startswith(f"Ann\tB-PER\t{expected:.3f}\n")
    first, blank = map(
        json.loads, predict(tagger, "Ann, naps\n\n", nbest=2, tokenize=True, input_format="text").splitlines()
    )
    assert (first["words"], blank["words"]) == (["Ann", ",", "naps"], [])
    assert first["confidences"][0] == pytest.approx(expected, abs=1e-5)
    assert first["nbest"] == [each._asdict() for each in tagger.nbest(first["words"], 2)]


def test_a_full_stop_that_is_a_label_does_not_make_a_sentence_a_row(predict):
    assert predict(wordkin.train_tagger([[("Go", "VB"), (".", ".")]] * 3), "Go .\n") == "Go/VB ./.\n"


def test_two_files_keep_their_sentences_apart(tagger, file, tmp_path):
    tagger.predict([file("Ann\nnaps", "a"), file("Ann\nnaps", "b")], tmp_path / "out")
    assert (tmp_path / "out").read_text() == "Ann\tB-PER\nnaps\tO\n\nAnn\tB-PER\nnaps\tO\n"


def test_the_commands(file, tmp_path):
    succeed("tag", "train", "-", "-o", (model := tmp_path / "model"), stdin=COLUMNS.encode())
    assert succeed("tag", "predict", model, stdin=b"Ann naps\n").stdout == b"Ann/B-PER naps/O\n"
    gold = file("Ann\tB-PER\nzebra\tB-LOC\nnaps\tO\n")
    figures = json.loads(succeed("tag", "eval", model, gold, "--json").stdout)
    assert (figures["tokens"], figures["unknown"], figures["by_type"]["LOC"]["support"]) == (3, 1, 1)
    lines = succeed("tag", "eval", model, gold).stdout.decode().splitlines()
    assert f"{figures['f1']:.2f}" in next(line for line in lines if line.startswith("all "))
    assert "not a tagger" in fail("tag", "predict", gold, model)
    assert "also an input" in fail("tag", "predict", model, gold, "-o", gold)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('said\tVBD\n"\t"\nhi\tUH\n"\t"\n', {}, ['said " hi "']),
        ('1\t"\t"\tPUNCT\t_\t_\t0\troot\t_\t_\n', {}, ['"']),
        ("Ann lives in NY\nBob works at IBM\n", {}, ["Ann lives in NY", "Bob works at IBM"]),
        ("No tags\nAnn naps\n", {}, ["No tags", "Ann naps"]),
        (
            "Ann naps .\nBob naps .\n\nWe nap .\nI nap .\n",
            {},
            ["Ann naps .", "Bob naps .", "", "We nap .", "I nap ."],
        ),
        ("Word\tB-product\nis\tO\nfun\tO\n", {}, ["Word is fun"]),
        ("text\tnoun\nis\tverb\n", {}, ["text is"]),
        ("word\tclass\nis\tverb\n", {"header": False}, ["word is"]),
        ("Wort\tArt\nist\tVerb\n", {"header": True}, ["ist"]),
        ('word\nAnn\n","\n', {"word_column": "word"}, ["Ann ,"]),
        ("Satz,Wort\na,Ann\na,naps\nb,Bob\n", {"sentence_column": "Satz"}, ["Ann naps", "Bob"]),
    ],
)
def test_which_rows_are_tokens(content, options, expected, tagger, predict):
    lines = predict(tagger, content, json=True, **options).splitlines()
    assert [" ".join(json.loads(line)["words"]) for line in lines] == expected
