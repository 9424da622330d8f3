"""Grammars and models against NLTK. docs/benchmarks.md describes the data.

python benchmarks/semantics.py DATA [--only JOB...]
"""

import random
import re
import time
from collections.abc import Callable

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


if __name__ == "__main__":
    main(__doc__, {"large-grammars": large_grammars, "models": models, "ccg": ccg})
