import json
import signal
import subprocess
from pathlib import Path

import pytest
import torch
from support import DOUBLEQ, command, interrupted, preset_run, records, resumed, wait_until

from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config
from doubleq.experiment.plan import locate
from doubleq.files import locked, replacing
from doubleq.records import RunFolder
from doubleq.training import storage
from doubleq.training.loop import train

STICKY = {"protocol": {"sticky_probability": 0.25}}


@pytest.mark.parametrize(
    ("agent", "env", "overrides", "checkpoint_at", "killed_at"),
    [
        ("dqn", "CartPole-v1", {}, 250, 330),
        ("double_dqn", "Qbert", STICKY, 10, 220),
        ("rainbow", "Breakout", {"replay_capacity": 100} | STICKY, 270, 390),
        ("spr_no_augmentation", "Boxing", {"steps": 88}, 83, 86),
        ("drq", "Boxing", {"steps": 88}, 83, 86),
        ("ppo", "Hopper-v5", {}, 170, 400),
        ("a2c", "Pong", {}, 214, 300),
        ("reinforce", "CartPole-v1", {}, 170, 400),
        ("reinforce_baseline", "Hopper-v5", {}, 300, 400),
        ("trpo", "Ant-v5", {}, 170, 400),
        ("td3", "Humanoid-v5", {"replay_capacity": 50}, 131, 160),
        ("sac", "Hopper-v5", {}, 130, 160),
    ],
)
def test_a_resumed_run_has_the_bytes_of_an_unbroken_one(
    agent, env, overrides, checkpoint_at, killed_at, tmp_path
):
    run = preset_run(agent, env, **overrides)
    train(run, RunFolder(tmp_path / "unbroken"), "code")
    folder = resumed(run, tmp_path / "broken", checkpoint_at, killed_at)
    assert records(folder.path) == records(tmp_path / "unbroken")
    assert not folder.checkpoint.exists()


def test_real_signals_lose_nothing(tmp_path):
    train_to = [*DOUBLEQ, "train", "ppo", "Hopper-v5", "--scale", "smoke", "--steps", "6000", "--out"]
    assert command(*train_to, tmp_path / "unbroken").returncode == 0
    folder = RunFolder(tmp_path / "broken")

    # Checkpoints come so often that the kill is likely to land inside one.
    process = subprocess.Popen([*train_to, folder.path, "--checkpoint-seconds", "0.001"])
    wait_until(lambda: folder.checkpoint.exists() and folder.episodes.stat().st_size > 300, process)
    process.kill()
    process.wait()

    process = subprocess.Popen([*train_to, folder.path], stderr=subprocess.PIPE, text=True)
    wait_until(folder.snapshot(3000).exists, process)
    process.send_signal(signal.SIGTERM)
    process.send_signal(signal.SIGTERM)
    assert "resuming from step" in process.communicate()[1]
    assert process.returncode != 0
    assert storage.load(folder.checkpoint)["agent"]["steps"] >= 3000

    assert command(*train_to, folder.path).returncode == 0
    assert records(folder.path) == records(tmp_path / "unbroken")


def test_more_snapshots_do_not_change_what_is_learned(tmp_path):
    for count in (1, 7):
        train(preset_run("dqn", "CartPole-v1", snapshots=count), RunFolder(tmp_path / str(count)), "code")
    few, many = (storage.load(RunFolder(tmp_path / name).snapshot(400))["weights"] for name in "17")
    torch.testing.assert_close(few, many, rtol=0, atol=0)


RUN = preset_run("dqn", "CartPole-v1")


def test_a_finished_run_is_left_alone_and_never_replaced_by_another(tmp_path):
    folder = RunFolder(tmp_path)
    train(RUN, folder, "code")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("[!.]*.*")}
    train(RUN, folder, "code")
    with pytest.raises(DoubleqError, match="seed 0, not 1"):
        train(RUN.model_copy(update={"seed": 1}), folder, "code")
    with pytest.raises(DoubleqError, match="batch_size 8, not 9"):
        train(preset_run("dqn", "CartPole-v1", batch_size=9), folder, "code")
    with pytest.raises(DoubleqError, match="code that has since changed"):
        train(RUN, folder, "edited")
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("[!.]*.*")}


def test_resuming_in_another_precision_is_recorded(tmp_path, monkeypatch):
    folder = interrupted(RUN, tmp_path, 250, 260)
    monkeypatch.setattr("doubleq.training.machine.precision_name", lambda *_: "bf16")
    train(RUN, folder, "code")
    record = folder.read_record()
    assert record["precision"] == "fp32"
    assert [changes["precision"] for changes in record["resumed_with"]] == ["bf16"]


