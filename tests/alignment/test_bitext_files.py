"""Bitexts and links as people have them: each gives the right result, or is refused with its cure."""

import csv
import io
import json
import unicodedata

import pytest
from helpers import CASES, ROOT, fail, succeed

import wordkin
from wordkin import InputError
from wordkin.alignment import bitext
from wordkin.alignment.bitext import sentence_pairs, with_links
from wordkin.alignment.links import read_links

SENTENCES = [
    ("the fox naps .", "a róka alszik ."),
    ("the cat naps , too .", "a macska is alszik ."),
    ('the " fox " eats ; good .', 'a " róka " eszik ; jó .'),
    ("the little cat eats .", "a kis macska eszik ."),
    ("the old fox sits , naps .", "az öreg róka ül , alszik ."),
]
PAIRS = [(source.split(), target.split()) for source, target in SENTENCES]
BITEXT = "".join(f"{source} ||| {target}\n" for source, target in SENTENCES)
CHINESE = "我们今天去北京看朋友。"


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def table(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def pairs(path, **options):
    return list(sentence_pairs(path, "utf-8", **options))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    wordkin.train_aligner(PAIRS * 4).save(path := tmp_path_factory.mktemp("aligner") / "model")
    return path


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("titles", [[], [["Our corpus"], []]])
def test_a_header_names_the_sides(file, separator, titles):
    rows = [[number, target, "", source] for number, (source, target) in enumerate(SENTENCES)]
    content = table([*titles, ["id", "Target text", "note", "Source"], *rows, [""] * 4], separator)
    assert pairs(file(content)) == PAIRS


def test_a_table_gets_a_line_for_each_pair(file, model):
    rows = [("source", "target"), ("the\nfox", "a róka"), ("cat", ""), ("fox", "róka")]
    result = succeed("align", "predict", model, file(table(rows)))
    assert result.stdout == b"0-0 1-1\n\n0-0\n"
    assert "file:4: this pair has an empty side" in result.stderr


def test_a_table_may_hold_its_links(file):
    rows = with_links(file("links,tgt,src\n,y,b\n1-0,x,a b\n"), None, "utf-8")
    assert [(pair, own.sure) for pair, own in rows] == [
        ((["b"], ["y"]), set()),
        ((["a", "b"], ["x"]), {(1, 0)}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source,target\na,b\nyes, please,igen\n", "file:3: expected 2 columns, found 3"),
        ("source,target,target\na,b,c\n", "exactly one column named target"),
        ("English,Hungarian\nthe fox,a róka\n", "table in CSV.*source and target in a header"),
    ],
)
def test_a_table_that_is_unclear(file, content, message):
    with pytest.raises(InputError, match=message):
        pairs(file(content))


def test_names_that_cannot_be_told_from_data_are_a_pair():
    assert pairs(CASES / "header.bitext")[0] == (["English"], ["Spanish"])


def test_quotation_marks_that_start_late_in_a_file(file, monkeypatch):
    monkeypatch.setattr(bitext, "_BLOCK_BYTES", 100)
    content = table([("a b c d", "w x y z")] * 5000 + [('" a "', "x\ny"), ("b", "z")], "\t")
    assert pairs(file(content))[4999:] == [
        (list("abcd"), list("wxyz")),
        (['"', "a", '"'], ["x", "y"]),
        (["b"], ["z"]),
    ]


def test_spaces_around_a_quoted_cell(file):
    content = table(SENTENCES, "\t")
    assert pairs(file(content.replace(b"\t", b" \t ").replace(b"\r\n", b" \r\n"))) == PAIRS


def test_a_stray_tab_is_white_space(file):
    assert pairs(file(BITEXT.replace(" ", "\t", 1))) == PAIRS
    sources, targets = ("".join(f"{pair[side]}\n" for pair in SENTENCES) for side in (0, 1))
    assert pairs([file(sources.replace(" ", "\t", 1), "a"), file(targets, "b")]) == PAIRS


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ((CASES / "docs.jsonl").read_text(), "JSON"),
        ((CASES / "hash.conllu").read_text(), "CoNLL-U"),
        (f"{CHINESE}\n", "no spaces"),
    ],
)
def test_a_side_that_is_no_tokenized_text(file, content, name):
    side, other = file(content, "side"), file("a\n" * content.count("\n"), "other")
    for given in [side, other], [other, side]:
        with pytest.raises(InputError, match=f"side: .*{name}.*`as_is=True`"):
            pairs(given)
    # No tokenizer would make a bitext of one side alone.
    with pytest.raises(InputError, match="expected one" if name == "no spaces" else f"{name}.*`as_is=True`"):
        pairs(side)
    assert len(pairs([side, other], as_is=True)) == content.count("\n")


