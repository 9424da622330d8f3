"""Readers of text files: a damaged file is read or refused in one line, and a saved table comes back."""

import csv
import io
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import wordkin
from wordkin.alignment.bitext import sentence_pairs, with_links
from wordkin.alignment.itg_grammar import read_transduction_grammar
from wordkin.alignment.links import read_links
from wordkin.classification import reading as texts
from wordkin.classification.options import LabelledTextOptions
from wordkin.classification.streaming import read_blocks
from wordkin.compat.count_files import read_clustercat_counts, read_mkcls_counts
from wordkin.core.options import select
from wordkin.formats.token_files import tagged_words
from wordkin.tagging import reading as tokens
from wordkin.tagging.options import LabelledDataOptions

CONLLU = "# text = a b\n1-2\tab" + "\t_" * 8 + "\n1\ta\t_\tX" + "\t_" * 6 + "\n2\tb\t_\tY" + "\t_" * 6 + "\n"
PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t\f\0\xff "#,;|/\\[]<>-_.$01'),
    *(piece.encode() for piece in ["", "\n\n", "\ufeff", "\xa0", "\x85", "²", "٣", "ε", "9" * 5000]),
    *b"||| 1e999 nan -DOCSTART- __label__ label text <s>".split(),
]


def labelled_texts(path):
    rows = texts.read_rows(path, select(LabelledTextOptions, {"as_is": True}))
    return [(*row.labels, row.text) for row in rows]


def unlabelled_texts(path, **options):
    return list(read_blocks(path, select(LabelledTextOptions, options), tokenizer=None, most_texts=2))


def labelled_tokens(path):
    return tokens.read_labelled(path, None, tokens.LabelRequest(select(LabelledDataOptions)))


def pairs(path):
    return list(sentence_pairs(path, "utf-8"))


SAMPLES = {
    "tsv": (labelled_texts, 'good\t"fine, ""fun"""\nbad\tdull\n'),
    "csv": (labelled_texts, 'id,label,text\n1,good,"fine,\nfun"\n2,bad,dull\n'),
    "fasttext": (labelled_texts, "__label__good fine\n__label__bad dull\n"),
    "unlabelled csv": (lambda path: unlabelled_texts(path, text_column="text"), "text\nfun\n\ndull"),
    "json lines": (
        lambda path: texts.read_rows(path, select(LabelledTextOptions, {"field": "text"})),
        '{"text": "fun", "label": ["a", 1]}\n{"label": 2, "text": null}\n',
    ),
    "columns": (labelled_tokens, 'id\tword\ttag\n1\tAnn\tB-X\n2\t","\tO\n\n1\t#\tO\n2\tb\tO\n'),
    "spaced columns": (labelled_tokens, "-DOCSTART- -X- O\n\nAnn N B-X\nnaps V O\n"),
    "slashes": (labelled_tokens, "Ann/N naps/V\n1/2/NUM\n"),
    "conllu": (labelled_tokens, CONLLU),
    "gold conllu": (lambda path: list(tagged_words(path)), CONLLU),
    "bitext": (pairs, "a b ||| x\n\nc ||| y z\n"),
    "tabbed bitext": (pairs, '"a , b"\tx\t\nc\ty z\n'),
    "linked bitext": (lambda path: list(with_links(path, None, "utf-8")), "a b ||| x ||| 0-0 1?0\n"),
    "links": (lambda path: list(read_links(path)), "0-0 1?2:0.5\t-1.5\n\n3p1\n"),
    "itg": (read_transduction_grammar, "# S\nS -> <A B> 0.5\nA -> [a/ε B]\nB -> b/\\/\n"),
    "classes": (wordkin.read_classes, 'word,class,count\na,0,2\n",",1,1\n'),
    "paths": (wordkin.read_classes, "0\ta\t3\n10\tb\t2\n11\tc\t1\n"),
    "srilm": (wordkin.read_classes, "C1 0.75 a\nC1 0.25 b\nC2 1 c\n"),
    "word2vec": (wordkin.read_vectors, "2 2\na 1 -2.5\nb 1e-3 4\n"),
    "glove": (wordkin.read_vectors, "a 1 -2.5\nb 1e-3 4\n"),
    "mkcls counts": (read_mkcls_counts, "2 $ a\n2 a b\n2 b $\n"),
    "clustercat counts": (read_clustercat_counts, "<s> a\t2\na </s>\t2\na\t2\n"),
}

edits = st.tuples(st.integers(0, 120), st.sampled_from([0, 1, 2, 5, 1000]), st.sampled_from(PIECES))
words = st.text('ab,;"é', min_size=1, max_size=4)
sentences = st.lists(words, min_size=2, max_size=4)
quoting = st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "file"


def refusal(read, path):
    try:
        read(path)
    except wordkin.InputError as error:
        return str(error)
    return None


def saved(path, rows, separator, quoting=csv.QUOTE_MINIMAL):
    """As a spreadsheet on Windows saves them."""
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    return path


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=100)
@given(st.lists(edits, min_size=1, max_size=3))
@example([])
def test_a_damaged_file_is_read_or_refused(path, name, changes):
    read, sample = SAMPLES[name]
    parts = re.findall(rb"\w+|\W", sample.encode())
    for place, length, piece in changes:
        start = place % len(parts)
        parts[start : start + length] = [piece]
    path.write_bytes(b"".join(parts))
    if message := refusal(read, str(path)):
        assert changes, "the sample itself must be read"
        assert re.fullmatch(f"{re.escape(str(path))}:.*", message)


@given(st.lists(st.tuples(st.sampled_from("XY"), st.text('ab,;"\t\n', max_size=6))), st.data())
def test_saved_texts_come_back(path, rows, data):
    separator = data.draw(st.sampled_from("\t,;|"))
    if separator == "\t":  # A text with both a tab and a line feed could as well be two rows.
        rows = [(label, text.replace("\t", "")) for label, text in rows]
    header = [] if separator == "\t" and data.draw(st.booleans()) else [("label", "text")]
    rows = [("X", "first"), *rows]
    assert labelled_texts(saved(path, header + rows, separator, data.draw(quoting))) == [
        (label, text.strip()) for label, text in rows
    ]


@given(st.lists(st.tuples(sentences, sentences)), quoting)
def test_a_saved_bitext_comes_back(path, rows, quoting):
    assert pairs(saved(path, [map(" ".join, row) for row in rows], "\t", quoting)) == rows


@given(st.lists(words))
def test_saved_columns_come_back(path, sentence):
    sentence = [*sentence, *["plain"] * (len(sentence) + 2)]
    found = labelled_tokens(saved(path, [(word, "XY"[n % 2]) for n, word in enumerate(sentence)], "\t"))
    assert found.tokens.sentences.columns[0].tolist() == sentence
