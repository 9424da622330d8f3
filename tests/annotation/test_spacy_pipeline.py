"""An annotator as a spaCy pipeline, with the real package."""

import pickle
import subprocess
import sys
import tomllib

import pytest
from annotators import STORY, TREEBANK, small_annotator
from helpers import ROOT
from hypothesis import example, given
from hypothesis import strategies as st
from treebanks import blanked

import wordkin

WORDS = ["Ann", "naps", ".", "doesn't", "du", "New", "York", "e\u0301", "_"]
GAPS = [" ", " ", "\n", "\n\n", "\ufeff", "\t"]
texts = st.lists(st.sampled_from(WORDS + GAPS) | st.characters(codec="utf-8"), max_size=20).map("".join)
MESSY_TEXT = " New\nYork sees du dog.  Bob lives in Oslo.\n\n"


@pytest.fixture(scope="module")
def spacy():
    """Import it only when a test runs, as that takes seconds."""
    return pytest.importorskip("spacy", reason="it is in the 'spacy' extra")


@pytest.fixture(scope="module")
def nlp(spacy):
    return small_annotator().to_spacy()


def analysis(doc):
    return doc.to_json(), [token._.treebank for token in doc]


def test_it_has_the_analysis_of_the_annotator(nlp):
    text = " ".join([*STORY.read_text().split(), "New York sees a dog."])
    doc, document = nlp(text), small_annotator()(text)
    for span, sentence in zip(doc.sents, document.sentences, strict=True):
        for token, word in zip(span, sentence, strict=True):
            assert (token.text, token.idx, token.lemma_) == (word.form, word.start, word.lemma)
            assert (token.pos_, token.tag_) == (word.upos, word.xpos or word.upos)
            assert str(token.morph) == (word.feats or "")
            assert token.head == span[(word.head or word.id) - 1]
            assert token.dep_ == (word.relation if word.head else "ROOT")
    found = [(entity.label_, entity.text, entity.start_char, entity.end_char) for entity in doc.ents]
    assert found == [entity[:4] for entity in document.entities] != []


@given(texts)
@example("")
@example(" \n")
@example(MESSY_TEXT)
def test_any_text_is_kept_with_its_sentences(nlp, text):
    doc, sentences = nlp(text), small_annotator()(text).sentences
    assert doc.text == text
    assert doc.has_annotation("DEP", require_complete=True)
    if sentences:
        starts = [0, *(sentence.start for sentence in sentences[1:])]
        for each in doc, nlp.make_doc(text):
            assert [span.start_char for span in each.sents] == starts


def test_white_space_and_multiword_tokens(nlp):
    doc = nlp(MESSY_TEXT)
    assert [(token.text, token.lemma_, token.pos_, token.dep_, token.head.i) for token in doc[:7]] == [
        (" ", " ", "SPACE", "dep", 1),
        ("New\nYork", "New York", "PROPN", "nsubj", 2),
        ("sees", "see", "VERB", "ROOT", 2),
        ("du", "de le", "ADP", "case", 4),
        ("dog", "dog", "NOUN", "obl:arg", 2),
        (".", ".", "PUNCT", "punct", 2),
        (" ", " ", "SPACE", "dep", 5),
    ]
    assert str(doc[3].morph) == "Definite=Def"
    assert doc[3]._.treebank == {"text": "du", "words": ["de", "le"]}


def test_a_batch_is_analysed_at_once(nlp, monkeypatch):
    several, calls = [MESSY_TEXT, "", "Ann naps.", " "] * 2, []
    alone, annotate = [analysis(nlp(text)) for text in several], wordkin.Annotator.annotate
    monkeypatch.setattr(wordkin.Annotator, "annotate", lambda *given: calls.append(1) or annotate(*given))
    assert list(map(analysis, nlp.pipe(several, batch_size=4))) == alone
    assert len(calls) == 2
    assert list(map(analysis, nlp.pipe(nlp.tokenizer.pipe(several)))) == alone


