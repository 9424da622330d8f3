"""The scores of an analysis are those of the official scorer."""

import io
import json
from itertools import pairwise

import pytest
from annotators import TREEBANK, small_annotator, text_of_conllu
from helpers import succeed
from hypothesis import given, settings
from hypothesis import strategies as st
from treebanks import blanked

import wordkin
from wordkin.annotation.evaluation import score_analysis, with_raw_text

METRICS = "Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS"
CELLS = [
    ["a", "b", "_"],
    ["NOUN", "VERB"],
    ["N", "_"],
    [
        "_",
        "Case=Acc|Number=Sing",
        "Number=Sing|Case=Acc",
        "Number[psor]=Sing",
        "Case=Acc|Own=Yes",
        "Case=Acc",
    ],
]


def official_scores(gold, found):
    udeval = pytest.importorskip("udtools.udeval", reason="it is in the 'peers' extra")
    scores = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "file", {}) for text in (gold, found)))
    return {name.lower(): pytest.approx(100 * scores[name].f1) for name in METRICS}


def cut_at_random(items, share, random):
    cuts = [place for place in range(1, len(items)) if random.random() < share]
    return [items[start:stop] for start, stop in pairwise([0, *cuts, len(items)])]


def random_analysis(text, random):
    """Cut a text with no spaces into sentences and tokens, some of them multiword, and make up the rest."""
    lines = []
    for tokens in cut_at_random(cut_at_random(text, 0.7, random), 0.2, random):
        count = 0
        for token in tokens:
            words = random.choices("aAb", k=random.randint(2, 3)) if random.random() < 0.3 else [token]
            if len(words) > 1:
                lines.append(
                    "\t".join([f"{count + 1}-{count + len(words)}", token, *"_" * 7, "SpaceAfter=No"])
                )
            for count, word in enumerate(words, start=count + 1):  # noqa: B020
                head = random.randint(1, count - 1) if count > 1 else 0
                tree = [str(head), random.choice(["obl", "obl:arg", "obj"]), "_"]
                misc = "SpaceAfter=No" if len(words) == 1 else "_"
                lines.append("\t".join([str(count), word, *map(random.choice, CELLS), *tree, misc]))
        lines.append("")
    return "\n".join([*lines, ""])


@settings(max_examples=200)
@given(st.text("ab", min_size=1, max_size=20), st.randoms(use_true_random=True))
def test_any_two_analyses_get_the_official_scores(tmp_path_factory, text, random):
    analyses, documents = [random_analysis(text, random) for _ in range(2)], []
    for analysis in analyses:
        (path := tmp_path_factory.getbasetemp() / "analysis.conllu").write_text(analysis)
        documents.append(wordkin.read_document(path, input_format="conllu"))
    ours = score_analysis(*documents)._asdict()
    assert ours.pop("entities") is None
    official = official_scores(*analyses) | {"gold_words": documents[0].word_count}
    if {"lemma", "xpos", "feats"} <= {*documents[0].names}:
        assert None not in ours.values()
    assert all(score == official[name] for name, score in ours.items() if score is not None)


def test_an_entity_needs_its_type_and_both_its_ends():
    def document(words, labels):
        return wordkin.Document.from_text(" ".join(words)).with_columns(entity=[labels.split()])

    words = ["Ann", "Lee", "met", "Bob", "in", "Oslo"]
    gold = document(words, "B-PER I-PER O B-PER O B-LOC")
    assert score_analysis(gold, document(words, "B-PER O O B-LOC O B-LOC")).entities == pytest.approx(100 / 3)
    assert score_analysis(gold, document(words, "O O O O O B-LOC")).entities == pytest.approx(50)


def test_gold_files_must_have_the_same_columns(file):
    with pytest.raises(wordkin.InputError, match="Only some of the gold files have the column upos"):
        small_annotator().evaluate([file(TREEBANK, "trees"), file("Ann\tB-PER\nnaps\tO\n.\tO\n", "names")])


def test_eval_scores_what_predict_makes_of_the_raw_text(file, tmp_path):
    gold = (
        TREEBANK.replace("Ann", "Ann.Lee").replace("\tcat\tcat", "\tcat\tpuss").replace("\tobj", "\tiobj", 2)
    )
    small_annotator().save(model := tmp_path / "model")
    ours = json.loads(succeed("annotate", "eval", model, file(gold), "--json").stdout)
    found = succeed("annotate", "predict", model, stdin=text_of_conllu(gold).encode()).stdout.decode()
    assert {name.lower(): ours[name.lower()] for name in METRICS} == official_scores(gold, found)
    assert ours["las"] < ours["words"] < 100


@pytest.mark.parametrize(
    ("lacking", "unscored"),
    [
        ([2], "lemmas"),
        ([3], "upos alltags"),
        ([4, 5], "xpos ufeats alltags"),
        ([7], "las"),
        ([6, 7], "uas las"),
    ],
)
def test_what_the_treebank_lacks_is_not_scored(file, lacking, unscored):
    scores = small_annotator().evaluate(file(blanked(TREEBANK, *lacking)))
    assert [name for name, score in scores._asdict().items() if score is None] == [
        *unscored.split(),
        "entities",
    ]
    assert ("UPOS" in repr(scores)) == ("upos" not in unscored)


def test_finer_tags_that_both_sides_lack_are_right(file):
    gold = wordkin.read_document(file(blanked(TREEBANK, 4, 5)))
    assert set(score_analysis(gold, gold)[:-2]) == {100}


def test_the_raw_text_shows_only_paragraphs(file):
    word = "1\t{}\t_\t_\t_\t_\t0\troot\t_\t{}\n\n".format
    gold = (
        word("a", "SpacesAfter=\\n")
        + word("b", "SpaceAfter=No")
        + word("c", "_")
        + "# newpar\n"
        + word("d", "_")
    )
    assert with_raw_text(wordkin.read_document(file(gold))).text == "a bc\n\nd"