@pytest.mark.parametrize("layout", ["{} ||| {}\n", "{}\t{}\n", "source,target\n{},{}\n"])
def test_an_unsegmented_side_of_one_file(file, layout):
    path = file(layout.format("today we are going to Beijing to see our friends", CHINESE))
    with pytest.raises(InputError, match=r"the target side: its words have no spaces.*`as_is=True`"):
        pairs(path)
    assert pairs(path, as_is=True)[0][1] == [CHINESE]


def test_every_command_that_refuses_can_be_made_to_go_on(file, model, tmp_path):
    text, links = file(f"a ||| {CHINESE}\n"), file("0-0\n", "links")
    for arguments, expected in [
        (["train", text, "-o", tmp_path / "model", "--links", "-", "--model", "ibm1"], "0-0"),
        (["predict", model, text, "--threshold", 0], "0-0"),
        (["eval", model, text, links], "AER"),
        (["phrases", text, links], f"a ||| {CHINESE} ||| 1"),
        (["biparse", file(f"S -> a/{CHINESE}\n", "itg"), text], "\t0-0\t"),
    ]:
        assert "--as-is" in fail("align", *arguments)
        assert expected in succeed("align", *arguments, "--as-is").stdout.decode()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("The fox naps. ||| A róka alszik.", "raw prose, with words such as 'naps.'"),
        ("az öreg kis róka alszik ||| the old little fox naps", "Swap the sides"),
    ],
)
def test_text_that_is_unlike_the_training_text(file, model, line, message):
    aligner, path = wordkin.load(model), file(f"{line}\n")
    for use in lambda: list(aligner.predict(path)), lambda: aligner.evaluate(path, [[(1, 1)]]):
        with pytest.raises(InputError, match=f"{message}.*`as_is=True`"):
            use()
    assert len(list(aligner.predict(path, as_is=True))) == 1


def test_abbreviations_and_a_model_of_raw_prose_are_no_mistake(file, model, caplog):
    caplog.set_level("INFO", "wordkin")
    (alignment,) = wordkin.load(model).predict(file("mr. fox ||| dr. róka\n"))
    assert (1, 1) in alignment.links
    raw = wordkin.train_aligner(file(BITEXT.replace(" .", ".").replace(" ,", ",") * 4))
    assert "raw prose" in caplog.text
    (alignment,) = raw.predict(file("the fox sits. ||| a róka ül.\n"))
    assert (1, 1) in alignment.links


@pytest.mark.parametrize("lowercase", [True, False])
def test_decomposed_accents_give_the_same_aligner(file, tmp_path, monkeypatch, lowercase):
    monkeypatch.setattr(bitext, "_BLOCK_BYTES", 100)
    # The sides share words, and the two forms of the text are cut into blocks at different lines.
    text = "".join(f"é{n} é{n // 2} ||| é{2 * n} ő{n // 3}\n" for n in range(5000))
    for name, content in ("nfc", text), ("nfd", decomposed(text)):
        wordkin.train_aligner(file(content), model="diagonal", epochs=1, lowercase=lowercase).save(
            tmp_path / name
        )
    assert (tmp_path / "nfc").read_bytes() == (tmp_path / "nfd").read_bytes()


def test_decomposed_accents_get_the_same_links(file, model):
    aligner = wordkin.load(model)
    assert list(aligner.predict(file(decomposed(BITEXT)))) == list(aligner.predict(PAIRS))


def test_classes_match_in_either_form(file):
    def likelihoods(text, classes):
        return wordkin.train_aligner(file(text), target_classes=file(classes, "classes")).log_likelihoods

    classes = "Róka\t0\njó\t1\nül\t1\n"
    expected = likelihoods(BITEXT, classes)
    assert likelihoods(BITEXT, decomposed(classes)) == likelihoods(decomposed(BITEXT), classes) == expected


def test_an_aligner_of_version_1_still_compares_bytes(tmp_path):
    old = wordkin.load(ROOT / "tests" / "data" / "formats" / "aligner-hmm-v1.model")
    old.save(tmp_path / "again")
    probes = [(["é"], ["é"]), (["é"], [decomposed("é")])]
    same, different = old.predict(probes)
    assert same.score > different.score
    assert list(wordkin.load(tmp_path / "again").predict(probes)) == [same, different]


def test_a_biparse_keeps_the_words_own_bytes(file):
    for rule, word in ("róka", decomposed("róka")), (decomposed("róka"), "róka"):
        (parse,) = wordkin.biparse(file(f"S -> [the/ε fox/{rule}]\n"), [(["the", "fox"], [word])])
        assert (str(parse.tree), parse.links) == (f"[S the/ε fox/{word}]", [(1, 0)])


FROM_0, FROM_1, FROM_BITEXT = CASES / "from0.links", CASES / "from1.gold", CASES / "from.bitext"


