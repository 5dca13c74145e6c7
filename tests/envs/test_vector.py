import gymnasium
import numpy as np
import pytest
from probes import Counting, endless
from support import task, vector_of

from doubleq.envs.vector import VectorEnvironment
from doubleq.errors import DoubleqError
from doubleq.training import storage


def test_every_transition_is_real_and_every_episode_is_reported_whole():
    envs = vector_of(lambda index: Counting(index, [(3, "death"), (3, "timeout")]), 2)
    steps = [envs.step(np.zeros(2, int)) for _ in range(9)]
    for transition, _ in steps:
        assert np.array_equal(transition.next_observation - transition.observation, [[0, 0, 1]] * 2)
    assert [episode for _, finished in steps for episode in finished] == [(3, 3)] * 6
    assert [int(transition.ended[0]) for transition, _ in steps] == [0, 0, 1, 0, 0, 1, 0, 0, 1]
    assert [int(transition.terminal[0]) for transition, _ in steps] == [0, 0, 1, 0, 0, 0, 0, 0, 1]


def test_the_time_limit_ends_an_episode_without_a_terminal():
    envs = vector_of(endless, 1)
    steps = [envs.step(np.zeros(1, int)) for _ in range(10)]
    assert [finished for _, finished in steps if finished] == [[(5, 5)]] * 2
    assert not any(transition.terminal.any() for transition, _ in steps)


@pytest.mark.parametrize("env_id", ["Hopper-v5", "Walker2d-v5", "Pendulum-v1"])
def test_a_task_plays_as_gymnasiums_own_does(env_id):
    seed = int(np.random.default_rng(0).integers(2**63))
    envs, reference = (
        VectorEnvironment([task(env_id)], [np.random.default_rng(0)]),
        gymnasium.make(env_id),
    )
    reference.reset(seed=seed)
    reference.action_space.seed(0)
    terminated = truncated = False
    while not (terminated or truncated):
        action = reference.action_space.sample()
        observation, reward, terminated, truncated, _ = reference.step(action)
        transition, _ = envs.step(action[None])
        assert np.array_equal(transition.next_observation[0], observation.astype(np.float32))
        assert (transition.reward, transition.terminal) == (reward, terminated)
        assert transition.ended == (terminated or truncated)


def test_ant_still_feels_its_contacts():
    ant = task("Ant-v5")
    ant.reset(0)
    observations = np.array([ant.step(np.zeros(8))[0] for _ in range(30)])
    assert np.abs(observations[:, 27:]).max() > 0.1


def test_a_task_with_no_time_limit_gets_one():
    assert [task(name).time_limit for name in ("CliffWalking-v1", "Hopper-v5")] == [10_000, 1000]


def test_discrete_observations_are_one_hot():
    assert task("FrozenLake-v1").reset(0).tolist() == [1] + [0] * 15


@pytest.mark.parametrize("env_id", ["Hopper-v5", "Ant-v5", "Humanoid-v5", "Pendulum-v1"])
def test_a_restored_task_goes_on_exactly_through_contacts_and_the_time_limit(env_id, tmp_path):
    original, restored = (vector_of(lambda _: task(env_id), 1, seed) for seed in (0, 1))
    actions = np.random.default_rng(0).uniform(-0.3, 0.3, (250, 1, original.spaces.action_size)).astype("f")
    for action in actions[:50]:
        original.step(action)
    storage.save(tmp_path / "state.pt", original.state_dict())
    restored.load_state_dict(storage.load(tmp_path / "state.pt"))
    for action in actions[50:]:
        np.testing.assert_equal(restored.step(action), original.step(action))


def test_an_environment_that_does_not_repeat_itself_is_not_silently_resumed():
    original, restored = (vector_of(lambda index: Counting(index, [(2, "death")]), 1) for _ in range(2))
    for _ in range(7):
        original.step(np.zeros(1, int))
    with pytest.raises(DoubleqError, match="does not repeat"):
        restored.load_state_dict(original.state_dict())


def test_a_job_steps_mujoco_without_its_profiler():
    hopper = task("Hopper-v5")
    hopper.reset(0)
    hopper.step(np.zeros(3))
    step_timer = hopper.env.unwrapped.data.timer[0]
    assert step_timer.number > 0 and step_timer.duration == 0
