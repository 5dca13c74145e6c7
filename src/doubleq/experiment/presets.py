"""From an agent's name and an environment to complete, checked settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config, Preset
from doubleq.experiment.environments import EnvironmentKind
from doubleq.experiment.names import unknown
from doubleq.experiment.own import agent_options, check_helpers, typed_options
from doubleq.experiment.validation import validate
from doubleq.settings import ALGORITHMS, Settings

_SILENT = Preset()  # Of a layer that does not mention the agent.


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Merges nested mappings. The key `a.b` stands for `b` inside `a`."""
    merged = dict(base)
    for dotted, value in overrides.items():
        key, _, rest = str(dotted).partition(".")
        if rest:
            value = {rest: value}
        if isinstance(value, Mapping):
            value = merge(merged[key] if isinstance(merged.get(key), Mapping) else {}, value)
        # YAML reads Python's spelling, and a quoted null, as text.
        merged[key] = None if value in ("null", "None") else value
    return merged


class Presets:
    def __init__(self, layers: Sequence[Config]) -> None:
        self._layers = layers
        self.names = list(dict.fromkeys(name for layer in layers for name in layer.agents))

    def field(self, agent: str, field: str) -> Any:
        """What the last layer to do so says of this agent itself."""
        given = [getattr(layer.agents.get(agent, _SILENT), field) for layer in reversed(self._layers)]
        return next(filter(None, given), None)

    def lineage(self, agent: str) -> list[str]:
        """The presets that `agent` extends, the most basic first, then itself."""
        names: list[str] = []
        name: str | None = agent
        while name is not None:
            if name not in self.names:
                raise unknown("agent", name, self.names, f"agents.{names[0]}.extends" if names else "")
            if name in names:
                raise DoubleqError(f"agents.{name}: extends itself")
            names.insert(0, name)
            name = self.field(name, "extends")
        return names

    def _inherited(self, agent: str, field: str) -> Any:
        return next(filter(None, (self.field(name, field) for name in self.lineage(agent)[::-1])), None)

    def schema(self, agent: str) -> type[Settings]:
        algorithm = self._inherited(agent, "algorithm") or (
            "own" if self._inherited(agent, "agent_class") else None
        )
        if algorithm is None:
            others = [name for name in self.names if name != agent]
            raise DoubleqError(
                f"{unknown('agent', agent, others)} A new one needs 'extends', 'algorithm' or 'class'"
            )
        if algorithm not in ALGORITHMS:
            raise unknown("algorithm", algorithm, ALGORITHMS, f"agents.{agent}")
        return ALGORITHMS[algorithm]

    def resolve(
        self, agent: str, env: EnvironmentKind, *overrides: Mapping[str, Any], swept: Mapping[str, Any] = {}
    ) -> Settings:
        """Applies each layer's presets along the lineage, `overrides`, the user's settings, then `swept`."""
        schema, where = self.schema(agent), f"{agent} on {env.id}"
        kind = "continuous" if env.continuous else "discrete"
        if kind not in schema.action_kinds:
            fitting = [name for name in self.names if kind in self.schema(name).action_kinds]
            raise DoubleqError(
                f"{where}: {agent} needs {schema.action_kinds[0]} actions; these fit: {', '.join(fitting)}"
            )
        values: dict[str, Any] = {"protocol": {}} if env.game else dict(env.settings)
        for layer in self._layers:
            for name in self.lineage(agent):
                preset = layer.agents.get(name, _SILENT)
                values = merge(merge(values, preset.settings), preset.atari if env.game else preset.vector)
            if layer is not self._layers[-1]:
                values = merge(values, layer.settings)
        for override in (*overrides, self._layers[-1].settings, swept):
            values = merge(values, override)
        if bool(env.game) != (values.get("protocol") is not None):
            raise DoubleqError(f"{where}: 'protocol' is for Atari games, and they all need one")
        if reference := values.setdefault("agent_class", self._inherited(agent, "agent_class")):
            values["options"] = agent_options(reference, validate(schema, values, where))
        settings = validate(schema, values, where)
        # A study's settings or sweep may have changed the options since the environment was checked.
        if settings.env_factory:
            typed = typed_options(settings.env_factory, settings.env_options)
            settings = validate(schema, values | {"env_options": typed}, where)
        elif settings.env_options:
            raise DoubleqError(f"{where}: env_options are for a factory under 'environments'")
        check_helpers(settings)
        return settings
