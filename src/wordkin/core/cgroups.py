"""The limits on memory and processor time that a container or a batch system sets through Linux's cgroups.

Both versions are read. Groups nest, and the limits of every enclosing group apply.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path

_PROCESS = Path("/proc/self")


def memory_limit() -> int | None:
    """Return the bytes that this process may use, or None if no group sets a limit."""
    limits = []
    for group in _groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limits, default=None)


def cpu_limit() -> int | None:
    """Return the cores' worth of time that this process may use, rounded up, or None if there is no quota."""
    limits = []
    for group in _groups("cpu"):
        match _numbers(group / "cpu.max") or (
            _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        ):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits, default=None)


def _groups(controller: str) -> Iterator[Path]:
    """Find the folders of this process's group, and of the groups around it that it can see."""
    own_groups = {}
    for line in _lines(_PROCESS / "cgroup"):
        _, controllers, group = line.split(":", 2)
        if not controllers:
            own_groups["cgroup2"] = Path(group)
        elif controller in controllers.split(","):
            own_groups["cgroup"] = Path(group)
    for line in _lines(_PROCESS / "mountinfo"):
        _, _, _, root, mount_point, *_, file_system, _, options = line.split(" ")
        if file_system in own_groups and (file_system == "cgroup2" or controller in options.split(",")):
            # A container's mount shows only the groups from `root` down.
            for enclosing in own_groups[file_system], *own_groups[file_system].parents:
                if enclosing.is_relative_to(_unescaped(root)):
                    yield Path(_unescaped(mount_point), enclosing.relative_to(_unescaped(root)))


def _unescaped(path: str) -> str:
    """Undo the octal escapes of mountinfo. systemd's names for groups often hold a backslash."""
    return path.replace("\\040", " ").replace("\\134", "\\")


def _numbers(path: Path) -> list[int]:
    """Read the numbers in a file, leaving out "max" and -1, which mean that there is no limit."""
    return [int(word) for line in _lines(path) for word in line.split() if word.isdecimal()]


def _lines(path: Path) -> list[str]:
    """Read a file, or nothing if it is missing: each version has files of its own, and macOS has none."""
    try:
        return list(map(os.fsdecode, path.read_bytes().splitlines()))
    except OSError:
        return []
