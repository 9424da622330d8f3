"""Large texts, on one machine and on a local Dask cluster. docs/benchmarks.md describes the data.

python benchmarks/scale.py DATA [--only JOB...]
"""

import json
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import WORDKIN, Bench, main, measure, print_table

SYNTHETIC = sys.executable, Path(__file__).with_name("synthetic.py")
CLUSTERING = "-c", 800, "--min-count", 3
TOKENS_IN_EN_13M = 13_359_873


def quoted(*arguments: object) -> str:
    """Join arguments into a command for the shell."""
    return shlex.join(map(str, arguments))


def run(bench: Bench, *arguments: object, generated: int = 0) -> tuple[list[str], dict[str, float]]:
    """Run wordkin, and return the table's cells for time and memory, and the command's own figures.

    With `generated`, that many synthetic tokens are piped in.
    """
    figures = bench.scratch / "figures"
    command = quoted(*WORDKIN, *arguments, "-o", bench.scratch / "output", "--json")
    if generated:
        command = f"{quoted(*SYNTHETIC, generated)} | {command}"
    seconds, megabytes = measure(["bash", "-o", "pipefail", "-c", f"{command} > {quoted(figures)}"])
    return [f"{seconds:.1f}", f"{megabytes:,.0f}"], json.loads(figures.read_text())


def counting(bench: Bench) -> None:
    """Count one copy of a text and ten, to show that memory does not follow its length."""
    once, repeated = bench.unpacked("text/en-13m.txt.gz"), bench.scratch / "repeated"
    subprocess.run(f"{quoted('cat', *[once] * 10)} > {quoted(repeated)}", shell=True, check=True)
    commands = {
        name: [[*WORDKIN, "count", text, "-o", bench.scratch / "counts"]]
        for name, text in (("1", once), ("10", repeated))
    }
    rows = [
        [
            copies,
            f"{seconds:.2f}",
            f"{int(copies) * TOKENS_IN_EN_13M / seconds / 1e6:.0f}",
            f"{megabytes:,.0f}",
        ]
        for copies, (seconds, megabytes) in bench.side_by_side(commands).items()
    ]
    print_table("Counting en-13m", ["Copies", "Seconds", "Million tokens a second", "Peak MB"], rows)


def growth(bench: Bench) -> None:
    """Cluster ever more of a synthetic text, whose words and bigrams keep growing."""
    measure([*SYNTHETIC, 1])  # This warms the generator up.
    rows = []
    for millions in 10, 100, 1000:
        costs, figures = run(bench, "cluster", "-", *CLUSTERING, generated=millions * 10**6)
        sizes = figures["words"] + figures["rare_words"], figures["words"], figures["bigrams"]
        alone = measure(["sh", "-c", f"{quoted(*SYNTHETIC, millions * 10**6)} > /dev/null"]).seconds
        rows.append([f"{millions:,}", *(f"{size:,}" for size in sizes), *costs, f"{alone:.1f}"])
    header = ["Million tokens", "Words", "Words kept", "Bigrams", "Seconds", "Peak MB", "Generator alone"]
    print_table("Synthetic text into 800 classes", header, rows)


@contextmanager
def local_cluster(workers: int) -> Iterator[str]:
    """Run a Dask scheduler and its workers on this machine, and give the scheduler's address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    dask, private = (sys.executable, "-m", "dask"), ("--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    scheduler = [*dask, "scheduler", "--host", address, *private]
    processes = "--nworkers", str(workers), "--nthreads", "1"
    worker = [*dask, "worker", address, "--host", "127.0.0.1", *processes, *private]
    with ExitStack() as stack:
        for command in scheduler, worker:
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.terminate)
        time.sleep(5)
        yield address


def limits(bench: Bench) -> None:
    """Compare a plain run with one under --memory and one on Dask."""
    text, rows = bench.scratch / "synthetic", []
    measure(["sh", "-c", f"{quoted(*SYNTHETIC, 10**8)} > {quoted(text)}"])

    def add_rows(name: str, *options: str) -> None:
        counting, _ = run(bench, "count", text, "--min-count", 3, *options)
        clustering, figures = run(bench, "cluster", text, *CLUSTERING, *options)
        rows.append([name, *counting, *clustering, f"{figures['perplexity']:.2f}"])

    add_rows("none")
    add_rows("`--memory 800M`", "--memory", "800M")
    with local_cluster(bench.cores) as address:
        run(bench, "count", bench.unpacked("text/en-dev.txt.gz"), "--scheduler", address)  # A warm-up.
        add_rows("`--scheduler`", "--scheduler", address)
    header = ["Option", "Seconds, `count`", "Peak MB", "Seconds, `cluster`", "Peak MB", "Perplexity"]
    print_table("100 million synthetic tokens", header, rows)


def small(bench: Bench) -> None:
    """Show what Dask costs a job that is far too small to need it."""
    command = [*WORDKIN, "cluster", bench.unpacked("text/en-1m.txt.gz"), "-c", 50]
    with local_cluster(bench.cores) as address:
        measure(on_dask := [*command, "--scheduler", address])  # The workers import wordkin.
        usages = bench.side_by_side({"none": [command], "`--scheduler`": [on_dask]})
    rows = ([name, f"{seconds:.2f}"] for name, (seconds, _) in usages.items())
    print_table("en-1m into 50 classes", ["Option", "Seconds"], rows)


if __name__ == "__main__":
    main(__doc__, {"counting": counting, "growth": growth, "limits": limits, "small": small})
