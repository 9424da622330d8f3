"""A search that is stopped anywhere goes on to the same classes."""

import itertools
import shutil
import subprocess
import time

import pytest
from helpers import BASE, BASE_GROUPS, ROOT, WORDKIN, fail, groups, planted_text, succeed, write_text

import wordkin
from wordkin.clustering import brown, checkpoints

COUNTS = wordkin.count(planted_text(12, 20, 150))


class KilledError(Exception):
    pass


def stop_after(reports):
    numbers = itertools.count()

    def progress(report):
        if report.task == "Clustering" and next(numbers) == reports:
            raise KilledError

    return progress


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"spelling": True},
        {"method": "bidirectional"},
        {"method": "brown"},
        {"init": {word: len(word) for word in COUNTS.words[::2]}},
    ],
    ids=["exchange", "spelling", "bidirectional", "brown", "init"],
)
def test_every_stop_leads_to_the_same_classes(tmp_path, monkeypatch, options):
    monkeypatch.setattr(checkpoints, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_WORK_PER_SAVE", 0)
    monkeypatch.setattr(brown, "_WORK_PER_CALL", 200)
    options = options | {"effort": "fast", "seed": 3}
    expected = wordkin.cluster(COUNTS, 20, **options)
    for stops in range(200):
        try:  # No step makes as many as 25 reports, so each run gets further.
            found = wordkin.cluster(
                COUNTS, 20, checkpoint=tmp_path / "saved", progress=stop_after(25), **options
            )
            break
        except KilledError:
            assert stops < 199
    assert stops > 3
    assert (found, found.model_perplexity) == (expected, expected.model_perplexity)
    assert (
        wordkin.cluster(COUNTS, 20, checkpoint=tmp_path / "saved", progress=stop_after(0), **options)
        == expected
    )


def test_a_real_kill(tmp_path):
    text, saved = write_text(tmp_path / "text", planted_text(12, 40, 500)), tmp_path / "saved"
    arguments = ["cluster", str(text), "-c", "20", "--effort", "best"]
    expected = succeed(*arguments).stdout
    with subprocess.Popen(
        [*WORDKIN, *arguments, "--checkpoint", saved, "-q"], stdout=subprocess.PIPE
    ) as process:
        while not saved.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
        assert process.stdout.read() == b""
    resumed = succeed(*arguments, "--checkpoint", saved, "--threads", 1)
    assert "Going on from" in resumed.stderr
    assert resumed.stdout == expected


def test_other_files_and_jobs_are_left_alone(tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    assert "not a checkpoint" in fail("cluster", BASE, "--checkpoint", notes)
    assert notes.read_text() == "mine"
    wordkin.count(BASE).save(tmp_path / "counts")
    assert "its kind is 'counts'" in fail("cluster", BASE, "--checkpoint", tmp_path / "counts")
    assert "two outputs" in fail("cluster", BASE, "--checkpoint", tmp_path / "out", "-o", tmp_path / "out")
    assert "takes no --checkpoint" in fail(
        "cluster", BASE, "--checkpoint", tmp_path / "out", "--method", "gmm"
    )
    wordkin.cluster(BASE, 4, checkpoint=(saved := tmp_path / "saved"))
    for text, classes, seed in (BASE, 3, 0), (BASE, 4, 1), (COUNTS, 4, 0):
        with pytest.raises(wordkin.InputError, match="another text, or other options"):
            wordkin.cluster(text, classes, seed=seed, checkpoint=saved)
    saved.write_bytes(saved.read_bytes()[:-1] + b"\x07")
    assert "damaged" in fail("cluster", BASE, "-c", 4, "--checkpoint", saved)


@pytest.mark.parametrize("method", ["exchange", "brown"])
def test_the_same_words_in_another_order_are_another_text(tmp_path, method):
    sentences, options = planted_text(12, 20, 150), {"method": method, "checkpoint": tmp_path / "saved"}
    wordkin.cluster(sentences, 12, **options)
    with pytest.raises(wordkin.InputError, match="another text"):
        wordkin.cluster([sentence[::-1] for sentence in sentences], 12, **options)


@pytest.mark.parametrize(("method", "counter"), [("exchange", b"steps"), ("brown", b"admitted")])
def test_a_changed_header_is_noticed(tmp_path, method, counter):
    wordkin.cluster(BASE, 4, method=method, checkpoint=(saved := tmp_path / "saved"))
    version_1 = ROOT / "tests" / "data" / "formats" / f"{method}-v1.checkpoint"
    for original, fault in (saved, "its checksum does not match"), (version_1, "its header has changed"):
        content = bytearray(original.read_bytes())
        content[content.index(b",", content.index(counter)) - 1] ^= 1
        saved.write_bytes(content)
        with pytest.raises(wordkin.InputError, match=f"damaged: {fault}"):
            wordkin.cluster(BASE, 4, method=method, checkpoint=saved)


@pytest.mark.parametrize("method", ["exchange", "brown"])
@pytest.mark.parametrize("version", [1, 2])
def test_each_version_goes_on(tmp_path, method, version):
    saved = shutil.copy(ROOT / "tests" / "data" / "formats" / f"{method}-v{version}.checkpoint", tmp_path)
    resumed = succeed(
        "cluster", BASE, "-c", 4, "--method", method, "--checkpoint", saved, "-o", tmp_path / "out"
    )
    assert "Going on from" in resumed.stderr
    assert groups(wordkin.read_classes(tmp_path / "out")) == BASE_GROUPS
