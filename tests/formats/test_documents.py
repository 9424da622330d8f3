"""`Document`: its columns, its offsets, and its round trips through files."""

import json
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st
from treebanks import KEPT

import wordkin
from wordkin import Document
from wordkin.formats import token_files

texts = st.text("ab é\u0301中😀\t\n\r\xa0\u200b.,'\"#|\\_=", max_size=25)
cells = st.text('abé#_",=', min_size=1, max_size=3) | st.just("New York")
sentences = st.lists(st.lists(cells, min_size=1, max_size=4), min_size=1, max_size=3)


def row(number, form, misc="_"):
    return f"{number}\t{form}" + "\t_" * 7 + f"\t{misc}\n"


@st.composite
def conllu_files(draw):
    """Draw CoNLL-U with comments, multiword tokens and empty nodes, and the text that it stands for."""
    content, text, gap = "", "", ""
    for _ in range(draw(st.integers(1, 3))):
        content += "".join(draw(st.lists(st.sampled_from(["# a = b \n", "#c\n"]), max_size=2)))
        content += draw(st.sampled_from(["", row("0.1", "gone")]))
        number = 0
        for words in draw(st.lists(st.lists(cells, min_size=1, max_size=2), min_size=1, max_size=3)):
            misc = draw(st.sampled_from(["_", "SpaceAfter=No", "A=b|SpaceAfter=No", "NER=B-X|Z", "NER=_"]))
            text, gap = text + gap + "".join(words), "" if "No" in misc else " "
            if len(words) > 1:
                content, misc = content + row(f"{number + 1}-{number + 2}", "".join(words), misc), "_"
            for word in words:
                content += row(number := number + 1, word, misc)
            content += draw(st.sampled_from(["", "", row(f"{number}.1", "gone")]))
        content += "\n"
    return content, text


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("documents") / "file"


def read(path, content, **options):
    path.write_bytes(content.encode())
    return wordkin.read_document(path, **options)


def written(path, document, **options):
    wordkin.write_document(document, path, **options)
    return path.read_bytes().decode()


def spans(document):
    return [document.text[word.start : word.end] for word in document.words]


def forms(document):
    return [word.form for word in document.words]


@given(texts, st.sampled_from([None, True, False]))
def test_a_string_is_kept_and_its_words_are_at_their_offsets(text, tokenize):
    document = Document.from_text(text, tokenize)
    assert (document.text, spans(document)) == (text, forms(document))
    offsets = [offset for word in document.words for offset in (word.start, word.end)]
    assert offsets == sorted(offsets)
    assert "".join(forms(document)).replace("\u200b", "") == "".join(text.replace("\u200b", "").split())


@given(texts.filter(str.strip))
def test_a_string_can_be_rebuilt_from_conllu_and_from_json(path, text):
    document = Document.from_text(text)
    copy = read(path, written(path, document))
    assert (copy.text, copy.to_lists()) == (text, document.to_lists())
    assert copy.located.offsets.tolist() == document.located.offsets.tolist()
    data = json.loads(written(path, document, format="json"))
    words = [word for sentence in data["sentences"] for word in sentence["words"]]
    assert (data["text"], [text[word["start"] : word["end"]] for word in words]) == (text, forms(document))


@given(conllu_files())
def test_conllu_comes_back_byte_for_byte_and_gives_its_text(path, drawn):
    content, text = drawn
    document = read(path, content)
    assert written(path, document) == content
    assert (document.text, spans(document)) == (text, forms(document))


@given(sentences, st.data())
def test_columns_come_back_from_a_table_and_from_conllu(path, words, data):
    def draw(values):
        return [[data.draw(values) for _ in sentence] for sentence in words]

    columns = {name: draw(cells | st.none()) for name in ("lemma", "upos", "xpos", "feats", "relation")}
    heads = [[data.draw(st.integers(0, len(sentence))) for _ in sentence] for sentence in words]
    columns |= {"head": heads, "entity": draw(st.sampled_from(["O", "B-X", None]))}
    document = Document(words, **columns, mine=draw(cells))
    assert read(path, written(path, document, format="columns")) == document
    copy = read(path, written(path, document))
    assert [copy.to_lists(name) for name in columns] == [document.to_lists(name) for name in columns]
    assert (copy.text, spans(document)) == (document.text, forms(document))


@given(texts, st.data())
def test_some_sentences_keep_their_own_text(text, data):
    document = Document.from_text(text)
    is_kept = [data.draw(st.booleans()) for _ in document.sentences]
    part, kept = (
        document.select(is_kept),
        [each for each, keep in zip(document.sentences, is_kept, strict=True) if keep],
    )
    assert [each.text for each in part.sentences] == [each.text for each in kept]
    assert spans(part) == forms(part)


@pytest.mark.parametrize("name", ["hash.conllu", "ner-misc.conllu", "ten.conllup", "upper-root.conllu"])
def test_ordinary_conllu_comes_back(name, path):
    assert written(path, wordkin.read_document(CASES / name)).strip() == (CASES / name).read_text().strip()


