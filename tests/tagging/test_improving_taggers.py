"""Finding where a tagger fails, why it chose a label, and which sentences to label next."""

import json
import math
import random
from collections import Counter
from itertools import chain, pairwise, product

import numpy as np
import pytest
from helpers import ROOT, fail, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.loglinear.rows import zero_rows
from wordkin.tagging.entity_pairs import entity_confusion, entity_pairs
from wordkin.tagging.lattice import Lattice, best_paths, steps_back
from wordkin.text.columns import column_of, starts_of

EXAMPLES = ROOT / "docs" / "examples"
STORED = ROOT / "tests" / "data" / "formats"
KINDS = "crf", "memm", "maxent", "hmm"
WORDS = {
    "DET": ["the", "a"],
    "NOUN": ["dog", "cat", "fox", "hen"],
    "VERB": ["naps", "eats", "runs"],
    "ADV": ["slowly", "gladly", "badly", "oddly"],
}


def tagged_sentences(count, seed=0):
    rng = random.Random(seed)
    patterns = ["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB", "ADV"], ["ADV", "DET", "NOUN", "VERB"]
    return [[(rng.choice(WORDS[tag]), tag) for tag in rng.choice(patterns)] for _ in range(count)]


def as_columns(sentences):
    return "".join("".join("\t".join(token) + "\n" for token in each) + "\n" for each in sentences)


def words_of(sentence):
    return [word for word, _ in sentence]


@pytest.fixture(scope="module")
def tagger():
    return wordkin.train_tagger(tagged_sentences(60))


@pytest.fixture(scope="module")
def model(tagger, tmp_path_factory):
    tagger.save(path := tmp_path_factory.mktemp("improving") / "pos.model")
    return path


@pytest.fixture(scope="module")
def names():
    return wordkin.train_tagger(EXAMPLES / "names.tsv")


def test_the_confusion_table_counts_the_labelled_words(tagger):
    gold = [[("the", "DET"), ("dog", "VERB"), ("naps", None)], [], [("a", "X"), ("cat", "NOUN")]]
    scores = tagger.evaluate(gold, errors=True)
    cells = {(right, found): n for right, row in scores.confusion.items() for found, n in row.items() if n}
    assert cells == {("DET", "DET"): 1, ("VERB", "NOUN"): 1, ("X", "DET"): 1, ("NOUN", "NOUN"): 1}
    assert scores.by_label["NOUN"] == pytest.approx((50, 100, 200 / 3, 1))
    assert {(each.item, each.word, each.text, each.file) for each in scores.errors} == {
        (0, 1, "dog", None),
        (2, 0, "a", None),
    }
    assert tagger.evaluate(gold).errors is None


@pytest.mark.parametrize("kind", KINDS)
def test_planted_wrong_labels_come_to_the_top(kind, file):
    """The other mistakes are the tagger's own, on words that it has never seen."""
    rng, sentences = random.Random(1), tagged_sentences(40, seed=1)
    for number in 3, 17, 31:
        word, tag = sentences[number][1]
        sentences[number][1] = word, rng.choice(sorted(set(WORDS) - {tag}))
    sentences += [[(f"zq{letter}", tag)] for letter in "xyz" for tag in WORDS]
    first, second = file(as_columns(sentences[:10]), "a.tsv"), file(as_columns(sentences[10:]), "b.tsv")
    tagger = wordkin.train_tagger(tagged_sentences(60), model=kind)
    mistakes = tagger.evaluate([first, second], errors=True).errors

    def line_of(number, skipped):
        return sum(len(each) + 1 for each in sentences[skipped:number]) + 2

    planted = {(str(first), line_of(3, 0)), (str(second), line_of(17, 10)), (str(second), line_of(31, 10))}
    assert len(mistakes) >= 12
    assert {(each.file, each.line) for each in mistakes[:3]} == planted
    assert all(one.probability >= other.probability for one, other in pairwise(mistakes))
    assert tagger.evaluate([first, second], errors=True, top=2).errors == mistakes[:2]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a/DET cat/NOUN\n\nthe/DET dog/ADV naps/VERB\n", 3),
        ("word,label\na,_\ncat,_\n\nthe,DET\ndog,ADV\nnaps,VERB\n", 6),
        (
            "# text = the dog naps\n1-2\tthedog" + "\t_" * 8 + "\n"
            "1\tthe\t_\tDET\t_\t_\t_\t_\t_\t_\n2\tdog\t_\tADV\t_\t_\t_\t_\t_\t_\n"
            "3\tnaps\t_\tVERB\t_\t_\t_\t_\t_\t_\n",
            4,
        ),
    ],
)
def test_a_mistake_has_its_line_in_any_layout(tagger, file, text, line):
    (mistake,) = tagger.evaluate(file(text), errors=True).errors
    assert (mistake.line, mistake.before, mistake.text, mistake.after) == (line, "the", "dog", "naps")
    assert mistake.probability == pytest.approx(tagger.marginals(["the", "dog", "naps"])[1]["NOUN"])


