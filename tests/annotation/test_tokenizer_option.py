"""`--tokenizer` gives what a pipe from `wordkin tokenize` does, and a model keeps its tokenizer."""

import pickle
import shutil
from functools import cache
from itertools import product

import pytest
from annotators import TREES, small_annotator
from helpers import BASE, CASES, ROOT, fail, named_bigrams, succeed
from sealing import contents, rewrite
from sklearn.base import clone

import wordkin
from wordkin.compat import kenlm
from wordkin.formats import raw_text

STORED = ROOT / "tests" / "data" / "formats"
ENGLISH_OF = {
    "我们": "we",
    "他们": "they",
    "喜欢": "like",
    "看见": "see",
    "猫": "cats",
    "狗": "dogs",
    "。": ".",
}
SENTENCES = [list(words) for words in product(["我们", "他们"], ["喜欢", "看见"], ["猫", "狗"], ["。"])]
RAW = ["".join(words) for words in SENTENCES]
LABELS = [ENGLISH_OF[words[2]] for words in SENTENCES]
TRANSLATIONS = [" ".join(map(ENGLISH_OF.__getitem__, words)) for words in SENTENCES]
TREES_OF_CHINESE = [
    list(
        zip(
            words,
            ["PRON", "VERB", "NOUN", "PUNCT"],
            [2, 0, 2, 2],
            ["nsubj", "root", "obj", "punct"],
            strict=True,
        )
    )
    for words in SENTENCES
]
PROSE = f"{RAW[0]}{RAW[1]}\n\n{''.join(RAW)}\n"
LINES = f"{RAW[0]}\n\n{RAW[3]}{RAW[4]}\n{RAW[7]}\n"
ENGLISH = "New York sees du dog. Ann doesn't\nsing. Bob sees the dog.\n"


@cache
def chinese():
    return wordkin.train_annotator(SENTENCES * 3)


def lines_of(*columns, separator="\t"):
    return "".join(f"{separator.join(row)}\n" for row in zip(*columns, strict=True))


