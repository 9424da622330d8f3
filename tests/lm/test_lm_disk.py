"""Training on disk gives the file that training in memory does, within a limit on memory."""

import os
import re
import resource
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import accumulate

import numpy as np
import pytest
from helpers import BASE, WORDKIN, fail, peak_megabytes, planted_text, small_texts, succeed, write_text
from hypothesis import given, settings
from hypothesis import strategies as st
from lm_oracles import END, UNKNOWN, KneserNey, word_scores

import wordkin
from wordkin.core.memory import Budget
from wordkin.core.paging import is_mapped
from wordkin.core.threads import Workers
from wordkin.lm import corpus, heldout, memory_estimates
from wordkin.lm.partitions import DiskJob, Partitions

thresholds = st.lists(st.sampled_from([0, 0, 0, 1]), max_size=5).map(lambda rises: [0, *accumulate(rises)])
class_maps = st.fixed_dictionaries(
    {"a": st.integers(0, 2)}, optional=dict.fromkeys("bcdey", st.integers(0, 2))
)
mixtures = st.fixed_dictionaries(
    {"classes": class_maps, "form": st.sampled_from(["two-sided", "predictive", "conditional"])},
    optional={"words": st.booleans(), "dev": small_texts, "vocab": st.just(["a", "b", "c", "x"])},
)


@contextmanager
def on_disk(block):
    """Send the text and the models to disk, to be worked on in blocks of so many tokens."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory_estimates, "_COUNTING_BYTES_PER_TOKEN", 10**18)
        patch.setattr(memory_estimates, "_SHARE_FOR_TEXT", 0)
        patch.setattr(memory_estimates, "_LEAST_BLOCK", block)
        patch.setattr(memory_estimates, "_BEST_BLOCK", block)
        patch.setattr(corpus, "SYMBOLS_PER_BLOCK", block)
        patch.setattr(heldout, "SYMBOLS_PER_BLOCK", block)
        yield


def assert_same_on_disk(folder, block, *arguments, **options):
    in_memory = wordkin.train_lm(*arguments, **options)
    in_memory.save(folder / "expected")
    with on_disk(block):
        model = wordkin.train_lm(*arguments, **options)
    assert all(is_mapped(each.ngrams.log_probs) for each in model._mixture.components)
    model.save(folder / "found")
    assert (folder / "found").read_bytes() == (folder / "expected").read_bytes()
    assert model.training == in_memory.training


@settings(max_examples=25)
@given(small_texts, thresholds, st.integers(8, 60))
def test_word_models_follow_the_definition(text, prune, block):
    oracle = KneserNey(text, {END, UNKNOWN}.union(*text), prune)
    with on_disk(block):
        model = wordkin.train_lm(text, len(prune), prune=prune, threads=1)
    lines = [*text[:3], text[0][::-1]]
    for line, scores in zip(lines, model.predict_words(lines), strict=True):
        assert scores.log10 == pytest.approx(word_scores(oracle.probability, line), abs=1e-5)


@settings(max_examples=40)
@given(small_texts, thresholds, mixtures | st.just({}), st.integers(8, 60))
def test_small_models_have_the_same_bytes(tmp_path_factory, text, prune, options, block):
    folder, text = tmp_path_factory.mktemp("models"), [*text, ["a"]]
    assert_same_on_disk(folder, block, text, len(prune), prune=prune, as_is=True, threads=1, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"threads": 1},
        {"threads": 3, "prune": [0, 1, 2], "min_count": 20},
        {"sizes": [3, 6], "form": "conditional"},
        {"classes": {f"{c}_{w}": c for c in range(6) for w in range(40)}, "form": "predictive"},
    ],
)
def test_larger_models_have_the_same_bytes(tmp_path, options):
    text = planted_text(6, 40, 700)
    assert_same_on_disk(tmp_path, 500, text + text[-200:], 4, **options)


@given(
    st.lists(st.lists(st.integers(0, 2**20 - 1), max_size=9), min_size=1, max_size=4),
    st.lists(st.integers(0, 2**20), max_size=5),
)
def test_partitions_group_rows_and_answer_them_in_order(runs, cuts):
    edges, offsets = [0, *sorted(cuts), 2**20], np.arange(len(cuts) + 1, dtype=np.uint32)
    with Workers(1) as workers:
        job = DiskJob(4, workers, print)
        partitions = Partitions(lambda run: [np.array(runs[run], np.uint32)], len(runs), edges, job)
    for number in range(len(cuts) + 1):
        expected = [[key] for run in runs for key in run if edges[number] <= key < edges[number + 1]]
        assert partitions.rows(number).tolist() == expected
        partitions.answer(number, (rows[:, 0] * 10 for rows in partitions.batches(number)))
    for number, run in enumerate(runs):
        expected = [key * 10 + sum(cut <= key for cut in cuts) for key in run]
        assert partitions.answers(number, offsets).tolist() == expected


@pytest.fixture(scope="module")
def long_text(tmp_path_factory):
    """Three million random words, all four bytes long, so that the array's memory is the text."""
    path = tmp_path_factory.mktemp("long") / "text"
    words = np.array([f"{number:04x} " for number in range(20_000)] + ["    \n"] * 1000, "S")
    np.random.default_rng(0).choice(words, 3_000_000).tofile(path)
    # A compiler is a process of its own, which is not to count in a peak.
    succeed("lm", "train", BASE, "-o", path.with_name("model.arpa"))
    with on_disk(20):
        wordkin.train_lm(BASE, dev=[["the", "cat"]]).save(path.with_name("model"))
    return path


