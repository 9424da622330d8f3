"""Files as people have them give taggers, parsers and classifiers the right result, or are refused."""

import json
import unicodedata

import numpy as np
import pytest
from helpers import CASES, ROOT, fail, groups, succeed
from treebanks import SHAPES, treebank

import wordkin
from wordkin.core.options import select
from wordkin.formats import token_files
from wordkin.formats.options import TableOptions

STORED = ROOT / "tests" / "data" / "formats"
TOKENIZED = """Mr. Lee , I do n't say " no " ."""
SPLIT = [[(word, "P" if word in ',."' else "W") for word in TOKENIZED.split()]] * 3
ACCENTED = [["az", "ő", "háza"], ["egy", "kék", "tű"], ["az", "ők", "tűje"]]


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.fixture
def predict(tmp_path, file):
    def predict(model, content, **options):
        model.predict(file(content) if isinstance(content, str) else content, tmp_path / "out", **options)
        return (tmp_path / "out").read_text()

    return predict


@pytest.fixture
def words(predict):
    def words(model, content, **options):
        lines = predict(model, content, json=True, **options).splitlines()
        return [" ".join(json.loads(line)["words"]) for line in lines]

    return words


@pytest.fixture(scope="module")
def entities():
    return wordkin.train_tagger(CASES / "extra-column.tsv")


@pytest.fixture(scope="module")
def parser():
    return wordkin.train_parser(CASES / "upper-root.conllu")


@pytest.fixture(scope="module")
def classifier():
    return wordkin.train_classifier(CASES / "reviews.csv")


def test_a_new_id_starts_a_sentence(words):
    tagger = wordkin.train_tagger(CASES / "sentence-id.tsv")
    assert words(tagger, CASES / "sentence-id.tsv") == ["the owl hoots", "a bat flies", "the bat hoots"]
    assert tagger.tag(["a", "owl", "flies"]) == ["DET", "NOUN", "VERB"]


@pytest.mark.parametrize("separator", "\t,")
def test_a_table_with_no_blank_lines_is_read_as_a_stream(separator, file, monkeypatch):
    monkeypatch.setattr(token_files, "BLOCK_BYTES", 1)
    rows = "".join(f"s{n // 7},word{n},X\n" for n in range(7 * 3000))
    path = file(f"sentence,word,label\n{rows}".replace(",", separator))
    tables = list(token_files.read_tables([path], select(TableOptions), needs_labels=True))
    assert len(tables) > 3
    assert [length for table in tables for length in np.diff(table.starts)] == [7] * 3000


def test_other_columns_are_input_only_if_asked_for(entities, file, predict):
    assert set(entities.labels) == {"O", "B-PER", "I-PER", "B-LOC", "I-LOC"}
    assert entities.tag(["see", "Bob", "in", "Rome"]) == ["O", "B-PER", "O", "B-LOC"]
    tagger = wordkin.train_tagger(
        file("word,pos,x,label\n" + "a,N,1,X\na,V,1,Y\n\na,V,1,Y\na,N,1,X\n\n" * 4), feature_columns=["pos"]
    )
    assert predict(tagger, "x;pos;token\n1;V;a\n1;N;a\n") == "x;pos;token;predicted\n1;V;a;Y\n1;N;a;X\n"
    with pytest.raises(wordkin.InputError, match="has no column 'pos'"):
        predict(tagger, "x;token\n1;a\n1;a\n")


def test_two_columns_of_entities(tmp_path):
    arguments = "tag", "train", CASES / "nested.tsv", "-o", tmp_path / "model"
    assert "--label-column 3" in fail(*arguments)
    succeed(*arguments, "--label-column", 3)
    assert wordkin.load(tmp_path / "model").tag(["Mira", "left", "Oslo"]) == ["B-PER", "O", "B-LOC"]


def test_chunks_are_input_to_an_entity_tagger(file):
    tagger = wordkin.train_tagger(file("Ann NNP B-NP B-PER\nnaps VBZ B-VP O\n\n" * 3))
    assert tagger.tag([("Ann", "NNP", "B-NP")]) == ["B-PER"]


