import gc
import os
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from forking import forking_wordkin
from hypothesis import strategies as st

from wordkin.counting.bigrams import Bigrams

ROOT = Path(__file__).parents[1]
MESSY = ROOT / "tests" / "data" / "messy"
CASES = ROOT / "tests" / "data" / "cases"
BASE = MESSY / "base.txt"
BASE_GROUPS = {frozenset(group.split()) for group in ("a the", "cat dog fox", "eats naps", "here now")}
POND = ROOT / "src" / "wordkin" / "semantics" / "examples"
SHARED = ROOT.parent / "shared"
WORDKIN = [sys.executable, "-m", "wordkin"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the measuring data in ../shared is missing")

# So few words that they repeat, follow themselves and share neighbours.
small_texts = st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=8), min_size=1, max_size=25)


def run(*arguments, stdin=b"", env=None, **options):
    """Run the command. Its standard output comes back as bytes, and its standard error as text."""
    program = WORDKIN if env or options else [forking_wordkin()]
    command, environment = [*program, *map(str, arguments)], {**os.environ, **(env or {})}
    result = subprocess.run(
        command, input=stdin, capture_output=True, env=environment, timeout=300, **options
    )
    result.stderr = result.stderr.decode()
    assert "Traceback" not in result.stderr
    return result


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def fail(*arguments, **options):
    """The one line of a command that must fail."""
    result = run(*arguments, "--quiet", **options)
    assert result.returncode != 0
    assert result.stdout == b""
    (line,) = result.stderr.splitlines()
    return line


def objects_left_in_cycles(job):
    """Count what a job leaves to the garbage collector, which the command line hardly ever runs."""
    gc.collect()
    gc.disable()
    try:
        job()
        return gc.collect()
    finally:
        gc.enable()


def peak_megabytes(*arguments):
    """Measure a command through a small parent, since a child's peak is never less than its parent's size."""
    code = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True)\n"
    code += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    kibibytes = subprocess.check_output([sys.executable, "-c", code, *WORDKIN, *map(str, arguments)])
    return int(kibibytes.split()[-1]) * 1024 / 1e6


def groups(classes):
    return {
        frozenset(word for word in classes if classes[word] == number) for number in set(classes.values())
    }


def scaled(counts, factor):
    return replace(counts, bigrams=Bigrams(counts.bigrams.pairs, counts.bigrams.counts * factor))


def named_bigrams(counts):
    """Counts in the form that the oracles use."""
    names = [*counts.words, " ", "\n"]
    rows = zip(counts.bigrams.left, counts.bigrams.right, counts.bigrams.counts.tolist(), strict=True)
    return Counter({(names[left], names[right]): count for left, right, count in rows})


def planted_text(classes, words_per_class, sentences, seed=0):
    """A Markov chain over classes, where a class may follow itself. Word "3_1" is in class 3."""
    rng = random.Random(seed)
    followers = [rng.sample(range(classes), min(classes, 3)) for _ in range(classes)]
    zipf = [1 / rank for rank in range(1, words_per_class + 1)]
    text = []
    for _ in range(sentences):
        state, sentence = rng.randrange(classes), []
        for word in rng.choices(range(words_per_class), zipf, k=10):
            sentence.append(f"{state}_{word}")
            (state,) = rng.choices(followers[state], [5, 3, 1][:classes])
        text.append(sentence)
    return text


def write_text(path, sentences):
    path.write_text("".join(f"{' '.join(sentence)}\n" for sentence in sentences), encoding="utf-8")
    return path
