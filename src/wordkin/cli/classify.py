"""`wordkin classify`."""

import json
from collections.abc import Iterator
from typing import Annotated, Literal

from typer import Argument, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.summaries import match_lines, table_lines
from wordkin.core.progress import log, plural

app = options.command_group(
    """Train and use text classifiers.

    \b
    Example:
      wordkin classify train reviews.tsv -o reviews.model
      wordkin classify predict reviews.model new.txt
    """
)

Model = Annotated[str, Argument(metavar="MODEL", help="A classifier.")]
Labelled = Annotated[
    list[str],
    Argument(metavar="DATA...", help="label<TAB>text rows, CSV with a header, or fastText's format."),
]
Format = Annotated[
    Literal["tsv", "csv", "fasttext"] | None, Option(help="The input's layout.  [default: as it looks]")
]

_WIDEST_CONFUSION = 30


@app.command()
def train(
    data: Labelled,
    output: options.ModelOutput,
    model: Annotated[
        Literal["maxent", "nb", "lm"], Option(help="Logistic regression, naive Bayes or language models.")
    ] = "maxent",
    unlabeled: options.Unlabeled = None,
    classes: options.ClassFiles = None,
    dev: options.Dev = None,
    ngrams: Annotated[int, Option(metavar="N", help="The longest n-grams, up to 3.")] = 2,
    bernoulli: Annotated[
        bool, Option("--bernoulli", help="For nb: presence and absence, not counts.")
    ] = False,
    input_format: Format = None,
    label_column: options.LabelColumn = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    as_is: options.AsIs = False,
    optimizer: options.Optimizer = "lbfgs",
    epochs: options.Epochs = None,
    l1: options.L1 = 0,
    l2: options.L2 = None,
    cutoff: options.Cutoff = 1,
    tokenize: Annotated[bool, Option(help="Split punctuation off words.")] = True,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Train a classifier on labelled texts, and on any raw text.

    \b
    Example:
      wordkin classify train reviews.tsv -o reviews.model
      wordkin classify train tickets.csv --label-column queue --text-column body -o tickets.model
    """
    from wordkin.core.writing import check_destination, output_name

    options.check_binary_output(output, is_shared=False)
    check_destination(output, [*data, *(unlabeled or []), *(classes or []), *(dev or [])])
    with Console(quiet) as console:
        classifier = wordkin.train_classifier(
            data,
            model=model,
            classes=classes or (),
            unlabeled=unlabeled or None,
            dev=dev or None,
            ngrams=ngrams,
            bernoulli=bernoulli,
            input_format=input_format,
            label_column=label_column,
            text_column=text_column,
            header=header,
            as_is=as_is,
            optimizer=optimizer,
            epochs=epochs,
            l1=l1,
            l2=l2,
            cutoff=cutoff,
            seed=seed,
            tokenize=tokenize,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
        classifier.save(output)
        log.info(f"Wrote the classifier to {output_name(output)} in {console.seconds:.1f} s.")


@app.command()
def predict(
    model_file: Model,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[INPUT]...", help="A text on each line, or a table.  [default: standard input]"),
    ] = None,
    output: options.Output = "-",
    confidence: Annotated[
        bool, Option("--confidence", help="Add a tab and the label's probability.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="For each text, every label's probability as JSON.")
    ] = False,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Print a label for each line, or for each row of a table.

    \b
    Example:
      wordkin classify predict reviews.model new.txt -o labels.txt
      echo "A fine film." | wordkin classify predict reviews.model --confidence
    """
    from wordkin.classification.model import read_classifier
    from wordkin.core.writing import check_destination

    check_destination(output, [model_file, *(files or "-")])
    with Console(quiet):
        classifier = read_classifier(model_file)
        blocks = classifier.predict_files(
            files or "-",
            text_column=text_column,
            header=header,
            as_is=as_is,
            encoding=encoding,
            threads=threads,
        )
        if as_json:
            rankings = (classifier.ranked(row) for block in blocks for row in block)
            rows = ({"label": next(iter(ranking)), "probabilities": ranking} for ranking in rankings)
            print_result((json.dumps(row, ensure_ascii=False) for row in rows), output)
        else:
            line = "{}\t{:.4f}" if confidence else "{}"
            best = (
                zip(block.argmax(axis=1).tolist(), block.max(axis=1).tolist(), strict=True)
                for block in blocks
            )
            print_result((line.format(classifier.labels[n], p) for pairs in best for n, p in pairs), output)


@app.command("eval")
def evaluate(
    model_file: Model,
    data: Labelled,
    input_format: Format = None,
    label_column: options.LabelColumn = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Measure accuracy, and show which labels are confused.

    \b
    Example:
      wordkin classify eval reviews.model test.tsv
    """
    from wordkin.classification.model import read_classifier
    from wordkin.core.reading import check_inputs

    check_inputs([model_file, *data])
    with Console(quiet):
        scores = read_classifier(model_file).evaluate(
            data,
            input_format=input_format,
            label_column=label_column,
            text_column=text_column,
            header=header,
            as_is=as_is,
            encoding=encoding,
        )
    if as_json:
        print_json(
            {**scores._asdict(), "by_label": {name: row._asdict() for name, row in scores.by_label.items()}}
        )
    else:
        print_result(_score_lines(scores))


def _score_lines(scores: "wordkin.ClassifierScores") -> Iterator[str]:
    yield f"accuracy  {scores.accuracy:6.2f}% of {plural(scores.texts, 'text')}"
    yield f"mean F1   {scores.f1:6.2f}%"
    yield from ["", *match_lines("label", scores.by_label.items()), ""]
    if len(scores.confusion) > _WIDEST_CONFUSION:
        yield "The confusion table is too wide to show. --json has it."
        return
    rows = ([label, *map("{:,}".format, row.values())] for label, row in scores.confusion.items())
    yield from table_lines([["right \\ predicted", *next(iter(scores.confusion.values()))], *rows])


@app.command()
def explain(
    model_file: Model,
    text: Annotated[str | None, Argument(metavar="[TEXT]", help="A text itself, in quotation marks.")] = None,
    top: Annotated[int, Option(metavar="N", help="Features to list for each label.")] = 10,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """List the most informative features, of the model or of one text.

    \b
    Example:
      wordkin classify explain reviews.model
      wordkin classify explain reviews.model "Dull, and far too long."
    """
    from wordkin.classification.model import read_classifier

    with Console(quiet):
        classifier = read_classifier(model_file)
        clues = classifier.explain(text, top)
    probabilities = {} if text is None else classifier.probabilities(text)
    if as_json:
        print_json({"probabilities": probabilities, "clues": [clue._asdict() for clue in clues]})
        return
    verdict = [*table_lines([label, f"{p:.4f}"] for label, p in probabilities.items()), ""] if text else []
    rows = ([feature, label, f"{ratio:.3g} : 1"] for label, feature, ratio in clues)
    print_result([*verdict, *table_lines([["feature", "label", "ratio"], *rows])])