def test_a_word_may_hold_or_be_a_space(predict, words):
    tagger = wordkin.train_tagger(CASES / "spaced-words.tsv")
    assert tagger.tag(["Việt Nam", "là"]) == ["Np", "V"]
    assert predict(tagger, "Hà Nội\nlà\n", input_format="columns") == "Hà Nội\tNp\nlà\tV\n"
    rows = (CASES / "blank-token.tsv").read_text().splitlines()
    tagger = wordkin.train_tagger(CASES / "blank-token.tsv")
    assert tagger.evaluate(CASES / "blank-token.tsv").tokens == len(list(filter(None, rows)))
    assert [
        row.rpartition("\t")[0] for row in predict(tagger, CASES / "blank-token.tsv").splitlines()
    ] == rows


@pytest.mark.parametrize(
    ("name", "message", "options"),
    [
        ("header.tsv", "looks like a header", {"label_column": "polarity"}),
        ("text-first.tsv", "look like texts", {"label_column": 2}),
        ("total.tsv", "looks like a total", None),
        ("twins.tsv", "would count as two", None),
        ("multi.csv", "several labels", None),
    ],
)
def test_rows_and_labels_that_a_classifier_must_not_learn(name, message, options):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_classifier(CASES / name)
    assert len(wordkin.train_classifier(CASES / name, as_is=True).labels) > 2
    if options:
        assert wordkin.train_classifier(CASES / name, **options).labels == ("bad", "good")


def test_labels_to_be_judged_by_must_be_the_models(entities, classifier, file):
    short = file("goodish\tfine\nbad\tdull\n", "short")
    other = file("Ann\tPROPN\nnaps\tVERB\n")
    for refused, message in [
        (
            lambda: entities.evaluate(CASES / "twin-labels.tsv"),
            "'B-per', where the training data has 'B-PER'",
        ),
        (lambda: entities.evaluate([[("Ann", "B-PERSON"), ("naps", "O")]]), "none of the training data's"),
        (lambda: wordkin.train_tagger(CASES / "extra-column.tsv", dev=other), "none of the training data's"),
        (lambda: wordkin.train_classifier(CASES / "reviews.csv", dev=other), "none of the training data's"),
        (lambda: classifier.evaluate(short), "'goodish', where the training data has 'good'"),
        (lambda: classifier.evaluate(CASES / "twins.tsv"), "'Bad', where the training data has 'bad'"),
    ]:
        with pytest.raises(wordkin.InputError, match=f"{message}.*`as_is=True`"):
            refused()
    assert entities.evaluate(CASES / "twin-labels.tsv", as_is=True).f1 == 0


def test_a_table_gets_a_label_for_each_row(classifier, file):
    def labels(path, **options):
        return [
            classifier.labels[n]
            for block in classifier.predict_files(path, **options)
            for n in block.argmax(axis=1)
        ]

    assert labels(CASES / "reviews.csv") == ["good", "bad"] * 4
    assert labels(file("good\tfar too long\nbad\ta fine film\n")) == ["bad", "good"]
    assert labels(file("text\nfar too long\n", "texts.csv")) == ["bad"]
    assert len(labels(file("text, and more\nfar too long\n"))) == 2
    unnamed = file("nr,satz\n1,far too long\n2,a fine film\n")
    with pytest.raises(wordkin.InputError, match=r"text.column"):
        labels(unnamed)
    with pytest.raises(wordkin.InputError, match=r"Pass .*header.* or .*header"):
        labels(unnamed, text_column=2)
    assert (
        labels(unnamed, text_column=2, header=True) == labels(unnamed, text_column="satz") == ["bad", "good"]
    )
    assert len(labels(file("Well, text\nso good, and warm\nso bad, and cold\n"))) == 3
    assert labels(file('comment\n"far too\nlong"\na fine film\n', "lone.csv"), header=True) == ["bad", "good"]


