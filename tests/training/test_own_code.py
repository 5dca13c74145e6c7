import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from probes import matching
from support import decide, learn, q_settings, records, resumed

from doubleq.cli.main import main
from doubleq.errors import DoubleqError
from doubleq.experiment import code_digest, keys
from doubleq.experiment.config import Config
from doubleq.experiment.plan import plan
from doubleq.experiment.validation import validate
from doubleq.own_code import _run_file
from doubleq.records import RunFolder
from doubleq.training.loop import train
from doubleq.training.snapshots import Snapshot

MAXMIN = f"{Path(__file__).parents[2]}/docs/examples/maxmin.py:MaxminDQN"

# Written as people do for other projects: global generators, and state in plain attributes.
CARELESS = """
import collections, dataclasses, random
import numpy as np, torch
from doubleq.agents.own import OwnAgent
from doubleq.agents.replay_agent import ReplayAgent
from own_helper import SCALE

Seen = collections.namedtuple("Sight", "observation reward")

@dataclasses.dataclass
class Visit:
    step: int

class Memory:
    def __init__(self, owner):
        self.owner, self.table, self.visits = owner, collections.defaultdict(float), []

class Careless(OwnAgent):
    def __init__(self, spaces, settings, rng, rate: float = 0.1, nesterov=False, whole=True, hoard=""):
        super().__init__(spaces, settings, rng)
        self.net = torch.nn.Linear(spaces.observation_shape[0], spaces.action_size)
        if whole:
            self.policy.net = self.net
        self.optimizers = {"net": torch.optim.SGD(self.net.parameters(), rate, 0.9, nesterov=nesterov)}
        self.memory, self.generator = Memory(self), torch.Generator().manual_seed(1)
        self.hoard, self.hoarded = hoard, []
        self.replay, self.count, self.trace = collections.deque(maxlen=5), 0, np.zeros(3)

    def decide(self, observations, rngs, evaluation):
        values, actions = self.net(observations).max(1)
        return actions.numpy(), values.numpy()

    def act(self, observation):
        with torch.no_grad():
            noise = torch.randn(2) + torch.randn(2, generator=self.generator)
            logits = self.net(self.as_tensor(observation)) + noise
            self.choice = torch.distributions.Categorical(logits=logits)
            return self.choice.sample().numpy()

    def learn(self, transition):
        self.replay.append(Seen(transition.observation, np.float32(transition.reward.sum())))
        self.memory.table[transition.action.tobytes()] += 0.01
        self.memory.visits.append(Visit(self.steps))
        if self.hoard:
            self.hoarded.append(self.net.bias * 2 if self.hoard == "graph" else torch.nn.Linear(1, 1))
        self.count += 1
        self.trace += np.random.rand(3)
        observation = random.choice(self.replay).observation
        reward = self.replay[0].reward + max(self.memory.table.values())
        reward += random.choice(self.memory.visits).step
        loss = (self.net(self.as_tensor(observation)) - reward - self.trace[0] / self.count).square().mean()
        self.optimizers["net"].zero_grad()
        (SCALE * loss).backward()
        self.optimizers["net"].step()

class Misfit(Careless, ReplayAgent):
    def learn_from(self, batch, weights): ...

class Unfinished(OwnAgent):
    def act(self, observation): ...
"""

TASKS = """
import gymnasium
from gymnasium.envs.classic_control import CartPoleEnv

def pole(limit: int, force=10.0):
    env = CartPoleEnv()
    env.force_mag = force
    return gymnasium.wrappers.TimeLimit(env, limit)

def nothing(): ...

gymnasium.register("OwnPole-v0", "own_pole:Pole", max_episode_steps=6)
"""


@pytest.fixture(scope="module", autouse=True)
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my work")
    files = {"careless": CARELESS, "own_helper": "SCALE = 0.01", "own_tasks": TASKS, "broken": "1 / 0"}
    files["own_pole"] = (
        "from gymnasium.envs.classic_control import CartPoleEnv\nclass Pole(CartPoleEnv): pass"
    )
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield folder


def config(reference="careless.py:Careless", env="CartPole-v1", environments=None, **options):
    return {
        "agents": {"mine": {"class": reference, "settings": {"steps": 120, "envs": 2, "options": options}}},
        "environments": environments or {},
        "studies": {"mine": {"agents": ["mine"], "envs": [env], "seeds": 1}},
        "scale": "smoke",
    }


def planned(*arguments, **options):
    (only,) = plan(validate(Config, config(*arguments, **options))).runs.values()
    return only


def test_the_worked_example_learns_and_not_without_updates():
    for starts, learns in [(100, True), (10**6, False)]:
        agent = learn(
            matching, q_settings(agent_class=MAXMIN, options={"ensemble": 3}, learning_starts=starts)
        )
        assert len(agent.policy.networks) == 3
        assert (
            [decide(agent, state) for state in np.eye(3)]
            == [(a, pytest.approx(1, abs=0.1)) for a in range(3)]
        ) == learns


@pytest.mark.parametrize("example", [False, True])
def test_an_own_agent_resumes_exactly_without_declaring_its_state(example, tmp_path):
    run = planned().run
    if example:
        run = run.model_copy(
            update={"settings": q_settings(agent_class=MAXMIN, steps=120, learning_starts=20)}
        )
    train(run, RunFolder(tmp_path / "unbroken"), "code")
    assert records(resumed(run, tmp_path / "broken", 48, 80).path) == records(tmp_path / "unbroken")