def test_conllu_of_many_blocks_comes_back(path, monkeypatch):
    monkeypatch.setattr(token_files, "BLOCK_BYTES", 1)
    content = KEPT * 1000 + "# the end\n"
    assert written(path, read(path, content)) == content


def test_conllu_plus_gets_the_columns_that_it_lacks(path):
    document = read(path, "# global.columns = ID FORM MY:TAG\n1\tAnn\tx\n\n")
    assert document.words[0]["my:tag"] == "x"
    text = written(path, document.with_columns(head=[[0]], entity=[["B-PER"]]))
    assert text == "# global.columns = ID FORM MY:TAG HEAD MISC\n1\tAnn\tx\t0\tNER=B-PER\n\n"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("# text = a  b!\n" + row(1, "a") + row(2, "b") + row(3, "!"), "a  b!"),
        ("# text = something else\n" + row(1, "a", "SpaceAfter=No") + row(2, "b"), "ab"),
        (
            row(1, "a", r"SpacesBefore=\t|SpacesAfter=\s\u00A0") + row(2, "b", r"SpacesAfter=\n"),
            "\ta \xa0b\n",
        ),
        (row(1, "a") + "\n" + row(1, "b") + "\n# newpar\n" + row(1, "c"), "a b\n\nc"),
    ],
)
def test_the_text_follows_the_comments_and_misc(content, text, path):
    document = read(path, content)
    assert (document.text, spans(document)) == (text, forms(document))


def test_words_that_do_not_spell_their_token_each_span_it(path):
    document = read(
        path, "# text = des os\n" + row("1-2", "des") + row(1, "de") + row(2, "les") + row(3, "os")
    )
    (sentence,) = document.sentences
    assert (spans(document), sentence.tokens) == (["des", "des", "os"], ["des", "os"])
    assert sentence.comments == ("# text = des os",)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ann\tPROPN\nnaps\tVERB\n", {"upos": ["PROPN", "VERB"]}),
        ("1\tAnn\tN\tB-PER\n2\tnaps\tV\tO\n", {"column2": ["N", "V"], "entity": ["B-PER", "O"]}),
        (
            "sent,Lemma,word,ner\n1,,Ann,B-PER\n1,nap,naps,O\n",
            {"lemma": [None, "nap"], "entity": ["B-PER", "O"]},
        ),
        ("Ann/B-PER naps/O\n", {"entity": ["B-PER", "O"]}),
        ("Ann naps\n", {}),
    ],
)
def test_the_columns_of_other_files_get_names(content, expected, path):
    document = read(path, content)
    assert {name: document.to_lists(name)[0] for name in document.names} == {
        "form": ["Ann", "naps"],
        **expected,
    }


def test_only_raw_prose_is_split(path):
    assert forms(read(path, "Hi, see http://a.example/b.\n")) == ["Hi", ",", "see", "http://a.example/b", "."]
    assert forms(read(path, "Hi , Mr. Lee .\n")) == ["Hi", ",", "Mr.", "Lee", "."]
    assert read(path, "").words == ()


def test_a_document_shows_itself_as_objects():
    document = Document(
        [["Ann", "Lee", "naps"], []],
        text=" Ann Lee  naps",
        head=[[3, 1, 0], []],
        entity=[["B-PER", "I-PER", "O"], []],
        weight=[[0.5, 1, 2], []],
    )
    sentence, empty = document.sentences
    assert repr(document) == "<Document: 2 sentences, 3 words, with head, entity, weight: 'Ann Lee naps'>"
    assert repr(sentence[0]) == "<Word 1: 'Ann', head=3, entity='B-PER', weight=0.5>"
    assert repr(document.entities) == "(<Entity: PER 'Ann Lee' at 1:8>,)"
    assert (sentence.text, sentence[-1].id, sentence[-1].lemma, empty.text) == ("Ann Lee  naps", 3, None, "")
    assert list(document.entities[0].words) == sentence[:2]
    assert len(repr(Document([["long" * 99] * 999]))) < 150
    with pytest.raises(AttributeError, match="no column 'tag'"):
        _ = sentence[0].tag
    assert pickle.loads(pickle.dumps(document)) == document != document.with_columns(head=[[0, 1, 1], []])


def test_a_document_does_not_change():
    document = Document([["a"]], upos=[["X"]])
    assert document.with_columns(upos=[["Y"]]).words[0].upos == "Y"
    for change, error in [
        (lambda: setattr(document, "text", "b"), FrozenInstanceError),
        (lambda: setattr(document.words[0], "upos", "Y"), AttributeError),
        (lambda: document.columns.update(upos=None), AttributeError),
    ]:
        with pytest.raises(error):
            change()
    assert document.words[0].upos == "X"


