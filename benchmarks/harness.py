"""What every benchmark shares: finding peers, timing whole processes side by side, printing tables.

It imports nothing large, since a child's peak memory is never reported as less than its parent's.
"""

import argparse
import gzip
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[object]
WORDKIN = (Path(sys.executable).with_name("wordkin"),)
PEERS = sys.executable, Path(__file__).with_name("peers.py")


class Usage(NamedTuple):
    seconds: float
    megabytes: float


class Bench(NamedTuple):
    """One run of a benchmark script."""

    data: Path
    scratch: Path
    cores: int
    repeats: int
    tokens: int | None
    """This is the length of the synthetic text, in a script that lets it be chosen."""

    def unpacked(self, name: str) -> Path:
        """A plain copy of a gzipped data file, as the peers read nothing else."""
        plain = self.scratch / Path(name).stem
        if not plain.exists():
            with gzip.open(self.data / name) as packed, plain.open("wb") as file:
                shutil.copyfileobj(packed, file)
        return plain

    def rounds(self, commands: Mapping[str, Sequence[Command]]) -> list[dict[str, Usage]]:
        """Run each name's commands in turn, `repeats` times over, so that all share the machine's moods."""
        return [
            {name: median_usage(list(map(measure, variants))) for name, variants in commands.items()}
            for _ in range(self.repeats)
        ]

    def side_by_side(self, commands: Mapping[str, Sequence[Command]]) -> dict[str, Usage]:
        return medians(self.rounds(commands))


def measure(command: Command, environment: Mapping[str, str] | None = None) -> Usage:
    """The wall time and peak memory of a whole process, which must succeed."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, env={**os.environ, **(environment or {})}
        )
        _, status, resources = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{process.args} failed:\n{log.read().decode(errors='replace')[-2000:]}")
    return Usage(seconds, resources.ru_maxrss * 1024 / 1e6)


def median_usage(runs: Sequence[Usage]) -> Usage:
    return Usage(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))


def medians(rounds: Sequence[Mapping[str, Usage]]) -> dict[str, Usage]:
    return {name: median_usage([each[name] for each in rounds]) for name in rounds[0]}


def speed_range(rounds: Sequence[Mapping[str, Usage]], name: str, peer: str) -> str:
    """Say how many times as fast as its peer a tool was, in its worst round and in its best."""
    if peer not in rounds[0]:
        return ""
    speeds = sorted(each[peer].seconds / each[name].seconds for each in rounds)
    return " to ".join(dict.fromkeys(f"{speed:.0f}" for speed in (speeds[0], speeds[-1])))


def wordkin_json(*arguments: object) -> dict[str, float]:
    return json.loads(subprocess.check_output([*WORDKIN, *map(str, arguments), "--json", "--quiet"]))


def has_peer(name: str) -> bool:
    if not (found := shutil.which(name)):
        print(f"{name} is not on PATH, so its rows are missing.\n")
    return bool(found)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    lines = [f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows]]
    print(f"### {title}", "", *lines, "", sep="\n", flush=True)


def main(
    description: str | None, jobs: Mapping[str, Callable[[Bench], None]], tokens: int | None = None
) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of data files")
    parser.add_argument("--only", nargs="+", choices=jobs, default=list(jobs), help="the jobs to run")
    parser.add_argument("--cores", type=int, default=2, help="the cores that every tool gets (default: 2)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command (default: 3)")
    parser.set_defaults(tokens=tokens)
    if tokens:
        meaning = f"the length of the synthetic text, such as 20e6 (default: {tokens:,})"
        parser.add_argument("--tokens", type=lambda text: int(float(text)), help=meaning)
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[: options.cores]
    os.sched_setaffinity(0, cores)
    measure([*WORDKIN, "compile"])
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            jobs[name](Bench(options.data, Path(scratch), len(cores), options.repeats, options.tokens))
