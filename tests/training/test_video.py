"""`doubleq video`, and the poses that evaluation records."""

import cv2
import numpy as np
import pandas as pd
import pytest
from analysis.synthetic import skip_without_opengl
from gymnasium.envs.classic_control import CartPoleEnv
from PIL import Image, ImageSequence
from support import preset_run, records

from doubleq.cli.main import main
from doubleq.cli.video import video
from doubleq.envs.atari import AtariGame
from doubleq.errors import DoubleqError
from doubleq.records import RunFolder
from doubleq.settings import AtariProtocol
from doubleq.training.evaluation import evaluate
from doubleq.training.loop import train
from doubleq.training.video import WRITERS, FilmedGame


def trained(factory, env):
    run, folder = preset_run("a2c", env, steps=2, snapshots=1), RunFolder(factory.mktemp("a 100% run"))
    train(run, folder, "code")
    return folder


@pytest.fixture(scope="module")
def hopper(tmp_path_factory):
    return trained(tmp_path_factory, "Hopper-v5")


def filmed(folder, out=None, step=None, seed="0", seconds="0.2"):
    video(folder.path, False, out, step, seed, seconds)


def frames_of(path):
    if path.suffix == ".gif":
        with Image.open(path) as gif:
            return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(gif)])
    capture = cv2.VideoCapture(str(path))
    count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    return np.array([capture.read()[1][..., ::-1] for _ in range(count)])


def test_mujoco_is_filmed_in_real_time_and_no_record_changes(hopper):
    skip_without_opengl()
    before = records(hopper.path), hopper.record.read_bytes()
    main(["video", str(hopper.path), "--seconds", "0.12"])
    frames = frames_of(hopper.path / "video.mp4")
    assert frames.shape == (3, 360, 480, 3) and frames[0].std() > 10
    assert (records(hopper.path), hopper.record.read_bytes()) == before


def test_atari_is_filmed_in_colour(tmp_path_factory, tmp_path):
    filmed(trained(tmp_path_factory, "Pong"), tmp_path / "pong.gif", seconds="1")
    frames = frames_of(tmp_path / "pong.gif")
    assert frames.shape == (30, 420, 480, 3) and np.ptp(frames[-1], axis=-1).mean() > 50
    with Image.open(tmp_path / "pong.gif") as gif:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 1000


def test_a_filmed_game_plays_as_the_plain_one():
    plain, filming = (game("ALE/Breakout-v5", AtariProtocol()) for game in (AtariGame, FilmedGame))
    np.testing.assert_equal(plain.reset(0), filming.reset(0))
    for action in [1, 2, 3] * 10:
        np.testing.assert_equal(plain.step(action), filming.step(action))


@pytest.mark.parametrize("suffix", WRITERS)
def test_frames_come_back_in_order_and_in_their_colours(suffix, tmp_path):
    colours = np.array([(250, 0, 0), (0, 250, 0), (0, 0, 250)], np.uint8)
    with (path := tmp_path / f"film{suffix}").open("wb") as file:
        WRITERS[suffix]((np.tile(colour, (33, 47, 1)) for colour in colours), 25, file)
    assert frames_of(path).mean(axis=(1, 2)) == pytest.approx(colours.astype(float), abs=10)


def test_another_task_draws_itself_or_says_why_not(tmp_path_factory, tmp_path, monkeypatch):
    folder, out = trained(tmp_path_factory, "CartPole-v1"), tmp_path / "pole.gif"
    monkeypatch.setattr(
        CartPoleEnv, "render", lambda env: env.render_mode and np.full((8, 8, 3), 7, np.uint8)
    )
    filmed(folder, out, seconds="0.08")
    assert frames_of(out).shape == (2, 8, 8, 3)
    film = out.read_bytes()
    monkeypatch.setattr(CartPoleEnv, "render", lambda env: __import__("no_such_library"))
    with pytest.raises(DoubleqError, match="CartPole-v1 cannot be filmed: No module named"):
        filmed(folder, out)
    monkeypatch.setitem(CartPoleEnv.metadata, "render_modes", [])
    with pytest.raises(DoubleqError, match="no render mode"):
        filmed(folder, out)
    assert out.read_bytes() == film and list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step": "1e3"}, "no snapshot at step 1000; the nearest is at 2"),
        ({"seconds": "0"}, "seconds: .*greater than 0"),
        ({"seed": "-1"}, "seed: "),
        ({}, "no OpenGL library.*libosmesa6"),
    ],
)
def test_what_cannot_be_filmed_gets_one_line(hopper, monkeypatch, options, message):
    monkeypatch.setenv("MUJOCO_GL", "disable")
    with pytest.raises(DoubleqError, match=message):
        filmed(hopper, **options)


def test_a_film_cannot_take_the_place_of_a_record(hopper):
    with pytest.raises(DoubleqError, match=r"must end in \.mp4 or \.gif"):
        filmed(hopper, hopper.record)


def test_evaluation_records_a_gait_even_for_a_run_already_evaluated(hopper):
    evaluate(hopper.read_run(), hopper, "key")
    before, poses = records(hopper.path), pd.read_csv(hopper.gait)
    assert poses.shape[1] == 7 and np.diff(poses["time"]) == pytest.approx(0.096)
    assert poses["qpos1"][0] == pytest.approx(1.25, abs=0.01) and poses["qpos1"].nunique() > 1
    hopper.gait.unlink()
    evaluate(hopper.read_run(), hopper, "key")
    assert records(hopper.path) == before
