"""Every byte of a stored file is under its checksum."""

import gzip

import numpy as np
import pytest
import safetensors.numpy
from helpers import BASE, fail, succeed
from sealing import checksum, contents

import wordkin
from wordkin.core.archive import Format, read_archive, read_model_file, write_archive
from wordkin.core.checksums import BLOCK_BYTES, is_intact, with_checksum
from wordkin.core.reading import open_source

FORMAT = Format("test", 2)


@pytest.fixture
def counts(tmp_path):
    wordkin.count(BASE).save(tmp_path / "counts")
    return tmp_path / "counts"


@pytest.mark.parametrize("length", [1, BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1, 2 * BLOCK_BYTES])
@pytest.mark.parametrize("piece", [1_000_003, BLOCK_BYTES, 3 * BLOCK_BYTES])
def test_the_checksum_is_as_documented_however_the_file_is_cut(length, piece):
    content = np.random.default_rng(0).bytes(length)
    written = b"".join(with_checksum(content[start : start + piece] for start in range(0, length, piece)))
    assert written == content + checksum(content)
    assert is_intact(memoryview(written))
    assert is_intact(memoryview(written), keep_pages=False)


def test_the_file_is_safetensors_with_the_checksum_last(counts):
    assert safetensors.numpy.load_file(counts)["__checksum__"].tobytes() == checksum(counts.read_bytes()[:-8])


def test_a_pipe_and_a_compressed_file_hold_the_same_bytes(counts, tmp_path):
    wordkin.count(BASE).save(tmp_path / "counts.gz")
    assert gzip.decompress((tmp_path / "counts.gz").read_bytes()) == counts.read_bytes()
    assert succeed("count", BASE, "-o", "-").stdout == counts.read_bytes()


def test_every_flipped_bit_is_refused(tmp_path):
    path = tmp_path / "model"
    wordkin.train_classifier(["a", "b"], ["X", "Y"], model="nb", ngrams=1).save(path)
    content = path.read_bytes()
    with path.open("r+b", buffering=0) as file:
        for place, byte in enumerate(content):
            for damaged in *(byte ^ 1 << bit for bit in range(8)), byte:
                file.seek(place)
                file.write(bytes([damaged]))
                if damaged != byte:
                    # Damage to the first nine bytes leaves nothing to show what kind of file it was.
                    with pytest.raises(wordkin.InputError, match="damaged" if place >= 9 else None):
                        wordkin.load(path)
    assert wordkin.load(path).labels == ("X", "Y")


@pytest.mark.parametrize("version", [b"1", b"3"])
def test_a_changed_version_is_damage(counts, version):
    counts.write_bytes(counts.read_bytes().replace(rb"version\": 2", rb"version\": " + version))
    assert fail("cluster", counts) == (
        f"wordkin: {counts}: the file is damaged: its checksum does not match, "
        "so it was changed or cut short. Copy or make it again."
    )


def test_version_2_needs_its_checksum(counts, tmp_path):
    metadata = {"wordkin": '{"kind": "counts", "version": 2, "settings": {}}'}
    safetensors.numpy.save_file(contents(counts)[0], tmp_path / "bare", metadata)
    with pytest.raises(wordkin.InputError, match="its checksum is missing"):
        wordkin.load(tmp_path / "bare")


def test_damage_is_found_through_a_pipe_and_compression(counts, tmp_path):
    damaged = counts.read_bytes().replace(b"cat", b"cot")
    assert "checksum does not match" in fail("cluster", "-", stdin=damaged)
    (tmp_path / "counts.gz").write_bytes(gzip.compress(damaged))
    with pytest.raises(wordkin.InputError, match="checksum does not match"):
        wordkin.load(tmp_path / "counts.gz")


def test_every_block_of_a_large_file_counts_and_so_does_their_order(tmp_path):
    numbers = np.arange(BLOCK_BYTES, dtype=np.uint32)
    write_archive(path := tmp_path / "large", FORMAT, {}, {"numbers": numbers})
    assert np.array_equal(read_model_file(path, FORMAT).arrays["numbers"], numbers)
    content = path.read_bytes()
    a, b, c, d, e = (content[start : start + BLOCK_BYTES] for start in range(0, len(content), BLOCK_BYTES))
    zeroed = (
        content[: end - 16] + bytes(4) + content[end - 12 :]
        for end in [*range(BLOCK_BYTES, len(content), BLOCK_BYTES), len(content)]
    )
    for damaged in *zeroed, a + c + b + d + e, content + b"\n":
        path.write_bytes(damaged)
        with pytest.raises(wordkin.InputError, match="checksum does not match"):
            read_model_file(path, FORMAT)


def test_a_job_need_not_verify_a_file_twice(counts):
    counts.write_bytes(counts.read_bytes().replace(b"cat", b"cot"))
    with open_source(counts) as source:
        assert "cot" in read_archive(source, verify=False).words("words")
