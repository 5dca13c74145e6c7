"""One timing for each kind of run, kept for this machine."""

import hashlib
import json
import logging
import multiprocessing
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import torch
from platformdirs import user_cache_path

from doubleq.files import locked, write_text
from doubleq.manifest import PlannedRun
from doubleq.networks.compiler import compiler_version
from doubleq.settings import Run
from doubleq.training.machine import PACKAGES
from doubleq.training.timing import Timing, measure, shortened


def timings_of[Key](runs: Mapping[Key, PlannedRun], device: str, at_once: int) -> dict[Key, Timing]:
    """Under the keys of `runs`. Atari's games are of one kind; other simulators differ too much."""
    folder = user_cache_path("doubleq") / "timings"
    # A cluster's login node may lack the GPU that the jobs will have.
    device = "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
    processor = (
        torch.cuda.get_device_name() if device == "cuda" else sorted(torch.cpu.get_capabilities().items())
    )
    here = [processor, compiler_version(), [version(name) for name in PACKAGES]]
    paths, kinds = {}, dict[Path, Run]()
    for name, planned in runs.items():
        run = shortened(planned.run)
        kind = [here, planned.code_key, None if planned.game else run.env, run.settings.model_dump_json()]
        paths[name] = folder / f"{hashlib.sha256(repr(kind).encode()).hexdigest()[:32]}.json"
        kinds.setdefault(paths[name], run)

    with locked(folder, wait=True):
        _measure_all({path: run for path, run in kinds.items() if not path.exists()}, device, at_once)
    timings = {path: Timing(*json.loads(path.read_bytes())) for path in kinds}
    return {name: timings[path] for name, path in paths.items()}


def _measure_all(runs: Mapping[Path, Run], device: str, at_once: int) -> None:
    with ProcessPoolExecutor(at_once, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        timings = pool.map(measure, runs.values(), [device] * len(runs))
        for number, (path, run) in enumerate(runs.items(), 1):
            logging.getLogger(__name__).info(
                "timing %s on %s, with any compiling (%d of %d)", run.agent, run.env, number, len(runs)
            )
            write_text(path, json.dumps(next(timings)))
