"""Word alignment against fast_align and eflomal. docs/benchmarks.md describes the data.

python benchmarks/alignment.py DATA [--only JOB...]
"""

import gzip
import shlex
from pathlib import Path

from harness import WORDKIN, Bench, has_peer, main, measure, print_table, wordkin_json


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
    for pair in "en-hu", "en-es", "en-fr", "ja-en":
        rows.append([pair])
        for options in choices:
            measure([*WORDKIN, "align", "train", bitext(bench, pair), *options.split(), "-o", model])
            rows[-1].append(error_rate(pair))
        rows[-1].append(error_rate(pair, "--decode", "itg"))
    header = ["Pair", "`ibm1`", "`diagonal`", "`hmm` with no classes", "`hmm`", "`--decode itg`"]
    print_table("Alignment error rate", header, rows)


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


if __name__ == "__main__":
    main(__doc__, {"error-rates": error_rates, "speed": speed, "memory": memory})