def test_the_text_is_built_only_when_it_is_needed(path):
    document = read(path, KEPT)
    assert repr(document)
    assert (written(path, document), document.to_lists("head")) == (KEPT, [[2, 3, 0, 5, 3]])
    assert "located" not in vars(document)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Document("Ann naps"), "Document.from_text"),
        (lambda: Document(["Ann", "naps"]), "list of words"),
        (lambda: Document.from_text([["Ann"]]), "a string"),
        (lambda: Document([["a", ""]]), "sentence 1 has '' as a word's form"),
        (lambda: Document([["a"], ["b"]], upos=[["X"]]), "'upos' does not fit sentence 2"),
        (lambda: Document([["a"]], upos=["X"]), "'upos' does not fit sentence 1"),
        (lambda: Document([["a"]], upos=None), "'upos' does not fit sentence 1"),
        (lambda: Document([["a"]], upos=[[1]]), "1 as a word's upos"),
        (lambda: Document([["a", "c"]], text="a b c"), "'b c' where the word 'c' is due"),
        (lambda: Document([["a"]], text="a b"), "'b' where its end is due"),
        (lambda: Document([["a"]]).to_lists("tag"), "no column 'tag'"),
        (lambda: Document([["a"]]).select([1]), "has 1 sentence"),
        (lambda: wordkin.read_document("Ann naps."), "Document.from_text"),
        (lambda: wordkin.write_document([["a"]], "-"), "Expected a Document"),
        (lambda: wordkin.write_document(Document([["a"]], mine=[["x|y"]]), "-"), "cannot go into MISC"),
        (lambda: Document(None), "list of words"),
        (lambda: Document([["a"]], text=b"a"), "`text` is b'a'"),
        (lambda: wordkin.write_document(Document([["a", " "]]), "-"), "word 2 has ' ' as its form"),
        (lambda: wordkin.write_document(Document([["a"]], end=[[0.4]]), "-", format="json"), "would be lost"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(wordkin.InputError, match=message):
        make()


def test_ids_out_of_order_are_refused(path):
    with pytest.raises(wordkin.InputError, match="file:2: this word has the ID 3"):
        read(path, row(1, "a") + row(3, "b"))


@pytest.mark.parametrize(
    ("ids", "fault"),
    [
        ("1-2 1 2-3 2 3", "file:3: the multiword token '2-3' overlaps"),
        ("1-2 1-2 1 2", "file:2: .* overlaps"),
        ("1 2-3 2", "file:2: .* runs past the end"),
        ("1 2 1-2", "file:3: .* does not start at the next word"),
        ("2-3 1 2 3", "file:1: .* does not start at the next word"),
        ("1 2-1 2", "file:2: .* ends before it starts"),
    ],
)
@pytest.mark.parametrize("rest", ["", f"\n{row(1, 'a')}{row(2, 'b')}"])
def test_ranges_that_do_not_fit_their_words_are_refused(ids, fault, rest, path):
    path.write_text("".join(row(each, "a") for each in ids.split()) + rest)
    for function in wordkin.read_document, wordkin.train_annotator:
        with pytest.raises(wordkin.InputError, match=f"{fault}.* Give it the IDs"):
            function(path)


def test_new_words_replace_the_old_in_comments_and_multiword_tokens(path):
    spelled = row("1-2", "Don't", "SpaceAfter=No") + row(1, "Do") + row(2, "n't") + row(3, "!")
    fused = row("1-2", "Du") + row(1, "De") + row(2, "le") + row("3-4", "au") + row(3, "à") + row(4, "le")
    document = read(path, f"# sent_id = a\n# text = Don't!\n{spelled}\n# text = Du au\n{fused}\n")
    lowered = document.with_columns(form=[["do", "n't", "!"], ["de", "le", "à", "le"]])
    assert lowered.text == "don't! de le au"
    comments = [sentence.comments for sentence in lowered.sentences]
    assert comments == [("# sent_id = a", "# text = don't!"), ("# text = de le au",)]
    assert read(path, written(path, lowered)) == lowered
    assert document.with_columns(form=document.to_lists()) == document


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_column_of_numbers_may_lack_values(missing, path):
    document = Document([["a", "b"]], weight=[[1.5, missing]], is_new=[np.array([True, False])])
    assert (document.to_lists("weight"), document.to_lists("is_new")) == ([[1.5, None]], [[1, 0]])
    assert pickle.loads(pickle.dumps(document)) == document
    assert '"weight": null' in written(path, document, format="json")
    assert written(path, document).count("weight=") == 1


def test_a_word_has_plain_strings_and_is_not_iterable():
    (word,) = Document(np.array([["a"]]), upos=np.array([["X"]])).words
    assert repr(word) == "<Word 1: 'a', upos='X'>"
    with pytest.raises(TypeError, match="not iterable"):
        list(word)


@pytest.mark.parametrize("head", [3, -1, "x", "3"])
def test_a_head_must_be_in_its_sentence(head):
    with pytest.raises(wordkin.InputError, match=f"sentence 2 has '{head}' as a word's head.* from 1 to 2"):
        wordkin.Document([["Hi"] * 3, ["Ann", "naps"]], head=[[0, None, 3], [head, 0]])
