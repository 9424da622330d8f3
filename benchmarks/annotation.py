"""The annotator, from raw text to trees. docs/benchmarks.md describes the data.

python benchmarks/annotation.py DATA [--part dev|test] [--effort normal|best] [--only JOB...]
"""

import argparse
import re
import statistics
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from harness import PEERS, WORDKIN, Bench, main, measure, medians, print_table, speed_range, wordkin_json

TREEBANKS = {
    "English EWT": "labelled/en_ewt",
    "French Sequoia": "languages/fr_sequoia",
    "Hungarian Szeged": "labelled/hu_szeged",
    "Turkish IMST": "languages/tr_imst",
    "Vietnamese VTB": "languages/vi_vtb",
    "Wolof WTB": "languages/wo_wtb",
}
RAW_TEXTS = {
    "English EWT": "text/en-13m.txt.gz",
    "French Sequoia": "bitext/en-fr.train.txt.gz",
    "Hungarian Szeged": "bitext/en-hu.train.txt.gz",
    "Wolof WTB": "languages/raw-wol.txt.gz",
}
"""Of a bitext, the second side serves. It is in lower case, and the French has lost its accents."""
ENTITIES = {
    "English, WNUT-17": ("labelled/en_ewt-ud-train", "labelled/wnut17-{}", "dev", "test"),
    "Spanish, CoNLL-2002": ("languages/es_pud-ud-test", "labelled/conll2002-esp-{}", "testa", "testb"),
    "Wolof, MasakhaNER": ("languages/wo_wtb-ud-train", "languages/ner-wol-{}", "dev", "test"),
}
"""Each has a treebank, the pattern of its files of entities, and the names of their dev and test parts."""
CHINESE = "languages/zh_gsdsimp"
CHINESE_TRAINING_SENTENCES = 400
FIGURES = "Words", "Sentences", "UPOS", "UFeats", "Lemmas", "LAS"
COPIES_TO_ANNOTATE, SMALL_FILES = 20, 2000


def treebank(bench: Bench, name: str, part: str) -> Path:
    return bench.unpacked(f"{name}-ud-{part}.conllu.gz")


def training_and_gold(bench: Bench, name: str, part: str) -> tuple[Path, Path]:
    return treebank(bench, name, "train"), treebank(bench, name, part)


def chinese(bench: Bench, part: str) -> tuple[Path, Path]:
    """The files to train on and to score. There is no training file, so the dev file serves."""
    dev = treebank(bench, CHINESE, "dev")
    if part == "test":
        return dev, treebank(bench, CHINESE, "test")
    sentences, cut = dev.read_bytes().split(b"\n\n"), CHINESE_TRAINING_SENTENCES
    training, held_out = bench.scratch / "zh-training", bench.scratch / "zh-held-out"
    training.write_bytes(b"\n\n".join([*sentences[:cut], b""]))
    held_out.write_bytes(b"\n\n".join(sentences[cut:]))
    return training, held_out


def trained_and_scored(bench: Bench, training: Path, gold: Path, *options: object) -> list[float]:
    """The `FIGURES`, and then training's seconds, its peak megabytes, and the model's megabytes."""
    model = bench.scratch / "model"
    usage = measure([*WORDKIN, "annotate", "train", training, "-o", model, *options])
    scores = wordkin_json("annotate", "eval", model, gold)
    return [*(scores[name.lower()] for name in FIGURES), *usage, model.stat().st_size / 1e6]


def print_results(title: str, results: dict[str, list[float]]) -> None:
    rows = (
        [language, *(f"{figure:.1f}" for figure in figures), f"{seconds:.0f}", f"{peak:,.0f}", f"{size:.1f}"]
        for language, (*figures, seconds, peak, size) in results.items()
    )
    print_table(title, ["Treebank", *FIGURES, "Seconds", "Peak MB", "Model MB"], rows)


