"""Word alignment against fast_align and eflomal. docs/benchmarks.md describes the data.

python benchmarks/alignment.py DATA [--only JOB...]
"""

import gzip
import random
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from harness import WORDKIN, Bench, has_peer, main, measure, print_table, wordkin_json

import wordkin

SHARED_CLASSES = 100
HELDOUT_PAIRS = 300
NOISE_SHARE = 0.1


def bitext(bench: Bench, pair: str) -> Path:
    """Join the dev, test and training text of a pair of languages. None of it has links."""
    parts = [bench.data / f"bitext/{pair}.{part}.txt.gz" for part in ("dev", "test", "train")]
    (joined := bench.scratch / pair).write_bytes(
        b"".join(gzip.decompress(p.read_bytes()) for p in parts if p.exists())
    )
    return joined


def error_rates(bench: Bench) -> None:
    """Score each kind of model on the test links of each pair of languages."""
    model, rows = bench.scratch / "model", []

    def error_rate(pair: str, *options: str) -> str:
        files = (bench.data / f"bitext/{pair}.test.{kind}.gz" for kind in ("txt", "gold"))
        return f"{wordkin_json('align', 'eval', model, *files, *options)['aer']:.1f}"

    choices = ["--model ibm1", "--model diagonal", "--jump-classes 0", "--model hmm"]
    for pair in "en-et", "en-bg", "en-ru", "en-hu", "en-es", "en-fr", "ja-en":
        rows.append([pair])
        for options in choices:
            measure([*WORDKIN, "align", "train", bitext(bench, pair), *options.split(), "-o", model])
            rows[-1].append(error_rate(pair))
        rows[-1].append(error_rate(pair, "--decode", "itg"))
    header = ["Pair", "`ibm1`", "`diagonal`", "`hmm` with no classes", "`hmm`", "`--decode itg`"]
    print_table("Alignment error rate", header, rows)


def fertility(bench: Bench) -> None:
    """Time training with fertilities and without, on the largest of the bitexts that get them."""
    train = [*WORDKIN, "align", "train", bitext(bench, "en-hu"), "-o", bench.scratch / "model"]
    usages = bench.side_by_side({flag: [[*train, flag]] for flag in ("--no-fertility", "--fertility")})
    rows = ([f"`{flag}`", f"{usage.seconds:.2f}"] for flag, usage in usages.items())
    print_table("Training on en-hu", ["Option", "Seconds"], rows)


def speed(bench: Bench) -> None:
    """Time each tool as it trains in both directions and writes the links."""
    model, forward, reverse = (bench.scratch / name for name in ("model", "forward", "reverse"))
    measure([*WORDKIN, "align", "train", bitext(bench, "en-hu"), "-o", model, "--links", forward])
    peers, rows = list(filter(has_peer, ["fast_align", "eflomal-align"])), []
    for pair in "en-es", "en-fr":
        text = bitext(bench, pair)
        one_way = shlex.join(["fast_align", "-i", str(text), "-d", "-o", "-v"])
        commands = {
            "wordkin": [*WORDKIN, "align", "train", text, "-o", model, "--links", forward],
            "fast_align": ["sh", "-c", f"{one_way} && {one_way} -r"],
            "eflomal-align": ["eflomal-align", "--overwrite", "-i", text, "-f", forward, "-r", reverse],
        }
        usages = bench.side_by_side({name: [commands[name]] for name in ["wordkin", *peers]})
        for name, (seconds, megabytes) in usages.items():
            rows.append(
                [
                    pair,
                    name,
                    f"{seconds:.1f}",
                    f"{seconds / usages['wordkin'].seconds:.1f}",
                    f"{megabytes:,.0f}",
                ]
            )
    print_table("Speed of aligners", ["Pair", "Tool", "Seconds", "Time, wordkin = 1", "Peak MB"], rows)


def memory(bench: Bench) -> None:
    """Measure training on a bitext that is too large for all of its cells to be indexed."""
    once, repeated = bitext(bench, "en-fr").read_bytes(), bench.scratch / "repeated"
    with repeated.open("wb") as file:
        file.writelines([once] * 10)
    seconds, megabytes = measure([*WORDKIN, "align", "train", repeated, "-o", bench.scratch / "model"])
    print_table("en-fr ten times over", ["Seconds", "Peak MB"], [[f"{seconds:.0f}", f"{megabytes:,.0f}"]])


def phrases(bench: Bench) -> None:
    """Measure the extraction of a phrase table from all of en-fr."""
    text, links, table = bitext(bench, "en-fr"), bench.scratch / "links", bench.scratch / "table"
    measure([*WORDKIN, "align", "train", text, "-o", bench.scratch / "model", "--links", links])
    (tiny := bench.scratch / "tiny").write_text("a ||| x ||| 0-0\n")
    measure([*WORDKIN, "align", "phrases", tiny, "-o", table])  # This compiles the kernels.
    seconds, megabytes = measure([*WORDKIN, "align", "phrases", text, links, "-o", table])
    with table.open("rb") as lines:
        rows = sum(1 for _ in lines)
    figures = [f"{rows:,}", f"{seconds:.1f}", f"{rows / seconds:,.0f}", f"{megabytes:,.0f}"]
    print_table("Phrases of en-fr", ["Rows", "Seconds", "Rows a second", "Peak MB"], [figures])


