import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doubleq.envs.base import Spaces, Transition
from doubleq.replay.buffer import ReplayBuffer
from doubleq.replay.frames import fill_from_file
from doubleq.training import storage

DISCOUNT = 0.9


def experience(events, envs, stack):
    """Transitions as an agent would see them, with random frames and rewards."""
    rng = np.random.default_rng(0)

    def pushed(observation):
        return np.concatenate(
            [observation[..., 1:], rng.integers(1, 256, (envs, 2, 2, 1), np.uint8)], axis=-1
        )

    blank = np.zeros((envs, 2, 2, stack), np.uint8)
    observation = pushed(blank)
    for row in np.reshape(events[: len(events) // envs * envs], (-1, envs)):
        terminal, ended = np.isin(row, ["life", "death"]), np.isin(row, ["death", "timeout"])
        following = pushed(observation)
        yield Transition(
            observation, rng.integers(9, size=envs), rng.normal(size=envs), terminal, ended, following
        )
        observation = np.where(ended[:, None, None, None], pushed(blank), following)


def until_a_stop(steps):
    for step in steps:
        yield step
        if step.terminal or step.ended:
            return


def check_against_a_plain_list(buffer, history, envs, n_step, sequence_steps):
    batch = buffer.batch(np.array(buffer.ready))
    for sample, index in enumerate(buffer.ready):
        ahead = [Transition(*(field[index % envs] for field in row)) for row in history[index // envs :][:9]]
        window = list(until_a_stop(ahead[:n_step]))
        assert np.array_equal(batch.observation[sample], window[0].observation)
        assert np.array_equal(batch.next_observation[sample], window[-1].next_observation)
        assert batch.action[sample] == window[0].action
        expected = sum(DISCOUNT**k * step.reward for k, step in enumerate(window))
        assert abs(batch.reward[sample] - expected) < 1e-5
        assert abs(batch.discount[sample] - (0 if window[-1].terminal else DISCOUNT ** len(window))) < 1e-12
        if sequence_steps:
            valid = [step for step in until_a_stop(ahead[:sequence_steps]) if not step.terminal]
            assert batch.future_valid[sample].tolist() == [k < len(valid) for k in range(sequence_steps)]
            for k, step in enumerate(valid):
                assert batch.future_actions[sample, k] == step.action
                assert np.array_equal(batch.future_observations[sample, k], step.next_observation)


@given(
    events=st.lists(st.sampled_from(["on"] * 5 + ["life", "death", "timeout"]), min_size=60, max_size=120),
    envs=st.integers(1, 3),
    stack=st.sampled_from([1, 4]),
    n_step=st.integers(1, 5),
    sequence_steps=st.sampled_from([0, 3, 5]),
    rows=st.sampled_from([9, 17]),
)
def test_every_ready_transition_matches_a_plain_list(events, envs, stack, n_step, sequence_steps, rows):
    buffer = ReplayBuffer(Spaces((2, 2, stack), 9), envs, rows * envs, DISCOUNT, n_step, sequence_steps)
    history, served = [], set()
    for transition in experience(events, envs, stack):
        buffer.add(transition)
        history.append(transition)
        served |= set(buffer.ready)
        if buffer.ready and len(history) % 4 == 0:
            check_against_a_plain_list(buffer, history, envs, n_step, sequence_steps)
    # No step is skipped, not even the last few before a death.
    assert served == set(range((len(history) - max(n_step, sequence_steps)) * envs))


@pytest.mark.parametrize("length", [0, 12, 70])
def test_a_restored_buffer_serves_the_same(length, tmp_path):
    original, restored = (ReplayBuffer(Spaces((2, 2, 4), 9), 2, 34, DISCOUNT, 3, 2) for _ in range(2))
    history = list(experience(["on", "on", "timeout", "on", "life", "on", "death"] * 24, 2, 4))
    for transition in history[:length]:
        original.add(transition)
    storage.save(tmp_path / "replay.pt", original.state_dict())
    restored.load_state_dict(storage.load(tmp_path / "replay.pt"))
    for transition in history[length : length + 6]:
        restored.add(transition)
    check_against_a_plain_list(restored, history, 2, 3, 2)


def test_a_million_atari_transitions_take_about_seven_gigabytes():
    tracemalloc.start()
    buffer = ReplayBuffer(Spaces((84, 84, 4), 18), 8, 10_000, DISCOUNT)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 7.0e9 < size * 1_000_000 / buffer.capacity < 7.1e9


@pytest.mark.parametrize("piece_bytes", [1, 100, 5000, 10**6])
def test_loading_in_pieces_copies_everything_and_leaves_the_source_whole(piece_bytes, monkeypatch):
    monkeypatch.setattr("doubleq.replay.frames._PIECE_BYTES", piece_bytes)
    saved, rows = np.arange(7007.0).reshape(1001, 7), np.zeros((1001, 7))
    fill_from_file(rows, saved)
    assert rows.ravel().tolist() == saved.ravel().tolist() == list(range(7007))
