"""Finding where a parser fails, stopping by dev trees, and choosing which sentences to label next."""

import json
import logging
import random
import re
from collections import Counter
from itertools import chain, pairwise

import numpy as np
import pytest
from helpers import fail, succeed
from treebanks import KEPT, SHAPES, WORDS, blanked, treebank

import wordkin
from wordkin.parsing.decoding import TreeWeights
from wordkin.parsing.stopping import best_pass

RELATIONS = ["det", "nsubj", "obj", "advmod", "nsubj:pass"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("improving")
    (folder / "trees.conllu").write_text(treebank(SHAPES))
    wordkin.train_parser(folder / "trees.conllu", threads=1).save(folder / "parser.model")
    return folder / "parser.model"


@pytest.fixture(scope="module")
def parser(model):
    return wordkin.load(model)


def random_trees(count, seed):
    """Each word hangs on an earlier one, so that a parser gets some right and many wrong."""
    rng, trees = random.Random(seed), []
    for _ in range(count):
        tags = rng.choices(list(WORDS), k=rng.randint(1, 5))
        edges = [(0, "root"), *((rng.randint(1, n), rng.choice(RELATIONS)) for n in range(1, len(tags)))]
        trees.append([(rng.choice(WORDS[tag]), tag, *edge) for tag, edge in zip(tags, edges, strict=True)])
    return trees


def test_scores_by_relation_count_what_parse_gives(parser, monkeypatch):
    monkeypatch.setattr("wordkin.parsing.evaluation._WORDS_PER_TASK", 50)
    trees, cells, guesses, wrong = random_trees(80, seed=0), Counter(), Counter(), {}
    for item, tree in enumerate(trees):
        forms, tags, _, _ = zip(*tree, strict=True)
        for place, ((_, _, head, relation), word) in enumerate(
            zip(tree, parser.parse(forms, tags), strict=True)
        ):
            right, found = relation.partition(":")[0], word.relation.partition(":")[0]
            cells[right, found if word.head == head else "(wrong head)"] += 1
            guesses[found] += 1
            if (word.head, found) != (head, right):
                wrong[item, place] = "relation" if word.head == head else "head", word
    scores = parser.evaluate(trees, errors=True, threads=2)
    assert cells == Counter({(r, f): n for r, row in scores.confusion.items() for f, n in row.items()})
    for name, row in scores.by_relation.items():
        support = sum(count for (right, _), count in cells.items() if right == name)
        hits = 100 * cells[name, name]
        assert (row.precision, row.recall) == pytest.approx((hits / guesses[name], hits / support))
    assert len(scores.errors) == len(wrong)
    assert {each.kind for each in scores.errors} == {"head", "relation"}
    for mistake in scores.errors:
        kind, word = wrong[mistake.item, mistake.word]
        assert (mistake.kind, mistake.text) == (kind, word.form)
        assert mistake.predicted.split()[0] == f"{word.head}:{word.relation}"
        if kind == "head":
            assert mistake.probability == pytest.approx(word.confidence)
        else:
            assert 0 < mistake.probability < word.confidence
    assert all(one.probability >= other.probability for one, other in pairwise(scores.errors))


def test_planted_wrong_edges_come_to_the_top(parser, file):
    """The other mistakes are the parser's own, on a sentence like none that it has seen."""
    lines = treebank(SHAPES).split("\n")
    lines[2] = lines[2].replace("\t2\tdet", "\t3\tdet")
    lines[6] = lines[6].replace("\tobj", "\tadvmod")
    odd = "".join(f"{n}\tnow\t_\tADV\tA\t_\t{(n + 1) % 7}\tobj\t_\t_\n" for n in range(1, 7))
    first, second = file(odd, "odd.conllu"), file("\n".join(lines), "planted.conllu")
    mistakes = parser.evaluate([first, second], errors=True).errors
    assert len(mistakes) > 6
    assert {(each.file, each.line, each.kind, each.right.split()[0]) for each in mistakes[:2]} == {
        (str(second), 3, "head", "3:det"),
        (str(second), 7, "relation", "3:advmod"),
    }
    assert parser.evaluate([first, second], errors=True, top=1).errors == mistakes[:1]


def test_eval_prints_and_writes_the_same_mistakes(model, file):
    gold = file(KEPT.replace("\t5\tdet", "\t3\tdet"), "gold.conllu")
    text = succeed("parse", "eval", model, gold, "--errors").stdout.decode()
    assert f"{gold}:8: head: right 3:det (sees), predicted 5:det (dog) at 0." in text
    assert "  the cat sees [[a]] dog\n" in text
    assert "(wrong head)" in text
    scores = json.loads(succeed("parse", "eval", model, gold, "--errors", "--json").stdout)
    assert [each["line"] for each in scores["errors"]] == [8]
    assert (scores["by_relation"]["det"]["recall"], scores["confusion"]["det"]["(wrong head)"]) == (50, 1)
    assert "Pass --errors too" in fail("parse", "eval", model, gold, "--top", 1)


def test_the_best_pass_is_kept_although_later_ones_change_its_weights():
    class Dev:
        name = "a model"

        def uas(self, weights):
            return [50, 70, 60, 65, 69, 99][int(weights.first[0])]

    def passes():
        weights = TreeWeights(np.zeros(1, np.float32), np.zeros(0, np.float32), None, is_projective=True)
        for number in range(6):
            weights.first[0] = number
            yield weights

    assert best_pass(passes(), Dev()).first[0] == 1  # It gives up before the last.
    assert best_pass(passes(), None).first[0] == 5


@pytest.mark.parametrize("order", [1, 2])
def test_the_parser_scores_on_dev_what_training_reported(order, caplog):
    training, dev = random_trees(60, seed=1), random_trees(60, seed=2)
    with caplog.at_level(logging.INFO, "wordkin"):
        parser = wordkin.train_parser(training, dev=dev, order=order, threads=1)
    (reported,) = re.findall(f"plain parser at order {order} was ([0-9.]+)", caplog.text)
    assert f"{parser.evaluate(dev, retag=True).uas:.2f}" == reported


def test_dev_trees_give_one_model_on_any_threads(file, tmp_path):
    training, dev = file(treebank(SHAPES), "train.conllu"), file(KEPT, "dev.conllu")
    for threads in 1, 2:
        result = succeed(
            "parse", "train", training, "--dev", dev, "--threads", threads, "-o", tmp_path / f"{threads}"
        )
        assert "on --dev of the rich parser at order 2 was 100.00" in result.stderr
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    fail("parse", "train", training, "--dev", dev, "-o", dev)
    assert dev.read_text() == KEPT
    assert "Spell them alike" in fail(
        "parse", "train", training, "--dev", file(KEPT.replace("\tobj", "\tOBJ")), "-o", tmp_path / "3"
    )


@pytest.mark.parametrize("columns", [(3,), (4,), (3, 4)])
def test_dev_trees_may_lack_tags(columns, file):
    training, dev = file(treebank(SHAPES), "train.conllu"), file(blanked(KEPT, *columns))
    assert wordkin.train_parser(training, dev=dev, threads=1).evaluate(training).las == 100


def test_odd_sentences_are_chosen_and_can_be_trained_on(parser, file, tmp_path, monkeypatch):
    rng, words = random.Random(0), list(chain(*WORDS.values()))
    usual = [["the", noun, "sees", "a", "dog"] for noun in WORDS["NOUN"]]
    sentences = [*usual, [], ["now"] * 251, *(rng.choices(words, k=rng.randint(2, 4)) for _ in range(600))]
    chosen = parser.to_label(iter(sentences), 20)
    assert len({tuple(each.item) for each in chosen}) == 20
    assert all(each.place == sentences.index(each.item) > 4 for each in chosen)
    assert all(each.guess == parser.parse(each.item) for each in chosen)
    assert parser.to_label(wordkin.Document(sentences), 20) == chosen
    assert parser.to_label([[]], 1) == []
    monkeypatch.setattr("wordkin.formats.token_files.BLOCK_BYTES", 8000)
    text, output = file("".join(f"{' '.join(each)}\n" for each in sentences)), tmp_path / "chosen.conllu"
    for threads in 1, 2:
        parser.predict(text, output, to_label=20, threads=threads)
        assert re.findall("sent_id = 1-(.*)", output.read_text()) == [str(each.place + 1) for each in chosen]
    assert parser.evaluate(output).las == 100
    wordkin.train_parser(output, threads=1)


def test_doubt_about_a_tag_counts_only_if_the_tag_is_guessed(parser):
    words = wordkin.Document([["zork", "sees", "now"]])
    parsed, guessed = parser._trained.guess(words, retag=False)
    _, given = parser._trained.guess(words.with_columns(upos=parsed.columns["upos"]), retag=False)
    assert guessed[0] < 0.95 * given[0]


def test_chosen_conllu_keeps_all_but_its_trees(model, file):
    given = file(blanked(KEPT, 6, 7) * 2)
    assert succeed("parse", "predict", model, given, "--to-label", 5).stdout.decode() == KEPT
    assert "Leave out --format" in fail("parse", "predict", model, given, "--to-label", 5, "--format", "tree")
