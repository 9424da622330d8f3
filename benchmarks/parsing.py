"""The dependency parser against UDPipe 1. docs/benchmarks.md describes the data.

python benchmarks/parsing.py DATA [--only JOB...]
"""

from importlib.util import find_spec
from pathlib import Path

from harness import PEERS, WORDKIN, Bench, main, measure, print_table, wordkin_json

HUNGARIAN = "hu_szeged-ud-train", "hu_szeged-ud-test"
TREEBANKS = {
    "Hungarian": HUNGARIAN,
    "501 sentences of EWT": ("en_ewt-ud-train-500", "en_ewt-ud-test"),
    "EWT": ("en_ewt-ud-train", "en_ewt-ud-test"),
}
COPIES_TO_PARSE = 20
PARSER_ONLY = "none", "none", "structured_interval=0;use_gold_tags=1"
"""UDPipe trains its parser alone, on gold tags, and without the slow structured updates."""


def treebank(bench: Bench, name: str) -> Path:
    return bench.unpacked(f"labelled/{name}.conllu.gz")


def accuracy(bench: Bench) -> None:
    model, rows = bench.scratch / "model", []
    for name, (train, test) in TREEBANKS.items():
        other = (
            ["--order", 1] if name == "Hungarian" else ["--unlabeled", bench.unpacked("text/en-13m.txt.gz")]
        )
        for options in [], other:
            seconds, megabytes = measure(
                [*WORDKIN, "parse", "train", treebank(bench, train), *options, "-o", model]
            )
            runs = (
                wordkin_json("parse", "eval", model, treebank(bench, test), *tags)
                for tags in ([], ["--retag"])
            )
            figures = [f"{scores['uas']:.1f} / {scores['las']:.1f}" for scores in runs]
            shown = " ".join(str(each) for each in options if not isinstance(each, Path))
            flags = f"`{shown}`" if options else ""
            rows.append([name, flags, *figures, f"{seconds:.0f}", f"{megabytes:,.0f}"])
    print_table("UAS / LAS", ["Treebank", "Options", "Gold tags", "Own tags", "Seconds", "Peak MB"], rows)


def speed(bench: Bench) -> None:
    ours, theirs, text, output = (bench.scratch / name for name in ("ours", "theirs", "text", "output"))
    text.write_bytes(treebank(bench, HUNGARIAN[1]).read_bytes() * COPIES_TO_PARSE)
    training = {"wordkin": [[*WORDKIN, "parse", "train", treebank(bench, HUNGARIAN[0]), "-o", ours]]}
    parsing = {"wordkin": [[*WORDKIN, "parse", "predict", ours, text, "-o", output]]}
    if find_spec("ufal"):
        training["UDPipe"] = [[*PEERS, "udpipe-train", treebank(bench, HUNGARIAN[0]), theirs, *PARSER_ONLY]]
        parsing["UDPipe"] = [[*PEERS, "udpipe-parse", theirs, text, output]]
    else:
        print("ufal.udpipe is not installed, so its rows are missing.\n")
    rows = []
    for job, commands in ("Training on Hungarian", training), ("Parsing 209,000 words", parsing):
        usages = bench.side_by_side(commands)
        for name, (seconds, megabytes) in usages.items():
            ratio = f"{usages['UDPipe'].seconds / seconds:.0f}" if len(usages) > 1 else ""
            rows.append([job, name, f"{seconds:.1f}", ratio, f"{megabytes:,.0f}"])
    print_table("Speed of parsers", ["Job", "Tool", "Seconds", "Speed", "Peak MB"], rows)


if __name__ == "__main__":
    main(__doc__, {"speed": speed, "accuracy": accuracy})
