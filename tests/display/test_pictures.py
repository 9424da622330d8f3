"""Which results have pictures, how they are reached, and what they hold. See also their geometry's tests."""

import re
import shlex
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from annotators import small_annotator
from helpers import WORDKIN, fail, run, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin import Document, Tree
from wordkin.display.pictures.direction import from_left, sentence_direction

pytestmark = pytest.mark.usefixtures("among_example_files")

AWKWARD = ["<script>", "</svg>", "</style>", "<!--", "]]>", "&amp;", '"a"', "'b'", "{title}", "$x$", "猫"]
FORBIDDEN = {"a\x00b": r"a\x00b", "\x1b[1m": r"\x1b[1m", "\ufffe": r"\ufffe", "\x85": r"\x85"}
SVG = "{http://www.w3.org/2000/svg}"
OWN_ELEMENTS = {
    *["html", "head", "meta", "title", "style", "body", "div", "p", "span", "small", "mark", "bdi"],
    *["svg", "g", "path", "rect", "circle", "text", "table", "caption", "thead", "tbody", "tr", "th", "td"],
}


class Page(HTMLParser):
    """This lists the texts within each kind of element, and fails on any element that we do not write."""

    def __init__(self, html):
        super().__init__()
        self.texts, self._open = {name: [] for name in OWN_ELEMENTS}, []
        self.feed(html.decode() if isinstance(html, bytes) else html)
        assert self._open == []

    def handle_starttag(self, tag, attrs):
        assert tag in OWN_ELEMENTS
        assert not any(name.startswith("on") or name in ("src", "href") for name, _ in attrs)
        if tag != "meta":
            self._open.append(tag)
            self.texts[tag].append("")

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        for tag in set(self._open):
            self.texts[tag][-1] += data


def shown(result):
    return Page(result._repr_html_()).texts


def printed(*arguments, **options):
    return Page(succeed(*arguments, **options).stdout).texts


def saved(path):
    return Page(Path(path).read_bytes()).texts


def svg_texts(path):
    return [each.text for each in ElementTree.parse(path).iter(f"{SVG}text")]


def chain_of(words, **columns):
    return Document([words], head=[list(range(len(words)))], relation=[words], upos=[words], **columns)


@pytest.mark.parametrize(("word", "expected"), [*zip(AWKWARD, AWKWARD, strict=True), *FORBIDDEN.items()])
def test_text_stays_text(word, expected):
    words = [word, "x", word]
    document = chain_of(words, entity=[[f"B-{word}", "O", "O"]])
    assert shown(document)["text"].count(expected) == 6
    assert shown(document)["mark"] == [expected * 2]
    assert shown(Document([words], upos=[words]))["small"] == [expected, "x", expected]
    assert expected in shown(wordkin.cluster([words], 2, as_is=True))["bdi"]
    classifier = wordkin.train_classifier([word, "x"] * 3, [word, "x"] * 3, model="nb", as_is=True)
    assert expected in shown(classifier.evaluate([word, "x"], ["x", word], errors=True, as_is=True))["td"]
    aligner = wordkin.train_aligner([(words, words)] * 3, as_is=True)
    for picture in document, Tree(word, (word,), word), aligner.draw(words, words):
        wordkin.draw(picture).save("picture.svg")
        assert svg_texts("picture.svg").count(expected) >= 3


