import subprocess
import sys
import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin import InputError, read_document, write_document
from wordkin.text.sentence_rules import segment_by_rules


def shown(text, **options):
    return " | ".join(map(" ".join, segment_by_rules(text, **options).to_lists()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(see https://a.org/x_(y)?q=1&r=2#s).", "( see https://a.org/x_(y)?q=1&r=2#s ) ."),
        ("<www.a.org/b>, a.co.uk/c-d!", "< www.a.org/b > , a.co.uk/c-d !"),
        ("见http://a.cn/b，好", "见 http://a.cn/b ， 好"),
        ("to:ann.o'neil+x@my-mail.co.uk.", "to : ann.o'neil+x@my-mail.co.uk ."),
        ("$1,000.50, 3.5% at 10:30 on 1/2/2020.", "$ 1,000.50 , 3.5 % at 10:30 on 1/2/2020 ."),
        ("３．１４１５。", "３．１４１５ 。"),
        ("(U.S.A., e.g., Ph.D.) U.S", "( U.S.A. , e.g. , Ph.D. ) U.S"),
        ("É.U. ए.पी.जे.", "É.U. ए.पी.जे."),
        ("L'homme qu’il don't O'Brien", "L' homme qu’ il don't O'Brien"),
        ("@ann: #nlp *** what?! :-)", "@ann : #nlp *** what ?! :-)"),
        ("«مَرْحَبًا»، می\u200cخواهم", "« مَرْحَبًا » ، می\u200cخواهم"),
        ("hi👩🏽\u200d💻🇭🇺❤️a.org *️⃣", "hi 👩🏽\u200d💻 🇭🇺 ❤️ a.org *️⃣"),
        ("\ufeffa\u200bb \u200f c\0d", "a b c d"),
        ("Ինչպե՞ս ես", "Ինչպե՞ս ես"),
    ],
)
def test_tokens(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rains. Does it?! Yes... No", "It rains . | Does it ?! | Yes ... | No"),
        (
            'He said "Go." (She went.) "Why?" he asked.',
            'He said " Go . " | ( She went . ) | " Why ? " he asked .',
        ),
        ("« Va ! » Il va. « Non. »", "« Va ! » | Il va . | « Non . »"),
        ("„Geh.“ Er ging. »Nein.« Gut.", "„ Geh . “ | Er ging . | » Nein . « | Gut ."),
        ("Dr. J. É. Li of the U.S. Army came.", "Dr. J. É. Li of the U.S. Army came ."),
        ("It is 20°C. Figs etc. are in Fig. 3.", "It is 20 ° C . | Figs etc . are in Fig . 3 ."),
        ("1. Mix it. 2. Bake it.", "1 . Mix it . | 2 . Bake it ."),
        ("Go to a.org. Great! 😀 Bye", "Go to a.org . | Great ! 😀 | Bye"),
        ("Hola. ¿Qué tal?", "Hola . | ¿ Qué tal ?"),
        ("好。“走吧！”iPhone呢？", "好 。 | “ 走吧 ！ ” | iPhone呢 ？"),
        ("यह है। वह है॥ ठीक", "यह है । | वह है ॥ | ठीक"),
        ("كيف؟ ہے۔ نعم", "كيف ؟ | ہے ۔ | نعم"),
        ("ሰላም። ደህና፡፡ ነው", "ሰላም ። | ደህና ፡፡ | ነው"),
        ("Τι; Ναι. One; Two", "Τι ; | Ναι . | One ; Two"),
        ("კარგი. დიახ.", "კარგი . | დიახ ."),
        ("A title\n \r\nand a\r\nline\u2029more", "A title | and a line | more"),
        (" \n\n", ""),
    ],
)
def test_sentences(text, expected):
    assert shown(text) == expected
    assert shown(unicodedata.normalize("NFD", text)) == unicodedata.normalize("NFD", expected)


def test_each_line_can_be_a_sentence():
    assert shown("One. Two\r\nthree\n\n\nfour\n", line_is_sentence=True) == "One . Two | three | four"


def test_bytes_are_refused():
    with pytest.raises(InputError, match="Expected a string"):
        segment_by_rules(b"Hi.")


PIECES = st.sampled_from([*"aA1.?!\"'“”»()@#-/ \n。;\u0301\u200d\u200b😀", "http://", "\n\n", "Dr", "l'"])
TEXTS = st.lists(PIECES | st.characters(codec="utf-8"), max_size=40).map("".join)


@given(TEXTS, st.booleans())
def test_nothing_visible_is_lost(text, line_is_sentence):
    document = segment_by_rules(text, line_is_sentence=line_is_sentence)
    assert document.text == text
    assert all(document.to_lists())
    end, gaps = 0, ""
    for word in document.words:
        assert end <= word.start < word.end
        assert text[word.start : word.end] == word.form
        gaps, end = gaps + text[end : word.start], word.end
    assert all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf") for c in gaps + text[end:])


def test_the_text_survives_conllu(tmp_path):
    text = " Hi,  Ann.\nBye!\n\nU.S. news\n"
    write_document(segment_by_rules(text), tmp_path / "a.conllu")
    assert read_document(tmp_path / "a.conllu").text == text


@pytest.mark.parametrize(
    "unit",
    ["a.", "A.", "a-", "a'", "a@", ".", ". ", "!)", "http://a(", "www.a[", "a\u0301", "１", "a.1", "A. "],
)
def test_long_repetitions_take_linear_time(unit):
    start = time.process_time()
    segment_by_rules(unit * 20_000 + "é,")
    assert time.process_time() - start < 2


def test_no_kernel_is_loaded():
    code = "import sys, wordkin.text.sentence_rules; assert 'wordkin.kernels' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
