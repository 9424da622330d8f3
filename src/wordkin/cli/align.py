"""`wordkin align`: the commands that train and use a model."""

from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

import wordkin
from wordkin.cli import align_tools
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result
from wordkin.core.progress import log

app = options.command_group(
    """Link the words of translated sentences, and use the links.

    \b
    Example:
      wordkin align train corpus.bitext -o align.model --links corpus.links
      wordkin align predict align.model new.bitext
    """
)

Model = Annotated[str, Argument(metavar="MODEL", help="An aligner.")]
Decode = Annotated[
    Literal["posterior", "itg", "forward", "reverse", align_tools.Heuristic],
    Option(metavar="NAME", help="posterior, itg, forward, reverse, or a method of symmetrize."),
]
Threshold = Annotated[
    float | None, Option(metavar="P", help="The least posterior of a link.  [default: 0.5]")
]


@app.command()
def train(
    files: Annotated[list[str], Argument(metavar="BITEXT...", help=align_tools.BITEXT_HELP)],
    output: options.ModelOutput,
    links: Annotated[
        str | None, Option(metavar="FILE", help="Write the links of the bitext here too.")
    ] = None,
    model: Annotated[Literal["hmm", "diagonal", "ibm1"], Option(help="The kind of model.")] = "hmm",
    epochs: Annotated[
        int | None, Option(metavar="N", help="Passes of EM.  [default: 3 to 5, by size]")
    ] = None,
    jump_classes: Annotated[int, Option(metavar="N", help="Word classes to make for jumps; 0 is none.")] = 30,
    source_classes: Annotated[
        str | None, Option(metavar="FILE", help="A class file to use in their place.")
    ] = None,
    target_classes: Annotated[str | None, Option(metavar="FILE", help="Likewise for the target.")] = None,
    lowercase: Annotated[bool, Option(help="Compare words in lower case.")] = True,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Learn word translations from pairs of sentences.

    \b
    Example:
      wordkin align train corpus.bitext -o align.model --links corpus.links
      wordkin align train corpus.en corpus.hu -o align.model
    """
    from wordkin.core.destinations import check_destinations
    from wordkin.core.writing import output_name

    options.check_binary_output(output, is_shared=links == "-")
    check_destinations(filter(None, [output, links]), [*files, source_classes, target_classes])
    with Console(quiet) as console:
        aligner = wordkin.train_aligner(
            files,
            model=model,
            links=links,
            epochs=epochs,
            jump_classes=jump_classes,
            source_classes=source_classes,
            target_classes=target_classes,
            lowercase=lowercase,
            seed=seed,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
        aligner.save(output)
        log.info(f"Wrote the aligner to {output_name(output)} in {console.seconds:.1f} s.")


@app.command()
def predict(
    model_file: Model,
    files: align_tools.InputBitext = None,
    output: options.Output = "-",
    decode: Decode = "posterior",
    threshold: Threshold = None,
    posteriors: Annotated[bool, Option("--posteriors", help="Write each link as i-j:probability.")] = False,
    scores: Annotated[
        bool, Option("--scores", help="Add a tab and the pair's log10 probability per word.")
    ] = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Print a line of i-j links for each pair.

    \b
    Example:
      wordkin align predict align.model new.bitext --scores
    """
    from wordkin.alignment.link_formats import links_text
    from wordkin.alignment.model import read_aligner
    from wordkin.core.writing import check_destination

    def line(alignment: wordkin.Alignment) -> str:
        weighted = (f"{i}-{j}:{p:.3f}" for (i, j), p in zip(*alignment[:2], strict=True))
        links = " ".join(weighted) if posteriors else links_text(alignment.links)
        return f"{links}\t{alignment.score:.4f}" if scores else links

    check_destination(output, [model_file, *(files or "-")])
    with Console(quiet) as console:
        alignments = read_aligner(model_file).predict(
            files or "-",
            decode=decode,
            threshold=threshold,
            as_is=as_is,
            encoding=encoding,
            threads=threads,
            progress=console.progress,
        )
        print_result(map(line, alignments), output)


@app.command("eval")
def evaluate(
    files: Annotated[
        list[str],
        Argument(metavar="MODEL BITEXT GOLD | LINKS GOLD", help="Gold links are i-j, i?j or NAACL rows."),
    ],
    decode: Decode = "posterior",
    threshold: Threshold = None,
    one_based_gold: Annotated[bool, Option("--one-based-gold", help="GOLD counts words from 1.")] = False,
    one_based_links: align_tools.OneBasedLinks = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Measure the alignment error rate of a model, or of any links.

    With MODEL GOLD, each line of GOLD is source ||| target ||| links.

    \b
    Example:
      wordkin align eval align.model test.bitext test.gold
      wordkin align eval test.links test.gold
    """
    from wordkin.alignment.model import read_aligner
    from wordkin.core.archive import is_archive_file
    from wordkin.core.reading import check_inputs

    if not 2 <= len(files) <= 4:
        raise BadParameter("give a model, a bitext and gold links; or links and gold links.")
    check_inputs(files)
    first, *bitext, gold = files
    with Console(quiet):
        if bitext or is_archive_file(first):
            if one_based_links:
                raise BadParameter(
                    "a model's links count from 0. For the gold ones, pass --one-based-gold.",
                    param_hint="--one-based-links",
                )
            scores = read_aligner(first).evaluate(
                bitext or gold,
                gold if bitext else None,
                decode=decode,
                threshold=threshold,
                one_based_gold=one_based_gold,
                as_is=as_is,
                encoding=encoding,
                threads=threads,
            )
        else:
            scores = wordkin.score_links(
                first, gold, one_based_links=one_based_links, one_based_gold=one_based_gold, as_is=as_is
            )
    if as_json:
        print_json(scores._asdict())
    else:
        figures = zip(["AER", "precision", "recall"], scores, strict=False)
        print_result(
            [*(f"{name:10} {figure:6.2f}%" for name, figure in figures), f"pairs      {scores.pairs:6,}"]
        )


@app.command()
def lexicon(
    model_file: Model,
    output: options.Output = "-",
    reverse: Annotated[bool, Option("--reverse", help="From target words to source words.")] = False,
    top: Annotated[int, Option(metavar="N", help="The most translations of each word.")] = 10,
    threshold: Annotated[float, Option(metavar="P", help="The least probability to list.")] = 0.01,
    quiet: options.Quiet = False,
) -> None:
    """List word<TAB>translation<TAB>probability.

    \b
    Example:
      wordkin align lexicon align.model --top 3 -o lexicon.tsv
    """
    from wordkin.alignment.model import read_aligner
    from wordkin.core.writing import check_destination

    check_destination(output, [model_file])
    with Console(quiet):
        rows = read_aligner(model_file).lexicon(reverse=reverse, top=top, threshold=threshold)
        print_result(("{}\t{}\t{:.6g}".format(*row) for row in rows), output)


for command in align_tools.symmetrize, align_tools.phrases, align_tools.biparse:
    app.command()(command)
