"""Grammars and models against NLTK. docs/benchmarks.md describes the data.

python benchmarks/semantics.py DATA [--only JOB...]
"""

import json
import math
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from harness import PEERS, WORDKIN, Bench, main, print_table

LEXICON = r"""
:- S, NP, N
ann => NP {ann}
sees => (S\NP)/NP {\y x.see(x,y)}
the => NP/N {\P.the(P)}
dog => N {\x.dog(x)}
of => (N\N)/NP {\y P x.(P(x) & of(x,y))}
"""
SENTENCE = "ann sees the dog of the dog of the dog"
FORMULAS = [
    "exists x y z.(see(x,y) & see(y,z) & see(z,x))",
    "all x y z.(see(x,y) & see(y,z) -> -see(z,x))",
    "all x.exists y.all z.(see(x,y) -> -(see(y,z) & see(z,x)))",
    "exists x.all y.exists z.(see(x,z) & see(y,z))",
    "all x y.exists z.(-see(x,z) & -see(y,z))",
]
QUESTIONS = [
    "count x.(country(x,c7) & population(x) > 1000000)",
    "most x.(country(x,c7), population(x) > population(t0))",
    r"\x.(town(x) & all y.(town(y) -> population(x) >= population(y)))",
    "count x.(town(x) & most y.(town(y) & country(y) = country(x), population(x) > population(y)))",
]


def large_grammars(bench: Bench) -> None:
    """Time the parsing of the test sentences of ATIS and CommandTalk."""
    rows, sentences = [], bench.scratch / "sentences"
    for grammar in bench.data / "grammars/atis.cfg", bench.unpacked("grammars/commandtalk.cfg.gz"):
        cases = (bench.data / f"grammars/{grammar.stem}_sentences.txt").read_text("latin-1")
        sentences.write_text("".join(re.findall(r"^\d+ : (.*\n)", cases, re.MULTILINE)))
        ours, theirs = bench.side_by_side(
            {
                "wordkin": [
                    [*WORDKIN, "meaning", "parse", grammar, sentences, "--count", "--encoding", "latin-1"]
                ],
                "NLTK": [[*PEERS, "nltk-charts", grammar, sentences]],
            }
        ).values()
        rows.append(
            [
                grammar.stem,
                f"{ours.seconds:.2f}",
                f"{theirs.seconds:.1f}",
                f"{theirs.seconds / ours.seconds:.0f}",
            ]
        )
    print_table("Large grammars", ["Grammar", "Seconds", "NLTK", "Speed"], rows)


def treebank_grammar(conllu: Path) -> str:
    """Estimate a grammar by relative frequency. A word with dependents heads a phrase named after its tag."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for block in conllu.read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
        heads = {head for _, _, _, _, _, _, head, *_ in rows}
        bodies = defaultdict(list)
        for number, form, _, tag, _, _, head, *_ in rows:
            counts[tag][repr(form.replace('"', "''"))] += 1
            bodies[number].append(tag)
            bodies[head].append(f"{tag}-P" if number in heads else tag)
        counts["S"][" ".join(bodies["0"])] += 1
        for number, _, _, tag, *_ in rows:
            if number in heads:
                counts[f"{tag}-P"][" ".join(bodies[number])] += 1
    # NLTK cannot read an exponent.
    return "%start S\n" + "".join(
        f"{head} -> {body} [{count / own.total():.12f}]\n"
        for head, own in counts.items()
        for body, count in own.items()
    )


def sampled_sentences(text: str, most: int, lengths: range) -> list[str]:
    """Draw distinct sentences from a weighted grammar, and keep those with some numbers of words."""
    import nltk

    rules, rng = nltk.PCFG.fromstring(text), random.Random(0)

    def words_under(symbol: object) -> Iterator[str]:
        choices = rules.productions(lhs=symbol)
        (rule,) = rng.choices(choices, [choice.prob() for choice in choices])
        for child in rule.rhs():
            yield from [child] if isinstance(child, str) else words_under(child)

    sentences: dict[str, None] = {}
    for _ in range(100 * most):
        words = list(islice(words_under(rules.start()), lengths.stop))
        if len(words) in lengths:
            sentences[" ".join(words)] = None
        if len(sentences) == most:
            break
    return list(sentences)


def weighted_grammars(bench: Bench) -> None:
    """Time the best tree and the total together against each of NLTK's parsers, and compare the answers."""
    (treebank := bench.scratch / "treebank.pcfg").write_text(
        treebank_grammar(bench.unpacked("labelled/en_ewt-ud-train-500.conllu.gz")), "utf-8"
    )
    spanish, basque = bench.data / "grammars/spanish1.pcfg", bench.data / "grammars/basque2.pcfg"
    # The inside parser lists every tree, which it cannot do for the long sentences.
    cases = [
        (spanish, 20, range(2, 5), ["viterbi", "inside"]),
        (basque, 100, range(1, 13), ["viterbi", "inside"]),
        (basque, 20, range(30, 51), ["viterbi"]),
        (treebank, 10, range(5, 11), ["viterbi", "inside"]),
    ]
    rows, sentences, ours = [], bench.scratch / "sentences", bench.scratch / "ours"
    for grammar, most, lengths, parsers in cases:
        lines = sampled_sentences(grammar.read_text("utf-8"), most, lengths)
        sentences.write_text("\n".join(lines), "utf-8")
        commands = {
            "wordkin": [
                [*WORDKIN, "meaning", "parse", grammar, sentences, "--json", "--limit", 1, "-o", ours]
            ]
        }
        for parser in parsers:
            commands[parser] = [[*PEERS, "nltk-weighted", parser, grammar, sentences, bench.scratch / parser]]
        own, *peers = bench.side_by_side(commands).values()
        row = [grammar.stem, len(lines), f"{lengths[0]} to {lengths[-1]}", f"{own.seconds:.2f}"]
        for parser, peer in zip(parsers, peers, strict=True):
            check_equal(ours, bench.scratch / parser, has_totals=parser == "inside")
            row += [f"{peer.seconds:.1f}", f"{peer.seconds / own.seconds:.0f}"]
        rows.append(row + ["", ""] * (2 - len(parsers)))
    header = ["Grammar", "Sentences", "Words", "Seconds", "Viterbi", "Speed", "Inside", "Speed"]
    print_table("Weighted grammars", header, rows)


