"""`wordkin transfer`, to a made-up language that has its words in the opposite order and no articles."""

import codecs
import random

import pytest
from helpers import SHARED, fail, needs_shared, succeed

import wordkin

NOUNS, VERBS = ["cat", "dog", "fox", "hen", "owl", "rat"], ["sees", "bites", "feeds", "likes"]
NAMES = [[first, *last] for first in ("Ann", "Bob", "Mira") for last in ([], ["Novak"], ["Reed"])]


def english(count, seed):
    """Make sentences of words, each with its tag, head, relation and entity."""
    rng = random.Random(seed)

    def phrase():
        """List the words of a noun phrase, whose head is its last."""
        if rng.random() < 0.4:
            name = rng.choice(NAMES)
            return [(word, "PROPN", "flat", "I-PER" if n else "B-PER") for n, word in enumerate(name)]
        adjectives = [(rng.choice(["old", "small"]), "ADJ", "amod", "O")] * rng.randint(0, 1)
        return [("the", "DET", "det", "O"), *adjectives, (rng.choice(NOUNS), "NOUN", "", "O")]

    def attached(words, first, verb, relation):
        *others, (form, tag, _, entity) = words
        return [
            *((w, t, first + len(others), r, e) for w, t, r, e in others),
            (form, tag, verb, relation, entity),
        ]

    sentences = []
    for _ in range(count):
        subject, thing = phrase(), phrase() if rng.random() < 0.7 else []
        verb = len(subject) + 1
        rest = attached(thing, verb + 1, verb, "obj") if thing else []
        sentences.append(
            [*attached(subject, 1, verb, "nsubj"), (rng.choice(VERBS), "VERB", 0, "root", "O"), *rest]
        )
    return sentences


def translated(sentence):
    kept = [n for n in range(len(sentence), 0, -1) if sentence[n - 1][1] != "DET"]
    words = [sentence[n - 1] for n in kept]
    return [
        (
            codecs.encode(form, "rot13"),
            tag,
            head and kept.index(head) + 1,
            relation,
            "O" if entity == "O" else "I-PER" if relation == "flat" else "B-PER",
        )
        for form, tag, head, relation, entity in words
    ]


def document_of(sentences):
    form, upos, head, relation, entity = zip(*(zip(*words, strict=True) for words in sentences), strict=True)
    return wordkin.Document(form, upos=upos, head=head, relation=relation, entity=entity)


SOURCE, GOLD = document_of(english(80, 0)), document_of(list(map(translated, english(30, 2))))
PAIRS = [([w[0] for w in each], [w[0] for w in translated(each)]) for each in english(400, 1)]
WORDS = wordkin.Document(GOLD.to_lists())


def lines_of(pairs):
    return "".join(f"{' '.join(source)} ||| {' '.join(target)}\n" for source, target in pairs)


def as_bytes(model, folder):
    model.save(folder / "saved")
    return (folder / "saved").read_bytes()


@pytest.fixture(scope="module")
def tagger():
    return wordkin.train_tagger(SOURCE)


@pytest.fixture(scope="module")
def parser():
    return wordkin.train_parser(SOURCE)


@pytest.mark.parametrize(
    ("train", "columns"),
    [
        (wordkin.train_tagger, ["upos"]),
        (lambda source: wordkin.train_tagger(source, model="hmm"), ["upos"]),
        (lambda source: wordkin.train_tagger(source, column="entity"), ["entity"]),
        (wordkin.train_parser, ["upos", "head", "relation"]),
        (
            lambda source: wordkin.train_annotator(source, entities=source),
            ["upos", "head", "relation", "entity"],
        ),
    ],
    ids=["tagger", "hmm", "entities", "parser", "annotator"],
)
def test_each_kind_of_model_learns_the_new_language(train, columns, tmp_path):
    source = train(SOURCE)
    wordkin.transfer(source, PAIRS, projected=tmp_path / "draft").save(tmp_path / "model")
    model = wordkin.load(tmp_path / "model")
    assert type(model) is type(source)
    found, draft = model.annotate(WORDS), wordkin.read_document(tmp_path / "draft")
    for name in columns:
        assert (
            sum(a[name] == b[name] for a, b in zip(found.words, GOLD.words, strict=True))
            > 0.95 * GOLD.word_count
        )
    assert draft.to_lists() == [target for _, target in PAIRS]
    assert set(columns) <= set(draft.names)


def test_training_reads_the_projected_text(parser, tmp_path):
    wordkin.transfer(
        parser,
        [(source, [*target, "ba"]) for source, target in PAIRS[:200]] + PAIRS[200:],
        projected=tmp_path / "draft",
    )
    assert None in {word.head for word in wordkin.read_document(tmp_path / "draft").words}
    assert wordkin.train_parser(tmp_path / "draft").evaluate(GOLD).las > 95


def test_layouts_sides_and_threads_make_no_difference(parser, file, tmp_path):
    expected = as_bytes(wordkin.transfer(parser, PAIRS, threads=1), tmp_path)
    parser.save(source := tmp_path / "source")
    swapped = file("\ufeff" + lines_of(pair[::-1] for pair in PAIRS).replace("\n", "\r\n"))
    succeed("transfer", source, swapped, "--reverse", "--threads", 3, "-o", tmp_path / "new")
    assert (tmp_path / "new").read_bytes() == expected