def test_it_analyses_the_tokens_that_it_is_given(spacy, nlp):
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["Ann", "naps", ".", "Bob", "sings"]))
    assert [token.dep_ for token in doc].count("ROOT") == 1
    doc = nlp.make_doc("Ann sees du dog.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert nlp(doc)[2].lemma_ != "de le"


def test_other_components_matchers_and_displacy(spacy):
    nlp = small_annotator().to_spacy("en", line_is_sentence=True)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "CITY", "pattern": "Oslo"}])
    nlp.add_pipe("merge_entities")
    doc = nlp("Bob lives in Oslo\nThe dog naps.")
    assert [(entity.text, entity.label_) for entity in doc.ents] == [("Bob", "PER"), ("Oslo", "CITY")]
    assert (len(list(doc.sents)), doc[2].is_stop) == (2, True)
    matcher = spacy.matcher.Matcher(nlp.vocab)
    matcher.add("napper", [[{"POS": "NOUN", "DEP": "nsubj"}, {"LEMMA": "nap"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["dog naps"]
    assert "nsubj" in spacy.displacy.render(doc, style="dep")
    assert "CITY" in spacy.displacy.render(doc, style="ent")


def test_only_what_the_annotator_has_is_set(spacy, file):
    treebank = blanked(TREEBANK, 2, 4, 6, 7).replace("PROPN", "name").replace("Number=Sing", "sg")
    doc = wordkin.train_annotator(file(treebank)).to_spacy()("New York sees du dog. Ann naps.\n")
    assert (doc[0].pos_, doc[0].tag_, str(doc[0].morph), len(list(doc.sents))) == ("X", "name", "", 2)
    assert not any(map(doc.has_annotation, ["LEMMA", "DEP", "ENT_IOB"]))
    nlp = wordkin.train_annotator([["我们", "喜欢", "猫", "。"]] * 3).to_spacy("zh")
    assert not nlp.pipe_names
    assert [token.text for token in nlp("猫喜欢我们。")] == ["猫", "喜欢", "我们", "。"]


def test_it_is_pickled_and_turned_into_bytes(spacy, nlp):
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in pickle.loads(pickle.dumps(nlp)), from_bytes:
        assert analysis(copy(MESSY_TEXT)) == analysis(nlp(MESSY_TEXT))


def test_a_program_that_imports_only_spacy_loads_it_and_uses_processes(nlp, tmp_path):
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    sections = ([f"[{group}]", *map(" = ".join, entries.items())] for group, entries in groups.items())
    (metadata := tmp_path / "wordkin-0.dist-info").mkdir()  # The installed metadata may be older.
    (metadata / "METADATA").write_text("Name: wordkin\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text("\n".join(line for lines in sections for line in lines))
    nlp.to_disk(tmp_path / "pipeline")
    program = """if True:
        import sys, spacy
        spacy.blank("xx")
        assert "numba" not in sys.modules
        nlp = spacy.load("pipeline")
        nlp("Ann naps.")
        for doc in nlp.pipe([sys.argv[1]] * 2, n_process=2, batch_size=1):
            print([(token.lemma_, token.head.i) for token in doc], doc[3]._.treebank["words"])
    """
    printed = subprocess.check_output([sys.executable, "-c", program, MESSY_TEXT], cwd=tmp_path, text=True)
    assert printed == f"{[(token.lemma_, token.head.i) for token in nlp(MESSY_TEXT)]} ['de', 'le']\n" * 2


def test_refusals(spacy, monkeypatch):
    with pytest.raises(wordkin.InputError, match="no language 'wolof'"):
        small_annotator().to_spacy("wolof")
    (nlp := spacy.blank("xx")).add_pipe("wordkin")
    with pytest.raises(wordkin.InputError, match="no annotator"):
        nlp("Ann naps.")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(wordkin.InputError, match=r'pip install "\.\[spacy\]"'):
        small_annotator().to_spacy()
