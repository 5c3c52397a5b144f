"""The cores and memory that this process really has, under containers and schedulers too."""

from functools import cache
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    """The cores that affinity masks and CPU quotas leave."""
    import loky

    return int(loky.cpu_count())


@cache
def total_memory() -> int:
    """The machine's memory in bytes, or a control group's limit if that is lower."""
    import psutil

    membership = Path("/proc/self/cgroup")
    limits = cgroup_memory_limits(membership.read_text(), _CGROUPS) if membership.exists() else []
    return min([int(psutil.virtual_memory().total), *limits])


def free_memory() -> int:
    """The bytes that this process and its workers can take now."""
    import psutil

    return min(total_memory(), int(psutil.virtual_memory().available))


def cgroup_memory_limits(membership: str, root: Path) -> list[int]:
    """The limits of this process's control groups and their ancestors, in either version."""
    files = []
    for line in membership.splitlines():
        _, controllers, group = line.split(":", 2)
        folders = [Path(group.lstrip("/")), *Path(group.lstrip("/")).parents]
        if not controllers:
            files += [root / folder / "memory.max" for folder in folders]
        elif "memory" in controllers.split(","):
            files += [root / "memory" / folder / "memory.limit_in_bytes" for folder in folders]
    texts = [file.read_text().strip() for file in files if file.exists()]
    return [int(text) for text in texts if text.isdecimal()]
