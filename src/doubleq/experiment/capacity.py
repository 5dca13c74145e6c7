"""Whether the training that is left fits in this machine's memory and on its disk."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config
from doubleq.experiment.costs import Cost, in_units, training_cost
from doubleq.experiment.stored import snapshots_in
from doubleq.records import RunFolder
from doubleq.settings import Run


def machine_memory(root: Path = Path("/")) -> int:
    """The bytes that this process and its children may use, within any container's or job's limit."""
    return min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *_cgroup_limits(root)])


def _cgroup_limits(root: Path) -> Iterator[int]:
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mount, name = root / "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            mount, name = root / "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        own = Path(group.lstrip("/"))
        for path in (mount / folder / name for folder in (own, *own.parents)):
            if os.access(path, os.R_OK) and (limit := path.read_text().strip()).isdigit():
                yield int(limit)


def free_disk(folder: Path) -> int:
    return shutil.disk_usage(next(filter(Path.exists, (folder, *folder.absolute().parents)))).free


def check_fits(runs: Mapping[Path, Run], user: Config, at_once: int = 1, *, cluster: bool = False) -> None:
    """Refuses the `runs`, given by folder, unless the unfinished ones fit when `at_once` of them train."""
    if user.check_capacity and (problem := shortfall(runs, user, at_once, cluster=cluster)):
        raise DoubleqError(f"{problem}; --config check_capacity=false starts anyway")


def shortfall(runs: Mapping[Path, Run], user: Config, at_once: int, *, cluster: bool = False) -> str | None:
    """What is lacking, with the figures. On a cluster the jobs do not use this machine's memory."""
    costs = costs_left(runs, user)
    if not costs:
        return None
    memory, largest = machine_memory(), max(costs, key=lambda folder: costs[folder].memory)
    if not cluster and costs[largest].memory > memory:
        return (
            f"{runs[largest]} needs about {in_units(costs[largest].memory)} of memory,"
            f" and this machine allows {in_units(memory)}"
        )
    lasting, passing = disk_needed(costs, at_once, None if cluster else memory)
    if lasting + passing > (free := free_disk(largest)):
        return (
            f"training {len(costs):,} run{'s' * (len(costs) > 1)} needs about {in_units(lasting)} of disk for"
            f" snapshots and records and {in_units(passing)} for checkpoints, and {in_units(free)} is free"
        )
    return None


def costs_left(runs: Mapping[Path, Run], user: Config) -> dict[Path, Cost]:
    """Of the unfinished runs, with `disk` less the snapshots that each has written."""
    costs = {}
    for path, run in runs.items():
        if not (folder := RunFolder(path)).is_finished():
            cost = training_cost(run, gpu=user.device == "cuda")
            written = sum(file.stat().st_size for file in snapshots_in(folder))
            costs[path] = cost._replace(disk=max(0, cost.disk - written))
    return costs


def disk_needed(costs: Mapping[Path, Cost], at_once: int, memory: int | None) -> tuple[int, int]:
    """The bytes that stay, and the most that checkpoints add to them at one time."""
    passing = used = 0
    for path in sorted(costs, key=lambda path: -costs[path].checkpoint)[:at_once]:
        used += costs[path].memory
        if passing and memory and used > memory:
            break
        # A checkpoint is written beside the one that it replaces.
        checkpoint = RunFolder(path).checkpoint
        passing += max(
            0, 2 * costs[path].checkpoint - (checkpoint.stat().st_size if checkpoint.exists() else 0)
        )
    return sum(cost.disk for cost in costs.values()), passing
