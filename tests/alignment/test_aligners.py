"""The alignment models, against the enumeration of all alignments, and through the API."""

import gzip
import json
import math
import random
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from helpers import SHARED, fail, needs_shared, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.alignment import batches, cooccurrences
from wordkin.alignment.bitext import read_blocks
from wordkin.alignment.hmm import JumpModel, hmm_posteriors, trellis_for
from wordkin.alignment.pairs import pairs_in
from wordkin.alignment.positions import DiagonalPrior, DirectionResult, position_posteriors

sides = st.lists(st.sampled_from("abc"), min_size=1, max_size=3)


def translated(count, seed=0):
    """Each word has one translation, and each two words swap places. An odd one stays last."""
    rng, pairs = random.Random(seed), []
    for _ in range(count):
        numbers = rng.sample(range(40), rng.randint(1, 8))
        target = [
            f"{numbers[min(place ^ 1, len(numbers) - 1)] * 7 % 40:02}y" for place in range(len(numbers))
        ]
        pairs.append(([f"{number:02}Xx" for number in numbers], target))
    return pairs


PAIRS = translated(400)
GOLD = [[(place, min(place ^ 1, len(source) - 1)) for place in range(len(source))] for source, _ in PAIRS]
BITEXT = "".join(f"{' '.join(source)} ||| {' '.join(target)}\n" for source, target in PAIRS)


@pytest.fixture(scope="module")
def aligner():
    return wordkin.train_aligner(PAIRS, jump_classes=4)


@given(st.lists(st.tuples(sides, sides), min_size=1, max_size=4))
def test_model_1_by_enumeration(pairs):
    model = wordkin.train_aligner(pairs, model="ibm1", epochs=4)
    for direction in 0, 1:
        turned = [pair[::-1] if direction else pair for pair in pairs]
        uniform = 1 / len({word for _, made in turned for word in made})
        table, likelihoods = defaultdict(lambda uniform=uniform: uniform), []
        for _ in range(4):
            counts, totals = Counter(), Counter()
            likelihoods.append(0)
            for given_words, made in turned:
                ways = [
                    list(zip(way, made, strict=True))
                    for way in product([None, *given_words], repeat=len(made))
                ]
                weights = [math.prod(table[link] for link in way) for way in ways]
                likelihoods[-1] += math.log(sum(weights) / len(ways))
                for way, weight in zip(ways, weights, strict=True):
                    for link in way:
                        counts[link] += weight / sum(weights)
                        totals[link[0]] += weight / sum(weights)
            table = {link: count / totals[link[0]] for link, count in counts.items()}
        assert [both[direction] for both in model.log_likelihoods] == pytest.approx(likelihoods, abs=1e-4)
        assert min(np.diff(likelihoods)) > -1e-9
        found = {row[:2]: row[2] for row in model.lexicon(reverse=bool(direction), threshold=0)}
        assert found == pytest.approx({link: p for link, p in table.items() if link[0]}, abs=1e-4)


def random_batch(shape, direction, seed):
    """A longer pair goes first, to leave its traces in the workspace."""
    rng, (given_length, made) = np.random.default_rng(seed), shape
    pair = [str(n) for n in range(given_length)], ["x"] * made
    lines = next(read_blocks([(["0"] * 30, ["x"] * 30), pair[::-1] if direction else pair], "utf-8"))
    (batch,) = batches.batches_of(pairs_in(lines))
    cells = rng.uniform(0.01, 1, (batch.cells, 2)).astype(np.float32)
    grid = list(batch.grids(cells[:, direction]))[1]
    outcome = DirectionResult(rng.uniform(0.01, 1, 30 + made).astype(np.float32), np.zeros(2))
    return batch, cells, grid if direction else grid.T, outcome


