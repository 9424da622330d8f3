"""Measure language models against KenLM's lmplz, build_binary and query.

docs/benchmarks.md describes the data.

python benchmarks/lm.py DATA [--only JOB...] [--tokens N]
"""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

from harness import WORDKIN, Bench, has_peer, main, measure, print_table, wordkin_json

DEV_COPIES = 44
"""This many copies of the dev text make ten million tokens."""
OTHER_LANGUAGES = {
    "Hausa": ("languages/raw-hau.txt.gz", None),
    "Amharic": ("languages/raw-amh.txt.gz", None),
    "Spanish": ("bitext/en-es.train.txt.gz", 1),
    "Japanese": ("bitext/ja-en.train.txt.gz", 0),
}
"""Each language has a file of raw text, or a bitext and the number of its side there."""


def speed(bench: Bench) -> None:
    """Time training and scoring, side by side with KenLM if it is installed."""
    text, dev = bench.unpacked("text/en-13m.txt.gz"), bench.unpacked("text/en-dev.txt.gz")
    ours, arpa, theirs, long = (bench.scratch / name for name in ("lm", "arpa", "binary", "long.txt"))
    long.write_bytes(dev.read_bytes() * DEV_COPIES)
    training = {"wordkin": [[*WORDKIN, "lm", "train", text, "-o", ours]]}
    evaluate = [*WORDKIN, "lm", "eval", ours, long]
    scoring = {"wordkin": [evaluate], "wordkin, one thread": [[*evaluate, "--threads", 1]]}
    if all(map(has_peer, ["lmplz", "build_binary", "query"])):
        lmplz = ["lmplz", "-o", 5, "-S", "2G", "-T", bench.scratch, "--text", text, "--arpa", arpa]
        training["KenLM"] = [["sh", "-c", f"{quoted(*lmplz)} && {quoted('build_binary', arpa, theirs)}"]]
        scoring["KenLM"] = [["sh", "-c", f"{quoted('query', '-v', 'summary', theirs)} < {quoted(long)}"]]
    for title, commands in ("Training on en-13m, order 5", training), ("Scoring 10M tokens", scoring):
        usages, rows = bench.side_by_side(commands), []
        for name, (seconds, megabytes) in usages.items():
            ratio = f"{usages['KenLM'].seconds / seconds:.1f}" if "KenLM" in usages else ""
            size = (theirs if name == "KenLM" else ours).stat().st_size / 1e6
            rows.append([name, f"{seconds:.2f}", ratio, f"{megabytes:,.0f}", f"{size:,.0f}"])
        print_table(title, ["Tool", "Seconds", "Speed, KenLM = 1", "Peak MB", "Model MB"], rows)


def memory(bench: Bench) -> None:
    """Train on synthetic text within 2 GB, side by side with lmplz if it is installed."""
    text, ours, arpa = (bench.scratch / name for name in ("synthetic.txt", "large.lm", "large.arpa"))
    with text.open("wb") as file:
        generator = Path(__file__).with_name("synthetic.py")
        subprocess.run([sys.executable, generator, str(bench.tokens)], stdout=file, check=True)
    train = [*WORDKIN, "lm", "train", text, "--memory", "2G", "-o"]
    commands = {"wordkin": [[*train, ours]], "wordkin, writing ARPA": [[*train, arpa]]}
    if has_peer("lmplz"):
        lmplz = ["lmplz", "-o", 5, "-S", "2G", "-T", bench.scratch, "--discount_fallback"]
        commands["lmplz"] = [[*lmplz, "--text", text, "--arpa", arpa]]
    usages, rows = bench.side_by_side(commands), []
    for name, (seconds, megabytes) in usages.items():
        ratio = f"{usages['lmplz'].seconds / seconds:.1f}" if "lmplz" in usages else ""
        rows.append([name, f"{seconds:.1f}", ratio, f"{megabytes:,.0f}"])
    title = f"Training on {bench.tokens:,} synthetic tokens, order 5, within 2 GB"
    print_table(title, ["Tool", "Seconds", "Speed, lmplz = 1", "Peak MB"], rows)


def quoted(*arguments: object) -> str:
    return shlex.join(map(str, arguments))


