"""A long text is labelled a batch at a time, with the results that one lattice would give."""

import random
import tracemalloc

import pytest

import wordkin
from wordkin.tagging import trained

ENTITIES = ["O", "B-PER", "B-LOC"]
FEATS = [f"Case=C{case}|Number=N{number}" for case in range(15) for number in range(8)]


def labelled(labels, count, seed=0):
    """Make sentences, some of them empty, in which a word tells its label only in part."""
    rng = random.Random(seed)
    numbers = [[rng.randrange(len(labels)) for _ in range(rng.randrange(9))] for _ in range(count)]
    words = [[f"w{number + rng.randrange(2)}" for number in each] for each in numbers]
    return words, [[labels[number] for number in each] for each in numbers]


@pytest.mark.parametrize(
    ("labels", "model"), [(ENTITIES, "crf"), (ENTITIES, "hmm"), (["A", "B", "C"], "memm"), (FEATS, "crf")]
)
def test_small_batches_give_the_same_results(labels, model, monkeypatch):
    tagger = wordkin.train_tagger(*labelled(labels, 300), model=model)
    words, gold = labelled(labels, 40, seed=1)
    pins = [[label if place == 1 else None for place, label in enumerate(each)] for each in gold]
    document = wordkin.Document(words, own=pins)

    def results():
        tagged = tagger.annotate(document, column="own", pinned=True, confidence=True)
        scores = tagger.evaluate(words, gold, errors=True)
        assert scores.errors
        return tagger.tag_all(words), tagged.to_lists("own"), tagged.to_lists("confidence"), scores

    whole = results()
    monkeypatch.setattr(trained, "_SCORES_PER_BATCH", 6 * len(labels))
    assert results() == whole


def test_dictionaries_stay_with_their_tokens(monkeypatch):
    _, labels = labelled(["X", "Y"], 60)
    sentences = [[{"is": label} for label in each] for each in labels]
    tagger = wordkin.train_tagger(sentences, labels)
    monkeypatch.setattr(trained, "_SCORES_PER_BATCH", 20)
    assert tagger.tag_all(sentences) == labels


def test_a_bad_pin_is_named_by_its_place_in_the_whole_document(monkeypatch):
    tagger = wordkin.train_tagger(*labelled(ENTITIES, 60))
    document = wordkin.Document([["w0", "w1"]] * 30, entity=[[None, None]] * 29 + [[None, "B-ORG"]])
    monkeypatch.setattr(trained, "_SCORES_PER_BATCH", 20)
    with pytest.raises(wordkin.InputError, match="sentence 30, word 2: the tagger has no label"):
        tagger.annotate(document, pinned=True)


def test_memory_does_not_grow_with_the_tokens_times_the_labels(monkeypatch):
    tagger = wordkin.train_tagger(*labelled(FEATS, 300))
    document = wordkin.Document(labelled(FEATS, 5000)[0])
    monkeypatch.setattr(trained, "_SCORES_PER_BATCH", 100_000)
    tagger.annotate(document, confidence=True)
    tracemalloc.start()
    tagger.annotate(document, confidence=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(document.words) * len(FEATS) * 2