@pytest.mark.parametrize("direction", [0, 1])
@pytest.mark.parametrize("shape", [(1, 1), (2, 4), (3, 3), (6, 2), (7, 2), (12, 3), (22, 2)])
def test_the_hmm_by_enumeration(shape, direction):
    batch, cells, grid, outcome = random_batch(shape, direction, seed=sum(shape))
    (length, made), rng = shape, np.random.default_rng(0)
    emissions, nulls, end = grid.astype(float), outcome.nulls[30:].astype(float), length + 1
    jumps = JumpModel(
        rng.dirichlet([2] * 17, 3), rng.integers(1, 3, 30).astype(np.uint32), 0.2, np.zeros((3, 17))
    )
    given_words = (batch.target if direction else batch.source)[30:]
    class_at = [0, *jumps.class_of[given_words]]

    def ways_to(origin, landing):
        row = jumps.probabilities[class_at[origin]]
        near = {to: row[to - origin + 7] for to in range(1, end + 1) if -7 <= to - origin <= 8}
        by_near = (
            [(landing - origin + 7, (1 - row[16]) * near[landing] / sum(near.values()))]
            if landing in near
            else []
        )
        return [(16, row[16] / end), *by_near]

    total, links, counts = 0, np.zeros((made, end + 1)), np.zeros((3, 17))
    for path in product(range(end), repeat=made):
        stops = [0, *filter(None, path), end]
        moves = [(origin, ways_to(origin, landing)) for origin, landing in pairwise(stops)]
        weight = math.prod(0.8 * emissions[j, i - 1] if i else 0.2 * nulls[j] for j, i in enumerate(path))
        weight *= math.prod(sum(p for _, p in ways) for _, ways in moves)
        total += weight
        links[range(made), path] += weight
        for origin, ways in moves:
            for kind, p in ways:
                counts[class_at[origin], kind] += weight * p / sum(q for _, q in ways)
    first = batch._replace(cell_starts=batch.cell_starts[:2].copy())
    alone = jumps._replace(counts=np.zeros((3, 17)))
    hmm_posteriors(
        first,
        cells.copy(),
        direction,
        alone,
        DirectionResult(outcome.nulls.copy(), np.zeros(2)),
        trellis_for(batch),
    )
    hmm_posteriors(batch, cells, direction, jumps, outcome, trellis_for(batch))
    assert outcome.log_probs[1] == pytest.approx(math.log(total), abs=1e-4)
    assert grid == pytest.approx(links[:, 1:-1] / total, abs=1e-4)
    assert outcome.nulls[30:] == pytest.approx(links[:, 0] / total, abs=1e-4)
    assert jumps.counts - alone.counts == pytest.approx(counts / total, abs=1e-4)


@pytest.mark.parametrize("direction", [0, 1])
def test_the_diagonal_prior(direction):
    batch, cells, grid, outcome = random_batch((5, 3), direction, seed=0)
    prior = np.exp(-3 * np.abs((np.arange(3)[:, None] + 0.5) / 3 - (np.arange(5) + 0.5) / 5))
    joint = np.column_stack([0.1 * outcome.nulls[30:], 0.9 * grid * prior / prior.sum(axis=1, keepdims=True)])
    position_posteriors(
        batch, cells, direction, DiagonalPrior(3.0, 0.1), outcome, np.empty((3, 30), np.float32)
    )
    assert np.column_stack([outcome.nulls[30:], grid]) == pytest.approx(
        joint / joint.sum(axis=1, keepdims=True), abs=1e-5
    )
    assert outcome.log_probs[1] == pytest.approx(np.log(joint.sum(axis=1)).sum(), abs=1e-4)


@cache
def trained(model):
    return wordkin.train_aligner(PAIRS, model=model)


@pytest.mark.parametrize("model", ["hmm", "diagonal", "ibm1"])
@pytest.mark.parametrize("decode", ["posterior", "itg", "forward", "reverse", "grow-diag-final-and"])
def test_a_planted_dictionary_is_found(model, decode):
    assert trained(model).evaluate(PAIRS, GOLD, decode=decode).aer < 1


def test_unseen_words_borrow_from_their_prefixes_and_their_spelling(aligner):
    assert aligner.align(["01XXING", "02xxed", "Budapest"], ["14ys", "07ys", "budapest"]) == [
        (0, 1),
        (1, 0),
        (2, 2),
    ]
    assert aligner.posteriors(["01Xx", "02Xx"], ["14y"]).round().tolist() == [[0], [1]]
    good, bad = (each.score for each in aligner.predict([PAIRS[0], (PAIRS[0][0], PAIRS[1][1])]))
    assert good > bad + 0.5


def test_the_same_bytes_however_the_work_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_CELLS_PER_BATCH", 500)
    wordkin.train_aligner(PAIRS, threads=1).save(tmp_path / "one")
    monkeypatch.setattr(cooccurrences, "_MOST_INDEXED_CELLS", 2000)
    monkeypatch.setattr(cooccurrences, "_LEAST_BACKLOG", 100)
    wordkin.train_aligner(PAIRS, threads=3).save(tmp_path / "three")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "three").read_bytes()