def spans_in(labels):
    spans = []
    for place, label in enumerate(labels):
        if label[0] == "I" and place and labels[place - 1][2:] == label[2:]:
            spans[-1][1].add(place)
        elif label != "O":
            spans.append((label[2:], {place}))
    return spans


entity_labels = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])


@given(st.lists(st.lists(st.tuples(entity_labels, entity_labels), min_size=1, max_size=7), min_size=1))
def test_entities_are_confused_as_their_sets_of_words_say(sentences):
    expected = Counter()
    for sentence in sentences:
        true, found = map(spans_in, zip(*sentence, strict=True))
        for kind, words in true:
            same = [other for other, its in found if its == words]
            touched = any(its & words for _, its in found)
            expected[kind, same[0] if same else "(boundary)" if touched else "(missed)"] += 1
        expected.update(("(spurious)", kind) for kind, words in found if not any(words & w for _, w in true))
    gold, predicted = map(column_of, zip(*chain(*sentences), strict=True))
    table = entity_confusion(entity_pairs(gold, predicted, starts_of(map(len, sentences))))
    assert (
        Counter({(right, found): n for right, row in table.items() for found, n in row.items()}) == expected
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_wrong_entity_is_a_span_with_the_probability_of_its_labels(kind):
    tagger = wordkin.train_tagger(EXAMPLES / "names.tsv", model=kind)
    words = ["Ann", "Lee", "lives", "in", "Oslo"]
    best = tagger.tag(words)
    assert best == ["B-PER", "I-PER", "O", "O", "B-LOC"]
    gold = [["B-PER", "O", "B-LOC", "I-LOC", "O"], ["B-LOC", "I-LOC", "O", "O", "B-LOC"]]
    mistakes = {each.kind: each for each in tagger.evaluate([words, words], gold, errors=True).errors}
    assert {kind: (each.text, each.right, each.predicted) for kind, each in mistakes.items()} == {
        "boundary": ("Ann", "PER", "PER (Ann Lee)"),
        "missed": ("lives in", "LOC", "O"),
        "spurious": ("Oslo", "O", "LOC"),
        "type": ("Ann Lee", "LOC", "PER"),
    }
    every = tagger.nbest(words, 1000)
    assert sum(each.probability for each in every) == pytest.approx(1)
    of_ann_lee = sum(p for labels, p in every if ("PER", {0, 1}) in spans_in(labels))
    assert mistakes["boundary"].probability == pytest.approx(of_ann_lee, rel=1e-4)
    of_none = sum(p for labels, p in every if labels[2:4] == ["O", "O"])
    assert mistakes["missed"].probability == pytest.approx(of_none, rel=1e-4)


def test_an_entity_whose_extent_is_open_is_no_mistake(names):
    scores = names.evaluate([[("Ann", "B-LOC"), ("Lee", None), ("lives", "O")]], errors=True)
    assert scores.errors == []


@pytest.mark.parametrize("seed", range(20))
def test_steps_back_match_a_sum_over_all_paths(seed):
    rng, lengths, states = np.random.default_rng(seed), [3, 0, 1, 4], 3
    scores, moves = zero_rows(sum(lengths), states), zero_rows(states + 2, states) - np.float32(np.inf)
    scores[:, :states], moves[:, :states] = rng.normal(0, 3, (8, states)), rng.normal(0, 2, (5, states))
    moves[rng.integers(states), rng.integers(states)] = -np.inf
    lattice = Lattice(scores, starts_of(lengths), moves)
    best, expected = best_paths(lattice), np.ones(8)
    for start, stop in pairwise(lattice.starts):
        weights = {}
        for path in product(range(states), repeat=stop - start) if stop > start else ():
            total = moves[-2, path[0]] + moves[-1, path[-1]] + sum(moves[step] for step in pairwise(path))
            weights[path] = math.exp(total + sum(scores[start + t, state] for t, state in enumerate(path)))
        for t in range(1, stop - start):
            here = {path: weight for path, weight in weights.items() if path[t] == best[start + t]}
            both = sum(weight for path, weight in here.items() if path[t - 1] == best[start + t - 1])
            expected[start + t] = both / sum(here.values())
    assert steps_back(lattice, best) == pytest.approx(expected, rel=1e-4)


def test_eval_prints_and_writes_the_same_mistakes(model, file):
    gold = file("the\tDET\ndog\tADV\nnaps\x1b\x9b\tVERB\n", "gold.tsv")
    text = succeed("tag", "eval", model, gold, "--errors").stdout.decode()
    assert f"{gold}:2: label: right ADV, predicted NOUN at 0.9" in text
    assert "  the [[dog]] naps\\x1b\\x9b\n" in text
    assert "right \\ predicted" in text
    written = succeed("tag", "eval", model, gold, "--errors", "--json").stdout.decode()
    assert written.strip().isprintable()
    scores = json.loads(written)
    assert (scores["errors"][0]["line"], scores["errors"][0]["after"]) == (2, "naps\x1b\x9b")
    assert (scores["confusion"]["ADV"]["NOUN"], scores["by_label"]["DET"]["f1"]) == (1, 100)
    assert "errors" not in json.loads(succeed("tag", "eval", model, gold, "--json").stdout)
    assert "Pass --errors too" in fail("tag", "eval", model, gold, "--top", 3)


def assert_clues_multiply_to_the_odds(tagger, sentence):
    explanations = tagger.explain(sentence, top=1000)
    assert [each.label for each in explanations] == tagger.tag(sentence)
    for each, shares in zip(explanations, tagger.marginals(sentence), strict=True):
        assert shares[each.rival] == max(share for label, share in shares.items() if label != each.label)
        lead = sum(math.log(clue.ratio) * (1 if clue.label == each.label else -1) for clue in each.clues)
        assert lead == pytest.approx(math.log(shares[each.label] / shares[each.rival]), abs=0.02)
        assert "(other features)" not in [clue.feature for clue in each.clues]
    return explanations


@pytest.mark.parametrize("kind", KINDS)
def test_a_words_clues_multiply_to_its_odds(kind):
    classes = {word: number for number, words in enumerate(WORDS.values()) for word in words}
    tagger = wordkin.train_tagger(tagged_sentences(200), model=kind, classes=classes)
    *_, sadly = assert_clues_multiply_to_the_odds(tagger, ["The", "dog", "naps", "sadly"])
    assert ("ADV", "suffix2[0]=ly") in [clue[:2] for clue in sadly.clues]
    assert tagger.explain([]) == []


def test_features_are_named_by_their_terms_and_values():
    templates = [
        "bias",
        "word",
        "lower+shape[1]",
        "prefix3[-1]",
        "suffix9",
        "class1",
        "lowerclass1",
        "column2",
    ]
    sentences = [[("Route", "n", "A"), ("66A", "m", "B")], [("go", "v", "C")]]
    classes = {"Route": 0, "Road": 0, "go": 1}
    tagger = wordkin.train_tagger(sentences, templates=templates, default_features=False, classes=classes)
    route, number = assert_clues_multiply_to_the_odds(tagger, [("Route", "n"), ("66A", "m")])
    assert {clue.feature for clue in route.clues} >= {
        *("word[0]=Route", "lower[0]=route + shape[1]=0X", "prefix3[-1]=<s>", "suffix9[0]=route"),
        *("class1[0]={Route, Road}", "lowerclass1[0]=(none)", "column2[0]=n"),
    }
    assert {clue.feature for clue in number.clues} >= {"lower[0]=00a + shape[1]=</s>", "prefix3[-1]=rou"}
    with pytest.raises(wordkin.InputError, match="more than a text's words"):
        tagger.explain("Route 66A")


def test_the_whole_model_lists_the_ratios_that_a_lone_feature_gives():
    """With one template and no transitions, a word's probabilities show its feature's weights."""
    sentences = [*tagged_sentences(30), [("once", "ADV")]]
    tagger = wordkin.train_tagger(sentences, model="maxent", templates="word", default_features=False)
    expected = {}
    for word in {word for word, _ in chain(*sentences)}:
        (shares,) = tagger.marginals([word])
        second, best = sorted(shares, key=shares.get)[-2:]
        expected[best, f"word[0]={word}"] = shares[best] / shares[second]
    named = tagger.explain(top=99, names_from=map(words_of, sentences))
    assert {each[:2]: each.ratio for each in named} == pytest.approx(expected, rel=1e-4)
    del expected["ADV", "word[0]=once"]  # The model does not hold so rare a word.
    assert {each[:2] for each in tagger.explain(top=99)} == set(expected)
    best_noun = max((key for key in expected if key[0] == "NOUN"), key=expected.get)
    assert [each[:2] for each in tagger.explain(top=1) if each.label == "NOUN"] == [best_noun]


def test_a_users_own_features_are_named_from_sentences():
    features = [[{"kind": "x", "size": 2.0}, {"kind": "y", "size": -1.0}]] * 3
    tagger = wordkin.train_tagger(features, [["A", "B"]] * 3)
    first, _ = assert_clues_multiply_to_the_odds(tagger, features[0])
    assert {("A", "kind:x"), ("A", "size")} <= {clue[:2] for clue in first.clues}
    assert ("B", "kind:y") in [each[:2] for each in tagger.explain(names_from=features)]
    with pytest.raises(wordkin.InputError, match="names_from"):
        tagger.explain()


def test_a_tagger_of_parts_is_explained_by_them():
    forms = {"": "Case=Nom|Number=Sing", "lar": "Case=Nom|Number=Plur", "larda": "Case=Loc|Number=Plur"}
    stems = "kitap", "okul", "yol", "kapi"
    sentences = [[(stem + ending, feats)] for stem in stems for ending, feats in forms.items()]
    tagger = wordkin.train_tagger(sentences, column="feats")
    (word,) = assert_clues_multiply_to_the_odds(tagger, ["masalarda"])
    assert "infix=rd" in [clue.feature for clue in word.clues]
    listed = tagger.explain(top=1, names_from=map(words_of, sentences))
    assert [each.label for each in listed] == ["Case=Loc", "Case=Nom", "Number=Plur", "Number=Sing"]


def test_a_lone_label_has_no_rival():
    tagger = wordkin.train_tagger([[("a", "X")]])
    assert tagger.explain(["a"]) == [("a", "X", pytest.approx(1), None, 0, [])]
    assert tagger.explain(names_from=[["a"]]) == []


def test_the_command_explains(model, file):
    lines = succeed("tag", "explain", model, "the dog\x1b naps", "--top", 2).stdout.decode().splitlines()
    assert [line.split()[:2] for line in lines[::3]] == [
        ["the:", "DET"],
        ["dog\\x1b:", "NOUN"],
        ["naps:", "VERB"],
    ]
    words = json.loads(succeed("tag", "explain", model, "the dog", "--json").stdout)["words"]
    assert (words[1]["word"], len(words[1]["clues"])) == ("dog", 5)
    assert "--names-from" in succeed("tag", "explain", model).stderr
    named = succeed("tag", "explain", model, "--names-from", file(as_columns(tagged_sentences(60))), "--json")
    assert named.stderr == ""
    assert {clue["label"] for clue in json.loads(named.stdout)["clues"]} == set(WORDS)
    assert "taken as a sentence" in succeed("tag", "explain", model, model).stderr
    assert "whole model" in fail("tag", "explain", model, "the dog", "--names-from", model)


def test_a_string_is_split_as_raw_prose():
    tagger = wordkin.train_tagger(EXAMPLES / "trees.conllu")
    assert [each.word for each in tagger.explain("Ann doesn't\nnap.")] == ["Ann", "does", "n't", "nap", "."]
    assert tagger.explain("") == []


def unlabelled_sentences(count):
    rng, words = random.Random(2), [*chain(*WORDS.values()), "zork", "blip", "qua"]
    return [rng.choices(words, k=rng.randrange(5)) for _ in range(count)]


def test_the_sentences_with_the_most_expected_errors_for_their_length_are_chosen(tagger):
    def worth(words):
        shares = zip(tagger.marginals(words), tagger.tag(words), strict=True)
        return sum(1 - of_word[label] for of_word, label in shares) / (len(words) + 1)

    sentences = unlabelled_sentences(1200)
    expected = sorted(dict.fromkeys(map(tuple, filter(None, sentences))), key=lambda words: -worth(words))
    chosen = tagger.to_label(iter(sentences), 30)
    assert [each.uncertainty for each in chosen] == pytest.approx(list(map(worth, expected[:30])))
    assert len({tuple(each.item) for each in chosen}) == 30
    assert all(each.place == sentences.index(each.item) for each in chosen)
    assert all(each.guess == tagger.tag(each.item) for each in chosen)
    assert tagger.to_label(wordkin.Document(sentences), 30) == chosen
    assert tagger.to_label([[], []], 3) == []


def test_a_file_gives_the_same_choice_in_any_blocks_and_threads(tagger, file, tmp_path, monkeypatch):
    sentences, output = unlabelled_sentences(1200), tmp_path / "chosen.tsv"
    text = file("".join(f"{' '.join(words)}\n" for words in sentences))
    expected = as_columns(zip(each.item, each.guess, strict=True) for each in tagger.to_label(sentences, 30))
    monkeypatch.setattr("wordkin.formats.token_files.BLOCK_BYTES", 2000)
    for threads in 1, 2:
        tagger.predict([text, text], output, to_label=30, threads=threads, input_format="text")
        assert output.read_text() == f"word\tlabel_to_check\n{expected}"


odd_words = st.sampled_from(["#", "#tag", '"', "'", "a/b", ",", "_", "1", "é", "dog", "the", "="])


@given(st.lists(st.lists(odd_words, min_size=1, max_size=4), min_size=1, max_size=4))
def test_the_choice_reads_back_as_labelled_data(tagger, tmp_path_factory, sentences):
    text, output = (tmp_path_factory.getbasetemp() / name for name in ("odd.txt", "odd.tsv"))
    text.write_text("".join(f"{' '.join(words)} naps\n" for words in sentences))
    tagger.predict(text, output, to_label=9, tokenize=False, input_format="text")
    scores = tagger.evaluate(output)
    assert (scores.accuracy, scores.tokens) == (
        100,
        sum(len(each) + 1 for each in set(map(tuple, sentences))),
    )


def test_chosen_conllu_keeps_each_sentences_own_rows(tagger, file, tmp_path):
    def sentence(name, *rows):
        return f"# sent_id = {name}\n" + "".join(f"{row}\t_\n" for row in rows)

    sure = sentence("sure", "1\tthe", "2\tdog", "3\tnaps", "3.1\tnaps")
    odd = sentence("odd", "0.1\tit", "1-2\tzorkqua", "1\tzork", "2\tqua", "2.1\tblip")
    columns, output = "# global.columns = ID FORM UPOS\n", tmp_path / "chosen.conllu"
    tagger.predict(file(f"{columns}{sure}{odd}\n{sure}"), output, to_label=5)
    written = output.read_text()
    assert "2\tdog\tNOUN\n" in written
    for tag in WORDS:
        written = written.replace(f"\t{tag}\n", "\t_\n")
    assert written == f"{columns}{odd}\n{sure}\n"


def test_chosen_columns_are_the_taggers_input_under_its_names(file, tmp_path):
    labelled = file("word,pos,label\nAnn,N,B-PER\nnaps,V,O\n", "labelled.csv")
    tagger, output = wordkin.train_tagger(labelled, feature_columns=["pos"]), tmp_path / "chosen.tsv"
    tagger.predict(file("pos,note,word\nN,x,Bob\nV,y,naps\n"), output, to_label=1)
    assert output.read_text() == "word\tpos\tlabel_to_check\nBob\tN\tB-PER\nnaps\tV\tO\n\n"
    assert wordkin.train_tagger([labelled, output], feature_columns=["pos"]).evaluate(output).unknown == 0


@pytest.mark.parametrize(
    ("labelled", "unlabelled", "options"),
    [
        (
            "s,mot,genre\n1,Ann,B-PER\n1,naps,O\n",
            "Bob naps\n",
            {"word_column": "mot", "label_column": "genre", "sentence_column": "s"},
        ),
        ("B-PER\tAnn\nO\tnaps\n", "Bob naps\n", {"word_column": 2, "label_column": 1, "header": False}),
        ("Ann\tN\tB-PER\nnaps\tV\tO\n", "Bob\tN\nnaps\tV\n", {}),
        ("Ann\tB-PER\tN\nnaps\tO\tV\n", "Bob\tN\nnaps\tV\n", {"label_column": 2, "feature_columns": [3]}),
        ("Ann/B-PER naps/O\n", "Bob naps\n", {"input_format": "text"}),
    ],
)
def test_the_choice_is_trained_on_with_the_options_of_the_users_own_file(
    labelled, unlabelled, options, file, tmp_path
):
    own, chosen = file(labelled, "own"), tmp_path / "chosen.tsv"
    wordkin.train_tagger(own, **options).predict(file(unlabelled), chosen, to_label=1)
    chosen.write_text(chosen.read_text().replace("B-PER", "B-DOG"))
    scores = wordkin.train_tagger([own, chosen], **options).evaluate([own, chosen], **options)
    assert (scores.tokens, scores.unknown, sorted(scores.by_type)) == (4, 0, ["DOG", "PER"])


def test_what_could_not_be_trained_on_is_refused(tagger, model, file):
    text = file("the dog naps\n")
    assert "Leave out --json" in fail("tag", "predict", model, text, "--to-label", 1, "--json")
    assert "another layout" in fail("tag", "predict", model, text, EXAMPLES / "trees.conllu", "--to-label", 1)
    assert "1 or more" in fail("tag", "predict", model, text, "--to-label", 0)
    with pytest.raises(wordkin.InputError, match="method to_label"):
        tagger.predict([["a"]], to_label=1)
    with pytest.raises(wordkin.InputError, match="give a file to predict"):
        tagger.to_label(text, 1)
    with pytest.raises(wordkin.InputError, match="sentence 601 has the token"):
        tagger.to_label([["a"]] * 600 + [[3]], 1)


@pytest.mark.parametrize("path", sorted(STORED.glob("tagger*.model")), ids=lambda path: path.name)
def test_a_stored_tagger_of_any_version_is_explained(path):
    tagger = wordkin.load(path)
    explanations = tagger.explain("the cat naps")
    assert [each.label for each in explanations] == tagger.tag([each.word for each in explanations])
    assert all(each.clues for each in explanations)
    assert tagger.explain(names_from=[["the", "cat", "naps"]])


def test_entities_that_are_scored_by_their_parts_have_probabilities_too():
    sentences = [[(f"w{n}", f"B-{name}"), ("of", f"I-{name}"), ("is", "O")] for n, name in enumerate("ABAB")]
    tagger, words = wordkin.train_tagger(sentences, column="feats"), ["w3", "of", "is"]
    best = tagger.tag(words)
    (mistake,) = tagger.evaluate([words], [["B-X", "I-X", "O"]], errors=True, as_is=True, column="NER").errors
    expected = sum(share for labels, share in tagger.nbest(words, 1000) if labels[:2] == best[:2])
    assert mistake.probability == pytest.approx(expected, rel=1e-3)
