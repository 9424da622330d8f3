"""Carrying tags, entities and trees over given links."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.alignment.decoding import TokenLinks
from wordkin.projection.entities import project_entities
from wordkin.projection.evidence import tag_evidence
from wordkin.projection.punctuation import with_common_marks
from wordkin.projection.tags import Votes, project_tags, reconsidered
from wordkin.projection.trees import project_trees
from wordkin.text.columns import Sentences, column_of


def links_of(pairs):
    sources, targets = np.array(list(pairs), np.int64).reshape(-1, 2).T
    return TokenLinks(sources, targets, np.ones(len(sources), np.float32))


def tags_for(rows, labelled=None):
    """Project over rows of a target word and the tag that it is linked to, if any. Each is a sentence."""
    words, tags = zip(*rows, strict=True)
    evidence = tag_evidence(column_of(tag or "X" for tag in tags), np.arange(len(rows) + 1))
    links = links_of((n, n) for n, tag in enumerate(tags) if tag)
    return project_tags(column_of(words), links, evidence, labelled).tolist()


OTHERS = [(f"{tag}{n}", tag) for tag in "NVAD" for n in range(10)]


def test_a_words_votes_overrule_a_stray_link_but_not_a_second_use():
    rows = [
        ("ka", "V"),
        ("mo", "V"),
        ("ka", None),
        ("mo", None),
        *[("ka", "N"), ("ka", "N"), ("mo", "N"), ("mo", "V")] * 20,
    ]
    assert tags_for(rows + OTHERS)[:4] == ["N", "V", "N", "_"]


def test_an_ending_overrules_the_one_link_of_a_rare_word():
    rows = [("zunak", "N"), *((f"{a}{b}nak", "V") for a in "bcdfgh" for b in "aeiou")]
    assert tags_for(rows + OTHERS)[0] == "V"


def test_a_label_from_a_person_overrules_the_votes():
    assert set(
        tags_for([("ka", "N")] * 30 + [("ka", None)] + OTHERS, (column_of(["ka"] * 2), column_of("VV")))[:31]
    ) == {"V"}


@given(st.integers(0, 10**6))
def test_a_vote_is_judged_by_the_others_of_its_word(seed):
    rng = np.random.default_rng(seed)
    votes = Votes(rng.integers(3, size=6), rng.integers(1, 4, 6) * 1.0, 0.1 + rng.random((6, 4)))
    of_votes, priors = rng.dirichlet([1] * 4, 6), rng.dirichlet([1] * 4, 3)
    tokens = [row for row in range(6) for _ in range(int(votes.weights[row]))]
    for row, found in enumerate(reconsidered(votes, of_votes, priors)):
        others = [each for each in tokens if votes.words[each] == votes.words[row]]
        others.remove(row)
        joint = (of_votes[others].sum(axis=0) + priors[votes.words[row]]) * votes.likelihoods[row]
        assert found == pytest.approx(joint / joint.sum())


def entities_for(source, links, length):
    labels, target = (
        column_of(source.split()),
        Sentences(np.array([0, length]), [column_of(map(str, range(length)))]),
    )
    return " ".join(
        project_entities(labels, np.array([0, len(labels.numbers)]), target, links_of(links)).labels.tolist()
    )


@pytest.mark.parametrize(
    ("source", "links", "expected"),
    [
        ("B-X I-X O", [(0, 3), (1, 1), (2, 0)], "O B-X I-X I-X O"),
        ("B-X E-X O S-Y", [(0, 1), (1, 1), (3, 3), (3, 4)], "O S-X O B-Y E-Y"),
        ("B-X B-X", [(0, 1), (1, 0)], "B-X B-X"),
        ("B-X O", [(1, 1)], "_ O _"),
        ("B-X O", [(1, 0), (1, 1)], "_ _"),
        ("B-X I-X I-X O", [(0, 0), (3, 2)], "_ _ O"),
        ("B-X I-X O", [(0, 0), (1, 5), (2, 2)], "_ _ O _ _ _"),
        ("B-X I-X B-Y", [(0, 0), (1, 2), (2, 1)], "_ _ _"),
        ("O O", [(0, 0)], "O O"),
    ],
    ids=["gap", "scheme", "adjacent", "lost", "mislinked", "mostly lost", "scattered", "overlap", "none"],
)
def test_an_entity_arrives_whole_or_leaves_doubt(source, links, expected):
    assert entities_for(source, links, len(expected.split())) == expected


@given(st.data())
def test_edges_arrive_if_both_ends_are_linked(data):
    sources, targets, pairs, expected = [], [], [], []
    for _ in range(data.draw(st.integers(1, 3))):
        length = data.draw(st.integers(1, 5))
        heads = [0, *(data.draw(st.integers(1, word)) for word in range(1, length))]
        places = data.draw(st.permutations(range(length + 1)))
        partner = {word: places[word] for word in data.draw(st.sets(st.integers(0, length - 1)))}
        pairs += [(sum(map(len, sources)) + i, sum(map(len, targets)) + j) for i, j in partner.items()]
        sources.append(heads)
        targets.append(["x"] * (length + 1))
        own = {j: heads[i] and partner.get(heads[i] - 1, -2) + 1 for i, j in partner.items()}
        expected.append([None if own.get(j, -1) < 0 else own[j] for j in range(length + 1)])
    words = [["x"] * len(heads) for heads in sources]
    source = wordkin.Document(words, upos=words, head=sources, relation=words)
    evidence = tag_evidence(source.columns["upos"], source.starts)
    found = project_trees(source, wordkin.Document(targets, upos=targets), links_of(pairs), evidence)
    assert found.to_lists("head") == expected


@pytest.mark.parametrize(
    ("tags", "relation"),
    [("NOUN X NOUN", "compound"), ("NOUN ADP NOUN", "nmod"), ("NOUN X ADJ", "amod"), ("NOUN X VERB", None)],
)
def test_a_relation_follows_the_targets_tags(tags, relation):
    source_tags = [["NOUN", "NOUN"], ["ADJ", "NOUN"], ["PROPN", "VERB"]]
    source = wordkin.Document(
        source_tags,
        upos=source_tags,
        head=[[2, 0]] * 3,
        relation=[[r, "root"] for r in ("compound:nn", "amod", "nsubj")],
    )
    target = wordkin.Document([tags.split()], upos=[tags.split()])
    evidence = tag_evidence(source.columns["upos"], source.starts)
    assert project_trees(source, target, links_of([(0, 2), (1, 0)]), evidence).words[2].relation == relation


def test_missing_marks_are_added_only_if_marks_share_a_tag():
    def marks_with(tags):
        document = with_common_marks(
            wordkin.Document([["a", ",", "b", "."]] * 200, upos=[tags] * 200), "upos"
        )
        return {word.upos for word in document.words if word.form == "«"}

    assert marks_with(["N", "P", "N", "P"]) == {"P"}
    assert marks_with(["N", "COMMA", "N", "STOP"]) == set()
