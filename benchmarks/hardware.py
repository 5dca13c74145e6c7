"""What one core does with no agent: bare simulators and bare matrix products."""

import itertools
import time
from collections.abc import Callable

import gymnasium
import numpy as np
import torch
from ale_py import ALEInterface, LoggerMode, roms

from doubleq.settings import Run

SIMULATOR_EXPLANATION = (
    "The bare simulator steps as many environments with random actions, resets included: Gymnasium's own"
    " `step` on the unwrapped environment, or for Atari the emulator's frames, with no screen read."
)
PRODUCT_SIZES = (1024, 2048)
_DRAWN_ACTIONS = 1000


def calls_per_second(action: Callable[[], object], seconds: float) -> float:
    action()
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds or not calls:
        action()
        calls += 1
    return calls / elapsed


def simulator_rate(run: Run, seconds: float) -> float:
    make_stepper = _emulator_stepper if run.settings.protocol else _gymnasium_stepper
    steppers = itertools.cycle([make_stepper(run, seed) for seed in range(run.settings.envs)])
    return calls_per_second(lambda: next(steppers)(), seconds)


def _gymnasium_stepper(run: Run, seed: int) -> Callable[[], None]:
    env = gymnasium.make(run.env).unwrapped
    env.reset(seed=seed)
    env.action_space.seed(seed)
    # Drawing an action costs a good part of a step.
    actions = itertools.cycle([env.action_space.sample() for _ in range(_DRAWN_ACTIONS)])
    limit, length = gymnasium.spec(run.env).max_episode_steps, 0

    def step() -> None:
        nonlocal length
        length += 1
        if env.step(next(actions))[2] or length == limit:
            env.reset()
            length = 0

    return step


def _emulator_stepper(run: Run, seed: int) -> Callable[[], None]:
    ALEInterface.setLoggerMode(LoggerMode.Error)
    emulator = ALEInterface()
    emulator.setFloat("repeat_action_probability", 0.0)
    emulator.loadROM(str(roms.get_rom_path(gymnasium.spec(run.env).kwargs["game"])))
    choices = emulator.getMinimalActionSet()
    drawn = np.random.default_rng(seed).integers(len(choices), size=_DRAWN_ACTIONS)
    actions, frames = itertools.cycle([choices[index] for index in drawn]), run.settings.protocol.frame_skip

    def step() -> None:
        action = next(actions)
        for _ in range(frames):
            emulator.act(action)
        if emulator.game_over():
            emulator.reset_game()

    return step


def products(precision: str, size: int) -> dict[str, Callable[[], object]]:
    """A square product by each library. Torch's own fp32 is MKL's, which runs at half speed on AMD."""
    left, right = torch.randn(2, size, size, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)
    by_library: dict[str, Callable[[], object]] = {"torch": lambda: left @ right}
    if torch.backends.mkldnn.is_available():
        packed = left.to_mkldnn(), right.to_mkldnn()
        by_library["oneDNN"] = lambda: torch.nn.functional.linear(*packed)
    if precision == "fp32":
        by_library["NumPy"] = lambda: left.numpy() @ right.numpy()
    return by_library


def best_gflops(precision: str) -> float:
    """The fastest of single products, as whatever else the machine does can only slow them."""
    return max(
        2 * size**3 * calls_per_second(product, 0) / 1e9
        for size in PRODUCT_SIZES
        for product in products(precision, size).values()
    )