def test_class_files(file):
    expected = {frozenset(each.split()) for each in ("the a", "cat dog fox", "naps eats runs")}
    text = (CASES / "comma-space-classes.csv").read_text()
    for content in text, f"sep=,\n{text}", text.partition("\n")[2]:
        assert groups(wordkin.read_classes(file(content))) == expected
    assert groups(wordkin.read_classes(CASES / "total-classes.tsv")) == {*expected, frozenset(["Total"])}
    named = wordkin.read_classes(CASES / "srilm-names.classes")
    assert {named.label(n): words for n, words in named.members.items()} == {
        "CITY": ("boston", "rome"),
        "DAY": ("monday", "friday"),
    }


@pytest.mark.parametrize("spelling", ["{0}_{1}", "{1}-{0}", "{1}_{0}", "{0}:{1}"])
def test_entities_keep_their_spelling(spelling, file):
    text = (CASES / "underscore.tsv").read_text()
    for role in "BI":
        for kind in "PER", "LOC":
            text = text.replace(f"{role}_{kind}", spelling.format(role, kind))
    tagger = wordkin.train_tagger(path := file(text))
    assert (tagger.evaluate(path).f1, list(tagger.evaluate(path).by_type)) == (100, ["LOC", "PER"])
    assert tagger.tag(["Tom", "Reed"]) == [spelling.format(role, "PER") for role in "BI"]
    assert tagger.tag(["Reed"]) != [spelling.format("I", "PER")]


def test_parts_of_speech_with_such_endings_are_no_entities():
    data = [[("a", "N-S"), ("b", "V-I"), ("c", "V-M")]] * 3
    assert wordkin.train_tagger(data).evaluate(data).f1 is None


def test_the_treebanks_own_root(parser, tmp_path):
    parser.save(tmp_path / "model")
    assert wordkin.load(tmp_path / "model").evaluate(CASES / "upper-root.conllu").las == 100
    lines = succeed(
        "parse", "eval", tmp_path / "model", "-", stdin=(CASES / "upper-root.conllu").read_bytes()
    ).stdout
    given, own = (line.split() for line in lines.decode().splitlines()[1:3])
    assert (given[1], given[-1], own[2], own[-1]) == ("file's", "given", "own", "100.00%")


@pytest.mark.parametrize("extra", [0, 1])
def test_conllu_plus_is_followed(extra, file, predict):
    head, *rows = (CASES / "ten.conllup").read_text().splitlines()
    rows = [row + "\tx" * extra if row[:1].isdigit() else row for row in rows]
    text = "\n".join([head + " MORE" * extra, *rows, ""])
    path, blanked = file(text, "gold"), text.replace("\tPROPN\t", "\t_\t")
    assert predict(wordkin.train_tagger(path), blanked) == text
    parser = wordkin.train_parser(path)
    assert predict(parser, blanked.replace("\t2\tnsubj\t", "\t_\t_\t")) == text
    assert predict(wordkin.train_tagger(path, column="PARSEME:MWE"), text.replace("1:VPC", "_")) == text
    with pytest.raises(wordkin.InputError, match="columns of the first line"):
        wordkin.train_tagger(file(text + text.replace("UPOS XPOS", "XPOS UPOS")))


def test_comments_need_no_space(predict):
    text = (CASES / "hash.conllu").read_text()
    assert predict(wordkin.train_tagger(CASES / "hash.conllu"), text.replace("INTJ", "_")) == text