@pytest.mark.parametrize("recorded", [True, False])
def test_resuming_with_another_instruction_set_is_recorded_if_the_first_was(
    tmp_path, monkeypatch, caplog, recorded
):
    folder = interrupted(RUN, tmp_path, 250, 260)
    if not recorded:
        record = folder.read_record()
        del record["instruction_set"]
        folder.write_record(record)
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "other")
    train(RUN, folder, "code")
    assert folder.read_record()["resumed_with"] == [{"instruction_set": "other"}] * recorded
    assert ("began with another instruction set" in caplog.text) == recorded


def test_keep_finished_adopts_a_checkpoint_from_before_an_edit_and_a_new_setting(tmp_path):
    user = Config(results=str(tmp_path), keep_finished=True)
    current = tmp_path / locate(RUN, user).folder
    folder = interrupted(RUN, current.with_name("seed0-older-code"), 250, 260)
    record = folder.read_record()
    del record["settings"]["dropout"]
    folder.write_record(record)
    assert (tmp_path / locate(RUN, user).folder, locate(RUN, user).kept) == (folder.path, True)
    assert not locate(preset_run("dqn", "CartPole-v1", batch_size=9), user).kept
    assert not locate(RUN, Config(results=str(tmp_path))).kept


def test_the_users_own_files_are_not_written_over(tmp_path):
    (tmp_path / "episodes.csv").write_text("mine")
    with pytest.raises(DoubleqError, match="not as part of a run"):
        train(RUN, RunFolder(tmp_path), "code")
    assert (tmp_path / "episodes.csv").read_text() == "mine"


def test_a_second_trainer_is_refused(tmp_path):
    with locked(tmp_path, wait=False), pytest.raises(DoubleqError, match="another process"):
        train(RUN, RunFolder(tmp_path), "code")


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:500] + bytes(50) + b[550:]])
def test_a_damaged_checkpoint_is_named_and_not_used(damage, tmp_path):
    folder = interrupted(RUN, tmp_path, 250, 260)
    folder.checkpoint.write_bytes(damage(folder.checkpoint.read_bytes()))
    with pytest.raises(DoubleqError, match=r"checkpoint\.pt is damaged.*delete it"):
        train(RUN, folder, "code")


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "file").write_text("earlier")
    with pytest.raises(OSError, match="No space"), replacing(tmp_path / "file") as file:
        file.write(b"half")
        raise OSError("No space left on device")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "earlier"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_and_the_run_carries_on_from_its_last_checkpoint(tmp_path):
    train(RUN, RunFolder(tmp_path / "unbroken"), "code")
    folder = interrupted(RUN, tmp_path / "broken", 250, 260)
    (folder.path / ".checkpoint.pt.partial").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"No space left on device.*checkpoint\.pt"):
        train(RUN, folder, "code", checkpoint_seconds=1e-9)
    assert storage.load(folder.checkpoint)["agent"]["steps"] == 250
    train(RUN, folder, "code")
    assert records(folder.path) == records(tmp_path / "unbroken")


@pytest.mark.parametrize(
    ("agent", "env"), [("dqn", "CartPole-v1"), ("sac", "Pendulum-v1"), ("trpo", "Pendulum-v1")]
)
def test_a_run_that_diverges_says_so_and_is_not_finished(agent, env, tmp_path):
    with pytest.raises(DoubleqError, match="training diverged"):
        train(preset_run(agent, env, learning_rate=1e38), RunFolder(tmp_path), "code")
    assert not RunFolder(tmp_path).is_finished()


def test_each_snapshot_has_its_time_and_resuming_adds_to_it(tmp_path):
    folder = interrupted(RUN, tmp_path, 150, 160)
    train(RUN, folder, "code")
    seconds = folder.read_record()["snapshot_seconds"]
    assert list(seconds) == ["0", "200", "400"]
    assert seconds["0"] == 0 and 1000 <= seconds["200"] <= seconds["400"]


def test_files_with_pickled_objects_or_a_later_format_are_refused(tmp_path):
    torch.save({"format_version": 1, "object": RunFolder(tmp_path)}, tmp_path / "object.pt")
    with pytest.raises(DoubleqError, match="not written by doubleq"):
        storage.load(tmp_path / "object.pt")
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(DoubleqError, match="format version 2"):
        RunFolder(tmp_path).read_record()
