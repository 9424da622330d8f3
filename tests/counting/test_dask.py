"""--scheduler, on a real cluster of separate processes."""

import gzip
import logging
import os
import signal
import socket
import sys
from functools import cache

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from helpers import BASE, MESSY, ROOT, fail, named_bigrams, planted_text, succeed, write_text
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.cli.app import run
from wordkin.counting import dask_client, ranges, remote

# Dask leaves the sockets of a killed worker to the garbage collector.
pytestmark = pytest.mark.filterwarnings(
    "ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning"
)


LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
CLUSTERING = {"classes": 15, "effort": "fast", "min_count": 2}


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(n_workers=2, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    return write_text(tmp_path_factory.mktemp("text") / "text", planted_text(15, 60, 1500))


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(ranges, "_LEAST_RANGE_BYTES", 1)
    monkeypatch.setattr("wordkin.clustering.exchange.sweeps._SMALLEST_TASK", 100)
    # Each block of a sweep is a round trip to the workers, and those take nearly all of the time.
    monkeypatch.setattr("wordkin.clustering.exchange.sweeps.FEWEST_BLOCKS", 2)
    monkeypatch.setattr(remote, "_FAN_IN", 2)
    monkeypatch.setattr(remote, "_BIGRAMS_PER_SLICE", 500)


@pytest.fixture(scope="module")
def classes_on_dask(client, text):
    """Give a function that clusters the text on Dask, once for each value of `spelling`."""
    return cache(lambda spelling: wordkin.cluster(text, **CLUSTERING, spelling=spelling, scheduler=client))


def assert_same(found, expected):
    assert (found.words, found.summary) == (expected.words, expected.summary)
    assert named_bigrams(found) == named_bigrams(expected)


@given(st.text("ab \n\ré", max_size=30), st.integers(1, 12))
def test_ranges_hold_each_line_once(tmp_path_factory, content, wanted):
    (path := tmp_path_factory.getbasetemp() / "ranges").write_bytes(content.encode())
    pieces = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranges, "_LEAST_RANGE_BYTES", 1)
        for each in ranges.ranges_of(path, "utf-8", wanted):
            with each.opened("utf-8") as source:
                pieces.append(source.stream.read())
    assert [line for piece in pieces for line in piece.splitlines(True)] == content.encode().splitlines(True)


def test_a_range_within_a_line_does_not_read_to_its_end(tmp_path):
    (path := tmp_path / "text").write_bytes(b"a " * 500_000)
    with path.open("rb") as file:
        assert 20 <= ranges._line_start(file, 10, limit=20) < 100_000
    sizes = []
    for each in ranges.ranges_of(path, "utf-8", 3):
        with each.opened("utf-8") as source:
            sizes.append(len(source.stream.read()))
    assert sizes == [1_000_000, 0, 0]


@pytest.mark.parametrize("options", [{}, {"min_count": 4}, {"tokenize": True, "lowercase": True}])
def test_the_same_counts(client, text, tmp_path, options):
    (tmp_path / "packed.gz").write_bytes(gzip.compress(b"The end. The The end.\n"))
    (tmp_path / "empty").touch()
    wordkin.count(BASE).save(tmp_path / "saved")
    files = [
        text,
        MESSY / "bom.txt",
        MESSY / "cr_only.txt",
        *(tmp_path / n for n in ("packed.gz", "empty", "saved")),
    ]
    assert_same(wordkin.count(files, scheduler=client, **options), wordkin.count(files, **options))


def test_saved_counts_and_other_encodings(client, text, tmp_path):
    wordkin.count(text, min_count=2).save(saved := tmp_path / "saved")
    assert_same(wordkin.count(saved, min_count=5, scheduler=client), wordkin.count(text, min_count=5))
    wide = {"text": MESSY / "utf16.txt", "encoding": "utf-16"}
    assert_same(wordkin.count(**wide, scheduler=client), wordkin.count(**wide))


def test_saved_counts_keep_their_own_settings(client, tmp_path):
    wordkin.count([["The", "end."]], lowercase=True).save(saved := tmp_path / "saved")
    assert_same(wordkin.count(saved, tokenize=True, scheduler=client), wordkin.count(saved, tokenize=True))


def test_arguments_that_a_local_run_takes(client, tmp_path):
    for files in MESSY.glob("base.txt"), tmp_path / "saved":
        found = wordkin.count(files, min_count=np.int64(2), scheduler=client)
        found.save(tmp_path / "saved")
        assert_same(found, wordkin.count(BASE, min_count=2))
    with pytest.raises(wordkin.InputError, match="Is a directory"):
        wordkin.count(tmp_path, scheduler=client)


@pytest.mark.parametrize("spelling", [False, True])
def test_classes_are_as_good_as_local_ones(classes_on_dask, text, spelling):
    found, local = classes_on_dask(spelling=spelling), wordkin.cluster(text, **CLUSTERING, spelling=spelling)
    assert (found.text, len(found.members)) == (local.text, 15)
    assert found.perplexity == pytest.approx(local.perplexity, rel=0.01)
    exact = wordkin.score_classes(found, text, min_count=2).perplexity
    assert found.model_perplexity == pytest.approx(exact, rel=1e-9)


