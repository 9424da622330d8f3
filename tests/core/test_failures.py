"""The pieces that all models share to show where they fail, and to choose what to label next."""

import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.cli.evaluations import as_json_value, confusion_lines, mistake_lines
from wordkin.core.measures import commonest_confusions, confusion_of, matches_by_label
from wordkin.core.mistakes import Mistake, most_confident
from wordkin.core.selection import Candidate, most_uncertain, numbered_batches

labels = st.sampled_from("abcd")


@given(st.lists(st.tuples(labels, labels)))
def test_scores_by_label_follow_their_definitions(pairs):
    confusion = confusion_of(pairs, ["d"])
    names = ["d", *sorted({label for pair in pairs for label in pair} - {"d"})]
    assert list(confusion) == names
    assert confusion == {right: {found: pairs.count((right, found)) for found in names} for right in names}
    scores = matches_by_label(confusion)
    assert set(scores) == {label for pair in pairs for label in pair}
    for label, row in scores.items():
        hits = pairs.count((label, label))
        true, found = ([pair[side] for pair in pairs].count(label) for side in (0, 1))
        expected = 100 * hits / (found or 1), 100 * hits / (true or 1), 200 * hits / (true + found), true
        assert row == pytest.approx(expected)


def test_many_labels_get_a_sparse_table_and_a_list():
    pairs = [(f"L{n}", f"L{n}") for n in range(150)] + [("L1", "L2")] + [("L7", "L3")] * 2
    confusion = confusion_of(pairs)
    assert confusion["L7"] == {"L3": 2, "L7": 1}
    assert commonest_confusions(confusion) == [("L7", "L3", 2), ("L1", "L2", 1)]
    assert [line.split() for line in confusion_lines(confusion)[1:]] == [
        ["L7", "->", "L3", "2"],
        ["L1", "->", "L2", "1"],
    ]


def test_few_labels_get_a_table():
    lines = confusion_lines(confusion_of([("bad", "bad"), ("good", "bad")]))
    assert [line.split()[-3:] for line in lines[1:]] == [["bad", "1", "0"], ["good", "1", "0"]]


def test_a_mistake_is_printed_without_control_codes():
    mistake = Mistake("label", "good", "b\x1bad", 0.75, "So\ndull.", file="a.tsv", line=3)
    assert list(mistake_lines([mistake])) == [
        "",
        "a.tsv:3: label: right good, predicted b\\x1bad at 0.750",
        "  So\\x0adull.",
    ]
    assert list(mistake_lines(None)) == []
    assert "word" not in as_json_value({"errors": [mistake]})["errors"][0]


def test_equally_confident_mistakes_keep_their_order():
    assert most_confident([0.5, 0.9, 0.5, 0.1], None) == [1, 0, 2, 3]
    assert most_confident([0.5, 0.9, 0.5, 0.1], 2) == [1, 0]


@given(st.lists(st.integers(0, 20)), st.integers(1, 8))
def test_the_stream_gives_what_sorting_all_the_distinct_items_would(keys, count):
    chosen = most_uncertain((Candidate(key % 5, key, place) for place, key in enumerate(keys)), count)
    expected = sorted(dict.fromkeys(keys), key=lambda key: -(key % 5))[:count]
    assert [(each.key, each.item) for each in chosen] == [(key, keys.index(key)) for key in expected]


def test_only_the_chosen_items_are_held():
    class Key:
        pass

    alive = weakref.WeakSet()

    def candidates():
        for number in range(1000):
            assert len(alive) < 10
            alive.add(key := Key())
            yield Candidate(number * 7 % 1000, key, key)

    assert [each.uncertainty for each in most_uncertain(candidates(), 3)] == [999, 998, 997]


def test_batches_know_where_they_start():
    assert list(numbered_batches(iter("abcde"), 2)) == [(0, ["a", "b"]), (2, ["c", "d"]), (4, ["e"])]