@pytest.mark.parametrize(
    ("arguments", "flag", "expected"),
    [
        (["eval", FROM_0, FROM_1], "--one-based-gold", b"AER          0.00%"),
        (["eval", FROM_1, FROM_0], "--one-based-links", b"AER          0.00%"),
        (["symmetrize", FROM_0, FROM_1], "--one-based-reverse", FROM_0.read_bytes()),
        (["symmetrize", FROM_1, FROM_0], "--one-based-forward", FROM_0.read_bytes()),
        (["phrases", FROM_BITEXT, FROM_1], "--one-based-links", b"\nc ||| z ||| 1 1 1 1 ||| 0-0"),
    ],
)
def test_links_that_count_from_one(arguments, flag, expected):
    assert flag in fail("align", *arguments)
    assert expected in succeed("align", *arguments, flag).stdout


def test_gold_from_one_for_a_model(file, model):
    for files in (
        [file("the fox ||| a róka\n"), file("1-1 2-2\n", "gold")],
        [file("fox ||| róka ||| 1-1\n", "all")],
    ):
        assert "--one-based-gold" in fail("align", "eval", model, *files)
        assert (
            json.loads(succeed("align", "eval", model, *files, "--one-based-gold", "--json").stdout)["aer"]
            == 0
        )
    assert "--one-based-gold" in fail("align", "eval", model, *files, "--one-based-links")


def test_a_long_file_without_a_zero(file):
    links, gold = file("0-3\n" * 20), file("1-1\n" * 20, "gold")
    with pytest.raises(
        InputError, match=r"gold:1: the links seem to count from 1.*`one_based_gold=True`.*`as_is=True`"
    ):
        wordkin.score_links(links, gold)
    assert wordkin.score_links(links, gold, as_is=True).aer == 100
    text = [(list("abc"), list("xyz"))] * 20
    with pytest.raises(InputError, match="`one_based_links=True`"):
        wordkin.phrase_table(text, gold)
    assert [row[:2] for row in wordkin.phrase_table(text, gold, max_length=1, as_is=True)] == [("b", "y")]


def test_links_that_are_numbered_alike_need_no_flag(file):
    assert wordkin.score_links(both := file("1-1 2-2\n" * 20), both).aer == 0
    assert wordkin.score_links([[(0, 0), (1, 1)]], [[(1, 1)]]).recall == 100


def test_a_zero_among_links_from_one_is_the_null_word(file):
    gold = file("1-1 2-0\n")
    with pytest.raises(InputError, match="Leave out `one_based_gold`"):
        wordkin.score_links([[(0, 0)]], gold, one_based_gold=True)
    assert wordkin.score_links([[(0, 0)]], gold, one_based_gold=True, as_is=True).aer == 0
    assert "Leave out --one-based-gold." in fail("align", "eval", gold, gold, "--one-based-gold")


def test_links_with_the_target_first(file):
    forward, reverse = file("0-0 1-2 2-3 3-4\n" * 9), file("0-0 2-1 3-2 4-3\n" * 9, "reverse")
    with pytest.raises(InputError, match=r"reverse:1: .*Put the source first"):
        wordkin.symmetrize(forward, reverse)
    assert next(wordkin.symmetrize(forward, reverse, "intersect", as_is=True)) == [(0, 0)]


def test_naacl_links(file):
    # Of the five links found, one is sure and one of the two sure links is missed.
    scores = wordkin.score_links(FROM_0, CASES / "naacl.wa")
    assert scores == pytest.approx((100 - 200 / 7, 20, 50, 2))
    rows = read_links(file("\n3 2 1 P 0.5\r\n1\t1\t2\n1 2 0 S\n3 1 1 s\n"))
    assert [(row.sure, row.possible) for row in rows] == [
        ({(0, 1)}, {(0, 1)}),
        (set(), set()),
        ({(0, 0)}, {(0, 0), (1, 0)}),
    ]
    for content in "1 1 1 S\n1 1 S\n", "1 1 1 S\n0 1 1 S\n":
        with pytest.raises(InputError, match="file:2: expected the numbers, from 1"):
            list(read_links(file(content)))


def test_what_moses_would_misread_is_escaped():
    rows = succeed("align", "phrases", CASES / "brackets.bitext", CASES / "brackets.links").stdout
    assert rows.startswith(b"&#91;1&#93; ||| &#91;1&#93; ||| ")
    (row,) = wordkin.phrase_table([(["<b>|"], ["&apos;s"])], [[(0, 0)]])
    assert (row.source, str(row).split(" ||| ")[:2]) == ("<b>|", ["&lt;b&gt;&#124;", "&apos;s"])


def test_a_null_link_does_not_hide_that_links_count_from_1(file):
    gold = file("1-1 2-2 0-3\n" + "1-1 2-2\n" * 20, "gold")
    with pytest.raises(wordkin.InputError, match="count from 1"):
        wordkin.score_links(file("0-0 1-1\n" * 21), gold)


def test_words_that_could_head_a_table_are_a_pair_further_down(file):
    assert len(list(sentence_pairs(file("house\tHaus\nsource\ttarget\ndog\tHund\n"), "utf-8"))) == 3