def test_raw_prose_is_split_and_empty_pairs_are_passed_over(tmp_path):
    stopped = [[*words, (".", "PUNCT", 1, "punct", "O")] for words in english(80, 0)]
    tagger = wordkin.train_tagger(document_of(stopped))
    raw = [tuple([*side[:-1], f"{side[-1]}."] for side in pair) for pair in PAIRS]
    assert wordkin.transfer(tagger, [([], ["png"]), *raw, (["cat"], [])]).tag(["png", "."]) == [
        "NOUN",
        "PUNCT",
    ]


def test_the_source_is_put_in_the_models_case():
    lowered = SOURCE.with_columns(form=[list(map(str.lower, words)) for words in SOURCE.to_lists()])
    assert wordkin.transfer(wordkin.train_tagger(lowered, column="entity"), PAIRS).evaluate(GOLD).f1 > 95
    with pytest.raises(wordkin.InputError, match="it is in lower case, but the model learned from"):
        wordkin.transfer(
            wordkin.train_tagger(SOURCE, column="entity"), [([w.lower() for w in s], t) for s, t in PAIRS]
        )


@pytest.mark.parametrize("as_file", [False, True])
def test_one_labelled_sentence_overrules_the_bitext(as_file, tagger, file):
    words, tags = ["png", "byq", "frrf"], ["NOUN", "VERB", "VERB"]
    labelled = (
        file("png\tNOUN\nbyq\tVERB\nfrrf\tVERB\n") if as_file else wordkin.Document([words], upos=[tags])
    )
    assert wordkin.transfer(tagger, PAIRS).tag(words) == ["NOUN", "ADJ", "VERB"]
    assert wordkin.transfer(tagger, PAIRS, labeled=labelled).tag(words) == tags


def test_labelled_sentences_teach_a_label_that_the_source_lacks(parser):
    own = GOLD.with_columns(
        upos=[["QUAL" if tag == "ADJ" else tag for tag in tags] for tags in GOLD.to_lists("upos")]
    )
    assert wordkin.transfer(parser, PAIRS, labeled=own).evaluate(own, retag=True).upos == 100


def test_raw_text_brings_words_that_the_bitext_lacks(tagger, file):
    text = "".join(" ".join(target) + "\n" for _, target in PAIRS)
    new = wordkin.transfer(tagger, PAIRS, unlabeled=file(text + text.replace("frrf", "png2")))
    assert any("class" in clue.feature for clue in new.explain(["png2"], top=100)[0].clues)


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        ([pair[::-1] for pair in PAIRS], {}, "second side is in the model's language.*Pass `reverse=True`"),
        (PAIRS, {"reverse": True}, "first side is in the model's language.*Leave out `reverse=True`"),
        ([(target, target) for _, target in PAIRS], {}, "first side is not in the model's language"),
        ([], {}, "no pairs"),
        (PAIRS, {"labeled": WORDS}, "has none of the model's labels"),
        (PAIRS, {"labeled": wordkin.Document([["png"]], upos=[["noun"]])}, "'noun', where .* has 'NOUN'"),
    ],
)
def test_data_that_does_not_suit_the_model_is_refused(pairs, options, message, tagger):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.transfer(tagger, pairs, **options)


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (lambda: wordkin.train_lm(SOURCE.to_lists()), "only a tagger, a parser or an annotator"),
        (lambda: wordkin.train_tagger(SOURCE, feature_columns=["relation"]), "reads more than words"),
        (lambda: wordkin.train_annotator(SOURCE.to_lists()), "gives no UPOS"),
    ],
)
def test_a_model_that_cannot_be_transferred_is_refused(train, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.transfer(train(), PAIRS)


def test_a_side_that_has_lost_a_line_is_refused(tagger):
    rng = random.Random(0)
    sources, targets = zip(*((s * n, t * n) for s, t in PAIRS for n in [rng.randint(1, 5)]), strict=True)
    assert wordkin.transfer(tagger, list(zip(sources, targets, strict=True))).tag(["png"]) == ["NOUN"]
    with pytest.raises(wordkin.InputError, match="from about pair 201, its sides do not translate"):
        wordkin.transfer(tagger, list(zip(sources, [*targets[:200], *targets[201:], ["png"]], strict=True)))


def test_a_bitext_with_no_entities_is_refused():
    plain = [(source, target) for source, target in PAIRS if " ".join(source).islower()]
    with pytest.raises(wordkin.InputError, match="none of the 0 entities"):
        wordkin.transfer(wordkin.train_tagger(SOURCE, column="entity"), plain, as_is=True)


def test_no_output_replaces_an_input(tagger, file, tmp_path):
    tagger.save(model := tmp_path / "model")
    bitext, few, new = file(lines_of(PAIRS)), file("png\tNOUN\n", "few"), tmp_path / "new"
    for outputs in ["-o", model], ["-o", bitext], ["-o", few], ["-o", new, "--projected", few]:
        assert "also an input" in fail("transfer", model, bitext, "--labeled", few, *outputs)
    assert "Name the model before" in fail("transfer", bitext, model, "-o", new)
    assert "two outputs" in fail("transfer", model, bitext, "-o", new, "--projected", new)
    assert "got a link" in succeed("transfer", model, bitext, "-o", new).stderr


@needs_shared
def test_hungarian_from_500_english_trees():
    def lowered(name):
        trees = wordkin.read_document(SHARED / f"data/labelled/{name}.conllu.gz")
        return trees.with_columns(form=[list(map(str.lower, words)) for words in trees.to_lists()])

    parser = wordkin.train_parser(lowered("en_ewt-ud-train-500"))
    hungarian = wordkin.transfer(parser, SHARED / "data/bitext/en-hu.train.txt.gz")
    scores = hungarian.evaluate(lowered("hu_szeged-ud-dev"), retag=True)
    assert scores.upos > 70
    assert scores.las > 35