def test_a_killed_worker_costs_only_time(client, text, classes_on_dask):
    expected, victims = classes_on_dask(spelling=False), {}

    def kill_in_each_task(report):
        if report.task not in victims and (report.fraction or 0) > 0.3:
            client.wait_for_workers(2)
            holdings, processes = client.has_what(), client.run(os.getpid)
            victims[report.task] = processes[max(processes, key=lambda worker: len(holdings[worker]))]
            os.kill(victims[report.task], signal.SIGKILL)

    assert wordkin.cluster(text, **CLUSTERING, scheduler=client, progress=kill_in_each_task) == expected
    assert set(victims) == {"Counting", "Clustering"}
    client.wait_for_workers(2)


def test_the_commands(client, tmp_path, caplog):
    on_cluster = "--scheduler", client.scheduler.address
    assert succeed("count", BASE, "-o", "-", *on_cluster).stdout == succeed("count", BASE, "-o", "-").stdout
    # These two run in this process, to have its few blocks.
    caplog.set_level(logging.INFO, "wordkin")  # A command sets the level, and this puts it back afterwards.
    arguments = "cluster", str(BASE), "-c", "4", "--effort", "fast", "--format", "paths", "-o"
    assert run([*arguments, f"{tmp_path}/found", *on_cluster, "--checkpoint", f"{tmp_path}/saved"]) == 0
    assert run([*arguments, f"{tmp_path}/local"]) == 0
    assert (tmp_path / "found").read_bytes() == (tmp_path / "local").read_bytes()
    assert "--scheduler needs files that the workers can read, and not a pipe" in fail(
        "cluster", "-", *on_cluster
    )
    assert "takes no --scheduler" in fail("cluster", BASE, "--method", "brown", *on_cluster)
    assert "no word reaches --min-count" in fail("cluster", BASE, "--min-count", 999, *on_cluster)


def test_errors_name_the_line_in_the_whole_file(client, tmp_path):
    (path := tmp_path / "text").write_bytes(b"a b\n" * 99 + b"caf\xe9\n")
    with pytest.raises(wordkin.InputError, match=r"text:100: this is not valid utf-8"):
        wordkin.count(path, scheduler=client)


def test_no_scheduler_at_the_address(monkeypatch):
    monkeypatch.setattr(dask_client, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(wordkin.InputError, match="cannot reach a scheduler"):
            wordkin.count(BASE, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_other_addresses_of_the_cluster(client, monkeypatch):
    monkeypatch.setattr(dask_client, "_SECONDS_TO_CONNECT", 2)
    for address, cause in [
        (f"127.0.0.1:{client.cluster.scheduler.http_server.port}", "none answers there"),
        (min(client.nthreads()), "this is a worker"),
        (client.scheduler.address.replace("tcp", "tls"), "TLS"),
    ]:
        with pytest.raises(wordkin.InputError, match=f"cannot reach a scheduler: {cause}"):
            wordkin.count(BASE, scheduler=address)


@pytest.mark.parametrize(("lost", "message"), [("workers", "has no workers"), ("scheduler", "has stopped")])
def test_a_cluster_that_goes_away_ends_the_run(text, monkeypatch, lost, message):
    monkeypatch.setattr(dask_client, "_SECONDS_TO_CONNECT", 2)
    monkeypatch.setattr(dask_client, "_SECONDS_FOR_WORKERS", 0.5)
    monkeypatch.setattr(dask_client, "_SECONDS_BETWEEN_CHECKS", 0.1)
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "2s"})  # For closing what is left.
    with impatient, LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as cluster:

        def stop(report):
            if report.task == "Clustering":
                cluster.sync(cluster.workers[0].close)
                if lost == "scheduler":
                    cluster.sync(cluster.scheduler.close)

        with pytest.raises(wordkin.InputError, match=message):
            wordkin.cluster(text, 15, scheduler=cluster.scheduler_address, progress=stop)


def test_without_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(wordkin.InputError, match=r"^`scheduler` needs Dask"):
        wordkin.count(BASE, scheduler="tcp://127.0.0.1:0")


def test_only_the_start_of_a_file_tells_its_kind(client, file):
    prose, records = "the cat naps here\n" * 2000, '{"text": "the cat"}\n' * 2000
    assert_same(wordkin.count(path := file(prose + records), scheduler=client), wordkin.count(path))
    with pytest.raises(wordkin.InputError, match=r"JSON.*`as_is=True`"):
        wordkin.count(path := file(records + prose), scheduler=client)
    assert_same(wordkin.count(path, as_is=True, scheduler=client), wordkin.count(path, as_is=True))


@pytest.mark.parametrize("line_is_sentence", [False, True])
def test_a_tokenizer_splits_as_it_does_on_one_machine(client, file, tmp_path, line_is_sentence):
    raw = file("我们喜欢猫。他们\n看见狗。\n" * 20)
    options = {
        "tokenizer": ROOT / "tests/data/formats/counts-v3.counts",
        "line_is_sentence": line_is_sentence,
    }
    wordkin.count(raw, **options).save(here := tmp_path / "here")
    for text, own in (raw, options), (here, {}):
        wordkin.count(text, scheduler=client, **own).save(tmp_path / "there")
        assert (tmp_path / "there").read_bytes() == here.read_bytes()
