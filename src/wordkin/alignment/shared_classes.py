"""`cluster_bitext` takes a bitext to word classes that its two languages share."""

import os
from typing import NamedTuple, Unpack

from wordkin.alignment.bitext import Bitext, files_of
from wordkin.alignment.link_formats import LinkNumbering
from wordkin.alignment.options import BitextClusteringOptions, SharedClassesToMake
from wordkin.alignment.side_counts import count_sides
from wordkin.alignment.tokenizing import read_tokenized
from wordkin.alignment.training_pairs import read_training_pairs
from wordkin.alignment.word_links import count_found_links, count_given_links
from wordkin.classes.word_classes import WordClasses, tsv_content
from wordkin.clustering.bilingual import cluster_bilingually, share_in_one_class
from wordkin.clustering.cluster import number_of_classes
from wordkin.clustering.job import Job
from wordkin.clustering.memory_estimates import check_shared_tables
from wordkin.core.destinations import check_destinations
from wordkin.core.errors import InputError
from wordkin.core.memory import Budget
from wordkin.core.options import default_of, with_options
from wordkin.core.reading import FilePath, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import require_output_path, write_files


class SharedClasses(NamedTuple):
    """The word classes of two languages, in which a number means the same on both sides.

    Attributes:
        source: The classes of the source words.
        target: The classes of the target words.
        links: How many links the bitext has.
        agreement: The share of those links that join two words of one class, in percent.
    """

    source: WordClasses
    target: WordClasses
    links: int
    agreement: float

    def save(self, source_path: FilePath, target_path: FilePath) -> None:
        """Write a class file of `word<TAB>class` rows for each language. If one fails, neither is replaced.

        Args:
            source_path: Where to write the source's classes.
            target_path: Where to write the target's.

        Example:
            >>> wordkin.cluster_bitext("animals.bitext", 6).save("english.tsv", "spanish.tsv")
            >>> wordkin.load("english.tsv")["fox"] == wordkin.load("spanish.tsv")["zorro"]
            True
        """
        for path in source_path, target_path:
            require_output_path(path)
        check_class_files(os.fspath(source_path), os.fspath(target_path), inputs=[])
        write_files([(source_path, [tsv_content(self.source)]), (target_path, [tsv_content(self.target)])])


def check_class_files(source_path: str, target_path: str, inputs: list[str]) -> None:
    """Refuse two class files that cannot both be written, or that would replace an input or each other."""
    if source_path == target_path == "-":
        raise InputError("The two languages cannot share standard output. Give a file for at least one.")
    check_destinations([source_path, target_path], inputs)


@with_options
def cluster_bitext(
    bitext: Bitext,
    classes: SharedClassesToMake = default_of(SharedClassesToMake),
    **options: Unpack[BitextClusteringOptions],
) -> SharedClasses:
    """Group the words of two languages into one set of classes, so that translations tend to be together.

    The bitext is aligned, and each side is then clustered with a pull toward the classes of its linked
    words. The same input and seed give the same classes on any number of threads.

    Args:
        bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a source
            file and a target file.
        classes: The most classes to make, from 2 to 20,000. Default: about the square root of the smaller
            vocabulary's size, and at most 1,000.
        **options: The keywords of `BitextClusteringOptions`.

    Returns:
        The classes of each language, with their words in NFC. A class may have words on one side only.

    Example:
        >>> shared = wordkin.cluster_bitext("animals.bitext", 6)
        >>> shared.source["fox"] == shared.target["zorro"]
        True
    """
    check_shared_tables(Budget(), classes or 0)
    if options["one_based_links"] and options["links"] is None:
        raise InputError("`one_based_links` says how `links` count. Give those, or leave it out.")
    with Workers(options["threads"]) as workers:
        job = Job(options["seed"], workers, options["progress"])
        blocks, tokenizers = read_tokenized(bitext, options)
        pairs = read_training_pairs(blocks, options["lowercase"], job)
        counts = count_sides(pairs, tokenizers, options)
        smaller, larger = sorted(len(side.words) for side in counts)
        classes = min(classes, larger) if classes else number_of_classes(None, given=0, words=smaller)
        if options["links"] is None:
            links = count_found_links(pairs, job)
        else:
            name = display_name(files[0]) if (files := files_of(bitext)) else "the pairs"
            numbering = LinkNumbering("one_based_links", options["one_based_links"], options["as_is"])
            links = count_given_links(pairs, name, options["links"], numbering)
        source, target = cluster_bilingually(*counts, links, classes, job, options["pull"])
    return SharedClasses(source, target, links.total(), 100 * share_in_one_class(links, source, target))
