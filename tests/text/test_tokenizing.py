import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.text.tokenizing import TextSettings, split_punctuation


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ('("Hello,', '( " Hello ,'),
        ("don't!", "don't !"),
        ("'well-known'", "' well-known '"),
        ("$1,000.50.", "$ 1,000.50 ."),
        ("wait...what--no", "wait ... what -- no"),
        ("snake_case", "snake_case"),
        ("cafe\u0301,", "cafe\u0301 ,"),
        ("नमस्ते।", "नमस्ते ।"),
        ("«مَرْحَبًا»،", "« مَرْحَبًا » ،"),
        ("می\u200cخواهم؟", "می\u200cخواهم ؟"),
        ("ที่นี่\u200bดี", "ที่นี่ ดี"),
        ("你好，世界。", "你好 ， 世界 。"),
        ("quoi\xa0?", "quoi ?"),
        ("hi👩🏽\u200d💻🇭🇺🇫🇷", "hi 👩🏽\u200d💻 🇭🇺 🇫🇷"),
        ("שלום,\u200f", "שלום ,"),
        ("\xa0", "\xa0"),
    ],
)
def test_split_punctuation(token, expected):
    assert split_punctuation(token) == expected.split(" ")


visible = st.characters(exclude_categories=["Z", "Cs", "Cc", "Cf"])


@given(st.text(visible | st.sampled_from("a1.-'\u0301\u200d"), min_size=1))
def test_splitting_loses_nothing_and_is_final(token):
    words = split_punctuation(token)
    assert "".join(words) == token
    assert all(split_punctuation(word) == [word] for word in words)
    assert not any(unicodedata.category(word[0]).startswith("M") for word in words[1:])


def test_a_final_sigma_is_lowered_as_one():
    assert TextSettings(lowercase=True, tokenize=True).apply("ΟΔΟΣ.Α") == ["οδος", ".", "α"]
