"""Taggers against python-crfsuite. docs/benchmarks.md describes the data.

python benchmarks/tagging.py DATA [--only JOB...]
"""

from importlib.util import find_spec
from pathlib import Path

from harness import PEERS, WORDKIN, Bench, main, measure, print_table, wordkin_json

import wordkin

EWT = "en_ewt-ud-train.conllu", "en_ewt-ud-test.conllu"
TASKS = {
    "EWT UPOS": EWT,
    "501 sentences of it": ("en_ewt-ud-train-500.conllu", EWT[1]),
    "Hungarian UPOS": ("hu_szeged-ud-train.conllu", "hu_szeged-ud-test.conllu"),
    "Spanish entities, words only": ("conll2002-esp-train.txt", "conll2002-esp-testb.txt", "--words-only"),
    "CoNLL-2000 chunks": ("conll2000-train.txt", "conll2000-test.txt"),
    "WNUT-17 entities": ("wnut17-train.txt", "wnut17-test.txt"),
}
ENTITY_LANGUAGES = "amh", "hau", "kin", "pcm", "swa", "wol"
LINES_TO_TAG = 237_000
"""Of en-13m, which hold five million tokens."""


def labelled(bench: Bench, name: str) -> Path:
    return bench.unpacked(f"labelled/{name}.gz")


def figure(bench: Bench, command: str, train: Path, test: Path, *options: object) -> float:
    """Train a model, and return its F1 on entities, or else its accuracy."""
    measure([*WORDKIN, command, "train", train, *options, "-o", bench.scratch / "model"])
    scores = wordkin_json(command, "eval", bench.scratch / "model", test)
    return scores.get("f1", scores["accuracy"]) if command == "tag" else scores["accuracy"]


def english_classes(bench: Bench) -> list[object]:
    return ["--unlabeled", bench.unpacked("text/en-13m.txt.gz")]


def accuracy(bench: Bench) -> None:
    rows = []
    for task, (train, test, *options) in TASKS.items():
        choices = [["--model", model] for model in ("hmm", "maxent", "memm", "crf")]
        files = labelled(bench, train), labelled(bench, test)
        if is_english := not task.startswith(("Hungarian", "Spanish")):
            choices.append(english_classes(bench))
        figures = [f"{figure(bench, 'tag', *files, *options, *each):.2f}" for each in choices]
        rows.append([task, *figures] if is_english else [task, *figures, ""])
    print_table("Taggers", ["Test data", "`hmm`", "`maxent`", "`memm`", "`crf`", "with `--unlabeled`"], rows)


def masakhaner(bench: Bench, language: str, part: str) -> Path:
    return bench.data / f"languages/ner-{language}-{part}.txt.gz"


def foreign_names(bench: Bench, language: str) -> Path:
    """Write a gazetteer of the entities in the training data of the other languages."""
    others = [masakhaner(bench, other, "train") for other in ENTITY_LANGUAGES if other != language]
    names = {(each.text, each.type) for path in others for each in wordkin.read_document(path).entities}
    gazetteer = bench.scratch / "gazetteer.tsv"
    gazetteer.write_text("".join(f"{name}\t{kind}\n" for name, kind in sorted(names)), encoding="utf-8")
    return gazetteer


def vectors_of(bench: Bench, text: Path, *options: object) -> Path:
    measure([*WORDKIN, "vectors", "build", text, *options, "-o", bench.scratch / "vectors.bin"])
    return bench.scratch / "vectors.bin"