@pytest.mark.parametrize("name", ["model", "model.arpa"])
def test_the_limit_is_kept(long_text, tmp_path, name):
    dev = write_text(tmp_path / "dev", map(str.split, long_text.read_text()[:100_000].splitlines()))
    command = "lm", "train", long_text, "--dev", dev, "--threads", 2, "--quiet", "-o"
    free, limited = tmp_path / name, tmp_path / f"limited-{name}"
    assert peak_megabytes(*command, free) > 280
    assert peak_megabytes(*command, limited, "--memory", "280M") < 280
    assert subprocess.run(["cmp", free, limited], check=False).returncode == 0


def test_the_limit_of_a_container_is_the_default(monkeypatch):
    monkeypatch.setattr("wordkin.core.memory.memory_limit", lambda: 190_000_000)
    text = planted_text(6, 40, 25_000)
    assert is_mapped(wordkin.train_lm(text, 8, threads=1)._mixture.components[0].ngrams.log_probs)
    assert not is_mapped(wordkin.train_lm(text[:100], 8)._mixture.components[0].ngrams.log_probs)


@pytest.mark.parametrize("form", ["two-sided", "predictive"])
def test_the_least_limit_for_training_in_memory_is_kept(long_text, tmp_path, form):
    """In random text nearly every n-gram is new, which is the worst case."""
    (text := tmp_path / "text").write_bytes(long_text.read_bytes()[:2_500_000].replace(b"\n", b" ") + b"\n")
    (classes := tmp_path / "classes").write_text("".join(f"{n:04x}\t{n % 2000}\n" for n in range(20_000)))
    limit = next(
        limit
        for limit in range(200, 2000, 5)
        if memory_estimates.fits_in_memory(Budget(f"{limit}M"), 480_000, [(24, form == "two-sided")])
    )
    command = "lm", "train", text, "--order", 24, "--classes", classes, "--no-words", "--form", form
    assert peak_megabytes(*command, "--as-is", "--threads", 2, "--quiet", "-o", tmp_path / "model") < limit


def test_many_cores_do_not_use_up_a_small_limit(long_text, monkeypatch):
    monkeypatch.setattr("wordkin.core.threads.usable_cores", lambda: 64)
    monkeypatch.setattr(memory_estimates, "usable_cores", lambda: 64)
    with pytest.raises(wordkin.InputError, match=r"on 64 threads.*lower `threads`"):
        wordkin.train_lm(long_text, 1, memory="300M", threads=64)
    assert wordkin.train_lm(long_text, 1, memory="300M").order == 1
    assert memory_estimates.default_threads(Budget("100G"), characters=False, has_tokenizer=False) == 64
    with pytest.raises(wordkin.InputError, match=r"on 1 thread.*Raise it, or split"):
        wordkin.train_lm(long_text, 1, memory="160M")