def test_the_training_text_gets_the_same_links_again(file, tmp_path):
    rng = random.Random(0)
    noisy = BITEXT + "".join(
        f"{' '.join(rng.choice(PAIRS)[0])} ||| {' '.join(rng.choice(PAIRS)[1])}\n" for _ in range(99)
    )
    succeed(
        "align", "train", "-", "-o", tmp_path / "model", "--links", tmp_path / "links", stdin=noisy.encode()
    )
    assert (
        succeed("align", "predict", tmp_path / "model", file(noisy)).stdout
        == (tmp_path / "links").read_bytes()
    )


def test_layout_makes_no_difference(aligner, file):
    halves = ["".join(f"{' '.join(pair[side])}\n" for pair in PAIRS) for side in (0, 1)]
    for bitext in (
        file("\ufeff" + BITEXT.replace("\n", "\r\n").rstrip(), "a"),
        file(BITEXT.replace(" ||| ", "\t").replace("\n", "\t\t\n"), "b"),
        file(BITEXT.replace("\n", "\r\r\n").replace("Xx ", "Xx\r", 9), "e"),
        [file(halves[0] + "\n", "c"), file(halves[1], "d")],
    ):
        assert list(aligner.predict(bitext)) == list(aligner.predict(PAIRS))


def test_every_line_gets_a_line(aligner, file, caplog, monkeypatch):
    monkeypatch.setattr(batches, "LONGEST_SENTENCE", 40)
    lines = [
        "01Xx ||| 07y",
        "01Xx |||",
        "",
        "||| 07y",
        "new ||| " + "words " * 30,
        "a " * 41 + "||| a",
        "02Xx ||| 14y",
    ]
    found = list(aligner.predict(file("\n".join(lines))))
    assert [each.links for each in found[:4] + found[5:]] == [[(0, 0)], [], [], [], [], [(0, 0)]]
    assert all(math.isfinite(each.score) for each in found)
    assert [record.getMessage().split("file")[-1] for record in caplog.records] == [
        ":2: this pair has an empty side, so it gets no links, like 1 more.",
        ":6: this pair has over 40 words on a side, so it gets no links.",
    ]


def test_thresholds_itg_and_case(aligner):
    pair = ["01Xx", "01Xx", "02Xx"], ["07y", "14y"]
    loose = aligner.align(*pair, threshold=1e-4)
    assert len(loose) > len(aligner.align(*pair))
    bracketed = aligner.align(*pair, threshold=1e-4, decode="itg")
    assert len(loose) > len(bracketed) == len({j for _, j in bracketed}) == 2
    assert next(wordkin.train_aligner(PAIRS, lowercase=False).lexicon()).word.endswith("Xx")
    assert wordkin.score_links(aligner.predict(PAIRS), GOLD).aer < 1


def test_long_pairs_get_the_ordinary_decoder(aligner, caplog):
    source, target = ([word for pair in PAIRS[:30] for word in pair[side]] for side in (0, 1))
    assert aligner.align(source, target, decode="itg") == aligner.align(source, target) != []
    assert "1 pair of over 80 words" in caplog.text


def test_given_classes():
    classes = {word: int(word[:2]) % 2 for source, _ in PAIRS for word in source}
    assert wordkin.train_aligner(PAIRS, source_classes=classes).evaluate(PAIRS, GOLD).aer < 1
    with_classes, without = (
        wordkin.train_aligner(PAIRS, jump_classes=0, source_classes=each) for each in (classes, None)
    )
    assert with_classes.log_likelihoods[-1][0] != without.log_likelihoods[-1][0]
    with pytest.raises(wordkin.InputError, match="none of its side's words"):
        wordkin.train_aligner(PAIRS, target_classes=classes)


def test_faults_are_named(file, tmp_path):
    def refusal(*files):
        return fail("align", "train", *files, "-o", tmp_path / "model")

    assert "file:401: expected one |||" in refusal(file(BITEXT + "no bars\n"))
    assert "file:2: expected one tab" in refusal(file("a\tb\nc\td\te\n"))
    assert "b:3: " in refusal(file("x\ny\n", "a"), file("x\ny\nz\n", "b"))
    assert "whole bitext" in refusal(file(BITEXT, "a"), file(BITEXT, "b"))
    assert "other columns" in refusal(file("1\ta ||| b\n"))
    assert "no pairs" in refusal(file("a |||\n\n"))