def entities(bench: Bench) -> None:
    figures: dict[str, list[float]] = {}
    for language in ENTITY_LANGUAGES:
        text = bench.data / f"languages/raw-{language}.txt.gz"
        unlabeled = ["--unlabeled", text, "--tokenize"]
        # No name of the other languages is in Amharic's script, which wordkin would take for a mistake.
        gazetteer = ["--gazetteer", foreign_names(bench, language), "--as-is"]
        choices = {
            "None": [],
            "`--unlabeled`": unlabeled,
            "`--unlabeled`, `--gazetteer`": [*unlabeled, *gazetteer],
            "`--vectors`": ["--vectors", vectors_of(bench, text, "--tokenize")],
        }
        files = masakhaner(bench, language, "train"), masakhaner(bench, language, "test")
        for name, options in choices.items():
            figures.setdefault(name, []).append(figure(bench, "tag", *files, *options))
    rows = [[name, *map("{:.1f}".format, [*own, sum(own) / len(own)])] for name, own in figures.items()]
    print_table("Entities", ["Options", *ENTITY_LANGUAGES, "Mean"], rows)


def vectors(bench: Bench) -> None:
    english = vectors_of(bench, bench.unpacked("text/en-13m.txt.gz"))
    rows = []
    for task in "501 sentences of it", "WNUT-17 entities":
        files = [labelled(bench, name) for name in TASKS[task]]
        rows.append([task, f"{figure(bench, 'tag', *files, '--vectors', english):.2f}"])
    print_table("Taggers with word vectors", ["Test data", "with `--vectors`"], rows)


def speed(bench: Bench) -> None:
    ours, theirs, text, output = (bench.scratch / name for name in ("ours", "theirs", "text", "output"))
    with bench.unpacked("text/en-13m.txt.gz").open("rb") as lines, text.open("wb") as file:
        file.writelines(line for _, line in zip(range(LINES_TO_TAG), lines, strict=False))
    training = {"wordkin": [[*WORDKIN, "tag", "train", labelled(bench, EWT[0]), "-o", ours]]}
    tagging = {"wordkin": [[*WORDKIN, "tag", "predict", ours, text, "-o", output]]}
    if find_spec("pycrfsuite"):
        training["python-crfsuite"] = [[*PEERS, "crf-train", labelled(bench, EWT[0]), theirs]]
        tagging["python-crfsuite"] = [[*PEERS, "crf-tag", theirs, text, output]]
    else:
        print("python-crfsuite is not installed, so its rows are missing.\n")
    rows = []
    for job, commands in ("Training on EWT", training), ("Tagging 5M tokens", tagging):
        usages = bench.side_by_side(commands)
        for name, (seconds, megabytes) in usages.items():
            ratio = f"{usages['python-crfsuite'].seconds / seconds:.0f}" if len(usages) > 1 else ""
            rows.append([job, name, f"{seconds:.2f}", ratio, f"{megabytes:,.0f}"])
    print_table("Speed of taggers", ["Job", "Tool", "Seconds", "Speed", "Peak MB"], rows)


def curve(bench: Bench) -> None:
    """Draw accuracy against the amount of labelled data, as learning-curve.png in the current folder."""
    from matplotlib.figure import Figure

    sentences = labelled(bench, EWT[0]).read_text().strip().split("\n\n")
    steps, part = (256, 128, 64, 25, 12, 4, 1), bench.scratch / "part.conllu"
    sizes, picture = [len(sentences[::step]) for step in steps], Figure((6.4, 3.6), layout="constrained")
    axes = picture.add_subplot(
        xscale="log", xlabel="Labelled sentences", ylabel="Accuracy on EWT's test set, %"
    )
    for label, options in ("with 13M tokens of raw text", english_classes(bench)), ("without", []):
        figures = []
        for step in steps:
            part.write_text("\n\n".join([*sentences[::step], ""]))
            figures.append(figure(bench, "tag", part, labelled(bench, EWT[1]), *options))
        axes.plot(sizes, figures, marker="o", label=label)
    axes.set_xticks(sizes, map("{:,}".format, sizes), minor=False)
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    picture.savefig("learning-curve.png", dpi=110)


if __name__ == "__main__":
    main(
        __doc__,
        {"accuracy": accuracy, "entities": entities, "vectors": vectors, "speed": speed, "curve": curve},
    )
