"""Measure the other methods against wcluster and clustercat. docs/benchmarks.md describes the data.

python benchmarks/methods.py DATA [--only JOB...]
"""

import re
import statistics
import subprocess
from pathlib import Path

from harness import WORDKIN, Bench, has_peer, main, medians, print_table, speed_range, wordkin_json

SEEDS = (0, 1, 2)
METHODS = (
    "exchange",
    "exchange --spelling",
    "brown",
    "bidirectional",
    "predictive",
    "conditional",
    "kmeans",
    "gmm",
    "agglomerative",
)


def brown(bench: Bench) -> None:
    text, ours, theirs = bench.unpacked("text/en-1m.txt.gz"), bench.scratch / "paths", bench.scratch / "out"
    options = ["-c", 500, "--min-count", 3, "--method", "brown", "--format", "paths"]
    commands = {"wordkin": [[*WORDKIN, "cluster", text, *options, "-o", ours]]}
    if has_peer("wcluster"):
        options = ["--c", 500, "--min-occur", 3, "--threads", bench.cores]
        commands["wcluster"] = [["wcluster", "--text", text, *options, "--output_dir", theirs]]
    rounds, rows = bench.rounds(commands), []
    for (name, (seconds, megabytes)), output in zip(
        medians(rounds).items(), [ours, theirs / "paths"], strict=False
    ):
        perplexity = wordkin_json("classes", "score", output, text, "--min-count", 3)["perplexity"]
        speed = speed_range(rounds, name, "wcluster")
        rows.append([name, f"{perplexity:.1f}", f"{seconds:.2f}", speed, f"{megabytes:,.0f}"])
    header = ["Tool", "Training perplexity", "Seconds", "Speed, wcluster = 1", "Peak MB"]
    print_table("Brown: en-1m, 500 classes, minimum count 3", header, rows)


def bidirectional(bench: Bench) -> None:
    if not has_peer("clustercat"):
        return
    text = bench.unpacked("text/en-13m.txt.gz")
    flags = ["--in", text, "-c", 800, "--min-count", 3, "--threads", bench.cores, "--out"]
    options = ["-c", 800, "--min-count", 3, "--method", "bidirectional", "-o"]
    starts = {
        "wordkin cluster": [*WORDKIN, "cluster", text, *options],
        "wordkin compat clustercat": [*WORDKIN, "compat", "clustercat", *flags],
        "clustercat": ["clustercat", *flags],
    }
    usages = bench.side_by_side({name: [[*start, bench.scratch / name]] for name, start in starts.items()})
    rows = []
    for name, (seconds, megabytes) in usages.items():
        score = clustercat_score(text, bench.scratch / name, bench.cores)
        speed = usages["clustercat"].seconds / seconds
        rows.append([name, f"{score:.1f}", f"{seconds:.2f}", f"{speed:.0f}", f"{megabytes:,.0f}"])
    header = ["Tool", "clustercat's score", "Seconds", "Speed, clustercat = 1", "Peak MB"]
    print_table("Bidirectional: en-13m, 800 classes, minimum count 3", header, rows)


def clustercat_score(text: Path, classes: Path, cores: int) -> float:
    """Have clustercat print the perplexity of a class file under its own model."""
    flags = ["--in", text, "-c", 800, "--min-count", 3, "--threads", cores]
    command = ["clustercat", *flags, "--class-file", classes, "--tune-cycles", 0]
    log = subprocess.run(list(map(str, command)), capture_output=True, check=True).stderr.decode()
    return float(re.findall(r"PP=([0-9.]+)", log)[-1])


def overview(bench: Bench) -> None:
    treebank, text = bench.unpacked("text/ewt.txt.gz"), bench.unpacked("text/en-1m.txt.gz")
    gold = [f"--gold={bench.data}/labelled/en_ewt-ud-{part}.conllu.gz" for part in ("train", "dev", "test")]
    heldout, rows = [text, "--heldout", bench.data / "text/en-dev.txt.gz"], []
    outputs = {seed: bench.scratch / f"seed-{seed}" for seed in SEEDS}

    def run(method: str, source: Path, classes: int, scoring: list[object], key: str) -> tuple[float, float]:
        """Cluster with each seed, and give the median of one score and the median seconds."""
        start = [*WORDKIN, "cluster", source, "-c", classes, "--method", *method.split()]
        commands = [[*start, "--seed", seed, "-o", output] for seed, output in outputs.items()]
        usage = bench._replace(repeats=1).side_by_side({method: commands})[method]
        scores = [wordkin_json("classes", "score", output, *scoring)[key] for output in outputs.values()]
        return statistics.median(scores), usage.seconds

    for method in METHODS:
        many_to_one, _ = run(method, treebank, 50, gold, "many_to_one")
        perplexity, seconds = run(method, text, 100, heldout, "heldout_perplexity")
        rows.append([f"`{method}`", f"{many_to_one:.1f}", f"{perplexity:.1f}", f"{seconds:.1f}"])
    print_table("All methods", ["Method", "Many-to-one", "Held-out perplexity", "Seconds"], rows)


def large(bench: Bench) -> None:
    start = [*WORDKIN, "cluster", bench.unpacked("text/en-13m.txt.gz"), "-o", bench.scratch / "classes"]
    choices = [f"-c 1000 --method {method}" for method in METHODS]
    choices += [f"-c {classes} --format paths" for classes in (1000, 5000)]
    usages = bench._replace(repeats=1).side_by_side({each: [[*start, *each.split()]] for each in choices})
    rows = [
        [f"`{each}`", f"{seconds:.1f}", f"{megabytes:,.0f}"] for each, (seconds, megabytes) in usages.items()
    ]
    print_table("All of en-13m's words", ["Options", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main(__doc__, {"overview": overview, "brown": brown, "bidirectional": bidirectional, "large": large})