def test_a_long_vocabulary_is_refused_before_it_is_parsed(tmp_path):
    words = write_text(tmp_path / "words", ([f"w{n}"] for n in range(300_000)))
    with pytest.raises(wordkin.InputError, match="Reading the 300,000 lines of `vocab` needs"):
        wordkin.train_lm(BASE, vocab=words, memory="220M")


def test_only_the_unigrams_of_an_arpa_vocabulary_are_read(tmp_path):
    model, path = wordkin.train_lm(BASE, 3), tmp_path / "model.arpa"
    model.save(path)
    path.write_text(path.read_text().replace("\\2-grams:\n", "\\2-grams:\nnever read\n"))
    assert set(wordkin.train_lm([["the", "cat"]], vocab=path).vocabulary) == set(model.vocabulary)


def test_a_missing_temporary_folder_is_named(long_text, tmp_path):
    command = [*WORDKIN, "lm", "train", long_text, "-qo", tmp_path / "model", "--order=1", "--memory=280M"]
    environment = {**os.environ, "TMPDIR": str(tmp_path / "missing")}
    result = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    assert f"TMPDIR is {tmp_path / 'missing'}, but temporary files go to" in result.stderr


def test_no_temporary_folder_at_all(monkeypatch):
    def gettempdir():
        raise FileNotFoundError("No usable temporary directory found")

    wordkin.train_lm(BASE)  # Compiling may need a folder too.
    monkeypatch.setattr(tempfile, "gettempdir", gettempdir)
    with on_disk(20), pytest.raises(wordkin.OutputError, match="No folder can take temporary files"):
        wordkin.train_lm(BASE)


def test_refusals(long_text, tmp_path):
    command = "lm", "train", "-o", tmp_path / "model", "--threads", 2, "--memory"
    message = fail(*command, "50M", BASE)
    needed = re.search(r"Training needs (\d+) MB of memory, but --memory is 50 MB", message)[1]
    succeed(*command, f"{int(needed) + 1}M", BASE)
    assert "such as 500M" in fail(*command, "lots", BASE)
    assert "and no --induce or --sizes" in fail(*command, "280M", long_text, "--sizes", 3000)
    (tmp_path / "line").write_bytes(long_text.read_bytes().replace(b"\n", b" "))
    assert "split any very long lines" in fail(*command, "280M", tmp_path / "line")
    write_text(tmp_path / "words", ([f"w{n}", f"x{n}"] for n in range(300_000)))
    assert "distinct words needs" in fail(*command, "280M", tmp_path / "words")


def test_a_long_line_is_allowed_for_once_and_not_for_each_thread(tmp_path):
    (path := tmp_path / "line").write_text(f"{'a' * 24} {'b' * 24} " * 200_000)
    assert wordkin.train_lm(path, 1, threads=4, memory="400M", as_is=True).training.tokens == 400_000


def test_a_full_disk(long_text, tmp_path):
    (model := tmp_path / "model").write_text("old")
    message = fail(
        *("lm", "train", long_text, "-o", model, "--threads", 2, "--memory", "280M"),
        env={"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000_000, 20_000_000)),
    )
    assert f"{tmp_path}: cannot keep temporary files there" in message
    assert (list(tmp_path.iterdir()), model.read_text()) == ([model], "old")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_files(long_text, tmp_path, number):
    command = [*WORDKIN, "lm", "train", long_text, "-o", tmp_path / "model", "--threads=2", "--memory=280M"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        assert any("temporary files" in line for line in process.stderr)
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="there is no list of open files")  # noqa: PTH112
def test_the_files_go_with_the_model():
    def open_files():
        return len(os.listdir("/proc/self/fd"))  # noqa: PTH208

    with on_disk(20):
        wordkin.train_lm(BASE)
        before, model = open_files(), wordkin.train_lm(BASE)
    assert open_files() == before + 4
    del model
    assert open_files() <= before
