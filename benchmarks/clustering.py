"""Measure exchange clustering against mkcls and clustercat. docs/benchmarks.md describes the data.

python benchmarks/clustering.py DATA [--only JOB...]
"""

import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness import (
    WORDKIN,
    Bench,
    Command,
    has_peer,
    main,
    measure,
    medians,
    print_table,
    speed_range,
    wordkin_json,
)

SEEDS = (0, 1, 2)
EFFORTS = ("fast", "normal", "best")


class Job(NamedTuple):
    """A job is a text to cluster, and the other program to compare with."""

    text: Path
    classes: int
    min_count: int
    peer: str


class Run(NamedTuple):
    """A run is a command, and the class file that it writes."""

    command: Command
    output: Path


def wordkin_runs(bench: Bench, job: Job, *options: object) -> Iterator[Run]:
    for seed in SEEDS:
        output = bench.scratch / "-".join(map(str, [*options, seed]))
        command = [*WORDKIN, "cluster", job.text, "-c", job.classes, "--min-count", job.min_count]
        yield Run([*command, "--seed", seed, "-o", output, *options], output)


def peer_run(bench: Bench, job: Job) -> Run:
    output = bench.scratch / job.peer
    if job.peer == "mkcls":
        return Run(["mkcls", f"-c{job.classes}", "-n2", f"-p{job.text}", f"-V{output}", "opt"], output)
    options = ["-c", job.classes, "--min-count", job.min_count, "--threads", bench.cores]
    return Run(["clustercat", "--in", job.text, "--out", output, *options], output)


def compare(bench: Bench, job: Job, scoring: Command, figures: dict[str, str]) -> None:
    """Time each effort and the peer, and score their classes. `figures` maps JSON keys to headings."""
    tools = {f"wordkin, {effort}": list(wordkin_runs(bench, job, "--effort", effort)) for effort in EFFORTS}
    if has_peer(job.peer):
        tools[job.peer] = [peer_run(bench, job)]
    rounds = bench.rounds({name: [run.command for run in runs] for name, runs in tools.items()})
    rows = []
    for name, (seconds, megabytes) in medians(rounds).items():
        speed = speed_range(rounds, name, job.peer)
        quality = median_scores(job, tools[name], scoring, list(figures))
        rows.append([name, *quality, f"{seconds:.2f}", speed, f"{megabytes:,.0f}"])
    title = f"{job.text.stem}, {job.classes} classes, minimum count {job.min_count}"
    print_table(title, ["Tool", *figures.values(), "Seconds", f"Speed, {job.peer} = 1", "Peak MB"], rows)


def median_scores(job: Job, runs: Sequence[Run], scoring: Command, keys: Sequence[str]) -> list[str]:
    options = [job.text, "--min-count", job.min_count, *scoring]
    scores = [wordkin_json("classes", "score", run.output, *options) for run in runs]
    return [f"{statistics.median(score[key] for score in scores):.1f}" for key in keys]


def by_perplexity(bench: Bench, job: Job) -> None:
    figures = {"perplexity": "Training perplexity", "heldout_perplexity": "Held-out perplexity"}
    compare(bench, job, ["--heldout", bench.data / "text/en-dev.txt.gz"], figures)


def small(bench: Bench) -> None:
    by_perplexity(bench, Job(bench.unpacked("text/en-1m.txt.gz"), classes=100, min_count=1, peer="mkcls"))


def large_job(bench: Bench) -> Job:
    return Job(bench.unpacked("text/en-13m.txt.gz"), classes=800, min_count=3, peer="clustercat")


def large(bench: Bench) -> None:
    by_perplexity(bench, large_job(bench))


def tags(bench: Bench) -> None:
    gold = [f"--gold={bench.data}/labelled/en_ewt-ud-{part}.conllu.gz" for part in ("train", "dev", "test")]
    job = Job(bench.unpacked("text/ewt.txt.gz"), classes=50, min_count=1, peer="mkcls")
    compare(bench, job, gold, {"many_to_one": "Many-to-one", "v_measure": "V-measure"})


def threads(bench: Bench) -> None:
    counts, rows = sorted({1, bench.cores, *(n for n in (2, 4, 8) if n < bench.cores)}), []
    for effort, times in ("normal", 5), ("best", 1):
        command = next(wordkin_runs(bench, large_job(bench), "--effort", effort)).command
        commands = {str(n): [[*command, "--threads", n]] for n in counts}
        usages = bench._replace(repeats=times * bench.repeats).side_by_side(commands)
        for n, (seconds, _) in usages.items():
            rows.append([effort, n, f"{seconds:.2f}", f"{usages['1'].seconds / seconds:.2f}"])
    print_table("Threads", ["Effort", "Threads", "Seconds", "Speed"], rows)


def verifying(bench: Bench) -> None:
    """Measure how much of the search's processor time goes to verifying moves, which one thread does."""
    rows = []
    for name, classes, min_count in ("en-1m", 100, 1), ("en-13m", 800, 3), ("en-13m", 2000, 3):
        arguments = map(str, [bench.unpacked(f"text/{name}.txt.gz"), classes, min_count])
        share = subprocess.check_output(
            [sys.executable, Path(__file__).with_name("verifying.py"), *arguments]
        )
        rows.append([f"{name}, {classes:,} classes", f"{float(share):.0%}"])
    print_table("The share of the search that one thread does", ["Job", "Verifying"], rows)


def start_up(bench: Bench) -> None:
    (text := bench.scratch / "tiny.txt").write_text("the cat naps\na dog eats\n")
    tiny, numpy = [*WORDKIN, "cluster", text, "-c", 3], '`python -c "import numpy"`'
    commands = {
        numpy: [[sys.executable, "-c", "import numpy"]],
        "`--help`": [[*WORDKIN, "--help"]],
        "`cluster` on two lines": [tiny],
    }
    usages = bench._replace(repeats=7 * bench.repeats).side_by_side(commands)
    rows = (
        [name, f"{u.seconds:.2f}", f"{u.seconds / usages[numpy].seconds:.1f}"] for name, u in usages.items()
    )
    print_table("Start-up", ["Command", "Seconds", "Time, NumPy = 1"], rows)


def first_run(bench: Bench) -> None:
    """Time some commands with an empty cache of kernels, and then again."""
    (text := bench.scratch / "tiny.txt").write_text("the cat naps\na dog eats\n")
    trees, cache = Path(__file__).parents[1] / "docs/examples/trees.conllu", bench.scratch / "cache"
    commands: dict[str, Command] = {
        "cluster": [text, "-c", 3],
        "parse train": [trees, "-o", bench.scratch / "model"],
        "annotate train": [trees, "-o", bench.scratch / "model"],
        "compile": [],
    }

    def first_and_second(command: Command) -> list[float]:
        shutil.rmtree(cache, ignore_errors=True)
        return [measure(command, {"WORDKIN_CACHE_DIR": str(cache)}).seconds for _ in range(2)]

    rows = []
    for name, arguments in commands.items():
        runs = [first_and_second([*WORDKIN, *name.split(), *arguments]) for _ in range(bench.repeats)]
        rows.append([f"`{name}`", *(f"{statistics.median(each):.1f}" for each in zip(*runs, strict=True))])
    print_table("The first run", ["Command", "Seconds, first run", "Second run"], rows)


if __name__ == "__main__":
    jobs = small, large, tags, threads, verifying, start_up, first_run
    main(__doc__, {job.__name__.replace("_", "-"): job for job in jobs})
