import pytest
from support import preset_run

from doubleq.experiment.config import Config, layers
from doubleq.experiment.plan import plan
from doubleq.experiment.presets import Presets
from doubleq.records import RunFolder
from doubleq.settings import ReplaySettings
from doubleq.training import storage
from doubleq.training.loop import train

PARTS = ("double", "prioritized", "dueling", "n_step", "distributional", "noisy")
NAMES = Presets(layers(Config(scale="full"))).names

# From the papers' tables, not from config/.
COLUMNS = ("learning_rate", "learning_starts", "target_period", "updates_per_step", "n_step", "hidden_sizes")
PAPERS = {
    "dqn": (2.5e-4, 50_000, 10_000, 0.25, 1, (512,)),
    "double_dqn_tuned": (2.5e-4, 50_000, 30_000, 0.25, 1, (512,)),
    "prioritized": (6.25e-5, 50_000, 30_000, 0.25, 1, (512,)),
    "dueling": (6.25e-5, 50_000, 30_000, 0.25, 1, (512,)),
    "c51": (2.5e-4, 50_000, 10_000, 0.25, 1, (512,)),
    "noisy": (2.5e-4, 50_000, 10_000, 0.25, 1, (512,)),
    "rainbow": (6.25e-5, 20_000, 8_000, 0.25, 3, (512,)),
    "der": (1e-4, 1_600, 2_000, 1, 20, (256,)),
    "drq": (1e-4, 1_600, 0, 1, 10, (512,)),
    "spr": (1e-4, 2_000, 0, 2, 10, (256,)),
}


def full(agent):
    return preset_run(agent, "Pong", "full").settings


@pytest.mark.parametrize("agent", PAPERS)
def test_the_full_scale_has_the_papers_settings(agent):
    settings = full(agent)
    assert tuple(getattr(settings, column) for column in COLUMNS) == PAPERS[agent]
    assert (settings.batch_size, settings.discount, settings.protocol.sticky_probability) == (32, 0.99, 0)
    assert settings.steps * settings.protocol.frame_skip == (
        400_000 if agent in ("der", "drq", "spr") else 2e8
    )


@pytest.mark.parametrize("agent", ["rainbow", "spr"])
def test_noise_support_and_priorities_are_rainbows(agent):
    settings = full(agent)
    assert (settings.noise_scale, settings.atoms, settings.value_min, settings.value_max) == (
        0.5,
        51,
        -10,
        10,
    )
    assert (settings.priority_exponent, settings.importance_exponent, settings.optimizer_epsilon) == (
        0.5,
        0.4,
        1.5e-4,
    )


@pytest.mark.parametrize(
    ("agent", "epsilons"),
    [("dqn", (0.1, 10**6, 0.05)), ("double_dqn_tuned", (0.01, 10**6, 0.001)), ("drq", (0.01, 5000, 0.001))],
)
def test_exploration_is_the_papers(agent, epsilons):
    settings = full(agent)
    assert (settings.epsilon_final, settings.epsilon_steps, settings.evaluation.epsilon) == epsilons


@pytest.mark.parametrize("part", PARTS)
def test_an_ablation_differs_from_rainbow_in_its_part_alone(part):
    whole = full("rainbow").model_dump()
    assert [key for key, value in full(f"rainbow_no_{part}").model_dump().items() if value != whole[key]] == [
        part
    ]


@pytest.mark.parametrize("scale", ["quick", "desk", "full"])
def test_double_dqn_differs_from_dqn_in_one_switch(scale):
    single, double = (preset_run(agent, "Alien", scale).settings for agent in ("dqn", "double_dqn"))
    assert double == single.model_copy(update={"double": True}) != single


@pytest.mark.parametrize("agent", NAMES)
def test_every_preset_trains_at_its_full_size(agent, tmp_path):
    env = "Pendulum-v1" if agent in ("ddpg", "td3", "sac") else "Pong"
    settings = preset_run(agent, env, "full").settings
    if isinstance(settings, ReplaySettings):
        start = 24
        short = {"learning_starts": start, "steps": start + 4, "replay_capacity": 100}
    else:
        short = {"steps": 32, "envs": 4, "rollout_steps": 4, "batch_size": None, "protocol.max_frames": 60}
    if settings.algorithm == "reinforce":
        # It learns only from finished episodes, and only from rewards.
        short |= {"steps": 256, "rollout_steps": 16, "protocol.max_frames": 256}
    run, folder = preset_run(agent, env, "full", compile=False, snapshots=1, **short), RunFolder(tmp_path)
    train(run, folder, "code")
    first, last = (storage.load(folder.snapshot(step))["weights"] for step in (0, run.settings.steps))
    learned = [name for name in first if name.startswith(("network.", "actor.", "critics."))]
    assert learned and all(
        last[name].isfinite().all() and (first[name] != last[name]).any() for name in learned
    )


def test_the_full_scale_covers_the_papers_games():
    studies = plan(Config(scale="full")).studies
    games = {name: len({run.game for run in study.runs}) for name, study in studies.items()}
    assert [games[name] for name in ("overestimation", "rainbow", "ablations", "atari100k")] == [
        6,
        57,
        57,
        26,
    ]
