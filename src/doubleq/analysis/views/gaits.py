"""What the actions of the MuJoCo tasks drive, and a film strip of each learned gait."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from doubleq.analysis import drawing
from doubleq.analysis.action_table import action_table
from doubleq.analysis.claims import Findings
from doubleq.analysis.latex import escape, flag, listing, number
from doubleq.analysis.paging import even_parts
from doubleq.analysis.study import Study
from doubleq.analysis.style import GREY, new_figure
from doubleq.rendering import REMEDY, NoGraphicsError, camera, is_mujoco_task, mujoco_task

FRAMES = 10
FRAME_PIXELS, GAP_PIXELS = 144, 4
STRIP_INCHES = 0.45
STRIPS_A_FIGURE = 14


class Strip(NamedTuple):
    agent: str
    seconds: tuple[float, float]
    picture: np.ndarray


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    return {}


def _cells(study: Study) -> list[tuple[str, str]]:
    return [cell for cell, runs in study.cells.items() if is_mujoco_task(runs[0].run)]


def findings(study: Study) -> Findings:
    cells, poses = _cells(study), study.table("poses")
    envs = list(dict.fromkeys(env for _, env in cells))
    recorded = set(zip(poses["agent"], poses["env"], strict=True))
    missing = [
        f"{study.label(agent)} on {escape(env)}" for agent, env in cells if (agent, env) not in recorded
    ]
    return Findings(
        {
            "table": action_table(envs),
            "frames": number(FRAMES),
            "remedy": escape(REMEDY),
            "in_lecture": flag(any(env.startswith(("Hopper-", "Walker2d-")) for env in envs)),
            "any_recorded": flag(recorded),
            "any_missing": flag(missing),
            "missing": listing(missing),
        }
    )


def figures(study: Study) -> dict[str, Figure]:
    try:
        by_env = {env: _strips(env, poses) for env, poses in study.table("poses").groupby("env", sort=False)}
    except NoGraphicsError as error:
        logging.getLogger(__name__).warning("the report will have no film strips: %s", error)
        return {}
    parts = [(env, part) for env, strips in by_env.items() for part in even_parts(strips, STRIPS_A_FIGURE)]
    return drawing.pages("gaits", (_figure(study, env, strips) for env, strips in parts))


def _strips(env: str, poses: pd.DataFrame) -> list[Strip]:
    """The middle of each recording, which is past the start from rest and before any fall."""
    task, strips = mujoco_task(env), []
    gap = np.full((FRAME_PIXELS, GAP_PIXELS, 3), 255, np.uint8)
    with camera(task, FRAME_PIXELS, FRAME_PIXELS) as picture:
        for agent, rows in poses.groupby("agent", sort=False):
            by_time = rows.pivot(index="time", columns="coordinate", values="position")
            shown, frames = by_time.iloc[max(0, (len(by_time) - FRAMES) // 2) :].head(FRAMES), []
            for pose in shown.to_numpy():
                task.set_state(pose, np.zeros(task.model.nv))
                frames += [picture(), gap]
            strips.append(Strip(agent, (shown.index[0], shown.index[-1]), np.hstack(frames[:-1])))
    return strips


def _figure(study: Study, env: str, strips: Sequence[Strip]) -> Figure:
    figure, grid = new_figure(len(strips), height=0.25 + STRIP_INCHES * len(strips))
    figure.set_layout_engine("constrained", h_pad=0.012, hspace=0)
    for (agent, (start, end), picture), axes in zip(strips, grid.flat, strict=True):
        axes.imshow(picture, interpolation="none")
        axes.set(xlim=(-0.5, FRAMES * (FRAME_PIXELS + GAP_PIXELS) - GAP_PIXELS - 0.5), xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        label = drawing.plain(study.looks[agent].label, 20)
        axes.set_ylabel(label, rotation=0, ha="right", va="center", fontsize=7.5)
        times = f"{start:.1f}\N{EN DASH}{end:.1f} s"
        axes.text(1.01, 0.5, times, transform=axes.transAxes, va="center", fontsize=7, color=GREY)
    drawing.panel_title(grid[0, 0], study.env_title(env), 1)
    return figure
