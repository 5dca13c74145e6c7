"""Splits a study's agents into sets that are few enough to share a panel."""

from typing import NamedTuple

import seaborn as sns
from matplotlib.colors import to_hex

from doubleq.analysis.looks import Look
from doubleq.analysis.paging import even_parts
from doubleq.analysis.study import Study
from doubleq.manifest import SweepPoint
from doubleq.settings import OnPolicySettings, ReplaySettings

MOST_LINES = 6


class Group(NamedTuple):
    title: str
    looks: dict[str, Look]


def groups_of(study: Study) -> list[Group]:
    """Each swept setting of each agent is a group. The other agents go by family if they are many."""
    sweeps: dict[tuple[str, str], list[SweepPoint]] = {}
    for point in study.sweep:
        sweeps.setdefault((point.base, point.setting), []).append(point)
    swept = {point.agent for point in study.sweep}
    others = [agent for agent in study.agents if agent not in swept]
    families: dict[str, dict[str, Look]] = {}
    for agent in others:
        family = _family(study, agent) if len(others) > MOST_LINES else ""
        families.setdefault(family, {})[agent] = study.looks[agent]
    groups = [Group(*family) for family in families.items()] + [
        Group(f"{study.base_looks[base].label}: {setting}", _shades(points))
        for (base, setting), points in sweeps.items()
    ]
    return [
        Group(title, dict(part))
        for title, looks in groups
        for part in even_parts(list(looks.items()), MOST_LINES)
    ]


def _family(study: Study, agent: str) -> str:
    settings = study.settings(agent, study.shared_envs(agent)[0])
    if isinstance(settings, OnPolicySettings):
        return "On-policy"
    return "Off-policy" if isinstance(settings, ReplaySettings) else "Other agents"


def _shades(points: list[SweepPoint]) -> dict[str, Look]:
    """From dark to light as the value grows."""
    values: dict[str, list[str]] = {}
    for point in sorted(points, key=lambda point: (point.number is None, point.number or 0)):
        values.setdefault(point.agent, []).append(point.value)
    looks = {}
    for part in even_parts(list(values), MOST_LINES):
        colours = sns.color_palette("viridis", as_cmap=True)
        for rank, agent in enumerate(part):
            colour = to_hex(colours(0.85 * rank / max(1, len(part) - 1)))
            looks[agent] = Look(" or ".join(values[agent]), colour, ())
    return looks