def sentence_pairs(text: bytes) -> list[tuple[list[str], list[str]]]:
    sides = (line.split(b" ||| ") for line in text.splitlines())
    return [(source.decode().split(), target.decode().split()) for source, target in sides]


def gold_translations(bench: Bench, pair: str) -> list[tuple[str, str]]:
    """List the two words of each sure test link, unless they are spelled alike, as marks and names are."""
    text, gold = (
        gzip.decompress((bench.data / f"bitext/{pair}.test.{kind}.gz").read_bytes())
        for kind in ("txt", "gold")
    )
    translations = []
    for (source, target), line in zip(sentence_pairs(text), gold.decode().splitlines(), strict=True):
        sure = (map(int, link.split("-")) for link in line.split() if "-" in link)
        translations += [(source[i], target[j]) for i, j in sure if source[i] != target[j]]
    return translations


def perplexities(
    classes: list[wordkin.WordClasses], texts: list[tuple[wordkin.Counts, tuple[list[str], ...]]]
) -> np.ndarray:
    """Give a row for each side, with the perplexities of its clustered text and of its held-out text."""
    scores = (
        wordkin.score_classes(own, counts, heldout=heldout)
        for own, (counts, heldout) in zip(classes, texts, strict=True)
    )
    return np.array([[each.perplexity, each.heldout_perplexity] for each in scores])


def shared_classes(bench: Bench) -> None:
    """Measure how many gold translations are in one class, and what that costs each side in perplexity."""
    rows = []
    for pair in "en-hu", "en-es", "en-fr", "ja-en":
        pairs, translations = sentence_pairs(bitext(bench, pair).read_bytes()), gold_translations(bench, pair)
        pairs, heldout = pairs[:-HELDOUT_PAIRS], pairs[-HELDOUT_PAIRS:]
        sides = [wordkin.count(side) for side in zip(*pairs, strict=True)]
        texts = list(zip(sides, zip(*heldout, strict=True), strict=True))
        alone = perplexities([wordkin.cluster(side, SHARED_CLASSES) for side in sides], texts)
        as_one_text = wordkin.cluster(sides, SHARED_CLASSES)
        results = {"Both sides as one text": (as_one_text, as_one_text)}
        for pull in 1, 3, 6:
            results[f"`--pull {pull}`"] = wordkin.cluster_bitext(pairs, SHARED_CLASSES, pull=pull)[:2]
        for name, (source, target) in results.items():
            joined = sum(source[word] == target[translation] for word, translation in translations)
            rises = 100 * (perplexities([source, target], texts) / alone - 1)
            costs = [f"{of_source:+z.0f} / {of_target:+z.0f}" for of_source, of_target in rises.T]
            rows.append([pair, name, f"{100 * joined / len(translations):.1f}", *costs])
    header = ["Pair", "Classes", "Translations in one class, %", "Perplexity, % more", "Held out, % more"]
    print_table("Shared classes", header, rows)


def area_under_curve(clean: np.ndarray, noisy: np.ndarray) -> float:
    """Find the chance that a clean pair scores above a noisy one. A tie counts half."""
    ordered = np.sort(noisy)
    below = ordered.searchsorted(clean, "left") + ordered.searchsorted(clean, "right")
    return float(below.mean() / 2 / len(noisy))


def planted_noise(
    pairs: list[tuple[list[str], list[str]]], foreign: list[tuple[list[str], list[str]]]
) -> Iterator[str]:
    """Plant each kind of noise in a tenth of the targets. Give its AUC, and the shares that are rejected."""
    rng = random.Random(0)
    noises: list[Callable[[list[str], list[str]], list[str]]] = [
        lambda *_: rng.choice(pairs)[1],
        lambda source, _: source,
        lambda _, target: target[: max(len(target) // 2, 1)],
        lambda *_: rng.choice(foreign)[1],
    ]
    for noise in noises:
        is_noisy = np.array([rng.random() < NOISE_SHARE for _ in pairs])
        planted = [
            (pair[0], noise(*pair)) if is_bad else pair for pair, is_bad in zip(pairs, is_noisy, strict=True)
        ]
        scores = np.array([verdict.score for verdict in wordkin.filter_bitext(planted)])
        clean, noisy = scores[~is_noisy], scores[is_noisy]
        rejected = " / ".join(f"{100 * np.mean(each < 0):.1f}" for each in (noisy, clean))
        yield f"{area_under_curve(clean, noisy):.3f} ({rejected})"


def filtering(bench: Bench) -> None:
    """Measure how well each kind of noise is found in the targets of several bitexts."""
    french = sentence_pairs(bitext(bench, "en-fr").read_bytes())
    rows = [
        [pair, *planted_noise(sentence_pairs(bitext(bench, pair).read_bytes()), french)]
        for pair in ("en-es", "en-hu", "en-et", "en-ru", "ja-en")
    ]
    header = ["Pair", "Another pair's target", "A copy of the source", "The first half", "French"]
    print_table("Filtering", header, rows)


if __name__ == "__main__":
    main(
        __doc__,
        {
            "error-rates": error_rates,
            "speed": speed,
            "fertility": fertility,
            "memory": memory,
            "shared-classes": shared_classes,
            "filter": filtering,
            "phrases": phrases,
        },
    )
