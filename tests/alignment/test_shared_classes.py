"""`cluster_bitext` and `wordkin align classes`."""

import gzip
import json
import os
from pathlib import Path

import pytest
from helpers import fail, succeed

import wordkin

pytestmark = pytest.mark.usefixtures("among_example_files")

COMMAND = "align", "classes", "animals.bitext", "-c", 6, "--threads", 1
OUTPUTS = "--source-output", "en.tsv", "--target-output", "es.tsv"


def animal_pairs():
    lines = Path("animals.bitext").read_text(encoding="utf-8").splitlines()
    return [tuple(side.split() for side in line.split("|||")) for line in lines]


def test_the_command_writes_what_the_function_finds():
    result = succeed(*COMMAND, *OUTPUTS, "--json")
    shared = wordkin.cluster_bitext(animal_pairs(), 6, threads=1)
    assert (wordkin.load("en.tsv"), wordkin.load("es.tsv")) == (shared.source, shared.target)
    for word, translation in ("fox", "zorro"), ("black", "negro"), ("sleeps", "duerme"), ("the", "el"):
        assert shared.source[word] == shared.target[translation]
    assert len({shared.source[word] for word in ("fox", "black", "sleeps", "the")}) == 4
    assert json.loads(result.stdout) == {
        "classes": 6,
        "links": shared.links,
        "agreement": shared.agreement,
        "source_perplexity": shared.source.perplexity,
        "target_perplexity": shared.target.perplexity,
    }
    assert f"{shared.agreement:.1f}% join words of one class" in result.stderr


def test_the_links_of_align_train_give_the_same_classes():
    wordkin.train_aligner("animals.bitext", links="animals.links")
    assert wordkin.cluster_bitext("animals.bitext", links="animals.links") == wordkin.cluster_bitext(
        "animals.bitext"
    )


def test_the_agreement_is_that_of_the_given_links():
    pairs = animal_pairs()
    links = [[(0, 0), (1, len(target) - 2)] for _, target in pairs]
    shared = wordkin.cluster_bitext(pairs, 6, links=links, pull=0.5)
    joined = [
        shared.source[source[i]] == shared.target[target[j]]
        for (source, target), own in zip(pairs, links, strict=True)
        for i, j in own
    ]
    assert not all(joined)
    assert (shared.links, shared.agreement) == (len(joined), pytest.approx(100 * sum(joined) / len(joined)))


def test_a_piped_bitext_with_an_empty_side_and_a_compressed_output():
    bitext = b"alone |||\n\n" + Path("animals.bitext").read_bytes()
    result = succeed(
        "align", "classes", "-", "--source-output", "-", "--target-output", "es.gz", stdin=bitext
    )
    assert "standard input:1: this pair has an empty side" in result.stderr
    assert b"alone\t" in result.stdout
    assert b"zorro\t" in gzip.decompress(Path("es.gz").read_bytes())


def test_a_side_of_raw_prose_gets_a_notice():
    bitext = Path("animals.bitext").read_bytes().replace(b" . |||", b". |||")
    messages = succeed("align", "classes", "-", *OUTPUTS, stdin=bitext).stderr
    assert "The source side is raw prose" in messages
    assert "The target side" not in messages


def test_other_commands_keep_the_numbers_of_a_file_that_skips_some():
    pairs = [(["the", "cat", "naps"], ["alszik"])] * 3 + [(["the"], [])]
    wordkin.cluster_bitext(pairs, 3, links=[[(2, 0)]] * 3 + [[]]).save("en.tsv", "hu.tsv")
    assert Path("hu.tsv").read_text() == "alszik\t2\n"
    assert succeed("classes", "apply", "hu.tsv", stdin=b"alszik\n").stdout == b"2\n"
    assert (
        succeed("classes", "extend", "hu.tsv", "-", stdin=b"alszik\nfut\n").stdout == b"alszik\t2\nfut\t2\n"
    )


def test_case_is_kept_unless_asked():
    pairs = [([source[0].title(), *source[1:]], target) for source, target in animal_pairs()]
    cased = wordkin.cluster_bitext(pairs, 6)
    assert cased.source["The"] == cased.target["el"]
    lower = wordkin.cluster_bitext(pairs, 6, lowercase=True, source_unlabeled=[["The", "Wolf", "runs", "."]])
    assert {"the", "wolf"} <= set(lower.source)
    assert all(word == word.lower() for word in lower.source)


