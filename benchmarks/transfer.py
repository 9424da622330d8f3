"""Models that are transferred over a bitext, against treebanks. docs/benchmarks.md describes the data.

python benchmarks/transfer.py DATA [--only JOB...]
"""

import re
from pathlib import Path

from harness import WORDKIN, Bench, main, measure, print_table, wordkin_json

HUNGARIAN = "labelled/hu_szeged-ud-{}.conllu.gz"
PAIRS = {
    "Spanish": ("bitext/en-es.train.txt.gz", "languages/es_pud-ud-test.conllu.gz"),
    "Hungarian": ("bitext/en-hu.train.txt.gz", HUNGARIAN.format("test")),
}
LABELLED_SENTENCES = 10, 25, 50, 100, 200
ENTITY_PAIRS = ("hau", "swa"), ("swa", "hau"), ("swa", "kin"), ("hau", "wol")


def in_lower_case(bench: Bench, name: str) -> Path:
    """Copy a treebank with its words in lower case, as those of the bitexts are."""
    plain = bench.unpacked(name)
    forms = re.compile(r"^[0-9.-]+\t[^\t]*|^# text = .*", re.MULTILINE)
    lowered = plain.with_suffix(".lower.conllu")
    lowered.write_text(forms.sub(lambda match: match[0].lower(), plain.read_text()))
    return lowered


def english(bench: Bench, command: str) -> Path:
    """Train a tagger or a parser on EWT in lower case, once."""
    model = bench.scratch / f"english.{command}"
    if not model.exists():
        measure(
            [
                *WORDKIN,
                command,
                "train",
                in_lower_case(bench, "labelled/en_ewt-ud-train.conllu.gz"),
                "-o",
                model,
            ]
        )
    return model


def parser_figures(model: Path, gold: Path, names: tuple[str, ...]) -> list[str]:
    scores = wordkin_json("parse", "eval", model, gold, "--retag")
    return [f"{scores[name]:.1f}" for name in names]


def accuracy(bench: Bench) -> None:
    rows, model = [], bench.scratch / "model"
    for language, (bitext, gold) in PAIRS.items():
        pairs, test = bench.unpacked(bitext), in_lower_case(bench, gold)
        measure([*WORDKIN, "transfer", english(bench, "tag"), pairs, "-o", model])
        of_tagger = f"{wordkin_json('tag', 'eval', model, test)['accuracy']:.1f}"
        measure([*WORDKIN, "transfer", english(bench, "parse"), pairs, "-o", model])
        rows.append([language, of_tagger, *parser_figures(model, test, ("upos", "uas", "las"))])
    print_table("Transfer", ["Language", "A tagger's UPOS", "A parser's UPOS", "UAS", "LAS"], rows)


def shared_classes(bench: Bench) -> None:
    """Give a transferred tagger the target's half of 100 shared classes as features."""
    rows, (model, source, target) = [], (bench.scratch / name for name in ("model", "source", "target"))
    for language, (bitext, gold) in PAIRS.items():
        pairs, outputs = bench.unpacked(bitext), ["--source-output", source, "--target-output", target]
        measure([*WORDKIN, "align", "classes", pairs, "-c", 100, *outputs])
        measure([*WORDKIN, "transfer", english(bench, "tag"), pairs, "--classes", target, "-o", model])
        scores = wordkin_json("tag", "eval", model, in_lower_case(bench, gold))
        rows.append([language, f"{scores['accuracy']:.1f}"])
    print_table("Transfer with shared classes", ["Language", "UPOS"], rows)


