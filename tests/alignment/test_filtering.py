"""`align filter` finds each kind of planted noise, and copies lines without changing a byte."""

import gzip
import random
from collections import Counter

import pytest
from helpers import fail, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.alignment.bitext import read_blocks
from wordkin.alignment.pair_checks import copied_shares
from wordkin.alignment.pairs import pairs_in


def language(letters, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=5)) for _ in range(120)]


SOURCE, TARGET, FOREIGN = language("abcdefg", 1), language("hijklmn", 2), language("mnopqrs", 3)
RNG = random.Random(0)
MEANINGS = [RNG.choices(range(120), k=RNG.randint(6, 12)) for _ in range(600)]
PAIRS = [([SOURCE[n] for n in meaning], [TARGET[n] for n in meaning]) for meaning in MEANINGS]
NOISES = {
    "misaligned": lambda number: PAIRS[number - 1][1],
    "copied": lambda number: PAIRS[number][0],
    "truncated": lambda number: PAIRS[number][1][: len(MEANINGS[number]) // 2],
    "wrong-language": lambda number: [FOREIGN[n] for n in MEANINGS[number]],
    "empty": lambda number: [],
}


def planted(reason):
    return [(pair[0], NOISES[reason](n)) if n % 10 == 5 else pair for n, pair in enumerate(PAIRS)]


def lines_of(pairs, separator=" ||| ", end="\n"):
    return [f"{' '.join(source)}{separator}{' '.join(target)}{end}" for source, target in pairs]


@pytest.mark.parametrize("reason", NOISES)
@pytest.mark.parametrize("step", [1, -1], ids=["in the target", "in the source"])
def test_each_kind_of_noise_is_found_and_named(reason, step):
    verdicts = wordkin.filter_bitext([pair[::step] for pair in planted(reason)])
    assert Counter(each.reason for each in verdicts[5::10])[reason] >= 54
    assert {each.reason for n, each in enumerate(verdicts) if n % 10 != 5} == {None}
    assert all((each.score >= 0) == (each.reason is None) for each in verdicts)


@pytest.mark.parametrize("step", [1, -1], ids=["in the target", "in the source"])
def test_a_side_that_stops_abruptly_may_be_only_a_little_short(step):
    # Some targets are wordier than others, so that a length alone says little.
    pairs = [([*s, "."], [*t, *["yes"] * (n % 7), "."]) for n, (s, t) in enumerate(PAIRS)]
    source, target = next(pair for pair in pairs[::7] if len(pair[0]) == 13)
    endings = [(source, [*target[:-2], "."]), (source, target[:-2])]
    verdicts = wordkin.filter_bitext([pair[::step] for pair in pairs + endings])
    assert [each.reason for each in verdicts[-2:]] == [None, "truncated"]


def test_a_side_may_always_lack_its_full_stop():
    pairs = [([*s, "."], [*t, *["yes"] * (n % 2)][::-1]) for n, (s, t) in enumerate(PAIRS)]
    assert "truncated" not in {each.reason for each in wordkin.filter_bitext(pairs)}


def test_a_pair_cannot_vouch_for_itself_or_its_repeats():
    junk = language("abcdefg", 4)[:8], language("hijklmn", 5)[:8]
    assert len(wordkin.train_aligner(PAIRS + [junk] * 50).align(*junk)) == 8
    assert all(each.reason for each in wordkin.filter_bitext(PAIRS + [junk] * 50)[-50:])


def test_threads_change_nothing_and_the_threshold_only_the_reasons():
    one, two = (wordkin.filter_bitext(planted("copied"), threads=n, threshold=n - 1) for n in (1, 3))
    assert [each.score for each in one] == [each.score for each in two]
    assert [each.reason is None for each in two] == [each.score >= 2 for each in one]


def test_an_overlong_pair_is_rejected():
    assert wordkin.filter_bitext([*PAIRS, (["a"] * 2001, ["b"])], threshold=-1000)[-1] == (-99, "too-long")


sentences = st.lists(st.sampled_from(["a", "bb", "ccc", "dddd"]), min_size=1, max_size=4)


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4))
def test_copied_shares(pairs):
    expected = [len("".join(w for w in s + t if w in s and w in t)) / len("".join(s + t)) for s, t in pairs]
    assert copied_shares(pairs_in(next(read_blocks(pairs, "utf-8")))).tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("header", "separator", "end", "encoding"),
    [
        ("", "  ||| ", "\n", "utf-8"),
        ("", " ||| ", "\r\n", "utf-8-sig"),
        ("", " ||| ", "\r", "utf-8"),
        ("", "\t", " é\n", "latin-1"),
        ("source\ttarget\tnote\n", "\t", "\tx\n\n", "utf-8"),
        ("source,target,note\r\n", ",", ',"two\nlines"\r\n', "utf-8"),
    ],
)
def test_lines_are_copied_byte_for_byte(header, separator, end, encoding, tmp_path):
    lines = lines_of(planted("copied"), separator, end)
    lines[-1] = lines[-1].rstrip()
    rejected, scores, reasons = (tmp_path / name for name in ("rejected.gz", "scores", "reasons"))
    flags = "--rejected", rejected, "--scores", scores, "--reasons", reasons, "--encoding", encoding
    result = succeed("align", "filter", *flags, stdin=(header + "".join(lines)).encode(encoding))
    assert result.stdout == (header + "".join(x for n, x in enumerate(lines) if n % 10 != 5)).encode(encoding)
    assert gzip.decompress(rejected.read_bytes()) == "".join(lines[5::10]).encode(
        encoding.removesuffix("-sig")
    )
    assert [float(x) < 0 for x in scores.read_text().split()] == [n % 10 == 5 for n in range(600)]
    first = len((header + "".join(lines[:5])).splitlines()) + 1
    assert reasons.read_text().startswith(f"{first}\tcopied\n")
    assert "Kept 540 of 600 pairs. Rejected: 60 copied." in result.stderr


def test_two_files_stay_in_step(file, tmp_path):
    sides = [[f"{' '.join(words)}\n" for words in side] for side in zip(*planted("empty"), strict=True)]
    inputs = [file("".join(lines), name) for lines, name in zip(sides, "ab", strict=True)]
    succeed("align", "filter", *inputs, "-o", tmp_path / "c", "-o", tmp_path / "d")
    for lines, name in zip(sides, "cd", strict=True):
        assert (tmp_path / name).read_text() == "".join(x for n, x in enumerate(lines) if n % 10 != 5)
    assert "Give one --output for each" in fail("align", "filter", *inputs)


def test_refusals(file, tmp_path):
    text = "".join(lines_of(PAIRS))
    good, out = file(text, "good"), tmp_path / "out"
    shifted = [(source, PAIRS[n - 1][1]) for n, (source, _) in enumerate(PAIRS)]
    for pairs in PAIRS[:5], shifted, [(source, source) for source, _ in PAIRS]:
        assert "too few of its pairs" in fail("align", "filter", file("".join(lines_of(pairs))), "-o", out)
    assert "no pairs" in fail("align", "filter", file(""))
    assert "file:601: expected one |||" in fail("align", "filter", file(f"{text}no bars\n"))
    assert "as UTF-8" in fail("align", "filter", file(text.encode("utf-16")), "--encoding", "utf-16")
    assert "two outputs" in fail("align", "filter", good, "-o", out, "--scores", out)
    assert "finite" in fail("align", "filter", good, "--threshold", "nan")
    fail("align", "filter", good, "--rejected", good)
    assert (good.read_text(), out.exists()) == (text, False)
    with pytest.raises(wordkin.InputError, match="pairs in memory"):
        wordkin.filter_bitext(PAIRS, out)
