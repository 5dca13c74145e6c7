"""Users' files in different folders, each beside a helper module of the same name."""

import sys
from pathlib import Path

import pytest

from doubleq.errors import DoubleqError
from doubleq.experiment.config import user_config
from doubleq.experiment.plan import plan
from doubleq.own_code import load

TASK = """
import gymnasium
from own_utils import NAME
def make():
    from own_utils import NAME as later
    assert later is NAME
    return gymnasium.make(NAME)
"""
AGENT = """
from doubleq.agents.ppo import PPO
class Mine(PPO):
    def name(self):
        import own_utils
        return own_utils.NAME
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    """With that folder first on the path, as under Snakemake."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def write(path, text, name):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    Path(path).with_name("own_utils.py").write_text(f"NAME = {name!r}")


def planned(envs, agent="ppo"):
    config = {
        "agents": {"mine": {"extends": "ppo", "class": "agent/mine.py:Mine"}},
        "environments": {name: {"factory": factory} for name, factory in envs.items()},
        "studies": {"s": {"agents": agent, "envs": list(envs), "seeds": 1}},
    }
    return plan(user_config(config, []))


@pytest.mark.parametrize("folders", [("a", "b"), (".", "b"), ("a", ".")], ids=" then ".join)
def test_each_file_gets_the_helper_beside_it(folders):
    tasks = dict(zip(["CartPole-v1", "Pendulum-v1"], folders, strict=True))
    for name, folder in tasks.items():
        write(f"{folder}/task.py", TASK, name)
    factories = {name: f"{folder}/task.py:make" for name, folder in tasks.items()}
    assert len(planned(factories).runs) == 2
    assert [load(factory)().spec.id for factory in factories.values()] == list(tasks)


def test_helpers_in_plain_folders_of_one_name_stay_apart():
    for folder, name in {"a": "CartPole-v1", "b": "Pendulum-v1"}.items():
        Path(folder, "own_lib").mkdir(parents=True)
        Path(folder, "own_lib/names.py").write_text(f"NAME = {name!r}")
        Path(folder, "task.py").write_text("from own_lib import names\ndef make(): return names.NAME")
    assert [load(f"{folder}/task.py:make")() for folder in "ab"] == ["CartPole-v1", "Pendulum-v1"]


def test_one_run_cannot_have_two_helpers_of_one_name():
    write("task/task.py", TASK, "CartPole-v1")
    write("agent/mine.py", AGENT, "Mine")
    with pytest.raises(DoubleqError, match=r"^studies\.s: .*agent/own_utils\.py and .*task/own_utils\.py.*$"):
        planned({"pole": "task/task.py:make"}, "mine")


def test_one_run_can_have_two_copies_of_a_helper_and_two_files_of_one_name():
    write("task/mine.py", TASK, "CartPole-v1")
    write("agent/mine.py", "import own_utils" + AGENT, "CartPole-v1")
    assert len(planned({"pole": "task/mine.py:make"}, "mine").runs) == 1
    # A checkpoint finds the classes of an agent's helpers by their modules' names.
    assert load("agent/mine.py:Mine").name.__globals__["own_utils"] is sys.modules["own_utils"]
