"""Films a saved policy."""

import itertools
import math
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import gymnasium
import numpy as np
from ale_py import Action
from gymnasium.envs.mujoco import MujocoEnv
from PIL import GifImagePlugin, Image

from doubleq.envs.atari import AtariGame
from doubleq.envs.base import Environment
from doubleq.envs.factory import make_environment
from doubleq.envs.gymnasium_task import GymnasiumTask
from doubleq.errors import DoubleqError
from doubleq.files import replacing
from doubleq.rendering import camera
from doubleq.seeds import draw_seed, run_stream
from doubleq.settings import AtariProtocol, Evaluation, Run
from doubleq.training.machine import prepare_process
from doubleq.training.snapshots import Snapshot

MOST_FRAMES_A_SECOND = 30
ATARI_FRAMES_A_SECOND = 60
MUJOCO_SIZE = (480, 360)

# RGB, as uint8 [height, width, 3].
Frames = Iterator[np.ndarray]
Play = Callable[[Environment], Iterator[int]]


def play(
    env: Environment, snapshot: Snapshot, rng: np.random.Generator, evaluation: Evaluation
) -> Iterator[int]:
    """One episode. Pauses at the start and after each step, with the number of steps taken."""
    observation = env.reset(draw_seed(rng))
    yield 0
    for step in range(1, env.time_limit + 1):
        (action,), _ = snapshot.decide([observation], [rng], evaluation)
        observation, *_, over, cut = env.step(action)
        yield step
        if over or cut:
            return


def film(run: Run, snapshot_path: Path, out: Path, seed: int, seconds: float) -> float:
    """Writes one episode in real time, with evaluation's way of acting. Returns the film's length."""
    if (write := WRITERS.get(out.suffix.lower())) is None:
        raise DoubleqError(f"{out} must end in {' or '.join(WRITERS)}")
    prepare_process()
    snapshot = Snapshot(snapshot_path, run.settings.agent_class)

    def episode(env: Environment) -> Iterator[int]:
        return play(env, snapshot, run_stream(run, "video", seed), run.settings.evaluation)

    with _footage(run, episode) as (frames, rate), replacing(out) as file:
        return write(itertools.islice(frames, math.ceil(seconds * rate)), rate, file) / rate


@contextmanager
def _footage(run: Run, episode: Play) -> Iterator[tuple[Frames, float]]:
    """The frames, each made when it is asked for, and how many there are to a second."""
    if run.settings.protocol:
        yield _atari_frames(FilmedGame(run.env, run.settings.protocol), episode), ATARI_FRAMES_A_SECOND / 2
        return
    task = make_environment(run.env, run.settings)
    assert isinstance(task, GymnasiumTask)
    bare = task.env.unwrapped
    if isinstance(bare, MujocoEnv):
        source, rate = camera(bare, *MUJOCO_SIZE), 1 / bare.dt
    else:
        source, rate = (
            _own_renderer(task.env, run.env),
            bare.metadata.get("render_fps") or MOST_FRAMES_A_SECOND,
        )
    stride = math.ceil(rate / MOST_FRAMES_A_SECOND)
    with task.env, source as picture:
        yield (picture() for step in episode(task) if step % stride == 0), rate / stride


@contextmanager
def _own_renderer(env: gymnasium.Env, name: str) -> Iterator[Callable[[], np.ndarray]]:
    if "rgb_array" not in env.unwrapped.metadata.get("render_modes", ()):
        raise DoubleqError(f"{name} cannot be filmed: it has no render mode 'rgb_array'")
    env.unwrapped.render_mode = "rgb_array"
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ.setdefault(driver, "dummy")

    def picture() -> np.ndarray:
        try:
            pixels = np.asarray(env.render())
        except Exception as error:
            raise DoubleqError(f"{name} cannot be filmed: {' '.join(str(error).split())}") from error
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
            raise DoubleqError(f"{name} cannot be filmed: its render() gives no RGB array of uint8")
        return pixels

    yield picture


class FilmedGame(AtariGame):
    """Also keeps the colour screens, with those that the agent skips."""

    def __init__(self, env_id: str, protocol: AtariProtocol) -> None:
        super().__init__(env_id, protocol)
        self.unseen: list[np.ndarray] = []

    def _play(self, frames: list[Action]) -> int:
        points = 0
        for action in frames:
            points += super()._play([action])
            self.unseen.append(self.emulator.getScreenRGB())
        return points


def _atari_frames(game: FilmedGame, episode: Play) -> Frames:
    for _ in episode(game):
        while len(game.unseen) >= 2:
            # Sprites that flicker show on only one of two frames. A television's pixels were wide.
            screen = np.maximum(game.unseen.pop(0), game.unseen.pop(0))
            yield screen.repeat(2, axis=0).repeat(3, axis=1)


def _write_gif(frames: Frames, rate: float, file: BinaryIO) -> int:
    """Frame by frame, as Pillow's `save` would hold them all in memory."""
    count = 0
    for count, frame in enumerate(frames, 1):
        image = Image.fromarray(frame).quantize(method=Image.Quantize.FASTOCTREE)
        if count == 1:
            file.writelines(GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0])
        # Delays are whole hundredths of a second, so each makes up for the rounding of those before.
        hundredths = round(100 * count / rate) - round(100 * (count - 1) / rate)
        file.writelines(GifImagePlugin.getdata(image, duration=10 * hundredths, include_color_table=True))
    file.write(b";")
    return count


def _write_mp4(frames: Frames, rate: float, file: BinaryIO) -> int:
    first = next(frames)
    height, width = (side - side % 2 for side in first.shape[:2])
    with tempfile.TemporaryDirectory() as scratch:
        path, count = Path(scratch, "film.mp4"), 0
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, (width, height))
        try:
            for frame in itertools.chain([first], frames):
                writer.write(cv2.cvtColor(frame[:height, :width], cv2.COLOR_RGB2BGR))
                count += 1
        finally:
            writer.release()
        # OpenCV raises nothing when it lacks the codec or the disk is full.
        if cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT) != count:
            raise DoubleqError(f"OpenCV could not write an MP4 in {path.parents[1]}; try a .gif")
        with path.open("rb") as encoded:
            shutil.copyfileobj(encoded, file)
    return count


WRITERS = {".mp4": _write_mp4, ".gif": _write_gif}