def accuracy(part: str, effort: str, bench: Bench) -> None:
    results = {
        language: trained_and_scored(bench, *training_and_gold(bench, name, part), "--effort", effort)
        for language, name in TREEBANKS.items()
    }
    results["Mean"] = [statistics.mean(column) for column in zip(*results.values(), strict=True)]
    results["Chinese GSDSimp"] = trained_and_scored(bench, *chinese(bench, part), "--effort", effort)
    print_results(f"F1 from raw text, on {part}, with `--effort {effort}`", results)


def unlabeled(part: str, effort: str, bench: Bench) -> None:
    """The rows compare with those of `accuracy`."""
    results, raw = {}, bench.scratch / "raw.txt"
    for language, name in RAW_TEXTS.items():
        with bench.unpacked(name).open("rb") as lines, raw.open("wb") as file:
            file.writelines(line.rpartition(b" ||| ")[2] + b"\n" for line in lines)
        files = training_and_gold(bench, TREEBANKS[language], part)
        results[language] = trained_and_scored(bench, *files, "--effort", effort, "--unlabeled", raw)
    print_results(f"F1 from raw text, on {part}, with `--effort {effort}` and `--unlabeled`", results)


def entities(part: str, effort: str, bench: Bench) -> None:
    """Compare an annotator's entities, found in text, with those of a tagger that is given the words."""
    model, rows = bench.scratch / "model", []
    for name, (trees, pattern, dev, test) in ENTITIES.items():
        training, gold = (
            bench.data / f"{pattern.format(each)}.txt.gz"
            for each in ("train", dev if part == "dev" else test)
        )
        options = "--entities", training, "--effort", effort, "-o", model
        measure([*WORDKIN, "annotate", "train", bench.data / f"{trees}.conllu.gz", *options])
        from_text = wordkin_json("annotate", "eval", model, gold)["entities"]
        measure([*WORDKIN, "tag", "train", training, "--words-only", "-o", model])
        rows.append([name, f"{from_text:.1f}", f"{wordkin_json('tag', 'eval', model, gold)['f1']:.1f}"])
    print_table(f"F1 of entities, on {part}", ["Data", "Annotator", "Tagger"], rows)


def speed(part: str, effort: str, bench: Bench) -> None:
    name, model, output = TREEBANKS["Hungarian Szeged"], bench.scratch / "model", bench.scratch / "output"
    measure([*WORDKIN, "annotate", "train", treebank(bench, name, "train"), "-o", model, "--effort", effort])
    gold = treebank(bench, name, part).read_text(encoding="utf-8")
    sentences = re.findall("^# text = (.*)", gold, re.MULTILINE) * COPIES_TO_ANNOTATE
    texts = [
        " ".join(sentences[n * len(sentences) // SMALL_FILES : (n + 1) * len(sentences) // SMALL_FILES])
        for n in range(SMALL_FILES)
    ]
    files = [bench.scratch / f"{number}.txt" for number in range(SMALL_FILES)]
    joined, paragraph = bench.scratch / "joined.txt", bench.scratch / "paragraph.txt"
    for path, text in zip(
        [*files, joined, paragraph], [*texts, "\n\n".join(texts), " ".join(texts)], strict=True
    ):
        path.write_text(f"{text}\n", encoding="utf-8")
    predict = *WORDKIN, "annotate", "predict", model, "-o", output
    measure([*predict, files[0]])
    usages = bench.side_by_side(
        {
            f"{SMALL_FILES:,} paragraphs": [[*predict, joined]],
            f"{SMALL_FILES:,} files": [[*predict, *files]],
            "One paragraph": [[*predict, paragraph]],
            "Paragraphs, to JSON": [[*predict, joined, "--format", "json"]],
            "Paragraphs, `tokenize --tokenizer`": [
                [*WORDKIN, "tokenize", joined, "--tokenizer", model, "-o", output]
            ],
            "Paragraphs, `tokenize`": [[*WORDKIN, "tokenize", joined, "-o", output]],
        }
    )
    words = len(re.findall(r"^[0-9]+\t", gold, re.MULTILINE)) * COPIES_TO_ANNOTATE
    rows = ([job, f"{seconds:.1f}", f"{peak:,.0f}"] for job, (seconds, peak) in usages.items())
    print_table(f"Annotating {words:,} words of Hungarian", ["Input", "Seconds", "Peak MB"], rows)


def official_scores(gold: Path, predicted: Path) -> list[str]:
    """The `FIGURES` of an analysis, by the scorer of Universal Dependencies."""
    from udtools import udeval

    scores = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(predicted)))
    return [f"{100 * scores[name].f1:.1f}" for name in FIGURES]


