"""Tables and JSON are told from running text by their start."""

import json

import pytest

import wordkin

SENTENCES = ["The cat naps.", "Well, a dog eats.", "It costs 1,000 dollars."]


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,The cat naps.\n2,Well, a dog eats.\n",
        'id, text\n0, "The cat naps."\n1, "A dog."\n',
        "id\ttext\tnote\n0\tThe cat naps.\tx\n1\tA dog.\t\n",
        "My texts\nUnnamed: 0,text\n0,The cat naps.\n",
        'text\n"The cat, it naps."\nA dog.\n',
        json.dumps(SENTENCES, indent=1),
        '{"Review Text": "The cat naps."}\n',
    ],
)
def test_other_formats_are_refused(content, file):
    with pytest.raises(wordkin.InputError, match=r"this is (a table|JSON).*`as_is=True`"):
        wordkin.count(file(content))


@pytest.mark.parametrize(
    "content",
    [
        "\tThe fox naps\n\tThe cat eats\n\tThe dog runs\n",
        "Es kostet 1,50 Euro\nEs wiegt 2,5 Kilo\n",
        "it costs 1,000 dollars\n" * 5,
        "it &apos;s fine\n" * 5,
        "the|DT cat|NN naps|VBZ\n" * 5,
        'Well,yes\nI said,no\n"Hello" he said\n' + "and so on\n" * 20,
        '[ " a " , " b " ]\n',
    ],
)
def test_prose_that_has_separators_is_text(content, file):
    assert wordkin.count(file(content)).tokens == len(content.split())


def test_a_word_list_with_a_stray_quotation_mark(file):
    model = wordkin.train_lm([["the", "cat"]], vocab=file('the 100\n, 90\n" 50\ncat 4\n'))
    assert {"the", ",", '"', "cat"} < set(model.vocabulary)


@pytest.mark.parametrize("stop", "۔։。")
def test_raw_prose_is_told_in_any_script(stop, file):
    model = wordkin.train_lm([["وہ", "گھر", "گیا", stop]] * 5)
    with pytest.raises(wordkin.InputError, match="`tokenize=True`"):
        model.evaluate(file(f"وہ گھر گیا{stop}\n"))
