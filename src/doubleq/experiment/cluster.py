"""What a job asks of SLURM, and how the plan reaches the node on which it runs."""

import math
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config
from doubleq.experiment.costs import GB, MB, Cost, training_cost
from doubleq.experiment.keys import short_hash
from doubleq.files import locked, write_text
from doubleq.manifest import Manifest
from doubleq.settings import Run, Schema

PLAN_VARIABLE = "DOUBLEQ_PLAN"
# Between SIGTERM and the time limit. SLURM's own 30 seconds are too few to write a full replay.
WARNING_SECONDS = 300
SNAKEMAKE_MEMORY = 400 * MB  # Two more of its processes run beside each job.
LARGEST_SHARED_JOB = GB


def memory_request(cost: Cost, attempt: int) -> int:
    """In MB. It stops growing at double, as a long run is retried at every time limit."""
    return math.ceil((cost.memory + SNAKEMAKE_MEMORY) * min(2, 0.75 + 0.25 * attempt) / MB)


def minutes_request(cost: Cost, attempt: int, user: Config) -> int:
    """Twice the estimate, which doubles with each retry up to the cluster's limit."""
    seconds = 2 * WARNING_SECONDS + cost.seconds * 2**attempt
    return math.ceil(min(seconds / 60, 60 * user.max_job_hours))


def gpu_request(run: Run, user: Config) -> dict[str, int | str]:
    """A whole GPU, or the cluster's share of one where the replay and networks are small."""
    if user.device == "cpu":
        return {}
    if user.gpu_share and training_cost(run).checkpoint <= LARGEST_SHARED_JOB:
        return {"gres": user.gpu_share}
    return {"gpu": 1}


def check_submittable(texts: Iterable[object]) -> None:
    """Snakemake pastes Python's path into a shell command bare, and `texts` within double quotes."""
    if re.search(r"[^\w@%+=:,./-]", sys.executable):
        raise DoubleqError(
            f"Snakemake cannot start {sys.executable!r} on a cluster; install doubleq in a folder whose"
            " path has no spaces or signs that a shell reads"
        )
    for text in map(str, texts):
        if re.search(r"[$`\\\n]", text) or {"'", '"'} <= set(text):
            raise DoubleqError(
                f"Snakemake cannot pass {text!r} to a cluster: paths and --config cannot hold $, `, \\,"
                " a line break or both kinds of quote"
            )


class _Submitted(Schema):
    user: Config
    manifest: Manifest


def hand_over(user: Config, manifest: Manifest, folder: Path) -> None:
    """A job may start days later. It takes this plan, so it is quick, and deaf to edits of the config."""
    text = _Submitted(user=user, manifest=manifest).model_dump_json()
    path = folder.absolute() / f"{short_hash(text)}.json"
    with locked(folder, wait=True):
        write_text(path, text)
    os.environ[PLAN_VARIABLE] = str(path)


def handed_over() -> tuple[Config, Manifest] | None:
    if PLAN_VARIABLE not in os.environ:
        return None
    submitted = _Submitted.model_validate_json(Path(os.environ[PLAN_VARIABLE]).read_bytes())
    return submitted.user, submitted.manifest