def udpipe(part: str, effort: str, bench: Bench) -> None:
    """Train UDPipe 1 whole, with its defaults, which takes a quarter of an hour."""
    if not (find_spec("ufal") and find_spec("udtools")):
        print("ufal.udpipe or udtools is not installed, so the tables of UDPipe are missing.\n")
        return
    training, gold = training_and_gold(bench, TREEBANKS["Hungarian Szeged"], part)
    ours, theirs, text, output = (bench.scratch / name for name in ("ours", "theirs", "text", "output"))
    sentences = re.findall("^# text = (.*)", gold.read_text(encoding="utf-8"), re.MULTILINE)
    text.write_text(f"{' '.join(sentences)}\n\n" * COPIES_TO_ANNOTATE, encoding="utf-8")
    jobs = {
        "Training": {
            "wordkin": [[*WORDKIN, "annotate", "train", training, "-o", ours, "--effort", effort]],
            "UDPipe": [[*PEERS, "udpipe-train", training, theirs]],
        },
        "Annotating": {
            "wordkin": [[*WORDKIN, "annotate", "predict", ours, text, "-o", output]],
            "UDPipe": [[*PEERS, "udpipe-annotate", theirs, text, output]],
        },
    }
    rows = []
    for job, commands in jobs.items():
        rounds = bench.rounds(commands)
        for name, (seconds, peak) in medians(rounds).items():
            rows.append([job, name, f"{seconds:.1f}", speed_range(rounds, name, "UDPipe"), f"{peak:,.0f}"])
    print_table("Hungarian", ["Job", "Tool", "Seconds", "Speed, UDPipe = 1", "Peak MB"], rows)

    text.write_text(f"{' '.join(sentences)}\n", encoding="utf-8")
    rows = []
    for name, [command] in jobs["Annotating"].items():
        measure(command)
        rows.append([name, *official_scores(gold, output)])
    print_table(f"F1 from raw text, on Hungarian's {part} part", ["Tool", *FIGURES], rows)


def latency(part: str, effort: str, bench: Bench) -> None:
    name, model = TREEBANKS["Hungarian Szeged"], bench.scratch / "model"
    training, gold, rows = treebank(bench, name, "train"), treebank(bench, name, part), []
    for command, call in ("annotate", "annotator(text)"), ("tag", "Tagger.tag"), ("parse", "Parser.parse"):
        options = ["--effort", effort] if command == "annotate" else []
        measure([*WORDKIN, command, "train", training, "-o", model, *options])
        timing = [sys.executable, Path(__file__).with_name("latency.py"), model, training, gold]
        runs = [
            [float(subprocess.check_output([*timing, way])) for way in ("alone", "batch")]
            for _ in range(bench.repeats)
        ]
        alone, batch = map(min, zip(*runs, strict=True))
        rows.append([f"`{call}`", f"{alone:,.0f}", f"{batch:,.0f}", f"{alone / batch:.1f}"])
    print_table(
        "CPU microseconds for a sentence of Hungarian", ["Call", "Alone", "In a batch", "Ratio"], rows
    )


if __name__ == "__main__":
    own_parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    own_parser.add_argument("--part", choices=["dev", "test"], default="dev")
    own_parser.add_argument("--effort", choices=["normal", "best"], default="normal")
    own, sys.argv[1:] = own_parser.parse_known_args()
    jobs = accuracy, unlabeled, entities, speed, udpipe, latency
    main(__doc__, {job.__name__: partial(job, own.part, own.effort) for job in jobs})