def test_words_of_unlabeled_text_are_placed_by_their_neighbours():
    Path("more.es").write_text("el lobo duerme.\nel lobo negro corre.\nun lobo come pan.\n" * 5)
    wordkin.count([["the", "wolf", "sleeps", "."], ["a", "black", "wolf", "runs", "."]]).save("more.counts")
    succeed(*COMMAND, *OUTPUTS, "--target-unlabeled", "more.es", "--source-unlabeled", "more.counts")
    source, target = wordkin.load("en.tsv"), wordkin.load("es.tsv")
    assert source["wolf"] == target["lobo"] == source["fox"]
    assert "duerme." not in target
    assert "lobo" not in source


def test_rare_words_get_no_class():
    shared = wordkin.cluster_bitext([*animal_pairs(), (["wolf"], ["lobo"])], 6, min_count=2)
    assert "wolf" not in shared.source
    assert "lobo" not in shared.target
    assert shared.agreement < 100


def test_a_tokenizer_splits_its_side_and_that_sides_unlabeled_text():
    Path("segmented.txt").write_text(
        "我们 喜欢 猫 。\n他们 看见 狗 。\n狗 喜欢 他们 。\n猫 看见 我们 。\n", "utf-8"
    )
    succeed("annotate", "train", "segmented.txt", "-o", "zh.model", "--threads", 1)
    Path("zh-en").write_text(
        "我们喜欢猫。 ||| we like cats .\n他们喜欢猫。 ||| they like cats .\n" * 3, "utf-8"
    )
    Path("more.zh").write_text("他们看见狗。\n", "utf-8")
    shared = wordkin.cluster_bitext("zh-en", 4, source_tokenizer="zh.model", source_unlabeled="more.zh")
    assert set(shared.source) == {"我们", "他们", "喜欢", "看见", "猫", "狗", "。"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--target-output", "en.tsv"), "two outputs would have this name"),
        (("--target-output", "animals.bitext"), "also an input"),
        (("--source-unlabeled", "en.tsv"), "also an input"),
        (("--links", "en.tsv"), "also an input"),
        (("--target-output", "missing/es.tsv"), "does not exist"),
        (("--source-output", "-", "--target-output", "-"), "cannot share standard output"),
        (("--target-output", "-", "--json"), "--json"),
        (("--pull", "-1"), "--pull"),
        (("--pull", "nan"), "--pull"),
        (("-c", "30000"), "the limit is 20,000"),
        (("--min-count", "1000"), "--min-count"),
        (("--links", "short.links"), "animals.bitext:5: the other file has no such line"),
        (("--links", "far.links"), "far.links:1: the link 9-9 is outside its pair"),
        (("--links", "no.links"), "No link joins"),
        (("--one-based-links",), "--links"),
        (("--target-unlabeled", "animals.txt"), "Give it as --source-unlabeled"),
        (("--source-unlabeled", "cut.counts"), "Count the text again"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(arguments, message):
    Path("en.tsv").write_text("old\t0\n")
    Path("far.links").write_text("9-9\n")
    Path("no.links").write_text("\n" * len(animal_pairs()))
    wordkin.count([["the", "the", "fox"]], min_count=2).save("cut.counts")
    Path("short.links").write_text("0-0\n" * 4)
    assert message in fail(*COMMAND, *OUTPUTS, *arguments)
    assert Path("en.tsv").read_text() == "old\t0\n"
    assert not Path("es.tsv").exists()


@pytest.mark.parametrize("failing", [1, 2])
def test_a_full_disk_leaves_both_old_files(monkeypatch, failing):
    shared, calls = wordkin.cluster_bitext("animals.bitext", 6), []

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == failing:
            raise OSError(28, "No space left on device")

    paths = Path("en.tsv"), Path("es.tsv")
    for path in paths:
        path.write_text("old\t0\n")
    before = set(Path().iterdir())
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(wordkin.OutputError, match=f"^{paths[failing - 1]}: cannot write it: No space"):
        shared.save(*paths)
    assert [path.read_text() for path in paths] == ["old\t0\n"] * 2
    assert set(Path().iterdir()) == before
