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
    return shlex.join(map(str, arguments))


def run(bench: Bench, *arguments: object, generated: int = 0) -> tuple[list[str], dict[str, float]]:
    """The cells for time and memory, and the command's own figures."""
    figures = bench.scratch / "figures"
    source = f"{quoted(*SYNTHETIC, generated)} | " * bool(generated)
    command = quoted(*WORDKIN, *arguments, "-o", bench.scratch / "output", "--json")
    seconds, megabytes = measure(["bash", "-o", "pipefail", "-c", f"{source}{command} > {quoted(figures)}"])
    return [f"{seconds:.1f}", f"{megabytes:,.0f}"], json.loads(figures.read_text())


def counting(bench: Bench) -> None:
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
    measure([*SYNTHETIC, 1])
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
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    dask, private = (sys.executable, "-m", "dask"), ("--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    commands = (
        [*dask, "scheduler", "--host", address, *private],
        [
            *dask,
            "worker",
            address,
            "--host",
            "127.0.0.1",
            "--nworkers",
            str(workers),
            "--nthreads",
            "1",
            *private,
        ],
    )
    with ExitStack() as stack:
        for command in commands:
            stack.callback(
                stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)).terminate
            )
        time.sleep(5)
        yield address


def limits(bench: Bench) -> None:
    text, rows = bench.scratch / "synthetic", []
    measure(["sh", "-c", f"{quoted(*SYNTHETIC, 10**8)} > {quoted(text)}"])

    def add_rows(name: str, *options: str) -> None:
        counting, _ = run(bench, "count", text, "--min-count", 3, *options)
        clustering, figures = run(bench, "cluster", text, *CLUSTERING, *options)
        rows.append([name, *counting, *clustering, f"{figures['perplexity']:.2f}"])

    add_rows("none")
    add_rows("`--memory 800M`", "--memory", "800M")
    with local_cluster(bench.cores) as address:
        run(
            bench, "cluster", bench.unpacked("text/en-dev.txt.gz"), "--effort", "fast", "--scheduler", address
        )
        add_rows("`--scheduler`", "--scheduler", address)
    header = ["Option", "Seconds, `count`", "Peak MB", "Seconds, `cluster`", "Peak MB", "Perplexity"]
    print_table("100 million synthetic tokens", header, rows)


if __name__ == "__main__":
    main(__doc__, {"counting": counting, "growth": growth, "limits": limits})