def test_the_commands(aligner, file, tmp_path):
    aligner.save(model := tmp_path / "model")
    line = succeed("align", "predict", model, "--posteriors", "--scores", stdin=b"01Xx ||| 07y\n").stdout
    assert (line[:4], line.count(b"\t-")) == (b"0-0:", 1)
    bitext, gold = file("01Xx 02Xx ||| 14y 07y\n", "bitext"), file("0-1 1?0 0-0\n", "gold")
    expected = {"aer": 25, "precision": 100, "recall": 50, "pairs": 1}
    joined, links = file("01Xx 02Xx ||| 14y 07y ||| 0-1 1p0 0-0\n"), file("0-1:0.9 1-0:0.8\t-1.5\n", "links")
    for arguments in [model, bitext, gold], [model, joined], [links, gold]:
        assert json.loads(succeed("align", "eval", *arguments, "--json").stdout) == expected
    assert "outside its pair" in fail("align", "eval", model, bitext, file("2-2\n"))
    assert "past the end" in fail("align", "eval", model, bitext, file("0-0\n1-1\n"))
    assert b"\n01xx\t07y\t" in b"\n" + succeed("align", "lexicon", model, "--top", 1).stdout


@pytest.mark.parametrize("extras", [[], ["posteriors"], ["posteriors", "scores"]])
def test_predicting_to_a_file_writes_what_the_command_does(aligner, file, tmp_path, extras):
    aligner.save(model := tmp_path / "model")
    bitext = file(BITEXT + "\n")
    expected = succeed("align", "predict", model, bitext, *(f"--{name}" for name in extras)).stdout
    assert (b":" in expected, b"\t" in expected) == ("posteriors" in extras, "scores" in extras)
    for given_bitext in bitext, iter([*PAIRS, ([], [])]):
        assert aligner.predict(given_bitext, tmp_path / "links", **dict.fromkeys(extras, True)) == 401
        assert (tmp_path / "links").read_bytes() == expected


def test_no_input_is_overwritten(aligner, file):
    sources, targets, classes = file("01Xx\n", "a"), file("07y\n", "b"), file("01Xx\t0\n", "classes")
    with pytest.raises(wordkin.InputError, match="a file for each side"):
        aligner.predict(sources, targets)
    with pytest.raises(wordkin.OutputError, match="also an input"):
        aligner.predict([sources, targets], targets)
    with pytest.raises(wordkin.OutputError, match="also an input"):
        wordkin.train_aligner(PAIRS, source_classes=classes, links=classes)
    assert (targets.read_text(), classes.read_text()) == ("07y\n", "01Xx\t0\n")


@pytest.mark.parametrize(
    ("call", "cure"),
    [
        (lambda model: model.predict("the fox ||| a róka"), "list of words"),
        (lambda model: model.predict(["a ||| x", "b ||| y", "c ||| z"]), "list of words"),
        (lambda model: model.predict(None), "list of words"),
        (lambda model: list(model.predict(PAIRS[0])), "list of words"),
        (lambda model: model.predict(["the", "fox"], ["a", "róka"]), r"align\(source, target\)"),
        (lambda model: model.evaluate(PAIRS), "links as the second argument"),
        (lambda model: model.evaluate(PAIRS[:1], GOLD[0]), r"list of \(i, j\) for each pair"),
        (lambda model: model.evaluate(PAIRS[:1], ["0-0 1-1"]), r"list of \(i, j\) for each pair"),
        (lambda model: model.predict(PAIRS, decode="best"), "^`decode` must be one of posterior"),
        (lambda model: model.align(*PAIRS[0], threshold=1), "^`threshold` must be"),
        (lambda model: model.lexicon(top=0), "^`top` must be"),
        (lambda _: wordkin.train_aligner(PAIRS, jump_classes=-1), "^`jump_classes` must be"),
        (lambda _: wordkin.train_aligner(PAIRS, model="ibm1", source_classes={"a": 0}), "^`model='ibm1'`"),
        (lambda _: wordkin.symmetrize(GOLD, GOLD, "both"), "^`method` must be one of"),
        (lambda _: wordkin.phrase_table(PAIRS, GOLD, max_length=21), "^`max_length` is 21"),
    ],
)
def test_a_wrong_call_is_told_its_cure(aligner, call, cure):
    with pytest.raises(wordkin.InputError, match=cure):
        call(aligner)