def train_each_kind(tokenizer, folder):
    """Make a file of each kind that keeps a tokenizer. Those in tests/data/formats were made so."""
    (raw := folder / "raw.txt").write_text(lines_of(RAW))
    (bitext := folder / "raw.bitext").write_text(lines_of(RAW, TRANSLATIONS))
    tagged = [[word[:2] for word in tree] for tree in TREES_OF_CHINESE]
    return {
        "counts-v3.counts": wordkin.count(raw, tokenizer=tokenizer),
        "lm-v3.model": wordkin.train_lm(raw, order=2, tokenizer=tokenizer),
        "classifier-nb-v3.model": wordkin.train_classifier(RAW, LABELS, model="nb", tokenizer=tokenizer),
        "aligner-ibm1-v3.model": wordkin.train_aligner(bitext, model="ibm1", tokenizer=tokenizer),
        "tagger-hmm-v3.model": wordkin.train_tagger(tagged, model="hmm", tokenizer=tokenizer),
        "parser-v3.model": wordkin.train_parser(TREES_OF_CHINESE * 3, order=1, tokenizer=tokenizer),
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Give a folder with tokenizers, and with models of split text that keep none."""
    folder = tmp_path_factory.mktemp("tokenizers")
    chinese().save(folder / "zh")
    small_annotator().save(folder / "en")
    wordkin.cluster(SENTENCES, 3).save(folder / "classes")
    wordkin.train_lm(SENTENCES).save(folder / "lm")
    wordkin.train_classifier(SENTENCES, LABELS).save(folder / "classifier")
    wordkin.train_tagger([[word[:2] for word in tree] for tree in TREES_OF_CHINESE]).save(folder / "tagger")
    wordkin.train_parser(TREES_OF_CHINESE).save(folder / "parser")
    (folder / "grammar").write_text("S -> W | W S\nW -> " + " | ".join(f"'{word}'" for word in ENGLISH_OF))
    return folder


@pytest.fixture
def work(folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return train_each_kind(chinese(), tmp_path_factory.mktemp("data"))


def printed(command, text):
    return succeed(*command.split(), "-q", stdin=text.encode()).stdout.decode()


def split_lines(lines, annotator):
    """Split each line by itself, with none of the code of tokenizers."""
    documents = (annotator.segment(line, line_is_sentence=True) for line in lines)
    return [" ".join(word.form.replace(" ", "_") for word in each.words) for each in documents]


def predicted(model, path, **options):
    model.predict(path, output := path.with_name("predicted"), **options)
    return output.read_text()


pytestmark = pytest.mark.usefixtures("work")


@pytest.mark.parametrize(
    "command",
    [
        "cluster - -c 3",
        "classes score classes - --json",
        "classes cut classes - -c 2",
        "classes extend classes -",
        "classes report classes - -o -",
        "vectors build - -d 0",
        "vectors build - -d 0 --window 2",
        "lm eval lm --json",
        "tag predict tagger",
        "parse predict parser",
    ],
)
def test_prose_gives_what_a_pipe_from_tokenize_does(command):
    sentences = printed("tokenize --tokenizer zh", PROSE)
    assert sentences.splitlines() == list(map(" ".join, SENTENCES[:2] + SENTENCES))
    assert printed(f"{command} --tokenizer zh", PROSE) == printed(command, sentences)


@pytest.mark.parametrize(
    "command",
    [
        "classes apply classes",
        "lm predict lm --json",
        "classify predict classifier --json",
        "meaning parse grammar --count",
    ],
)
def test_each_line_gets_the_result_of_its_words(command):
    found = printed(f"{command} --tokenizer zh", LINES)
    assert found == printed(command, lines_of(split_lines(LINES.splitlines(), chinese())))
    assert len(found.splitlines()) == 4


@pytest.mark.parametrize("line_is_sentence", [False, True])
@pytest.mark.parametrize(("model", "text"), [("zh", PROSE), ("en", ENGLISH)], ids=["zh", "en"])
def test_counts_and_language_models_are_those_of_the_tokenized_text(
    model, text, line_is_sentence, file, work
):
    raw, options = file("\ufeff" + text.replace("\n", "\r\n")), {"line_is_sentence": line_is_sentence}
    wordkin.tokenize(raw, "split", tokenizer=model, **options)
    assert model == "zh" or "New_York sees de le dog ." in (work / "split").read_text()
    counts = wordkin.count(raw, tokenizer=model, lowercase=True, tokenize=True, **options)
    assert named_bigrams(counts) == named_bigrams(wordkin.count("split", lowercase=True, tokenize=True))
    own = wordkin.train_lm(raw, tokenizer=model, **options).evaluate(raw, **options)
    assert own == wordkin.train_lm("split").evaluate("split")


@pytest.mark.parametrize("threads", [1, 3])
def test_a_long_text_is_split_in_pieces_on_any_threads(threads, file, monkeypatch):
    monkeypatch.setattr(raw_text, "PIECE_CHARACTERS", 128)
    monkeypatch.setattr(raw_text, "_WINDOW_CHARACTERS", 64)
    counts = wordkin.count(file("".join(RAW) * 20), tokenizer="zh", threads=threads)
    assert named_bigrams(counts) == named_bigrams(wordkin.count(SENTENCES * 20))

    lines = ["".join(RAW) * 9, "", " \u200b", f"{RAW[1]}\u2028\u2028{RAW[2]}", *RAW * 9]
    scores = wordkin.load("lm").predict_words(file(lines_of(lines)), tokenizer="zh", threads=threads)
    assert [" ".join(each.words[:-1]) for each in scores] == split_lines(lines, chinese())


def test_training_gives_the_model_of_the_tokenized_data_and_one_more_section(file, work):
    spaced, prose = list(map(" ".join, SENTENCES)), file(PROSE, "prose")
    wordkin.tokenize(prose, "split", tokenizer="zh")
    file(lines_of(LABELS, RAW), "raw.tsv"), file(lines_of(LABELS, spaced), "split.tsv")
    file(lines_of(RAW, TRANSLATIONS), "raw.bitext"), file(lines_of(spaced, TRANSLATIONS), "split.bitext")
    file(
        "".join(
            f"{lines_of(*zip(*(word[:2] for word in tree), strict=True))}\n" for tree in TREES_OF_CHINESE
        ),
        "tags",
    )
    for command, raw, split in [
        ("count", "prose", "split"),
        ("lm train", "prose", "split"),
        ("classify train", "raw.tsv --unlabeled prose", "split.tsv --unlabeled split"),
        ("align train", "raw.bitext", "split.bitext"),
        ("tag train tags --unlabeled", "prose", "split"),
    ]:
        printed(f"{command} {raw} --tokenizer zh -o with", "")
        printed(f"{command} {split} -o without", "")
        (arrays, header), (plain_arrays, plain_header) = contents(work / "with"), contents(work / "without")
        versions = {"classify train": (4, 4), "align train": (5, 5)}.get(command, (3, 2))
        assert (header["version"], plain_header["version"]) == versions
        assert header["settings"].items() > plain_header["settings"].items()
        own = {key: array.tobytes() for key, array in arrays.items() if "tokenizer." not in key}
        assert own == {key: array.tobytes() for key, array in plain_arrays.items()}
        assert "also an input" in fail(*f"{command} {raw} --tokenizer zh -o zh".split())


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("lm-v3.model", RAW[0], '"我们", "喜欢", "猫", "。"'),
        ("classifier-nb-v3.model", f"{RAW[0]}\n{RAW[1]}", "cats\ndogs\n"),
        (
            "aligner-ibm1-v3.model",
            f"{RAW[0]} ||| {TRANSLATIONS[0]}",
            "我们 喜欢 猫 。 ||| we like cats . ||| 0-0 1-1 2-2",
        ),
        ("tagger-hmm-v3.model", RAW[0] + RAW[7], "猫/NOUN 。/PUNCT\n他们/PRON 看见/VERB"),
        (
            "parser-v3.model",
            RAW[0] + RAW[7],
            "1-2\n# text = 他们 看见 狗 。\n1\t他们\t_\tPRON\t_\t_\t2\tnsubj",
        ),
    ],
    ids=["lm", "classifier", "aligner", "tagger", "parser"],
)
def test_a_model_keeps_its_tokenizer(name, text, expected, models, file, work):
    options = {"lm-v3.model": {"json": True}, "aligner-ibm1-v3.model": {"words": True}}.get(name, {})
    model, raw = models[name], file(text)
    model.save("saved")
    for copy in model, wordkin.load("saved"), pickle.loads(pickle.dumps(model)), wordkin.load(STORED / name):
        assert expected in predicted(copy, raw, **options)
    wordkin.load("saved").save("again")
    assert (work / "again").read_bytes() == (work / "saved").read_bytes()
    with pytest.raises(wordkin.InputError, match=r"no spaces.*tokenizer`"):
        predicted(model, raw, pretokenized=True)

    arrays, header = contents(work / "saved")
    rewrite(
        work / "saved", {key: each for key, each in arrays.items() if "tokenizer.sent" not in key}, header
    )
    with pytest.raises(wordkin.InputError, match="damaged"):
        wordkin.load("saved")


@pytest.mark.parametrize("name", ["counts-v3.counts", "lm-v3.model", "parser-v3.model"])
def test_a_file_that_keeps_a_tokenizer_serves_as_one(name):
    assert (
        printed(f"tokenize --tokenizer {shutil.copy(STORED / name, 'kept')}", RAW[0]) == "我们 喜欢 猫 。\n"
    )


def test_counts_keep_their_tokenizer_and_must_agree(models, file):
    models["counts-v3.counts"].save("kept")
    wordkin.count(SENTENCES).save("plain")
    raw = file(PROSE)
    scores = wordkin.score_classes("classes", wordkin.count("kept", lowercase=True), heldout=raw)
    assert scores == wordkin.score_classes("classes", SENTENCES, heldout=SENTENCES[:2] + SENTENCES)
    for tokenizer in "zh", "kept", chinese():
        assert wordkin.count(["kept", raw], tokenizer=tokenizer).sentences == 18
    for text, tokenizer, message in [
        (["kept", "plain"], None, "made with `tokenizer`"),
        ("plain", "zh", "made without `tokenizer`"),
        ("kept", "en", "made with another `tokenizer`"),
    ]:
        with pytest.raises(wordkin.InputError, match=message):
            wordkin.count(text, tokenizer=tokenizer)
    assert wordkin.count(["plain", raw], tokenizer="zh", as_is=True).sentences == 18


def test_the_tokenizer_counts_against_the_memory(file):
    with pytest.raises(wordkin.InputError, match="Tokenizing on 1 thread"):
        wordkin.count(file(PROSE), tokenizer="zh", threads=1, memory="220M")


def test_a_language_model_finds_the_sentences_of_documents(models, file):
    model = models["lm-v3.model"]
    for options in {}, {"line_is_sentence": True}:
        empty, scores, blank = model.predict_documents(["", PROSE, " \n"], **options)
        assert scores.perplexity == pytest.approx(model.evaluate(file(PROSE), **options).perplexity)
        assert empty == blank == (None, None, None)
    assert kenlm.Model(model).score(RAW[0]) == pytest.approx(model.score(SENTENCES[0]))
    with pytest.raises(wordkin.InputError, match="differ in `tokenizer`"):
        model.predict_documents([PROSE], general=wordkin.train_lm(SENTENCES))


def test_a_language_model_splits_all_but_the_words_that_it_knows(models, caplog):
    model, (words, raw) = models["lm-v3.model"], (SENTENCES[0], RAW[0])
    expected = wordkin.train_lm(SENTENCES, order=2).score(words)
    for sentence in words, raw, [raw], ["<s>", words[0], raw[2:], "</s>"]:
        assert model.score(sentence) == pytest.approx(expected)
    assert list(model.predict([[raw], [], words]))[::2] == pytest.approx([expected] * 2)
    log10, state = model.step(model.start(), raw)
    assert log10 + model.step(state, "</s>")[0] == pytest.approx(expected)
    assert next(model.predict_words([[raw]], pretokenized=True, as_is=True)).unknown == 1

    model = wordkin.train_lm([[raw]], vocab=["猫", "我们喜欢"], tokenizer=chinese())
    assert next(model.predict_words([["我们喜欢", "猫", "<unk>"]])).words[:3] == ["我们喜欢", "猫", "<unk>"]
    model.save("model.arpa")
    assert "ARPA does not keep the tokenizer" in caplog.text


def test_a_classifier_splits_texts_in_memory(models):
    classifier = models["classifier-nb-v3.model"]
    assert classifier.evaluate(RAW, LABELS).accuracy == 100
    assert classifier.classify(RAW[1]) == "dogs"
    assert "狗" in [each.feature for each in classifier.explain(RAW[1])]
    assert wordkin.load("classifier").predict(RAW, tokenizer="zh") == LABELS
    for tokenizer in "zh", chinese():
        estimator = clone(wordkin.TextClassifier(tokenizer=tokenizer)).fit(RAW, LABELS)
        assert pickle.loads(pickle.dumps(estimator)).predict(RAW).tolist() == LABELS


def test_each_side_of_a_bitext_is_split_by_a_tokenizer_of_its_script(file, caplog):
    caplog.set_level("INFO", "wordkin")
    english = [line.replace(" .", ".") for line in TRANSLATIONS]
    files = [file(lines_of(english), "en.txt"), file(lines_of(RAW), "zh.txt")]

    def first_pair(**options):
        wordkin.train_aligner(files, **options).predict(files, "links", words=True)
        return (files[0].parent / "links").read_text().rsplit(" ||| ", 15)[0]

    assert first_pair(tokenizer="zh") == "we like cats. ||| 我们 喜欢 猫 。"
    assert "does not split the source side" in caplog.text
    assert first_pair(tokenizer="zh", source_tokenizer="en") == "we like cats . ||| 我们 喜欢 猫 。"
    assert "猫" in printed("align phrases links", "")
    for options, message in [
        ({}, r"zh.txt: its words have no spaces.*`target_tokenizer`"),
        ({"tokenizer": "en"}, r"no spaces.*`target_tokenizer`"),
        ({"source_tokenizer": "zh", "target_tokenizer": "en"}, "Swap the sides"),
    ]:
        with pytest.raises(wordkin.InputError, match=message):
            first_pair(**options)
    with pytest.raises(wordkin.InputError, match="neither side"):
        wordkin.train_aligner([files[0], files[0]], tokenizer="zh")


def test_an_aligner_gives_each_pair_a_line_and_never_splits_what_links_count(models, file):
    aligner, pair = models["aligner-ibm1-v3.model"], f"{RAW[0]} ||| {TRANSLATIONS[0]}\n"
    links, *blank, again = predicted(aligner, file(f"{pair}\n ||| we\n{pair}")).splitlines()
    assert (links, blank) == (again, ["", ""])
    with pytest.raises(wordkin.InputError, match=r":2: expected one \|\|\|"):
        predicted(aligner, file(f"{pair}{RAW[0]}\n"))
    assert len(aligner.posteriors([RAW[0]], ["we"])) == 1
    assert all(i == 0 for i, _ in aligner.align([RAW[0]], TRANSLATIONS[0].split()))
    with pytest.raises(wordkin.InputError, match=r"no spaces.*`words=True`"):
        aligner.evaluate(file(pair), [[(0, 0)]])


def test_taggers_split_only_plain_text(models, file):
    tagger = models["tagger-hmm-v3.model"]
    assert predicted(tagger, file(LINES), line_is_sentence=True).count("\n") == 4
    assert predicted(tagger, file("我们喜欢\n猫\n"), input_format="columns").startswith("我们喜欢\t")
    assert predicted(tagger, file("我们喜欢 猫 。\n"), tokenize=False).startswith("我们喜欢/")
    tagger.predict([file(RAW[0], "a"), TREES, file(RAW[1], "b")], "all")
    tagged = file("").with_name("all").read_text()
    assert tagged.startswith("我们/PRON")
    assert tagged.endswith("\n\n我们/PRON 喜欢/VERB 狗/NOUN 。/PUNCT\n")


def test_a_word_on_each_line_stays_a_column_for_a_tagger_that_keeps_a_tokenizer(models, file):
    tagger, words = models["tagger-hmm-v3.model"], "".join(f"{lines_of(each)}\n" for each in SENTENCES)
    assert predicted(tagger, file(words)) == predicted(tagger, file(words), input_format="columns")
    for raw in "我们喜欢猫\n他们看见狗\n", "我们喜欢猫。他们看见狗\n。\n\n" * 2:
        assert predicted(tagger, file(raw)).startswith("我们/PRON 喜欢/VERB")


def test_a_few_quoted_words_of_chinese_make_no_tokenizer_of_chinese(file):
    sentences = [["The", "dog", "sees", "the", "cat", "."]] * 10 + [["北京", "大学", "."]]
    treebank = wordkin.Document(sentences, text="The dog sees the cat. " * 10 + "北京大学.")
    tokenizer = wordkin.train_annotator(treebank)
    assert "dog" in wordkin.count(file(ENGLISH * 5), tokenizer=tokenizer).words
    with pytest.raises(wordkin.InputError, match="not in the script"):
        wordkin.count(file(PROSE), tokenizer=tokenizer)


def test_a_joined_word_is_known_to_a_model_that_learned_it_with_a_space(file):
    trees = [
        [("a", "X", 2, "x"), (word, tag, 0, "root")]
        for word, tag in [("New York", "PROPN"), *[("b", "NOUN")] * 2]
    ]
    tagger = wordkin.train_tagger([[word[:2] for word in tree] for tree in trees * 5], model="hmm")
    assert predicted(tagger, file("a New_York\n")) == "a/X New_York/PROPN\n"
    assert "\tNew_York\t_\tPROPN" in predicted(wordkin.train_parser(trees * 5), file("a New_York\n"))


def test_tokenize_gives_each_sentence_of_a_paragraph_its_own_tree(file):
    def names(text, **options):
        lines = predicted(wordkin.load("parser"), file(text), **options).splitlines()
        return [line.removeprefix("# sent_id = ") for line in lines if line.startswith("# sent_id")]

    paragraph = "The old dog naps on the sofa, Ann. " * 31
    assert names(f"Hi!\n\n{paragraph}\nBye.\n", tokenize=True) == [
        "1-1",
        *(f"1-3.{n + 1}" for n in range(31)),
        "1-4",
    ]
    assert names(paragraph, tokenize=True, line_is_sentence=True) == ["1-1"]
    assert len(names((CASES / "zh3.txt").read_text(), tokenizer="zh", line_is_sentence=True)) == 3


def test_a_document_keeps_its_text(file):
    document = wordkin.read_document(file(PROSE), tokenizer="zh")
    assert (document.text, document.to_lists()) == (PROSE, SENTENCES[:2] + SENTENCES)


@pytest.mark.parametrize(
    "command", ["cluster", "lm eval lm", "classify predict classifier", "tag predict tagger", "tokenize"]
)
def test_text_in_another_script_is_refused(command, file):
    assert "--tokenizer" in fail(*command.split(), file(PROSE))
    for model, text in ("en", PROSE), ("zh", ENGLISH * 5):
        assert "not in the script" in fail(*command.split(), file(text), "--tokenizer", model)


@pytest.mark.parametrize(
    ("tokenizer", "message"),
    [
        (BASE, "not an annotator"),
        ("lm", "its kind is 'language model'"),
        ("nothing", "cannot read"),
        (3, "Give an annotator"),
    ],
    ids=["text", "model", "missing", "number"],
)
def test_anything_else_is_no_tokenizer(tokenizer, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.count(BASE, tokenizer=tokenizer)
