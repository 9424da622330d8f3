"""What every method of clustering promises."""

import json
import pickle
import random
from typing import get_args

import pytest
from helpers import BASE, BASE_GROUPS, MESSY, fail, groups, planted_text, small_texts, succeed
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import ClassModel, count_bigrams, log_likelihood

import wordkin
from wordkin.clustering.options import Method

METHODS = get_args(Method)
BY_EXCHANGE = ["exchange", "predictive", "bidirectional", "conditional"]
every_method = pytest.mark.parametrize("method", METHODS)


def test_the_command_offers_every_method():
    help_text = " ".join(succeed("cluster", "--help").stdout.decode().split())
    assert f"One of {', '.join(METHODS)}." in help_text


@every_method
def test_the_base_groups_are_found(method):
    classes = wordkin.cluster(BASE, 4, method=method)
    assert groups(classes) == BASE_GROUPS
    assert classes.perplexity == pytest.approx(1.88818, abs=1e-5)


@every_method
@pytest.mark.parametrize("name", ["one_word", "one_type", "one_per_line", "rare", "groups12"])
def test_awkward_texts_give_every_word_a_class_and_a_path(method, name):
    counts = wordkin.count(MESSY / f"{name}.txt")
    classes = wordkin.cluster(counts, 20 if name == "groups12" else 3, method=method)
    assert set(classes) == set(counts.words)
    assert len(classes.members) == min(20 if name == "groups12" else 3, len(counts.words))
    assert classes.paths.keys() == classes.members.keys()


@settings(max_examples=150)
@given(st.sampled_from(METHODS), small_texts, st.integers(2, 9), st.integers(1, 2))
def test_the_number_of_classes_and_the_perplexity_are_right(method, sentences, size, min_count):
    sentences = [*sentences, ["a", "a"]]
    classes = wordkin.cluster(sentences, size, method=method, min_count=min_count, effort="fast")
    assert list(classes.members) == list(range(min(size, len(classes))))
    expected = ClassModel(count_bigrams(sentences, min_count), classes).perplexity()
    assert classes.perplexity == pytest.approx(expected)


@every_method
def test_threads_change_nothing_and_results_can_be_pickled(method):
    counts = wordkin.count(planted_text(20, 60, 3000))
    one, many = (wordkin.cluster(counts, 70, method=method, threads=threads) for threads in (1, 3))
    many = pickle.loads(pickle.dumps(many))
    assert (one, one.paths, one.memberships("3_9")) == (many, many.paths, many.memberships("3_9"))
    assert sum(one.memberships("3_9").values()) == pytest.approx(1)


def test_each_exchange_method_is_the_best_on_its_own_likelihood():
    sentences = planted_text(12, 25, 300)
    bigrams = count_bigrams(sentences)
    results = {method: wordkin.cluster(sentences, 8, method=method) for method in BY_EXCHANGE}
    for method in BY_EXCHANGE:
        assert max(results, key=lambda other: log_likelihood(method, bigrams, results[other])) == method


@pytest.mark.parametrize("method", BY_EXCHANGE[1:])
@pytest.mark.parametrize("size", [6, 10, 14])
def test_one_sided_methods_start_from_given_classes(method, size):
    sentences = planted_text(10, 8, 300)
    bigrams, start = count_bigrams(sentences), wordkin.cluster(sentences, 10, method="brown")
    result = wordkin.cluster(sentences, size, method=method, init=start)
    assert len(result.members) == size
    assert (
        size < 10 or log_likelihood(method, bigrams, result) >= log_likelihood(method, bigrams, start) - 1e-9
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "one of exchange, brown"),
        ({"method": "brown", "spelling": True}, "`method='brown'` takes no `spelling`"),
        ({"method": "kmeans", "init": {"cat": 0}}, "`method='kmeans'` takes no `init`"),
        ({"linkage": "single"}, "set `method` to agglomerative"),
        ({"vectors": "words.vec"}, "set `method` to kmeans or gmm or agglomerative"),
    ],
)
def test_an_option_of_another_method_is_refused(options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.cluster(BASE, 4, **options)


def test_the_command_names_flags_where_python_names_parameters():
    line = fail("cluster", BASE, "--method", "kmeans", "--spelling")
    assert "--method kmeans takes no --spelling. Leave it out, or set --method to exchange or" in line
    assert "--classes must be a whole number, 2 or more" in fail("cluster", BASE, "-c", 1)


def test_the_command_writes_paths_and_both_perplexities(tmp_path):
    options = "-c", 4, "--method", "conditional", "--format", "paths", "-o", tmp_path / "paths"
    figures = json.loads(succeed("cluster", BASE, *options, "--json").stdout)
    assert [figures["perplexity"], figures["model_perplexity"]] == pytest.approx([1.88818] * 2, abs=1e-5)
    assert wordkin.load(tmp_path / "paths").counts["cat"] == 8
    assert "--method" in fail("cluster", BASE, "--method", "magic")


def spelled_text(spell_noun, spell_verb):
    """Make nouns and verbs, and words of both spellings that are seen once, where either kind may stand."""
    rng = random.Random(0)
    stems = list(dict.fromkeys("".join(rng.choices("bcdfgklmnpr", k=5)) for _ in range(200)))
    nouns, verbs = list(map(spell_noun, stems[:100])), list(map(spell_verb, stems[100:]))
    text = [["the", noun] for noun in nouns[:80] * 5] + [["we", verb] for verb in verbs[:80] * 5]
    return [*text, *(["and", word] for word in nouns + verbs)], nouns, verbs


@pytest.mark.parametrize("method", ["exchange", "bidirectional"])
@pytest.mark.parametrize(
    ("noun", "verb"),
    [
        ("{}ness".format, "{}ing".format),
        ("K{}".format, "k{}".format),
        ("7{}".format, "k{}".format),
        ("{}ция".format, "{}ать".format),
    ],
    ids=["suffix", "capital", "digit", "cyrillic"],
)
def test_spelling_places_words_that_context_cannot(method, noun, verb):
    text, nouns, verbs = spelled_text(noun, verb)

    def apart(classes):
        return {classes[word] for word in nouns}.isdisjoint(classes[word] for word in verbs)

    without = wordkin.cluster(text, 5, method=method)
    assert not apart(without)
    assert apart(wordkin.cluster(text, 5, method=method, spelling=True))


def test_spelling_does_not_overrule_clear_contexts():
    assert groups(wordkin.cluster(BASE, 4, spelling=True)) == BASE_GROUPS
