"""Made-up results trees, for timing what reads them."""

import functools
import math
from pathlib import Path

import numpy as np

from doubleq.data import published
from doubleq.experiment.config import Config, layers
from doubleq.experiment.keys import manifest_key
from doubleq.experiment.plan import plan
from doubleq.experiment.views import has_critic
from doubleq.manifest import Manifest, PlannedRun
from doubleq.records import RunFolder, episode_counts
from doubleq.rendering import is_mujoco_task, mujoco_task
from doubleq.seeds import named_stream

# Short for trained agents, so that episodes.csv errs on the long side: 100,000 rows after 50M steps.
ATARI_EPISODE_STEPS, TASK_EPISODE_STEPS = 500, 150
POSES = 100
MACHINE = {
    "code_digest": "0" * 10,
    "commit": "0" * 40,
    "versions": {"gymnasium": "0", "ale-py": "0", "mujoco": "0"},
    "processor": "Imaginary",
    "device": "cpu",
    "precision": "fp32",
    "compiled": True,
    "threads": 1,
    "finished": True,
}


def share_of_full_scale(share: float) -> Manifest:
    """Every study, agent and seed, on the first environments of each study."""
    _, full, _ = layers(Config(scale="full"))
    studies = {
        name: study.model_copy(update={"envs": study.envs[: math.ceil(share * len(study.envs))]})
        for name, study in full.studies.items()
    }
    return plan(Config(scale="full", studies=studies))


def write_run(planned: PlannedRun, results: Path) -> None:
    run, folder = planned.run, RunFolder(results / planned.folder)
    if folder.record.exists():
        return
    folder.evaluation(planned.evaluation_key).parent.mkdir(parents=True)
    folder.evaluation(planned.evaluation_key).write_text(evaluation_text(planned))
    length = ATARI_EPISODE_STEPS if planned.game else TASK_EPISODE_STEPS
    folder.episodes.hardlink_to(episodes_file(results, run.settings.steps, length))
    if is_mujoco_task(run):
        folder.gait.write_text(gait_text(run.env))
    seconds = run.settings.steps / named_stream(run.agent).uniform(200, 5000)
    folder.write_record(run.model_dump(mode="json") | MACHINE | {"seconds": seconds})


def evaluation_text(planned: PlannedRun) -> str:
    """As in the papers, games differ by orders of magnitude. A snapshot's episodes are all alike."""
    run, rng = planned.run, named_stream(str(planned.run))
    yardsticks = published("human_scores").get(planned.game, {"random": 0, "human": 3000})
    random, human = float(yardsticks["random"]), float(yardsticks["human"])
    ease = named_stream(run.env).lognormal(0, 1.5)
    skill = ease * named_stream(run.agent).uniform(0.5, 2) * rng.lognormal(0, 0.2)
    bias = named_stream(run.agent, run.env).normal(1, 1) if has_critic(run.settings) else math.nan
    lines = ["step,episode,score,length,truncated,value_estimate,true_value,valued_states\n"]
    for step, count in episode_counts(run).items():
        progress = math.sqrt(step / run.settings.steps) * rng.lognormal(0, 0.1)
        score, value = random + (human - random) * skill * progress, 5 * progress
        measured = f"{score},2000,False,{value + bias * progress},{value},2000\n"
        lines += [f"{step},{episode},{measured}" for episode in range(count)]
    return "".join(lines)


@functools.cache
def episodes_file(results: Path, steps: int, length: int) -> Path:
    """Runs link to one file for each size, so they are read from memory and not from the disk."""
    path, rng = results / f"episodes-{steps}-{length}.csv", np.random.default_rng(0)
    rows = (f"{step},{rng.uniform(0, 3000)},{length}\n" for step in range(length, steps, length))
    path.write_text("step,score,length\n" + "".join(rows))
    return path


@functools.cache
def gait_text(env: str) -> str:
    at_rest = mujoco_task(env).init_qpos
    header = ["time", *(f"qpos{index}" for index in range(len(at_rest)))]
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *([t, *at_rest] for t in range(POSES))])


def write_manifest(manifest: Manifest, results: Path) -> Path:
    path = results / manifest.scale / f"manifest-{manifest_key(manifest)}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(manifest.model_dump_json())
    return path


def mark_all_done(manifest: Manifest, results: Path) -> None:
    """Every marker and output is there, each newer than those it is made from."""
    markers = [f"{run}/done/train" for run in manifest.runs]
    markers += [f"{run}/done/evaluate-{key}" for run, key in manifest.evaluations]
    markers += [f"{experiment}/done" for experiment in manifest.exact.values()]
    outputs = ("tables/.snakemake_timestamp", "figures/.snakemake_timestamp", "report.pdf")
    write_manifest(manifest, results)
    for name in (*markers, *(f"{manifest.scale}/{output}" for output in outputs)):
        (results / name).parent.mkdir(parents=True, exist_ok=True)
        (results / name).touch()
