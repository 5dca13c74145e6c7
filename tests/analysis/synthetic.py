"""Made-up records in the shape of real ones, for tests of the analysis."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

from doubleq.data import published
from doubleq.experiment.config import Config
from doubleq.experiment.plan import plan
from doubleq.experiment.views import has_critic
from doubleq.manifest import Manifest, PlannedRun
from doubleq.records import RunFolder, snapshot_steps
from doubleq.rendering import NoGraphicsError, find_backend
from doubleq.seeds import named_stream

# The final human-normalized score, and the final estimate less the true value.
SKILL = {"dqn": 0.4, "double_dqn": 0.8, "rainbow": 1.6}
BIAS = {"dqn": 3.0, "double_dqn": 1.0, "ddpg": 4.0, "td3": -1.0}
MACHINE = {
    "code_digest": "0123456789",
    "commit": "1e10" * 10,
    "versions": {"python": "3.11.7", "gymnasium": "1.4.0", "ale-py": "0.12.1", "mujoco": "4.2.0"},
    "processor": "Imaginary",
    "device": "cpu",
    "precision": "fp32",
    "compiled": False,
    "threads": 1,
}


def planned(**config: Any) -> Manifest:
    return plan(Config.model_validate({"scale": "smoke"} | config))


def study(agents: list[str], envs: list[str], seeds: int, views: list[str], **more: Any) -> dict[str, Any]:
    return {"agents": agents, "envs": envs, "seeds": seeds, "views": views} | more


def write_records(manifest: Manifest, results: Path, noise: float = 0.02) -> None:
    for run in (run for run in manifest.runs.values() if not run.published):
        folder = RunFolder(results / run.folder)
        folder.evaluation(run.evaluation_key).parent.mkdir(parents=True)
        folder.write_record(run.run.model_dump(mode="json") | MACHINE | {"seconds": 1.5, "finished": True})
        folder.episodes.write_text("step,score,length\n10,0.0,10\n")
        _evaluation(run, noise).to_csv(folder.evaluation(run.evaluation_key), index=False)


def edit_record(run: PlannedRun, results: Path, **changes: Any) -> None:
    folder = RunFolder(results / run.folder)
    folder.write_record(folder.read_record() | changes)


def edit_evaluation(run: PlannedRun, results: Path, edit: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
    path = RunFolder(results / run.folder).evaluation(run.evaluation_key)
    edit(pd.read_csv(path)).to_csv(path, index=False)


def _evaluation(planned_run: PlannedRun, noise: float) -> pd.DataFrame:
    run, rng = planned_run.run, named_stream(str(planned_run.run))
    steps, evaluation = snapshot_steps(run), run.settings.evaluation
    counts = [evaluation.episodes] * (len(steps) - 1) + [evaluation.final_episodes or evaluation.episodes]
    progress = np.sqrt(np.repeat(steps, counts) / steps[-1])

    def wobble() -> np.ndarray:
        return progress * (1 + noise * (rng.normal() + np.repeat(rng.normal(size=len(steps)), counts)))

    yardsticks = published("human_scores").get(planned_run.game or "", {"random": "0", "human": "3000"})
    random, human = float(yardsticks["random"]), float(yardsticks["human"])
    skill = SKILL.get(run.agent, named_stream(run.agent).uniform(0.5, 1.2))
    true_value = 2 * wobble()
    return pd.DataFrame(
        {
            "step": np.repeat(steps, counts),
            "episode": np.concatenate([np.arange(count) for count in counts]),
            "score": random + (human - random) * skill * wobble(),
            "length": 100,
            "truncated": False,
            "value_estimate": true_value
            + BIAS.get(run.agent, 1 - skill) * wobble()
            + (0 if has_critic(run.settings) else np.nan),
            "true_value": true_value,
            "valued_states": 100,
        }
    )


def skip_without_opengl() -> None:
    try:
        find_backend()
    except NoGraphicsError as error:
        pytest.skip(str(error))
