"""`wordkin lm`: the commands that use a language model."""

import json
import re
import sys
from typing import Annotated, Literal

from typer import Argument, Option

import wordkin
from wordkin.cli import lm_train
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result, printable
from wordkin.core.progress import log

app = options.command_group(
    """Train and use language models, of words and of classes.

    \b
    Example:
      wordkin lm train corpus.txt --induce -o model.lm
      wordkin lm eval model.lm test.txt
    """
)
app.command()(lm_train.train)

Model = Annotated[str, Argument(metavar="MODEL", help="A model of wordkin's, or an ARPA file.")]
ArpaEncoding = Annotated[str, Option(metavar="NAME", help="The encoding of an ARPA file.")]

_FIGURES = {
    "perplexity": "perplexity           {:.2f}",
    "perplexity_known": "of the known words   {:.2f}",
    "unknown": "unknown words        {:,}",
    "tokens": "words and ends       {:,}",
    "sentences": "sentences            {:,}",
    "log10": "log10 probability    {:.2f}",
}


@app.command()
def predict(
    model_file: Model,
    texts: options.InputTexts = None,
    output: options.Output = "-",
    by_word: Annotated[
        bool, Option("--words", help="A number for each word, and one for the end of the sentence.")
    ] = False,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    arpa_encoding: ArpaEncoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: Annotated[
        bool, Option("--json", help="For each line, its words and their scores as JSON.")
    ] = False,
) -> None:
    """Print the log10 probability of each line.

    \b
    Example:
      wordkin lm predict model.lm candidates.txt > scores.txt
    """
    from wordkin.core.writing import check_destination
    from wordkin.lm.model import TextOptions

    check_destination(output, [model_file, *(texts or "-")])
    with Console(quiet) as console:
        model = wordkin.read_lm(model_file, encoding=arpa_encoding, progress=console.progress)
        reading = TextOptions(
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            threads=threads,
            progress=console.progress,
        )
        if as_json:
            scores = model.predict_words(texts or "-", **reading)
            print_result((json.dumps(line._asdict(), ensure_ascii=False) for line in scores), output)
        elif by_word:
            scores = model.predict_words(texts or "-", **reading)
            print_result(((" %.6f" * len(line.log10) % tuple(line.log10))[1:] for line in scores), output)
        else:
            print_result((f"{total:.6f}" for total in model.predict(texts or "-", **reading)), output)


@app.command("eval")
def evaluate(
    model_file: Model,
    texts: options.InputTexts = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    arpa_encoding: ArpaEncoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Measure perplexity, with and without the unknown words.

    Models can be compared only if they know the same words: see --vocab in 'wordkin lm train'.

    \b
    Example:
      wordkin lm eval model.lm test.txt
    """
    from wordkin.core.reading import check_inputs

    check_inputs([model_file, *(texts or "-")])
    with Console(quiet) as console:
        model = wordkin.read_lm(model_file, encoding=arpa_encoding, progress=console.progress)
        figures = model.evaluate(
            texts or "-",
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            threads=threads,
            progress=console.progress,
        )._asdict()
    if as_json:
        print_json(figures)
    else:
        print_result(_FIGURES[name].format(figure) for name, figure in figures.items())


@app.command()
def sample(
    model_file: Model,
    sentences: Annotated[int, Option("--sentences", "-n", metavar="N", help="How many to write.")] = 10,
    prompt: Annotated[str, Option(metavar="WORDS", help="The words that each starts with.")] = "",
    max_words: Annotated[int, Option(metavar="N", help="Cut a sentence off after N new words.")] = 1000,
    output: options.Output = "-",
    seed: options.Seed = 0,
    arpa_encoding: ArpaEncoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Write random sentences.

    \b
    Example:
      wordkin lm sample model.lm -n 5 --prompt "On Monday" --seed 7
    """
    from wordkin.core.writing import check_destination

    check_destination(output, [model_file])
    with Console(quiet) as console:
        model = wordkin.read_lm(model_file, encoding=arpa_encoding, progress=console.progress)
    words = re.findall(r"\S+", prompt, re.ASCII)
    lines = map(" ".join, model.sample(sentences, prompt=words, seed=seed, max_words=max_words))
    print_result(map(printable, lines) if output == "-" and sys.stdout.isatty() else lines, output)


@app.command()
def export(
    model_file: Model,
    output: options.Output = "-",
    file_format: Annotated[
        Literal["arpa", "wordkin"],
        Option("--format", help="wordkin's own format opens far faster than ARPA."),
    ] = "arpa",
    arpa_encoding: ArpaEncoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a word model as ARPA, or ARPA as wordkin's format.

    \b
    Example:
      wordkin lm export model.lm -o model.arpa.gz
      wordkin lm export theirs.arpa --format wordkin -o theirs.lm
    """
    from wordkin.core.writing import check_destination, output_name

    if file_format == "wordkin":
        options.check_binary_output(output, is_shared=False)
    check_destination(output, [model_file])
    with Console(quiet) as console:
        model = wordkin.read_lm(model_file, encoding=arpa_encoding, progress=console.progress)
        model.save(output, file_format, threads=threads, progress=console.progress)
        log.info(f"Wrote the model to {output_name(output)} in {console.seconds:.1f} s.")