def perplexity(bench: Bench) -> None:
    """Show what a higher order and induced classes gain, and what they cost."""
    model, rows = bench.scratch / "lm", []
    for name in "en-1m", "en-13m":
        text = bench.unpacked(f"text/{name}.txt.gz")
        for options in "--order 3", "--order 5", "--order 5 --induce":
            seconds, megabytes = measure([*WORDKIN, "lm", "train", text, *options.split(), "-o", model])
            figures = wordkin_json("lm", "eval", model, bench.data / "text/en-dev.txt.gz")
            quality = [f"{figures[key]:.2f}" for key in ("perplexity_known", "perplexity")]
            costs = [f"{seconds:.1f}", f"{megabytes:,.0f}", f"{model.stat().st_size / 1e6:,.0f}"]
            rows.append([name, f"`{options}`", *quality, *costs])
    header = ["Text", "Options", "Known words", "All words", "Seconds", "Peak MB", "Model MB"]
    print_table("Perplexity on en-dev", header, rows)


def calls(bench: Bench) -> None:
    """Time calls for one sentence and for one word, beside the kenlm package if it is installed."""
    text, dev = bench.unpacked("text/en-1m.txt.gz"), bench.unpacked("text/en-dev.txt.gz")
    arpa, words, classes = (bench.scratch / name for name in ("words.arpa", "words.lm", "classes.lm"))
    for model, options in (arpa, []), (words, []), (classes, ["--induce"]):
        measure([*WORDKIN, "lm", "train", text, *options, "-o", model])
    command = [sys.executable, Path(__file__).with_name("lm_calls.py"), dev, arpa, words, classes]
    times, rows = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL)), []
    if "kenlm" not in times:
        print("The kenlm package is not installed, so its row is missing.\n")
    for name, row in times.items():
        cells = [name]
        for call in "score", "step":
            cells += [
                f"{row[call]:.2f}",
                f"{row[call] / times['kenlm'][call]:.1f}" if "kenlm" in times else "",
            ]
        rows.append([*cells, f"{row['batch']:.2f}" if "batch" in row else ""])
    header = ["Interface", "A sentence", "kenlm = 1", "A word", "kenlm = 1", "A word in a batch of 100"]
    print_table("CPU microseconds of a call, en-1m at order 5", header, rows)


def approximation(bench: Bench) -> None:
    """Show how much of the gain from classes an ARPA file keeps, at several sizes."""
    model, arpa, rows = bench.scratch / "lm", bench.scratch / "model.arpa", []
    trained = wordkin_json("lm", "train", bench.unpacked("text/en-1m.txt.gz"), "--induce", "-o", model)
    word_ngrams, dev = sum(trained["parts"][0]["ngrams"]), bench.data / "text/en-dev.txt.gz"
    for times in 0.25, 1, 4:
        size, start = int(times * word_ngrams), time.perf_counter()
        figures = wordkin_json("lm", "export", model, "--max-ngrams", size, "--dev", dev, "-o", arpa)
        quality = [f"{figures['perplexity']:.1f}", f"{figures['gain_kept']:.0%}"]
        rows.append([str(times), f"{figures['ngrams']:,}", *quality, f"{time.perf_counter() - start:.0f}"])
    header = ["Size, word model = 1", "N-grams", "Known words", "Gain kept", "Seconds"]
    print_table("en-1m with --induce as ARPA, scored on en-dev", header, rows)


def approximation_languages(bench: Bench) -> None:
    """Show the gain that an ARPA file keeps in languages on which the method was not tuned."""
    train, test, model, arpa = (bench.scratch / name for name in ("train.txt", "test.txt", "lm", "lm.arpa"))
    rows = []
    for language, (name, side) in OTHER_LANGUAGES.items():
        lines = bench.unpacked(name).read_text("utf-8").rstrip("\n").split("\n")
        if side is not None:
            lines = [line.split(" ||| ")[side] for line in lines]
        lines = list(dict.fromkeys(lines))
        cut = len(lines) * 9 // 10
        train.write_text("\n".join(lines[:cut]), "utf-8")
        test.write_text("\n".join(lines[cut:]), "utf-8")
        options = ["--tokenize"] if side is None else []
        trained = wordkin_json("lm", "train", train, "--induce", *options, "-o", model)
        figures = wordkin_json("lm", "export", model, "--approximate", "--dev", test, "-o", arpa)
        quality = [f"{figures[key]:.1f}" for key in ("words_perplexity", "original_perplexity", "perplexity")]
        rows.append([language, f"{trained['tokens']:,}", *quality, f"{figures['gain_kept']:.0%}"])
    header = ["Language", "Training tokens", "Without classes", "With classes", "As ARPA", "Gain kept"]
    print_table("--induce as ARPA of the default size, scored on the last tenth of the lines", header, rows)


if __name__ == "__main__":
    jobs = {"calls": calls, "perplexity": perplexity, "speed": speed, "memory": memory}
    jobs |= {"approximation": approximation, "approximation-languages": approximation_languages}
    main(__doc__, jobs, tokens=130_000_000)
