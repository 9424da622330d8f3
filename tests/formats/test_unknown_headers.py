"""One rule tells every task that a first row could be a header whose names are not the usual ones."""

import pytest

import wordkin
from wordkin.formats.delimited import read_head

TAGGED = "le\tdet\nchat\tnom\ndort\tverbe\n\nun\tdet\nchien\tnom\nmange\tverbe\n\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("mot\tnombre\nle\t12\nchat\t3\n", True),
        ("Wort\tWortart\ndie\tDET\nKatze\tNOUN\n", True),
        ("WORT\tKLASSE\nAnn\tB-PER\nruht\tO\n", True),
        ("mot\tnature\n" + TAGGED, True),
        ("ton\tavis\n" + "".join(f"t{n}\tun bon film {n}\n" for n in range(20)), True),
        (TAGGED, False),
        ("Hello\tINTJ\n" + TAGGED.replace("det", "DET").replace("nom", "N").replace("verbe", "V"), False),
        ("le\t12\nchat\t3\n", False),
        ("good\tA fine film.\n1\tlong\n0\tdull\n", False),
    ],
)
def test_a_first_row_of_names_that_is_unlike_the_data(content, expected):
    assert read_head("file", content.encode()).may_have_unknown_header is expected


def test_a_header_above_tags_in_small_letters_is_not_learned(file):
    path = file("mot\tnature\n" + TAGGED)
    with pytest.raises(wordkin.InputError, match="looks like a header"):
        wordkin.train_tagger(path)
    assert set(wordkin.train_tagger(path, header=True).labels) == {"det", "nom", "verbe"}
    assert "nature" in wordkin.train_tagger(path, header=False).labels
