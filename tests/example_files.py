"""The files that examples in the manual and in docstrings name."""

import gzip
import shutil

from helpers import BASE, ROOT, planted_text, write_text


def write_example_files(folder):
    sentences = [*planted_text(30, 12, 500), *[["on", "Monday"], ["on", "Friday"]] * 5]
    for name in "corpus.txt", "dev.txt":
        text = write_text(folder / name, sentences).read_bytes()
    for name in "part1.txt.gz", "part2.txt.gz":
        (folder / name).write_bytes(gzip.compress(text + BASE.read_bytes()))
    (folder / "treebank.conllu").write_text("1\tMonday\t_\tPROPN\t_\t_\t0\troot\t_\t_\n")
    (folder / "entities.tsv").write_text("on\tO\nMonday\tB-DATE\n\nAnn\tB-PER\nLee\tI-PER\n\n" * 3)
    (folder / "reviews.tsv").write_text("good\tA fine film.\nbad\tFar too long.\n")
    (folder / "tickets.csv").write_text('queue,body\nsales,"A quote, please"\nsupport,It broke\n')
    for name in "corpus.bitext", "test.bitext":
        (folder / name).write_text("the fox ||| a róka\nthe cat ||| a macska\nfox ||| róka\n")
    (folder / "test.gold").write_text("0-0 1-1\n0?0 1-1\n0-0\n")
    shutil.copytree(ROOT / "docs" / "examples", folder, dirs_exist_ok=True)