def check_equal(ours: Path, theirs: Path, has_totals: bool) -> None:
    """Stop unless each sentence's best tree and total have the probabilities that NLTK gives them."""
    for line, peer in zip(ours.read_text("utf-8").splitlines(), theirs.read_text().splitlines(), strict=True):
        own, (best, total) = json.loads(line), map(float, peer.split())
        if not math.isclose(own["log10"], best) or (
            has_totals and not math.isclose(own["total_log10"], total)
        ):
            sys.exit(f"{own['words']}: wordkin gives {own['log10']} {own['total_log10']}, and NLTK {peer}.")


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def ccg(bench: Bench) -> None:
    """Time both CCG parsers in this process, once each, so that none of wordkin's caches is warm."""
    from nltk.ccg import chart, lexicon

    import wordkin

    (path := bench.scratch / "lexicon").write_text(LEXICON)
    words, grammar = SENTENCE.split(), wordkin.read_grammar(path)
    parser = chart.CCGChartParser(lexicon.fromstring(LEXICON, True), chart.DefaultRuleSet)
    ours = seconds(lambda: list(grammar.parse(words).meanings()))
    theirs = seconds(lambda: list(parser.parse(words)))
    print_table(
        "CCG", ["Seconds", "NLTK", "Speed"], [[f"{ours:.4f}", f"{theirs:.1f}", f"{theirs / ours:.0f}"]]
    )


def models(bench: Bench) -> None:
    """Time formulas in models where each entity sees three later ones, so no cycle ends a search early."""
    rng, rows = random.Random(0), []
    for size in 50, 1000:
        pairs = sorted({(a, rng.randrange(a + 1, size)) for a in range(size - 1) for _ in range(3)})
        members = ", ".join(f"(n{a}, n{b})" for a, b in pairs)
        (bench.scratch / f"{size}.val").write_text(f"see => {{{members}}}\n")
    for formula in FORMULAS:
        ours, theirs = bench.side_by_side(
            {
                "wordkin": [[*WORDKIN, "meaning", "check", bench.scratch / "1000.val", formula]],
                "NLTK": [[*PEERS, "nltk-check", bench.scratch / "50.val", formula]],
            }
        ).values()
        rows.append([f"`{formula}`", f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}"])
    print_table("Models", ["Formula", "Seconds, 1,000 entities", "NLTK, 50 entities"], rows)


def tables(bench: Bench) -> None:
    """Time the reading of a made-up table of 100,000 rows, and then each question in a fresh model."""
    import wordkin

    rng, path = random.Random(0), bench.scratch / "towns.csv"
    lines = [f't{n},c{rng.randrange(200)},"{rng.randrange(5_000_000):,}"\n' for n in range(100_000)]
    path.write_text("".join(["Town,Country,Population\n", *lines]))
    rows = [["Reading the table", f"{seconds(partial(wordkin.read_world, path)):.2f}"]]
    for question in QUESTIONS:
        rows.append([f"`{question}`", f"{seconds(partial(wordkin.read_world(path).check, question)):.2f}"])
    print_table("A table of 100,000 rows", ["Question", "Seconds"], rows)


if __name__ == "__main__":
    main(
        __doc__,
        {
            "large-grammars": large_grammars,
            "weighted": weighted_grammars,
            "models": models,
            "tables": tables,
            "ccg": ccg,
        },
    )