def speed(bench: Bench) -> None:
    """Compare with training a parser on the target side, with whole trees from the transferred parser."""
    rows, (model, text, trees) = [], (bench.scratch / name for name in ("model", "text", "trees.conllu"))
    for language, (bitext, _) in PAIRS.items():
        pairs = bench.unpacked(bitext)
        transfer = [*WORDKIN, "transfer", english(bench, "parse"), pairs, "-o", model]
        measure(transfer)
        text.write_text(re.sub(r"^.*\|\|\| ", "", pairs.read_text(), flags=re.MULTILINE))
        measure([*WORDKIN, "parse", "predict", model, text, "-o", trees])
        training = [*WORDKIN, "parse", "train", trees, "-o", bench.scratch / "other"]
        ours, plain = bench.side_by_side({"transfer": [transfer], "training": [training]}).values()
        seconds = f"{ours.seconds:.1f}", f"{plain.seconds:.1f}", f"{ours.seconds / plain.seconds:.2f}"
        rows.append([language, *seconds, f"{ours.megabytes:,.0f}"])
    print_table("Speed of transfer", ["Language", "Seconds", "`parse train`", "Ratio", "Peak MB"], rows)


def worth(bench: Bench) -> None:
    """Train on a few Hungarian trees, alone and beside the bitext."""
    sentences = in_lower_case(bench, HUNGARIAN.format("train")).read_text().strip().split("\n\n")
    pairs, test = bench.unpacked(PAIRS["Hungarian"][0]), in_lower_case(bench, HUNGARIAN.format("test"))
    rows, few, model = [], bench.scratch / "few.conllu", bench.scratch / "model"
    for count in LABELLED_SENTENCES:
        few.write_text("".join(f"{sentences[n * len(sentences) // count]}\n\n" for n in range(count)))
        measure([*WORDKIN, "parse", "train", few, "-o", model])
        alone = parser_figures(model, test, ("upos", "las"))
        measure([*WORDKIN, "transfer", english(bench, "parse"), pairs, "--labeled", few, "-o", model])
        rows.append([count, *alone, *parser_figures(model, test, ("upos", "las"))])
    header = [
        "Labelled sentences",
        "UPOS, alone",
        "LAS, alone",
        "UPOS, with the bitext",
        "LAS, with the bitext",
    ]
    print_table("What a bitext is worth", header, rows)


def has_ntrex(bench: Bench) -> bool:
    if not (found := (bench.data / "ntrex").is_dir()):
        print("DATA has no folder ntrex, so its tables are missing.\n")
    return found


def entities(bench: Bench) -> None:
    if not has_ntrex(bench):
        return
    rows, source_model, model = [], bench.scratch / "source", bench.scratch / "model"
    for source, target in ENTITY_PAIRS:
        measure(
            [
                *WORDKIN,
                "tag",
                "train",
                bench.data / f"languages/ner-{source}-train.txt.gz",
                "-o",
                source_model,
            ]
        )
        sides = (bench.data / f"ntrex/{language}.txt" for language in (source, target))
        measure([*WORDKIN, "transfer", source_model, *sides, "-o", model])
        scores = wordkin_json("tag", "eval", model, bench.data / f"languages/ner-{target}-test.txt.gz")
        rows.append([source, target, *(f"{scores[name]:.1f}" for name in ("precision", "recall", "f1"))])
    print_table("Transfer of entities", ["From", "To", "Precision", "Recall", "F1"], rows)


def annotator(bench: Bench) -> None:
    """Take an English annotator to Wolof over raw text with capitals, and score it from raw text."""
    if not has_ntrex(bench):
        return
    source_model, model = bench.scratch / "source", bench.scratch / "model"
    measure(
        [*WORDKIN, "annotate", "train", bench.data / "labelled/en_ewt-ud-train.conllu.gz", "-o", source_model]
    )
    sides = (bench.data / f"ntrex/{language}.txt" for language in ("eng", "wol"))
    measure([*WORDKIN, "transfer", source_model, *sides, "-o", model])
    scores = wordkin_json("annotate", "eval", model, bench.data / "languages/wo_wtb-ud-test.conllu.gz")
    names = "words", "sentences", "upos", "uas", "las"
    print_table("Transfer of an annotator", names, [[f"{scores[name]:.1f}" for name in names]])


if __name__ == "__main__":
    jobs = accuracy, shared_classes, speed, worth, entities, annotator
    main(__doc__, {job.__name__: job for job in jobs})
