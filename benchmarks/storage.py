"""The share of a short `predict` that verifying the model's checksum takes. docs/storage.md has the rule.

python benchmarks/storage.py DATA [--only JOB...]
"""

import statistics
import subprocess
import sys
from pathlib import Path

from harness import WORDKIN, Bench, main, measure, print_table

TREEBANK = "labelled/en_ewt-ud-train.conllu.gz"
SENTENCE = "The fox naps here ."
MODELS = {
    "Tagger, EWT": ("tag", TREEBANK, SENTENCE),
    "Classifier, movie reviews": ("classify", "labelled/movie_reviews-train.tsv.gz", SENTENCE),
    "Aligner, en-hu": ("align", "bitext/en-hu.train.txt.gz", f"{SENTENCE} ||| A róka itt alszik ."),
    "Parser, EWT": ("parse", TREEBANK, SENTENCE),
    "Language model, en-13m": ("lm", "text/en-13m.txt.gz", SENTENCE),
}

# A process of its own maps the file afresh, as `predict` does, and keeps NumPy out of this one.
# The time includes mapping the pages, which loading would do anyway, so the share is an upper bound.
TIME_VERIFYING = """
import sys, time
from wordkin.core.checksums import is_intact
from wordkin.core.paging import mapped

with open(sys.argv[1], "rb") as file:
    content = mapped(file)
    start = time.perf_counter()
    assert is_intact(content)
    print(time.perf_counter() - start)
"""


def seconds_to_verify(model: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", TIME_VERIFYING, model]))


def checksums(bench: Bench) -> None:
    model, text, rows = bench.scratch / "model", bench.scratch / "text", []
    for name, (command, data, line) in MODELS.items():
        measure([*WORDKIN, command, "train", bench.data / data, "-o", model])
        text.write_text(f"{line}\n", encoding="utf-8")
        predict = [*WORDKIN, command, "predict", model, text]
        runs = [(measure(predict).seconds, seconds_to_verify(model)) for _ in range(bench.repeats)]
        whole, verifying = map(statistics.median, zip(*runs, strict=True))
        size = f"{model.stat().st_size / 1e6:,.0f}"
        rows.append([name, size, f"{whole:.2f}", f"{verifying:.3f}", f"{verifying / whole:.1%}"])
    header = ["Model", "MB", "Seconds for `predict`", "Seconds verifying", "Share"]
    print_table("Checksums in a `predict` of one sentence", header, rows)


if __name__ == "__main__":
    main(__doc__, {"checksums": checksums})
