"""A study's sweep: each value of a setting makes a variant of each agent."""

import json
import re
from typing import Any

from doubleq.errors import DoubleqError
from doubleq.experiment.config import Study
from doubleq.experiment.environments import EnvironmentKind
from doubleq.experiment.keys import short_hash
from doubleq.experiment.presets import Presets
from doubleq.manifest import SweepPoint
from doubleq.settings import Settings

# By agent and environment.
Variants = dict[tuple[str, str], Settings]


def variants_of(
    agent: str, envs: list[EnvironmentKind], study: Study, presets: Presets
) -> tuple[Variants, list[SweepPoint]]:
    """Settings vary one at a time. A variant that equals the agent keeps its name, and so shares its runs."""

    def resolve(swept: dict[str, Any]) -> list[Settings]:
        steps = {"steps": study.steps} if study.steps else {}
        return [presets.resolve(agent, env, study.settings, steps, swept=swept) for env in envs]

    plain = resolve({})
    named = {} if study.sweep else {agent: plain}
    points: list[SweepPoint] = []
    for setting, values in study.sweep.items():
        for value in values:
            varied = resolve({setting: value})
            point = _point(agent, setting, varied[0], renamed=varied != plain)
            if point in points:
                raise DoubleqError(f"sweep.{setting}: {point.value} is listed twice")
            points.append(point)
            named[point.agent] = varied
    variants = {
        (name, env.id): each
        for name, settings in named.items()
        for env, each in zip(envs, settings, strict=True)
    }
    return variants, points


def _point(agent: str, setting: str, varied: Settings, *, renamed: bool) -> SweepPoint:
    """The value is read back from the settings, where `1e-3` and `0.001` are the same."""
    value: Any = varied.model_dump(mode="json")
    for key in setting.split("."):
        value = value[key]
    text = value if isinstance(value, str) else json.dumps(value)
    tag = text if re.fullmatch(r"[\w.-]{1,20}", text, re.ASCII) else short_hash(value)
    return SweepPoint(
        agent=f"{agent}-{setting}-{tag}" if renamed else agent,
        base=agent,
        setting=setting,
        value=text,
        number=value if isinstance(value, int | float) and not isinstance(value, bool) else None,
    )