@pytest.mark.parametrize(
    ("hoard", "message"), [("graph", "a Tensor; detach it"), ("net", "make it in __init__")]
)
def test_state_that_could_not_be_restored_is_named_at_the_first_checkpoint(hoard, message, tmp_path):
    with pytest.raises(DoubleqError, match=rf"self.hoarded\[0\].*{message}"):
        train(planned(hoard=hoard).run, RunFolder(tmp_path), "code", checkpoint_seconds=1e-9)


def test_a_network_that_snapshots_would_miss_is_refused_before_training(tmp_path):
    with pytest.raises(DoubleqError, match="snapshots do not hold"):
        train(planned(whole=False).run, RunFolder(tmp_path), "code")
    assert len(list(tmp_path.glob("snapshots/*"))) == 1


def test_a_folder_runs_the_code_that_it_names_only_when_asked(tmp_path, capsys):
    (tmp_path / "mine.yaml").write_text(json.dumps(config()))
    folder = RunFolder(tmp_path / "run")
    main(
        [
            "train",
            "mine",
            "CartPole-v1",
            "--configfile",
            str(tmp_path / "mine.yaml"),
            "--out",
            str(folder.path),
        ]
    )
    with pytest.raises(SystemExit):
        main(["evaluate", str(folder.path)])
    assert "--trust-code" in capsys.readouterr().err
    with pytest.raises(DoubleqError, match="if you trust it"):
        Snapshot(folder.snapshot(120))
    assert Snapshot(folder.snapshot(120), "careless.py:Careless").act(np.zeros(4)) in (0, 1)
    main(["evaluate", str(folder.path), "--trust-code"])
    assert folder.latest_evaluation.exists()

    # A record that names no code does not vouch for a snapshot that does.
    record = folder.read_record()
    folder.write_record(record | {"settings": q_settings(steps=120).model_dump(mode="json")})
    with pytest.raises(SystemExit):
        main(["evaluate", str(folder.path)])
    assert "if you trust it" in capsys.readouterr().err
    folder.write_record(folder.read_record() | {"env": "broken:CartPole-v1"})
    with pytest.raises(SystemExit):
        main(["evaluate", str(folder.path)])
    assert "unknown environment" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "old", "new", "retrains"),
    [
        ("careless.py", "maxlen=5", "maxlen=6", True),
        ("own_helper.py", "0.01", "0.02", True),
        ("own_tasks.py", "= force", "= -force", True),
        ("own_pole.py", "pass", "gravity = 1", True),
        ("careless.py", "import collections", "# A comment.\nimport collections", False),
        ("careless.py", "def act(self, observation): ...", "x = 1", False),
    ],
)
def test_an_edit_to_the_users_code_retrains_what_reaches_it(
    file, old, new, retrains, workspace, tmp_path, monkeypatch
):
    def key():
        keys.keys_of.cache_clear()
        code_digest._read_module.cache_clear()
        pole = {"pole": {"factory": "own_tasks.py:pole", "options": {"limit": 5}}}
        return planned(env="pole", environments=pole).code_key

    before = key()
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "edited"))
    monkeypatch.setattr("doubleq.own_code._run_file", lambda path: _run_file(workspace / path.name))
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert (key() != before) == retrains


def test_options_have_their_types_however_they_arrive():
    as_text, typed = planned(rate="1e-4", nesterov="off"), planned(rate=0.0001, nesterov=False)
    assert as_text == typed and typed.run.settings.options == {"rate": 0.0001, "nesterov": False}


@pytest.mark.parametrize(
    ("env", "environments", "length"),
    [
        ("pole", {"pole": {"factory": "own_tasks.py:pole", "options": {"limit": "5", "force": 1}}}, 5),
        ("own_tasks.py:OwnPole-v0", {}, 6),
    ],
)
def test_an_environment_is_a_factory_or_an_id_that_a_file_registers(env, environments, length, tmp_path):
    run = planned(env=env, environments=environments).run
    folder = resumed(run, tmp_path, 48, 80)
    assert {line.split(",")[2] for line in folder.episodes.read_text().split()[1:]} == {str(length)}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (config("missing.py:Agent"), "there is no file"),
        (config("careless.py"), "must look like file.py:Name"),
        (config("careless.py:Carless"), "defines no class or function Carless"),
        (config("broken.py:Agent"), "ZeroDivisionError"),
        (config("own_tasks.py:pole"), "must be a subclass"),
        (config("careless.py:Unfinished"), "needs the method decide and learn"),
        (config("careless.py:Misfit"), "is a ReplayAgent, so it must extend a preset"),
        (config(rate="inf"), "a finite number"),
        (config(rat=1), "unknown option 'rat'; did you mean 'rate'?"),
        (config(rate="fast"), "rate: Input should be a valid number"),
        (
            config(env="p", environments={"p": {"factory": "own_tasks.py:pole"}}),
            "missing a required argument",
        ),
        (config(env="p", environments={"p": {"factory": "own_tasks.py:nothing"}}), "returns NoneType"),
        (config(env="no_such_package:Maze-v0"), "No module named 'no_such_package'"),
    ],
)
def test_mistakes_are_named_when_planning(given, message):
    with pytest.raises(DoubleqError) as error:
        plan(validate(Config, given))
    assert message in str(error.value) and "\n" not in str(error.value)
