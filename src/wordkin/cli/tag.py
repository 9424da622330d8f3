"""`wordkin tag`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from typer import Argument, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.summaries import match_lines
from wordkin.core.progress import log, plural

app = options.command_group(
    """Train and use taggers: parts of speech, entities, chunks.

    \b
    Example:
      wordkin tag train train.conllu --unlabeled corpus.txt -o pos.model
      wordkin tag predict pos.model new.txt
    """
)

Model = Annotated[str, Argument(metavar="MODEL", help="A tagger.")]
Labelled = Annotated[
    list[str], Argument(metavar="DATA...", help="CoNLL-U, a table of words and labels, or word/TAG text.")
]
Format = Annotated[
    Literal["conllu", "columns", "text"] | None,
    Option(help="The input's layout.  [default: as it looks]"),
]
Column = Annotated[
    str | None,
    Option(
        metavar="NAME", help="In CoNLL-U: upos, xpos or a key in MISC.  [default: upos, or as in training]"
    ),
]
FeatureColumns = Annotated[
    list[str] | None,
    Option("--feature-column", metavar="NAME", help="A further column to read as input. May be repeated."),
]


@app.command()
def train(
    data: Labelled,
    output: options.ModelOutput,
    model: Annotated[Literal["crf", "memm", "maxent", "hmm"], Option(help="The kind of tagger.")] = "crf",
    unlabeled: options.Unlabeled = None,
    classes: options.ClassFiles = None,
    dev: options.Dev = None,
    column: Column = None,
    words_only: Annotated[
        bool, Option("--words-only", help="Ignore columns between word and label.")
    ] = False,
    templates: Annotated[
        list[str] | None,
        Option(
            "--template",
            metavar="TERMS",
            help="Add features, such as 'suffix2[-1]+lower[0]'. May be repeated.",
        ),
    ] = None,
    no_defaults: Annotated[
        bool, Option("--no-default-features", help="Use only those of --template.")
    ] = False,
    states: Annotated[
        int | None, Option(metavar="N", help="For an hmm: learn N labels from plain text, by Baum-Welch.")
    ] = None,
    optimizer: options.Optimizer = "adagrad",
    epochs: options.Epochs = None,
    l1: options.L1 = 0,
    l2: options.L2 = None,
    dropout: Annotated[float, Option(metavar="X", help="The share of features that adagrad hides.")] = 0.25,
    margin: Annotated[float, Option(metavar="X", help="How far the right label must win; 0 is none.")] = 4,
    cutoff: options.Cutoff = 1,
    input_format: Format = None,
    word_column: options.WordColumn = None,
    label_column: options.LabelColumn = None,
    feature_columns: FeatureColumns = None,
    sentence_column: options.SentenceColumn = None,
    header: options.Header = None,
    as_is: options.AsIs = False,
    tokenize: options.TokenizeUnlabeled = None,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Train a tagger on labelled sentences, and on any raw text.

    \b
    Example:
      wordkin tag train train.conllu -o pos.model
      wordkin tag train entities.tsv --unlabeled corpus.txt.gz --dev dev.tsv -o ner.model
    """
    from wordkin.core.writing import check_destination, output_name

    options.check_binary_output(output, is_shared=False)
    check_destination(output, [*data, *(unlabeled or []), *(classes or []), *(dev or [])])
    with Console(quiet) as console:
        tagger = wordkin.train_tagger(
            data,
            model=model,
            classes=classes or (),
            unlabeled=unlabeled or None,
            dev=dev or None,
            states=states,
            templates=templates or (),
            default_features=not no_defaults,
            words_only=words_only,
            column=column,
            input_format=input_format,
            word_column=word_column,
            label_column=label_column,
            feature_columns=feature_columns or (),
            sentence_column=sentence_column,
            header=header,
            as_is=as_is,
            optimizer=optimizer,
            epochs=epochs,
            l1=l1,
            l2=l2,
            dropout=dropout,
            margin=margin,
            cutoff=cutoff,
            seed=seed,
            tokenize=tokenize,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
        tagger.save(output)
        log.info(f"Wrote the tagger to {output_name(output)} in {console.seconds:.1f} s.")


@app.command()
def predict(
    model_file: Model,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[INPUT]...", help="CoNLL-U, columns or plain text.  [default: standard input]"),
    ] = None,
    output: options.Output = "-",
    confidence: Annotated[bool, Option("--confidence", help="Add the probability of each label.")] = False,
    pinned: Annotated[
        bool, Option("--pinned", help="Keep the input's labels, except those that are _.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Write a JSON object for each sentence.")] = False,
    nbest: Annotated[int | None, Option(metavar="N", help="Write JSON, with the N best labellings.")] = None,
    column: Column = None,
    input_format: Format = None,
    word_column: options.WordColumn = None,
    label_column: options.LabelColumn = None,
    feature_columns: FeatureColumns = None,
    sentence_column: options.SentenceColumn = None,
    header: options.Header = None,
    as_is: options.AsIs = False,
    tokenize: options.TokenizeAsTrained = None,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Give back the input with a label for each word.

    \b
    Example:
      wordkin tag predict pos.model test.conllu -o tagged.conllu
      echo "The cat naps." | wordkin tag predict pos.model
    """
    from wordkin.core.writing import check_destination
    from wordkin.tagging.model import read_tagger

    check_destination(output, [model_file, *(files or "-")])
    with Console(quiet) as console:
        tokens = read_tagger(model_file).predict(
            files or "-",
            output,
            input_format=input_format,
            word_column=word_column,
            label_column=label_column,
            feature_columns=feature_columns or (),
            sentence_column=sentence_column,
            header=header,
            as_is=as_is,
            column=column,
            pinned=pinned,
            confidence=confidence,
            json=as_json,
            nbest=nbest,
            tokenize=tokenize,
            encoding=encoding,
            threads=threads,
            progress=console.progress,
        )
        log.info(f"Tagged {plural(tokens, 'token')} in {console.seconds:.1f} s.")


@app.command("eval")
def evaluate(
    model_file: Model,
    data: Labelled,
    column: Column = None,
    input_format: Format = None,
    word_column: options.WordColumn = None,
    label_column: options.LabelColumn = None,
    feature_columns: FeatureColumns = None,
    sentence_column: options.SentenceColumn = None,
    header: options.Header = None,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Measure accuracy, and for entities precision, recall and F1.

    \b
    Example:
      wordkin tag eval pos.model test.conllu
    """
    from wordkin.core.reading import check_inputs
    from wordkin.tagging.model import read_tagger

    check_inputs([model_file, *data])
    with Console(quiet):
        scores = read_tagger(model_file).evaluate(
            data,
            input_format=input_format,
            word_column=word_column,
            label_column=label_column,
            feature_columns=feature_columns or (),
            sentence_column=sentence_column,
            header=header,
            as_is=as_is,
            column=column,
            encoding=encoding,
        )
    if as_json:
        by_type = {name: row._asdict() for name, row in (scores.by_type or {}).items()} or None
        figures = {**scores._asdict(), "by_type": by_type}
        print_json({name: figure for name, figure in figures.items() if figure is not None})
    else:
        print_result(_score_lines(scores))


def _score_lines(scores: "wordkin.TaggerScores") -> Iterator[str]:
    yield f"accuracy       {scores.accuracy:6.2f}% of {plural(scores.tokens, 'token')}"
    if scores.accuracy_unknown is not None:
        yield f"unknown words  {scores.accuracy_unknown:6.2f}% of {scores.unknown:,}"
    if scores.by_type:
        support = sum(row.support for row in scores.by_type.values())
        overall = ("all", (scores.precision or 0, scores.recall or 0, scores.f1 or 0, support))
        yield from ["", *match_lines("entities", [*scores.by_type.items(), overall])]
