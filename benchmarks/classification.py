"""Text classifiers against scikit-learn. docs/benchmarks.md describes the data.

python benchmarks/classification.py DATA [--only JOB...]
"""

import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from harness import PEERS, WORDKIN, Bench, main, measure, print_table

TASKS = {
    "Lingala news": ("languages/news-lin-{}.tsv", "word-char-svm", "macro F1"),
    "Luganda news": ("languages/news-lug-{}.tsv", "word-char-svm", "macro F1"),
    "Rundi news": ("languages/news-run-{}.tsv", "word-char-svm", "macro F1"),
    "Language of a sentence": ("languages/langid-{}.tsv", "char-nb", "accuracy"),
    "Language of three words": ("languages/langid-{}.tsv", "char-nb", "accuracy"),
    "Movie reviews": ("labelled/movie_reviews-{}.tsv", "nbsvm", "accuracy"),
    "TREC": ("labelled/trec-{}.tsv", "nbsvm", "accuracy"),
    "Reuters": ("labelled/reuters-{}.txt", "one-vs-rest", "micro and macro F1"),
}
MANY_LABELS = 500


def lines_of(*command: object) -> list[str]:
    return subprocess.check_output(list(map(str, command)), text=True).split("\n")[:-1]


def files_of(bench: Bench, task: str) -> tuple[Path, Path]:
    train, test = (bench.unpacked(f"{TASKS[task][0].format(part)}.gz") for part in ("train", "test"))
    if "three words" in task:
        rows = (line.split("\t") for line in test.read_text().strip().split("\n"))
        test = bench.scratch / "three-words.tsv"
        test.write_text("".join(f"{label}\t{' '.join(text.split()[:3])}\n" for label, text in rows))
    return train, test


def right_labels(test: Path) -> list[set[str]]:
    lines = test.read_text().strip().split("\n")
    return [set(re.findall(r"__label__(\S+)", line) or [line.split("\t")[0]]) for line in lines]


def figure(lines: list[str], test: Path, measure_name: str) -> str:
    """Score lines of labels between tabs, by the same code for every tool."""
    pairs = list(zip(right_labels(test), (set(line.split("\t")) - {""} for line in lines), strict=True))
    hits = Counter(label for right, given in pairs for label in right & given)
    totals = Counter(label for right, given in pairs for label in [*right, *given])
    macro = mean(200 * hits[label] / total for label, total in totals.items())
    return {
        "accuracy": f"{100 * mean(right == given for right, given in pairs):.1f}",
        "macro F1": f"{macro:.1f}",
        "micro and macro F1": f"{200 * hits.total() / totals.total():.1f}, {macro:.1f}",
    }[measure_name]


def calibration_error(model: Path, test: Path) -> str:
    """Average the gap between confidence and accuracy over ten bins of the best label's probability."""
    answers = map(json.loads, lines_of(*WORDKIN, "classify", "predict", model, test, "--json"))
    gaps, labels = defaultdict(float), right_labels(test)
    for answer, right in zip(answers, labels, strict=True):
        best, probability = next(iter(answer["probabilities"].items()))
        gaps[int(10 * probability)] += probability - (best in right)
    return f"{100 * sum(map(abs, gaps.values())) / len(labels):.1f}"


def quality(bench: Bench) -> None:
    rows, model = [], bench.scratch / "model"
    for task, (_, peer, measure_name) in TASKS.items():
        (train, test), figures = files_of(bench, task), []
        for kind in "nb", "lm", "maxent", "stack":
            if task == "Reuters" and kind != "stack":
                figures.append("")
                continue
            measure([*WORDKIN, "classify", "train", train, "--model", kind, "-o", model])
            figures.append(figure(lines_of(*WORDKIN, "classify", "predict", model, test), test, measure_name))
        theirs = figure(lines_of(*PEERS, peer, train, bench.scratch / "theirs", test), test, measure_name)
        rows.append([task, measure_name, *figures, theirs, calibration_error(model, test)])
    header = [
        "Test data",
        "Measure",
        "`nb`",
        "`lm`",
        "`maxent`",
        "`stack`",
        "scikit-learn",
        "Calibration error",
    ]
    print_table("Classifiers", header, rows)


def speed(bench: Bench) -> None:
    jobs = {
        task: (files_of(bench, task)[0], peer) for task, (_, peer, _) in TASKS.items() if "three" not in task
    }
    texts = (line.split("\t")[1] for line in jobs["TREC"][0].read_text().strip().split("\n"))
    many = bench.scratch / "many-labels.tsv"
    many.write_text("".join(f"L{n % MANY_LABELS}\t{text}\n" for n, text in enumerate(texts)))
    jobs[f"TREC, with {MANY_LABELS} labels in turn"] = many, "word-char-svm"
    rows, model = [], bench.scratch / "model"
    for task, (train, peer) in jobs.items():
        commands = {
            "ours": [[*WORDKIN, "classify", "train", train, "-o", model]],
            "theirs": [[*PEERS, peer, train, model]],
        }
        ours, theirs = bench.side_by_side(commands).values()
        seconds = f"{ours.seconds:.1f}", f"{theirs.seconds:.1f}", f"{theirs.seconds / ours.seconds:.1f}"
        rows.append([task, *seconds, f"{ours.megabytes:,.0f}", f"{theirs.megabytes:,.0f}"])
    header = ["Training data", "Seconds", "scikit-learn's", "Speed", "Peak MB", "scikit-learn's"]
    print_table("Training a stack", header, rows)


if __name__ == "__main__":
    main(__doc__, {"quality": quality, "speed": speed})
