"""Whatever goes wrong, the user's files stay as they were."""

import gzip
import os
import resource
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from helpers import BASE, MESSY, ROOT, WORDKIN, fail, planted_text, succeed, write_text

import wordkin


@pytest.fixture
def old(tmp_path):
    """An earlier output in a folder with another file. Both must survive, and nothing may be added."""
    folder = tmp_path / "results"
    folder.mkdir()
    before = {"classes.tsv": "old\t0\n", "notes.txt": "mine"}
    for name, content in before.items():
        (folder / name).write_text(content)
    yield folder / "classes.tsv"
    assert {path.name: path.read_text() for path in folder.iterdir()} == before


def test_a_missing_corpus_is_noticed_before_any_is_read(old):
    assert "missing.txt: no such file" in fail("cluster", MESSY / "latin1.txt", "missing.txt", "-o", old)


def test_a_bad_destination_is_refused_before_the_text_is_read(old):
    assert "does not exist" in fail("cluster", "missing.txt", "-o", old.parent / "nowhere" / "classes")
    assert "names a folder" in fail("count", "missing.txt", "-o", old.parent)


def test_a_full_disk(old):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    succeed("cluster", BASE)
    assert "classes.tsv: cannot write it" in fail("cluster", BASE, "-o", old, preexec_fn=limit_file_size)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_full_device():
    assert "No space left" in fail("cluster", BASE, "-o", "/dev/full")
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run(
            [*WORDKIN, "cluster", BASE, "-q"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "standard output: cannot write it: No space left" in result.stderr


def test_an_input_is_never_the_output(old, tmp_path):
    (link := tmp_path / "link").symlink_to(old)
    for arguments in ["cluster", old], ["count", BASE, link], ["cluster", BASE, "--init", old]:
        assert "the output is also an input" in fail(*arguments, "-o", old)
    with old.open("rb") as file:
        result = subprocess.run(
            [*WORDKIN, "cluster", "-", "-o", old], stdin=file, capture_output=True, text=True
        )
    assert "the output is also an input" in result.stderr
    with old.open("ab") as file:
        assert (
            subprocess.run([*WORDKIN, "cluster", old], stdout=file, stderr=subprocess.DEVNULL).returncode == 1
        )


def test_the_demo_keeps_an_edited_text(tmp_path):
    (edited := tmp_path / "wordkin-demo.txt").write_text("mine")
    assert "Choose another folder" in fail("demo", tmp_path)
    assert edited.read_text() == "mine"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_search(old, tmp_path, stop):
    text = write_text(tmp_path / "text", planted_text(100, 300, 30_000))
    command = [*WORDKIN, "cluster", text, "-c", "2000", "--effort", "best", "-o", old]
    heed = partial(signal.signal, stop, signal.SIG_DFL)  # A shell's background jobs ignore SIGINT.
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        progress = next(line for line in process.stderr if line.startswith("Clustering"))
        process.send_signal(stop)
        assert process.stderr.read() == "wordkin: interrupted.\n"
    assert process.returncode == 130
    assert " left, perplexity " in progress


def test_an_interrupted_compilation(old, tmp_path):
    command, cold = [*WORDKIN, "cluster", BASE, "-o", old], {**os.environ, "WORDKIN_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=cold) as process:
        assert process.stderr.readline().startswith("Compiling")
        process.terminate()
        assert process.stderr.read() == "wordkin: interrupted.\n"
    assert process.returncode == 130


def test_an_interrupted_write(old, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    classes = wordkin.cluster(BASE, 4)
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        classes.save(old)


def test_a_signal_during_the_write(old):
    stall = "os.fsync = lambda _: (print(flush=True), time.sleep(300))"
    program = f"import os, time; {stall}; from wordkin.cli.main import main; main()"
    with subprocess.Popen(
        [sys.executable, "-c", program, "cluster", BASE, "-o", old], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        assert len(list(old.parent.glob(".*.tmp"))) == 1
        process.terminate()
    assert process.returncode == 130


def test_replacing_keeps_links_and_permissions(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(mode=0o600)
    link.symlink_to(private)
    (classes := wordkin.cluster(BASE, 4)).save(link)
    assert link.is_symlink()
    assert private.stat().st_mode & 0o777 == 0o600
    assert wordkin.read_classes(private) == classes


def test_compressed_output_has_the_same_bytes_each_time(tmp_path):
    for name in "plain", "first.gz", "second.gz":
        wordkin.cluster(BASE, 4).save(tmp_path / name)
    assert (tmp_path / "first.gz").read_bytes() == (tmp_path / "second.gz").read_bytes()
    assert gzip.decompress((tmp_path / "first.gz").read_bytes()) == (tmp_path / "plain").read_bytes()


def test_a_log_behind_dev_stdout_is_added_to(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("ab") as file:
        subprocess.run(
            [*WORDKIN, "cluster", BASE, "-c", "4", "-q", "-o", "/dev/stdout"], stdout=file, check=True
        )
    assert log.read_text().startswith("earlier\na\t0\n")


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [*WORDKIN, "cluster", BASE, "-q"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("lm", "animals.txt"),
        ("tag", "names.tsv"),
        ("parse", "trees.conllu"),
        ("annotate", "trees.conllu"),
        ("classify", "film-reviews.tsv"),
        ("align", "animals.bitext"),
    ],
)
def test_no_model_command_replaces_its_data_or_its_model(command, name, file, tmp_path):
    content = (ROOT / "docs" / "examples" / name).read_bytes()
    data, model = file(content, name), file(b"a model", "model")
    assert "also an input" in fail(command, "train", data, "-o", data)
    for output in data, model:
        assert "also an input" in fail(command, "predict", model, data, "-o", output)
    assert (data.read_bytes(), model.read_bytes()) == (content, b"a model")