@given(st.lists(st.text(st.characters(), min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_text_gives_well_formed_svg(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "any.svg"
    wordkin.draw(Tree(words[0], tuple(words), words[-1], words[0])).save(path)
    assert len(svg_texts(path)) >= len(words) + 3


@pytest.mark.parametrize(
    ("sentence", "from_the_left"),
    [
        ("a b .", "a b ."),
        ("א ב .", ". ב א"),
        ("Google א ב New York ג", "ג New York ב א Google"),
        ("Google א ב New York ג .", ". ג New York ב א Google"),
        ("א Windows 10 , ب 2019 5 ג", "ג 5 2019 ب , Windows 10 א"),
        ("he said א , ב 7 ! now", "he said 7 ב , א ! now"),
        ("1 + 2", "1 + 2"),
        ("א ב ג New York ( 2019 ) .", ". New York ( 2019 ) ג ב א"),
        ("א ב ג ד a ( b ה ) c", "c ) ה b ( a ד ג ב א"),
        ("א ב ( a ) b", "b ) a ( ב א"),
        ("a b c א [ ב ] .", "a b c ] ב [ א ."),
    ],
)
def test_the_order_of_words(sentence, from_the_left):
    words = sentence.split()
    assert [words[place] for place, _ in from_left(words, sentence_direction(words))] == from_the_left.split()


def test_documents_of_every_shape():
    words = [["Ann", "Lee", "naps"], [], ["Hi"]]
    assert shown(Document())["p"] == shown(Document([[]]))["p"] == ["The document has no words."]
    assert shown(Document(words))["p"] == ["Ann Lee naps", "Hi"]
    assert shown(Document(words).sentences[2])["p"] == ["Hi"]

    names = shown(Document(words, entity=[["B-PER", "I-PER", "O"], [], ["O"]]))
    assert (names["mark"], names["small"], names["svg"]) == (["Ann LeePER"], [], [])
    tags = shown(Document(words, xpos=[["N", "N", None], [], ["I"]], chunk=[["a", "b", "c"], [], [None]]))
    assert (tags["small"], tags["svg"]) == (["N", "a", "N", "b", "", "c", "I"], [])
    partial = Document(words, head=[[2, None, 3], [], [None]], relation=[["flat", "lost", "loop"], [], ["x"]])
    assert shown(partial)["text"] == ["flat", "Ann", "Lee", "naps"]


def test_relations_without_heads_stand_under_the_words():
    assert shown(Document([["Ann", "naps"]], relation=[["nsubj", "root"]]))["small"] == ["nsubj", "root"]


def test_a_multiword_token_is_shown_with_its_words():
    document = small_annotator()("New York sees du dog.").with_columns(entity=[["O"] * 6])
    texts = shown(document)
    assert texts["p"] == ["New York sees du dog."]
    assert {"de", "le", "du"} <= set(texts["text"])
    labels = [["O", "O", "B-A", "B-B", "O", "O"]]
    assert shown(document.with_columns(entity=labels))["mark"] == ["duA", "leB"]


def test_a_notebook_shows_a_bounded_part_and_says_so():
    many = Document([["a", "b"]] * 5000, head=[[0, 1]] * 5000)
    assert len(shown(many)["svg"]) == 20
    assert shown(many)["p"][-1].startswith("Showing 20 of 5,000 sentences.")
    assert len(shown(wordkin.draw(many, limit=30))["svg"]) == 30
    endless = Document([["a"] * 3000], head=[[3000] * 2999 + [0]], entity=[["B-X"] + ["I-X"] * 2999])
    assert shown(endless)["p"][-1].startswith("Showing 1,000 of 3,000 words.")
    assert shown(Document([["a" * 10**5]], head=[[0]]))["text"][-1].endswith("… (99,000 more characters)")

    Path("many.tsv").write_text("".join(f"w{number}\t{number % 300}\n" for number in range(9000)))
    classes = wordkin.read_classes("many.tsv")
    assert len(shown(classes)["tr"]) == 51
    assert shown(classes)["small"][0] == "+18 more"
    assert shown(classes)["p"][0].startswith("Showing 50 of 300 classes.")
    wordkin.draw(classes).save("all.html")
    assert len(saved("all.html")["tr"]) == 301

    deep = Tree("X", ("a",))
    for _ in range(2999):
        deep = Tree("X", (deep,))
    assert shown(deep)["p"][0].startswith("Showing 500 of 3,001 nodes.")


def test_a_forest_shows_its_first_parses(grammar):
    ambiguous = grammar("S -> S S | 'a'")
    texts = shown(ambiguous.parse(["a"] * 20))
    assert len(texts["svg"]) == 5
    assert texts["p"][-1].startswith("Showing 5 of 1,767,263,190 parses.")
    assert shown(ambiguous.parse(["b"]))["p"] == ["No parse: the grammar lacks 'b'."]


def test_a_higher_limit_shows_more_of_a_large_parse(grammar):
    forest = grammar("S -> " + "A " * 300 + "\nA -> 'a'").parse(["a"] * 300)
    assert shown(forest)["p"][-1].startswith("Showing 500 of 601 nodes.")
    for limit in 7, 10**30:
        assert shown(wordkin.draw(forest, limit))["text"].count("a") == 300


def test_a_page_has_the_whole_of_a_long_caption(grammar):
    words = ["a" * 100] * 20
    grammar(f"S -> '{words[0]}' S | '{words[0]}'").predict([words], "long.html")
    assert saved("long.html")["p"][0] == " ".join(words)


def test_a_forest_shows_the_readings_of_its_store(grammar):
    scopes = grammar(r"""
        S[SEM=[CORE=<see(?x,?y)>, STORE=(?a + ?b)]] -> N[SEM=[CORE=?x, STORE=?a]] N[SEM=[CORE=?y, STORE=?b]]
        N[SEM=[CORE=<@x>, STORE=(<bo(\P.all x.P(x), @x)>)]] -> 'all'
        N[SEM=[CORE=<@x>, STORE=(<bo(\P.exists y.P(y), @x)>)]] -> 'some'
        N[SEM=[CORE=<z>, STORE=(<bo(\P.exists y.P(y), z)>)]] -> 'same'
    """)
    readings = shown(scopes.parse(["all", "some"]))["p"][1:]
    assert sorted(readings) == ["Reading: ∀x.∃y.see(x,y)", "Reading: ∃y.∀x.see(x,y)"]
    assert shown(scopes.parse(["same", "same"]))["p"][-1].startswith("The readings cannot be listed")


def test_a_weighted_forest_shows_probabilities_even_if_it_is_endless():
    Path("loop.pcfg").write_text("S -> S [0.25] | 'a' [0.75]\n")
    texts = shown(wordkin.read_grammar("loop.pcfg").parse(["a"]))
    assert texts["text"][:8] == ["S", "0.75", "a", "S", "0.1875", "S", "0.75", "a"]
    assert texts["p"][-1] == "Parse 5 of infinitely many"


def test_an_alignment_is_shaded_by_every_posterior():
    aligner = wordkin.train_aligner("animals.bitext", model="ibm1")
    source, target = ["the", "black", "fox", "sleeps", "."], ["el", "zorro", "negro", "duerme", "."]
    Path("one.bitext").write_text(f"{' '.join(source)} ||| {' '.join(target)}\nthe fox |||\n")
    aligner.save("align.model")
    succeed("align", "predict", "align.model", "one.bitext", "-o", "command.svg")
    aligner.draw(source, target).save("method.svg")
    posteriors = aligner.posteriors(source, target)
    for path in "command.svg", "method.svg":
        cells = [each for each in ElementTree.parse(path).iter(f"{SVG}g") if each.get("class") == "wk-cell"]
        cell_at = {tuple(map(int, re.match(r"(\d+)-(\d+)", cell[0].text).groups())): cell for cell in cells}
        assert len(cell_at) == (posteriors >= 0.01).sum() > len(source)
        for link, cell in cell_at.items():
            assert float(cell[1].get("fill-opacity")) == pytest.approx(posteriors[link], abs=0.006)
        assert [link for link, cell in cell_at.items() if len(cell) == 3] == aligner.align(source, target)
    assert "a side is empty" in svg_texts("command.svg")[-1]
    (alignment,) = aligner.predict([(source, target)])
    assert len(shown(alignment)["circle"]) == len(alignment.links)
    assert shown(wordkin.Alignment([], [], -99))["p"] == ["This pair has no links."]


def test_annotate_writes_what_a_notebook_shows():
    annotator = wordkin.train_annotator("trees.conllu", entities="names.tsv")
    annotator.save("en.model")
    page = printed("annotate", "predict", "en.model", "story.txt", "--format", "html")
    document = annotator(Path("story.txt").read_text())
    annotator.predict("story.txt", "predicted.html")
    wordkin.write_document(document, "written.html")
    assert page["mark"]
    for other in shown(document), saved("predicted.html"), saved("written.html"):
        assert [other[name] for name in ("p", "svg", "mark")] == [page[name] for name in ("p", "svg", "mark")]
    assert printed("annotate", "predict", "en.model", "--format", "html")["p"] == []
    scores = printed("annotate", "eval", "en.model", "trees-test.conllu", "--format", "html")
    assert set(scores["tr"]) <= set(shown(annotator.evaluate("trees-test.conllu"))["tr"])
    text = succeed("annotate", "eval", "en.model", "trees-test.conllu").stdout.decode()
    assert scores["tr"][:-1] == [" F1".join(line.split()) for line in text.splitlines()[1:-1]]


def test_a_page_starts_before_its_text_ends():
    small_annotator().save("en.model")
    annotate = shlex.join([*WORDKIN, "annotate", "predict", "en.model", "--format", "html", "--threads", "1"])
    endless = f"yes 'The fox sees Ann.\n' | {annotate} | head -c 100000"
    assert subprocess.run(endless, shell=True, capture_output=True, timeout=300).stdout.count(b"<svg") > 10


@pytest.mark.parametrize("given_file", ["new-sentences.txt", "trees-test.conllu"])
def test_taggers_and_parsers_draw_their_own_answers(given_file):
    parser, tagger = wordkin.train_parser("trees.conllu"), wordkin.train_tagger("trees.conllu")
    parser.predict(given_file, "parsed.conllu")
    parser.predict(given_file, "parsed.html")
    assert saved("parsed.html")["text"] == shown(wordkin.read_document("parsed.conllu"))["text"]
    tagger.predict(given_file, "tagged.html", confidence=True)
    notes = saved("tagged.html")["small"]
    assert notes[::2] == [tag for tags in tagger.tag_all(wordkin.read_document(given_file)) for tag in tags]
    assert all(0 < float(confidence) <= 1 for confidence in notes[1::2])


def test_entities_and_scores_from_the_command_line():
    succeed("tag", "train", "names.tsv", "-o", "names.model")
    page = printed("tag", "predict", "names.model", "--format", "html", stdin=b"Ann Lee lives in Oslo .\n")
    assert page["mark"] == ["Ann LeePER", "OsloLOC"]
    succeed("parse", "train", "trees.conllu", "-o", "parser.model")
    succeed("classify", "train", "film-reviews.tsv", "-o", "films.model")
    succeed("align", "train", "animals.bitext", "-o", "align.model")
    succeed("lm", "train", "forecasts.txt", "-o", "forecasts.lm")
    for command in [
        "tag eval names.model names-test.tsv --errors",
        "parse eval parser.model trees-test.conllu",
        "parse eval parser.model trees-test.conllu --retag",
        "classify eval films.model film-reviews-test.tsv --errors",
        "align eval align.model animals-test.bitext animals-test.gold",
        "lm eval forecasts.lm forecasts-test.txt",
        "classes score forecast-classes.tsv forecasts.txt",
        "classes show forecast-classes.tsv --top 2",
    ]:
        text = succeed(*command.split()).stdout.decode()
        cells = " ".join(printed(*command.split(), "--format", "html")["td"])
        figures = re.findall(r"\d+\.\d+|(?<=\+)\d+(?= more)", text)
        assert figures
        assert set(figures) <= set(re.findall(r"[\d.]+", cells))
        assert "not both" in run(*command.split(), "--format", "html", "--json").stderr


def test_many_confusions_are_listed():
    confusion = {f"a{number}": {f"a{number}": 1, f"a{number + 1}": number} for number in range(80)}
    texts = shown(wordkin.ClassifierScores(1.0, 1.0, 9, {}, confusion))
    assert texts["tr"][4] == "a79a8079"
    assert texts["p"][0].startswith("Showing 50 of 79 confusions.")


def test_derivations_from_the_command_line():
    wordkin.copy_example_grammars("pond")
    command = [
        "meaning",
        "parse",
        "pond/pond.ccg",
        "-s",
        "Gilly swims",
        "-s",
        "swims",
        "--model",
        "pond/pond.val",
    ]
    succeed(*command, "-o", "swims.svg")
    texts = svg_texts("swims.svg")
    assert texts[:5] == ["Gilly swims", "parse 1 of 1", "S", "[<]", "swim(gilly)"]
    assert {"λP.P(gilly)", "answer: false"} <= set(texts)
    assert texts[-1].startswith("no parse")
    assert printed(*command, "--format", "html")["p"][0] == "Gilly swims"
    assert "--count cannot be written as SVG" in fail(*command[:5], "--count", "--format", "svg")


def test_a_derivation_loads_no_compiled_code():
    code = """if True:
        import sys, wordkin
        wordkin.copy_example_grammars("pond")
        forest = wordkin.read_grammar("pond/pond.ccg").parse(["Gilly", "swims"])
        assert not any(name.startswith("wordkin.display") for name in sys.modules)
        assert "<svg" in forest._repr_html_()
        assert {"wordkin.kernels", "wordkin.text.document", "llvmlite", "scipy"}.isdisjoint(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_what_cannot_be_drawn_is_refused():
    many, plain = Document([["a"]] * 201, head=[[0]] * 201), Document([["a"]])
    Path("old.svg").write_text("old")
    for attempt, cause in [
        (lambda: wordkin.draw([plain]), "no picture of a list"),
        (lambda: wordkin.draw(plain, limit=0), "1 or more"),
        (lambda: wordkin.draw(plain).save("a.png"), r"End its name in \.html or \.svg"),
        (lambda: wordkin.draw(plain).save("old.svg"), "no tree or grid"),
        (lambda: wordkin.draw(many).save("old.svg"), "at most 200"),
        (lambda: wordkin.train_tagger("names.tsv").predict("story.txt", "a.html", json=True), "another name"),
        (lambda: wordkin.train_parser("trees.conllu").predict("story.txt", "a.html", to_label=1), "to_label"),
    ]:
        with pytest.raises(wordkin.InputError, match=cause):
            attempt()
    assert Path("old.svg").read_text() == "old"