def test_entities_go_to_misc_and_come_from_it(entities, file, predict):
    row = "1\tOslo\t_\tPROPN\t_\t_\t0\troot\t_\t{}\n"
    assert predict(entities, row.format("SpaceAfter=No")) == row.format("SpaceAfter=No|NER=B-LOC")
    assert "|Confidence=0." in predict(entities, row.format("NER=O"), confidence=True)
    assert "\tPROPN\t" in predict(wordkin.load(STORED / "tagger-crf-v1.model"), row.format("_"))
    text = (CASES / "ner-misc.conllu").read_text()
    for content in text, text.replace("Tag=O", "_"):
        tagger = wordkin.train_tagger(file(content), column="Tag")
        assert predict(tagger, text.replace("Tag=B-ANIMAL", "_")) == text
    with pytest.raises(wordkin.InputError, match=r"keys are Tag.*`column`"):
        entities.evaluate(CASES / "ner-misc.conllu")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ((CASES / "raw.txt").read_text(), ['See you on Monday , " Bob " .']),
        ("(Mr. Lee) didn't, in the U.S.?\n", ["( Mr. Lee ) did n't , in the U.S. ?"]),
        (
            "Ask @ann, at http://a.example/b... :-) for $1,000.\n",
            ["Ask @ann , at http://a.example/b ... :-) for $ 1,000 ."],
        ),
        ("Hello!\nThanks.\n", ["Hello !", "Thanks ."]),
        (
            "Yes , it is .\nAcme Corp.\nNo , no .\nWell, no.\n",
            ["Yes , it is .", "Acme Corp.", "No , no .", "Well , no ."],
        ),
    ],
)
def test_raw_prose_is_split_as_the_training_data_was(text, expected, words):
    tagger = wordkin.train_tagger(SPLIT)
    assert words(tagger, text) == expected
    assert words(tagger, text, tokenize=False) == text.splitlines()
    assert words(wordkin.train_tagger([[("Yes,", "X"), ("sir.", "Y")]]), text) == text.splitlines()


def test_raw_prose_is_split_for_a_parser(parser, predict):
    assert '# text = See you on Monday , " Bob " .\n' in predict(parser, CASES / "raw.txt")


def test_raw_prose_is_split_before_classes_are_made(tmp_path):
    raw = [["Yes,", "I", "say", "no."], ["No,", "we", "say", "yes."]] * 3
    split = [["Yes", ",", "I", "say", "no", "."], ["No", ",", "we", "say", "yes", "."]] * 3
    for name, text in ("raw", raw), ("split", split):
        wordkin.train_tagger(SPLIT, unlabeled=text).save(tmp_path / name)
    assert (tmp_path / "raw").read_bytes() == (tmp_path / "split").read_bytes()


def test_text_with_no_spaces_is_refused(parser, predict):
    with pytest.raises(wordkin.InputError, match=r"no spaces.*`as_is=True`"):
        predict(parser, CASES / "zh3.txt")
    assert predict(parser, CASES / "zh3.txt", as_is=True).count("# text") == 3
    assert predict(parser, "你好\n世界\n。\n").count("# text = 你好 世界 。") == 1


def test_long_sentences_are_counted(parser, predict, caplog):
    predict(parser, "owl " * 300 + "\nThe owl eats\n")
    assert "1 sentence of over 250 words" in caplog.text


@pytest.mark.parametrize("name", ["docs.jsonl", "preamble.arpa", "multi.csv"])
def test_other_formats_are_not_tagged_as_text(name, entities, predict):
    with pytest.raises(wordkin.InputError, match=r"JSON Lines|ARPA|table"):
        predict(entities, CASES / name)
    assert "/O" in predict(entities, CASES / name, input_format="text")


@pytest.mark.parametrize("model", ["crf", "hmm"])
def test_a_tagger_takes_accents_in_either_form(model, predict, tmp_path):
    for name, spell in ("nfc", str), ("nfd", nfd):
        sentences = [list(map(spell, each)) for each in ACCENTED]
        options = {"classes": {spell("kék"): 0, "az": 1, spell("ő"): 0}, "unlabeled": sentences}
        tagger = wordkin.train_tagger(sentences, [list("DAN")] * 3, model=model, **options)
        tagger.save(tmp_path / name)
    assert (tmp_path / "nfc").read_bytes() == (tmp_path / "nfd").read_bytes()
    assert tagger.marginals(["tű", "ő"]) == tagger.marginals([nfd("tű"), nfd("ő")])
    assert predict(tagger, nfd("egy kék tű\n")) == nfd("egy/D kék/A tű/N\n")
    assert tagger.evaluate([[(nfd("tű"), "N")]]).unknown == 0