def test_the_command_names_its_own_flags(file, tmp_path):
    train = "align", "train", file(BITEXT), "-o", tmp_path / "model"
    assert "--jump-classes must be" in fail(*train, "--jump-classes", -1)
    classes = file("01Xx\t0\n", "classes")
    assert "--model ibm1 has no jumps" in fail(*train, "--model", "ibm1", "--source-classes", classes)


@pytest.mark.parametrize(
    ("flags", "ending"), [([], "xx"), (["--lowercase"], "xx"), (["--no-lowercase"], "Xx")]
)
def test_both_flags_of_case(file, tmp_path, flags, ending):
    succeed("align", "train", file(BITEXT), "-o", tmp_path / "model", "--model", "ibm1", *flags)
    assert next(wordkin.load(tmp_path / "model").lexicon()).word.endswith(ending)


def test_a_long_alignment_has_a_short_repr():
    alignment = wordkin.Alignment([(n, n) for n in range(2000)], [2 / 3] * 2000, -0.5)
    assert repr(alignment).startswith("Alignment(links=[(0, 0), (1, 1), ")
    assert repr(alignment).endswith("0.667, ...], score=-0.5000)")
    assert len(repr(alignment)) < 200


def test_loading_imports_no_training_code(aligner, tmp_path):
    aligner.save(tmp_path / "model")
    code = "import sys, wordkin; wordkin.load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True).split()
    assert "wordkin.alignment.model" in modules
    unwanted = "clustering", "alignment.training", "alignment.em", "alignment.cooccurrences"
    assert [name for name in modules if name.removeprefix("wordkin.").startswith(unwanted)] == []


def test_a_lexicon_puts_much_evidence_before_a_high_probability():
    pairs = [
        (["placate"], ["disgustados"]),
        *[(["parliament"], ["parlamento"])] * 40,
        *[(["parliament"], ["cámara"])] * 5,
    ]
    pairs += [([f"s{n}"], [f"t{n}"]) for n in range(10)] * 5
    rows = list(wordkin.train_aligner(pairs).lexicon(top=1))
    first, last = rows[0], rows[-1]
    assert (first.word, first.occurrences, last.word, last.occurrences) == ("parliament", 45, "placate", 1)
    assert first.probability < last.probability
    assert [row.confidence for row in rows] == sorted((row.confidence for row in rows), reverse=True)
    assert (first.links, last.links) == pytest.approx((40, 1), rel=0.05)
    for *_, links, n, p in rows:  # The count is 1.96 standard deviations above what the bound would give.
        assert (links - n * p) / math.sqrt(n * p * (1 - p)) == pytest.approx(1.96)


def test_a_repeated_translation_makes_a_word_seen_once_no_surer():
    pairs = [(["laughter"], ["ja"] * 9), *[([f"s{n}"], [f"t{n}"]) for n in range(10)] * 5]
    (row,) = (row for row in wordkin.train_aligner(pairs, model="ibm1").lexicon() if row.word == "laughter")
    assert (row.links > 2, row.confidence <= 0.21) == (True, True)


def test_in_place_of_fast_align(file):
    text = file(BITEXT.encode() + b"01Xx ||| 07y 07y\ncaf\xe9 |||\n")
    forward, reverse = (
        succeed("compat", "fast_align", "-i", text, "-d", "-o", "-v", *flags).stdout.decode().split("\n")
        for flags in ([], ["-r", "-s", "-I", 3])
    )
    assert forward[0] == " ".join(f"{i}-{j}" for i, j in GOLD[0]) == reverse[0].split(" ||| ")[0]
    assert (forward[-3:], len(reverse)) == (["0-0 0-1", "", ""], len(forward))
    assert reverse[-3].split(" ||| ")[0] in ("0-0", "0-1")
    assert float(reverse[0].split(" ||| ")[1]) < 0


@needs_shared
def test_error_rate_on_real_text():
    folder = SHARED / "data" / "bitext"
    parts = [
        gzip.decompress((folder / f"en-hu.{part}.txt.gz").read_bytes()) for part in ("dev", "test", "train")
    ]
    pairs = [[side.split() for side in line.split(" ||| ")] for line in b"".join(parts).decode().splitlines()]
    assert (
        wordkin.train_aligner(pairs).evaluate(folder / "en-hu.test.txt.gz", folder / "en-hu.test.gold.gz").aer
        < 30.5
    )
