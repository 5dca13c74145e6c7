"""What each action of a MuJoCo task drives, read from its model."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from doubleq.analysis.latex import escape, floating_table, number
from doubleq.rendering import mujoco_task

HEADER = ["Task", "Action", "Joint", "Type", "Control", "Gear", "Joint range"]


def action_table(envs: Sequence[str]) -> str:
    rows = [
        ["" if action else escape(env), number(action), *cells]
        for env in envs
        for action, cells in enumerate(_motors(mujoco_task(env).model))
    ]
    return floating_table(HEADER, rows, "lrllrrr")


def _motors(model: Any) -> Iterator[list[str]]:
    import mujoco

    for motor in map(model.actuator, range(model.nu)):
        joint = model.joint(motor.trnid[0])
        if joint.type[0] == mujoco.mjtJoint.mjJNT_HINGE:
            kind, unit = "hinge", r"N\,m"
            ends = [rf"{number(math.degrees(end))}\textdegree{{}}" for end in joint.range]
        else:
            kind, unit, ends = "slide", "N", [rf"{number(end, 1)}\,m" for end in joint.range]
        yield [
            rf"\texttt{{{escape(joint.name)}}}",
            kind,
            " to ".join(f"${end:g}$" for end in motor.ctrlrange),
            rf"{number(motor.gear[0])}\,{unit}",
            " to ".join(ends) if joint.limited[0] else "unlimited",
        ]
