"""The keys that say which runs and evaluations are current."""

import functools
import hashlib
import json
from typing import Any, NamedTuple

from doubleq.experiment.code_digest import EVERYTHING, code_digest
from doubleq.manifest import Manifest
from doubleq.own_code import split_reference
from doubleq.seeds import identity
from doubleq.settings import Settings

KEY_LENGTH = 10


def short_hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]


class Keys(NamedTuple):
    settings: str
    code: str
    evaluation: str


@functools.cache
def keys_of(settings: Settings) -> Keys:
    values = settings.model_dump(mode="json")
    evaluation = values.pop("evaluation")
    own = [_own_digest(reference, values) for reference in settings.own_code]
    return Keys(
        settings=short_hash([values, identity(settings)]),
        code=short_hash([code_digest("doubleq.training.trainer", "Trainer", values), *own]),
        evaluation=short_hash(
            [evaluation, code_digest("doubleq.training.episodes", "Evaluator", values), *own]
        ),
    )


def _own_digest(reference: str, values: dict[str, Any]) -> str:
    folder, module, name = split_reference(reference)
    return code_digest(module, name if name.isidentifier() else EVERYTHING, values, own=folder)


def exact_key(name: str, smoke: bool) -> str:
    return short_hash([smoke, code_digest(f"doubleq.exact.experiments.{name}", "run", {})])


def manifest_key(manifest: Manifest) -> str:
    return short_hash(manifest.model_dump_json())