def test_a_parser_takes_accents_in_either_form(file, predict):
    text = treebank(SHAPES).replace("cat", "cát").replace("sees", "sőes")
    expected = predict(wordkin.train_parser(file(text)), "a cát sőes\n", confidence=True)
    assert predict(wordkin.train_parser(file(nfd(text))), nfd("a cát sőes\n"), confidence=True) == nfd(
        expected
    )


@pytest.mark.parametrize("model", ["maxent", "lm"])
def test_a_classifier_takes_accents_in_either_form(model):
    classifier = wordkin.train_classifier(
        [nfd("kék"), "tű", "kék"], ["szín", "más", nfd("szín")], model=model
    )
    assert classifier.labels == ("más", "szín")
    assert classifier.probabilities("kék") == classifier.probabilities(nfd("kék"))
    assert classifier.evaluate([nfd("tű")], [nfd("más")]).accuracy == 100


def test_a_data_frame_is_not_the_names_of_its_columns(classifier):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"text": ["far too long", "a fine film", "too dull"], "id": [1, 2, 3]})
    assert classifier.predict(frame[["text"]]) == classifier.predict(frame["text"]) == ["bad", "good", "bad"]
    for texts in frame, frame.to_dict("records"):
        with pytest.raises(wordkin.InputError):
            classifier.predict(texts)


@pytest.mark.parametrize(
    ("token", "equal"),
    [
        (lambda x: {"v": [x, -x]}, lambda x: {"v:0": x, "v:1": -x}),
        (lambda x: {"v": np.array([x, -x], np.float32)}, lambda x: {"v:0": x, "v:1": -x}),
        (lambda x: np.array([x, -x]), lambda x: {"0": x, "1": -x}),
        (lambda x: ["bias", "up"] if x > 0 else ["bias"], lambda x: {"bias": 1, "up": x > 0}),
    ],
)
def test_features_as_other_programs_give_them(token, equal):
    values = np.random.default_rng(0).choice([-1, -0.75, -0.5, 0.5, 0.75, 1], (30, 4)).tolist()
    labels = [["X" if x > 0 else "Y" for x in each] for each in values]
    first, second = (
        wordkin.train_tagger([list(map(make, each)) for each in values], labels) for make in (token, equal)
    )
    assert first.tag([token(0.625), token(-0.875)]) == ["X", "Y"]
    assert first.marginals([token(0.625)]) == second.marginals([equal(0.625)])


@pytest.mark.parametrize(
    "content",
    [
        "id\tselamat pagi\nen\tgood morning\nde\tguten Morgen\n",
        "review\tgreat film\nnews\tmarkets fell today\nsport\twe won\n",
        "greet\thello\nbye\tsee you\nbye\tgoodbye now\nthanks\tthank you\nthanks\tthanks a lot\n",
        "1\tawful\n2\tpoor\n3\tfair\n4\tgood\n5\tgreat\n",
    ],
)
def test_small_data_is_not_taken_for_a_mistake(content, file):
    labels = {line.split("\t")[0] for line in content.splitlines()}
    assert set(wordkin.train_classifier(file(content), model="nb").labels) == labels


def test_each_file_must_have_the_key_in_misc(file):
    text = (CASES / "ner-misc.conllu").read_text()
    with pytest.raises(wordkin.InputError, match="second: its MISC has no key 'Tag'"):
        wordkin.train_tagger([file(text), file(text.replace("Tag=", "name="), "second")], column="Tag")


def test_two_names_for_the_root_are_refused(parser, file):
    lower = file((CASES / "upper-root.conllu").read_text().replace("ROOT", "root"))
    for refused in (
        lambda: parser.evaluate(lower),
        lambda: wordkin.train_parser([lower, CASES / "upper-root.conllu"]),
    ):
        with pytest.raises(wordkin.InputError, match=r"'ROOT'.*`as_is=True`"):
            refused()
    assert parser.evaluate(lower, as_is=True).las == 80
