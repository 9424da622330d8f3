"""Every kind of model predicts over a Dask bag, as docs/scale.md shows."""

import os
import re
import subprocess
import sys
from collections import defaultdict

import dask.bag
import pytest
from distributed import Client, LocalCluster
from helpers import ROOT
from test_model_contract import KINDS, SENTENCES

import wordkin

# Dask leaves some sockets for the collector to close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning"
)

_copies_seen = []


def predict(items, model):
    """Give each result with its process and its copy of the model, which is kept so that no id is reused."""
    _copies_seen.append(model)
    return [(result, os.getpid(), id(model)) for result in model.predict(items)]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster) as client,
    ):
        client.amm.stop()
        yield client


@pytest.mark.parametrize("name", KINDS)
def test_a_model_is_sent_once_to_each_worker(client, name, tmp_path):
    KINDS[name].train(SENTENCES).save(tmp_path / "model")
    model, items = wordkin.load(tmp_path / "model"), list(map(KINDS[name].item, SENTENCES))
    expected, copies = list(model.predict(items)), defaultdict(set)
    sent = client.scatter(model, broadcast=True, hash=False)
    for size, worker in enumerate([*client.nthreads(), None], start=4):
        predictions = dask.bag.from_sequence(items, partition_size=size).map_partitions(predict, sent)
        found = client.compute(predictions, workers=worker).result()
        assert [result for result, _, _ in found] == expected
        for _, process, copy in found:
            copies[process].add(copy)
    assert [len(each) for each in copies.values()] == [1, 1]


@pytest.mark.usefixtures("among_example_files")
def test_the_manuals_program(tmp_path):
    section = (ROOT / "docs" / "scale.md").read_text().partition("## Predicting on Dask")[2]
    program = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]
    check = '    assert scores == list(model.predict("forecasts-test.txt"))\n'
    (tmp_path / "program.py").write_text(program + check)
    subprocess.run([sys.executable, tmp_path / "program.py"], check=True, capture_output=True)
