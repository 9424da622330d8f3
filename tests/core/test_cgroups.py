"""A container's limits set the default budget and threads. The kernel's files are mocked."""

import os

import pytest
from helpers import BASE

import wordkin
from wordkin.core import cgroups, memory, threads

V2 = "30 25 0:26 {root} {folder} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = (
    "31 25 0:27 {root} {folder}/cpuset rw - cgroup cgroup rw,cpuset\n"
    "32 25 0:28 {root} {folder}/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
    "33 25 0:29 {root} {folder}/memory rw shared:9 master:2 - cgroup cgroup rw,memory\n"
    "34 25 0:30 / {folder}/unified rw - cgroup2 cgroup2 rw\n"
)
V1_UNLIMITED = 9223372036854771712


@pytest.fixture
def container(tmp_path, monkeypatch):
    def make(mounts, group, files, root="/"):
        folder = tmp_path / "control groups"
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f"{content}\n")
        mounts_here = mounts.format(root=root, folder=str(folder).replace(" ", r"\040"))
        (tmp_path / "mountinfo").write_text(f"20 1 0:5 / /tmp rw - tmpfs  rw\n{mounts_here}")
        in_v1 = f"4:memory:{group}\n3:cpu,cpuacct:{group}\n2:cpuset:/other\n0::/\n"
        (tmp_path / "cgroup").write_text(in_v1 if mounts == V1 else f"0::{group}\n")

    monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)
    monkeypatch.setattr(threads, "_cpu_quota", cgroups.cpu_limit)
    return make


@pytest.mark.parametrize(
    ("mounts", "root", "group", "files", "expected"),
    [
        (V2, "/", "/", {"memory.max": 500}, 500),
        (V2, "/", "/", {"memory.max": "max"}, None),
        (V2, "/", "/a/b", {"a/memory.max": 700, "a/b/memory.max": "max", "c/memory.max": 1}, 700),
        (V2, "/", "/a/b:c", {"a/memory.max": 700, "a/b:c/memory.max": 600}, 600),
        (V2, r"/a\134x2db", r"/a\x2db", {"memory.max": 500}, 500),
        (V1, "/docker/1", "/docker/1", {"memory/memory.limit_in_bytes": 400}, 400),
        (V1, "/docker/1", "/docker/1/job", {"memory/job/memory.limit_in_bytes": 300}, 300),
        (V1, "/docker/2", "/docker/1", {"memory/memory.limit_in_bytes": 400}, None),
        (
            V1,
            "/",
            "/job/step",
            {"memory/job/memory.limit_in_bytes": 200, "memory/job/step/memory.limit_in_bytes": V1_UNLIMITED},
            200,
        ),
    ],
)
def test_the_least_limit_of_the_enclosing_groups(container, mounts, root, group, files, expected):
    container(mounts, group, files, root)
    assert cgroups.memory_limit() == expected


@pytest.mark.usefixtures("container")
def test_a_system_without_cgroups():
    assert (cgroups.memory_limit(), cgroups.cpu_limit()) == (None, None)


def test_the_limit_is_the_default_budget(container):
    container(V2, "/", {"memory.max": 500_000_000})
    assert memory.Budget().free == memory.Budget("500M").free
    assert memory.Budget("2G").free == memory.Budget().free + 1_500_000_000
    with pytest.raises(wordkin.InputError, match="6,550 MB of memory, but the container's limit is 500 MB"):
        wordkin.cluster(BASE, 20_000)


def test_a_limit_above_the_machine_is_none(container, monkeypatch):
    container(V1, "/", {"memory/memory.limit_in_bytes": V1_UNLIMITED})
    monkeypatch.setattr(memory, "_machine_bytes", lambda: 10**9)
    with pytest.raises(wordkin.InputError, match=r"but there is 1,000 MB\. Use a larger machine"):
        wordkin.cluster(BASE, 20_000)


@pytest.mark.parametrize(
    ("mounts", "files", "expected"),
    [
        (V2, {"a/cpu.max": "max 100000"}, 64),
        (V2, {"a/cpu.max": "250000 100000"}, 3),
        (V2, {"a/cpu.max": "800000 100000", "cpu.max": "10000 100000"}, 1),
        (V2, {"a/cpu.max": "9900000 100000"}, 64),
        (V1, {"cpu,cpuacct/a/cpu.cfs_quota_us": -1, "cpu,cpuacct/a/cpu.cfs_period_us": 100_000}, 64),
        (V1, {"cpu,cpuacct/a/cpu.cfs_quota_us": 100_000, "cpu,cpuacct/a/cpu.cfs_period_us": 50_000}, 2),
    ],
)
def test_the_quota_sets_the_default_threads(container, monkeypatch, mounts, files, expected):
    container(mounts, "/a", files)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    with threads.Workers() as workers:
        assert workers.threads == expected
