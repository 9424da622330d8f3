"""`wordkin lm train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.summaries import table_lines
from wordkin.core.progress import log, plural

if TYPE_CHECKING:
    from wordkin.lm.model import Training


def train(
    texts: Annotated[
        list[str],
        Argument(metavar="TEXT...", help="Text with a sentence on each line; - is standard input."),
    ],
    output: options.ModelOutput,
    order: Annotated[int, Option(metavar="N", help="The length of the longest n-grams.")] = 5,
    induce: Annotated[
        bool, Option("--induce", help="Make classes at several sizes, and mix in those that help.")
    ] = False,
    sizes: Annotated[
        str,
        Option(metavar="N,N...", help="The sizes to try.  [default: 30,100,300,1000]", show_default=False),
    ] = "",
    classes: options.ClassFiles = None,
    form: Annotated[
        Literal["two-sided", "predictive", "conditional"],
        Option(metavar="NAME", help="How class models predict: two-sided, predictive or conditional."),
    ] = "two-sided",
    class_order: Annotated[
        int | None, Option(metavar="N", help="The order of the class models.  [default: --order]")
    ] = None,
    no_words: Annotated[bool, Option("--no-words", help="Leave out the word model.")] = False,
    dev: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Other text to fit the weights on.  [default: slices of TEXT]"),
    ] = None,
    prune: Annotated[
        str,
        Option(
            metavar="N,N...",
            help="For each order, drop n-grams seen at most N times: 0,0,1 drops singletons from order 3 up.",
            show_default=False,
        ),
    ] = "",
    vocab: Annotated[
        str | None, Option(metavar="FILE", help="The words to know: a list, a table or another model.")
    ] = None,
    word_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The name or number of the words' column in --vocab.")
    ] = None,
    min_count: Annotated[int, Option(metavar="N", help="Train words seen fewer than N times as <unk>.")] = 1,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Train a Kneser-Ney model, and mix in models of classes.

    \b
    Example:
      wordkin lm train corpus.txt.gz -o model.lm
      wordkin lm train corpus.txt.gz --induce -o model.lm
      wordkin lm train corpus.txt.gz --order 3 --prune 0,0,1 -o model.arpa
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.lm.arpa_writer import NO_CLASSES_IN_ARPA
    from wordkin.lm.model import format_for

    options.check_binary_output(output, is_shared=bool(as_json or induce or sizes or classes or dev))
    if format_for(output) == "arpa" and (induce or sizes or classes):
        raise wordkin.InputError(f"{output}: {NO_CLASSES_IN_ARPA}")
    thresholds, class_sizes = _numbers(prune, "--prune", texts), _numbers(sizes, "--sizes", texts)
    check_destination(output, [*texts, *(classes or []), *(dev or []), *filter(None, [vocab])])
    with Console(quiet) as console:
        model = wordkin.train_lm(
            texts,
            order,
            classes=classes or (),
            induce=induce,
            sizes=class_sizes,
            form=form,
            class_order=class_order,
            words=not no_words,
            dev=dev or None,
            prune=thresholds,
            vocab=vocab,
            word_column=word_column,
            min_count=min_count,
            seed=seed,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
        model.save(output, threads=threads, progress=console.progress)
        training = model.training
        assert training is not None
        text = f"{plural(training.tokens, 'token')} in {plural(training.sentences, 'sentence')}"
        ngrams = plural(sum(sum(part.ngrams) for part in model.parts), "n-gram")
        log.info(f"Trained on {text}, with a vocabulary of {plural(len(model.vocabulary) - 2, 'word')}.")
        log.info(f"Wrote {ngrams} to {output_name(output)} in {console.seconds:.1f} s.")
    if as_json:
        trials, parts = [row._asdict() for row in training.trials], [row._asdict() for row in model.parts]
        print_json({**training._asdict(), "trials": trials, "parts": parts})
    elif training.trials:
        print_result(["Held-out perplexity of the known words:", *table_lines(_trial_rows(training))])


def _numbers(listed: str, option: str, texts: list[str]) -> list[int]:
    fields = listed.replace(",", " ").split()
    has_strays = fields and any(text.isdigit() and not Path(text).exists() for text in texts)
    if has_strays or not all(field.isdecimal() and len(field) < 19 for field in fields):
        raise BadParameter("give whole numbers with commas between them, and no spaces.", param_hint=option)
    return list(map(int, fields))


def _trial_rows(training: "Training") -> Iterator[list[str]]:
    yield ["model", "classes", "alone", "with words", "weight"]
    for name, classes, alone, with_words, weight in training.trials:
        mixed, share = f"{with_words:.1f}" if with_words else "", f"{weight:.2f}" if weight else "left out"
        yield [name, f"{classes:,}" if classes else "", f"{alone:.1f}", mixed, share]
    if len(training.trials) > 1:
        perplexity = f"{training.perplexity:.1f}"
        yield ["mixture", "", *(["", perplexity] if training.trials[-1].with_words else [perplexity, ""]), ""]
