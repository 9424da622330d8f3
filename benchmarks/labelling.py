"""Learning curves with the items that `to_label` chooses, and with random ones. --repeats is the seeds.

python benchmarks/labelling.py DATA [--only JOB...] [--repeats 5] [--cores 1]
"""

import logging
import random
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from statistics import mean
from typing import Any, NamedTuple

from harness import Bench, main, print_table

import wordkin

ENTITY_LANGUAGES = "amh", "hau", "kin", "pcm", "swa", "wol"
TREEBANKS = "wo_wtb", "tr_imst", "fr_sequoia", "vi_vtb"
TOKENS, TEXTS = (1000, 2000, 4000, 8000), (25, 50, 100, 200)
CLASSIFIED = "news-lin", "news-lug", "news-run", "langid"


class Task(NamedTuple):
    """A task is one language's pool of items, whose labels stay hidden until they are paid for."""

    name: str
    pool: Sequence[Any]
    """These are the labelled items."""
    unlabelled: Callable[[Any], Any]
    """This gives an item without its labels, as `to_label` takes it."""
    cost: Callable[[Any], int]
    """This gives the work of labelling an item, in the unit of the budgets."""
    train: Callable[[list[Any]], Any]
    score: Callable[[Any], float]
    """This measures a model on the test data."""


def curves(task: Task, budgets: Sequence[int], seed: int) -> dict[str, list[float]]:
    """Score a model at each budget, for each way to choose. Both start from the same random items."""
    shuffled = random.Random(seed).sample(list(task.pool), len(task.pool))
    first, others = bought(task, shuffled, range(len(shuffled)), budgets[0])
    first_model = task.train(first)
    scores = {way: [task.score(first_model)] for way in ("random", "`to_label`")}
    for way, curve in scores.items():
        labelled, rest, model = first, others, first_model
        for budget in budgets[1:]:
            order: Iterable[int] = range(len(rest))
            if way != "random":
                order = [each.place for each in model.to_label(map(task.unlabelled, rest), len(rest))]
            new, rest = bought(task, rest, order, budget - sum(map(task.cost, labelled)))
            labelled = labelled + new
            model = task.train(labelled)
            curve.append(task.score(model))
    return scores


def bought(
    task: Task, items: Sequence[Any], order: Iterable[int], budget: int
) -> tuple[list[Any], list[Any]]:
    """Split items into those that a budget pays for, taken in some order, and the rest."""
    taken = set()
    for place in order:
        cost = task.cost(items[place])
        if cost > 2 * budget:  # Stopping at the nearest item gives long ones no advantage on average.
            break
        taken.add(place)
        budget -= cost
    return [items[n] for n in sorted(taken)], [item for n, item in enumerate(items) if n not in taken]


def compare(title: str, tasks: Iterable[Task], budgets: Sequence[int], seeds: int) -> None:
    """Print the mean curves of each task and of all, and in how many runs `to_label` ends ahead."""
    runs = {task.name: [curves(task, budgets, seed) for seed in range(seeds)] for task in tasks}
    runs["all"] = [run for of_task in runs.values() for run in of_task]
    rows = []
    for name, own in runs.items():
        wins = sum(run["`to_label`"][-1] > run["random"][-1] for run in own)
        for way, ahead in ("random", ""), ("`to_label`", f"{wins} of {len(own)}"):
            figures = [f"{mean(column):.1f}" for column in zip(*(run[way] for run in own), strict=True)]
            rows.append([name, way, *figures, ahead])
    print_table(title, ["Data", "Choice", *map("{:,}".format, budgets), "Ahead at the end"], rows)


def words_of(sentence: Sequence[tuple[Any, ...]]) -> list[str]:
    return [word for word, *_ in sentence]


def sentence_task(bench: Bench, pattern: str, columns: Sequence[str], train: Any, score: Any) -> Task:
    """Make a task of the files whose names have `train` and `test` in the place of {}."""
    paths = (bench.data / "languages" / pattern.format(part) for part in ("train", "test"))
    pool, test = (sentences_in(wordkin.read_document(path), columns) for path in paths)
    # `to_label` passes over duplicates, so they are kept from the random choice too.
    distinct = list({tuple(words_of(sentence)): sentence for sentence in pool}.values())
    return Task(
        name=pattern.partition("-{}")[0],
        pool=distinct,
        unlabelled=words_of,
        cost=len,
        train=lambda sentences: train(sentences, threads=bench.cores, as_is=True),
        score=lambda model: score(model, test),
    )


def sentences_in(document: wordkin.Document, columns: Sequence[str]) -> list[list[tuple[Any, ...]]]:
    by_column = [document.to_lists(name) for name in ("form", *columns)]
    return [list(zip(*cells, strict=True)) for cells in zip(*by_column, strict=True)]


def entities(bench: Bench) -> None:
    def f1(tagger: wordkin.Tagger, test: Any) -> float | None:
        return tagger.evaluate(test, as_is=True).f1

    patterns = (f"ner-{language}-{{}}.txt.gz" for language in ENTITY_LANGUAGES)
    tasks = (sentence_task(bench, each, ["entity"], wordkin.train_tagger, f1) for each in patterns)
    compare("Entities: F1 by labelled tokens", tasks, TOKENS, bench.repeats)


def tags(bench: Bench) -> None:
    def accuracy(tagger: wordkin.Tagger, test: Any) -> float:
        return tagger.evaluate(test, as_is=True).accuracy

    patterns = (f"{name}-ud-{{}}.conllu.gz" for name in TREEBANKS)
    tasks = (sentence_task(bench, each, ["upos"], wordkin.train_tagger, accuracy) for each in patterns)
    compare("UPOS: accuracy by labelled tokens", tasks, TOKENS, bench.repeats)


def trees(bench: Bench) -> None:
    def las(parser: wordkin.Parser, test: Any) -> float:
        return parser.evaluate(test, retag=True, threads=bench.cores, as_is=True).las

    patterns, columns = (f"{name}-ud-{{}}.conllu.gz" for name in TREEBANKS), ["upos", "head", "relation"]
    tasks = (sentence_task(bench, each, columns, wordkin.train_parser, las) for each in patterns)
    compare("Trees: LAS with the parser's own tags, by labelled tokens", tasks, TOKENS, bench.repeats)


def text_task(bench: Bench, name: str) -> Task:
    def rows_in(part: str) -> list[list[str]]:
        lines = bench.unpacked(f"languages/{name}-{part}.tsv.gz").read_text().strip().split("\n")
        return [line.split("\t", 1) for line in lines]

    def train(rows: list[tuple[str, str]]) -> wordkin.Classifier:
        return wordkin.train_classifier(*zip(*rows, strict=True), threads=bench.cores, as_is=True)

    labels, test = zip(*rows_in("test"), strict=True)
    return Task(
        name=name,
        pool=list({text: label for label, text in rows_in("train")}.items()),
        unlabelled=itemgetter(0),
        cost=lambda _: 1,
        train=train,
        score=lambda classifier: classifier.evaluate(test, labels, as_is=True).f1,
    )


def texts(bench: Bench) -> None:
    tasks = (text_task(bench, name) for name in CLASSIFIED)
    compare("Classifiers: macro F1 by labelled texts", tasks, TEXTS, bench.repeats)


if __name__ == "__main__":
    logging.getLogger("wordkin").setLevel(logging.ERROR)
    main(__doc__, {"entities": entities, "tags": tags, "trees": trees, "texts": texts})
